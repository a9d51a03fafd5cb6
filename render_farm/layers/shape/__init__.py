"""Rectangles, ellipses and paths."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(".model:ShapeLayer", ".system:ShapeSystem", ".checks:ShapeProbe")
