"""Layers that are faded, moved, cut and changed as one."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(model=f"{__name__}.model:GroupLayer", system=f"{__name__}.system:GroupSystem")
