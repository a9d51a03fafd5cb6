"""A layer that shows a raster picture."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(
    ".model:ImageLayer",
    ".system:ImageSystem",
    "render_farm.checks.perception.stills:StillProbe",
    files=r"\.(png|jpe?g|webp|gif|bmp|tiff?|hei[cf]|avif)",
)
