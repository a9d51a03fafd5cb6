"""Rectangles, ellipses and paths."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(
    model=f"{__name__}.model:ShapeLayer",
    system=f"{__name__}.system:ShapeSystem",
    probe=f"{__name__}.checks:ShapeProbe",
)
