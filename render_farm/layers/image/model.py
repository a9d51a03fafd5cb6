"""A layer that shows a raster picture."""

import functools
from typing import Annotated, ClassVar, Literal

from render_farm.drawing.artwork.bitmaps import Pixels, decode_image
from render_farm.scene.assets import Asset, AssetFile, readable_by
from render_farm.scene.fields import Unit
from render_farm.scene.layout import FittedLayer


@functools.lru_cache(maxsize=16)
def pixels_of(asset: Asset) -> Pixels:
    return decode_image(asset.data, asset.name)


class ImageLayer(FittedLayer):
    """A photograph or another raster picture."""

    paint_keys: ClassVar[tuple[str, ...]] = (*FittedLayer.paint_keys, "radius")

    kind: Literal["image"]
    file: Annotated[AssetFile, readable_by(pixels_of)]
    """A PNG, JPEG, HEIC, AVIF, WebP, GIF, BMP or TIFF file."""
    radius: Unit = 0.0
    """Rounds its corners, as a share of the frame's short side."""
