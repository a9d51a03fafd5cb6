"""Layers that are faded, moved, cut and changed as one."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(".model:GroupLayer", ".system:GroupSystem")
