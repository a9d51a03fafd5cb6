"""A layer that shows an SVG file."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(
    model=f"{__name__}.model:SvgLayer",
    system=f"{__name__}.system:SvgSystem",
    probe=f"{__name__}.checks:SvgProbe",
    files=r"\.svgz?",
)
