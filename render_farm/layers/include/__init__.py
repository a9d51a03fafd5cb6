"""A layer that is another scene."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(model=f"{__name__}.model:SceneLayer", system="render_farm.scene.stack:StackSystem")
