"""A layer that shows an SVG file."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(".model:SvgLayer", ".system:SvgSystem", ".checks:SvgProbe", files=r"\.svgz?")
