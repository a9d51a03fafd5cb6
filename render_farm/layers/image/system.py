"""Image layers."""

import functools
import math
from fractions import Fraction

import numpy as np

from render_farm.core.arrays import F32
from render_farm.core.picture import Range
from render_farm.drawing.artwork.bitmaps import Pixels
from render_farm.drawing.artwork.ink import Ink
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rounded import rounded_box
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.drawing.paint.sources import Image, Outline, Pattern
from render_farm.exact.hashes import digest
from render_farm.layers.image.model import ImageLayer, pixels_of
from render_farm.layers.pictures import PictureSystem
from render_farm.scene.assets import Asset


class _LinearImage(Image):
    """Keeps the file's own samples, and turns a few columns at a time into linear Rec.709."""

    def __init__(self, pixels: Pixels, name: str) -> None:
        self.rgba, self._space, self._gain_map = pixels.rgba, pixels.space, pixels.gain_map
        self.key = int(digest([b"linear image", name.encode()])[:16], 16)

    def premultiplied(self, columns: slice) -> F32:
        codes = self.rgba[:, columns]
        alpha = codes[..., 3] / np.float32(np.iinfo(codes.dtype).max)
        gain_map = self._gain_map and self._gain_map._replace(codes=self._gain_map.codes[:, columns])
        return np.stack([*self._space.linear(codes, gain_map) * alpha, alpha], axis=-1)


_Crop = tuple[int, int, int, int]

_MOST_TEXELS = 1 << 24


def _cropped(pixels: Pixels, crop: _Crop, with_gain_map: bool) -> Pixels:
    left, top, right, bottom = crop
    gain_map = pixels.gain_map.enlarged(*pixels.rgba.shape[:2]) if pixels.gain_map and with_gain_map else None
    gain_map = gain_map and gain_map._replace(codes=gain_map.codes[top:bottom, left:right])
    return Pixels(pixels.rgba[top:bottom, left:right], pixels.space, gain_map)


@functools.lru_cache(maxsize=16)
def _image(file: Asset, crop: _Crop, with_gain_map: bool) -> Image:
    pixels = _cropped(pixels_of(file), crop, with_gain_map)
    if pixels.is_plain and not with_gain_map:
        return Image(np.ascontiguousarray(pixels.rgba))
    return _LinearImage(pixels, f"{file.digest}{crop}{with_gain_map}")


class ImageSystem(PictureSystem[ImageLayer]):
    @functools.cached_property
    def _pixels(self) -> Pixels:
        return pixels_of(self.layer.file)

    def _shown(self) -> _Crop:
        left, top, right, bottom = self._lay_out()[0]
        return int(left), int(top), math.ceil(right - 1e-6), math.ceil(bottom - 1e-6)

    def _page(self) -> _Crop:
        return 0, 0, self._pixels.rgba.shape[1], self._pixels.rgba.shape[0]

    def _compose(self) -> Drawing:
        """For each range."""
        return [self._painting("sdr"), self._painting("hdr")]

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        return [super().draw(time_s, range)[range == "hdr"]]

    def _painting(self, range: Range) -> Painting:
        box, placement = self._lay_out()
        radius_px = self.layer.radius * min(self.size)
        ring = rounded_box(box, radius_px / placement.a, radius_px / placement.d, 0.02 / placement.stretch)
        # The painter holds all of an image, so a large one is cut to what shows, or it would have to be softened.
        _, _, columns, rows = crop = self._page()
        if columns * rows * min(1, placement.determinant * 16 / 9) > _MOST_TEXELS and self._has_fixed_layout:
            crop = self._shown()
        image = _image(self.layer.file, crop, range == "hdr" and self._pixels.gain_map is not None)
        shapes = builders.fills(placement, Outline.of([ring]), paint=Pattern(image, Affine.onto(crop)))
        has_knee = range == "sdr" and self._pixels.space.is_hdr
        return Painting(DrawList(None, [shapes]), is_linear=isinstance(image, _LinearImage), has_knee=has_knee)

    def ink(self) -> tuple[Ink, Affine]:
        """What is shown of it, with the map to pixels."""
        from render_farm.drawing.artwork.bitmap_ink import BitmapInk

        ink = BitmapInk(_cropped(self._pixels, self._shown(), with_gain_map=False).plain().rgba)
        return ink, Affine.onto(ink.page).inverse().then(Affine.onto(self._shown())).then(self._lay_out()[1])
