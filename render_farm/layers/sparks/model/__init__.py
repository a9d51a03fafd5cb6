"""The `sparks` layer: 3D particle effects on a lit stage."""

from render_farm.layers.sparks.model.layer import SparksLayer

__all__ = ["SparksLayer"]
