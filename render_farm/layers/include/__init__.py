"""A layer that is another scene."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(".model:SceneLayer", "render_farm.scene.stack:StackSystem")
