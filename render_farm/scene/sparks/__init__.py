"""The `sparks` layer: 3D particle effects on a lit stage."""

from render_farm.scene.sparks.layer import SparksLayer

__all__ = ["SparksLayer"]
