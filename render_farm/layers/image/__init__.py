"""A layer that shows a raster picture."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(
    model=f"{__name__}.model:ImageLayer",
    system=f"{__name__}.system:ImageSystem",
    probe="render_farm.checks.perception.stills:StillProbe",
    files=r"\.(png|jpe?g|webp|gif|bmp|tiff?|hei[cf]|avif)",
)
