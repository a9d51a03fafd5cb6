"""Ink as paintings, each with a raster made for the size at which the frame shows it."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from render_farm.core.arrays import F64
from render_farm.core.picture import Size
from render_farm.drawing.artwork.flat_regions import flat_regions
from render_farm.drawing.artwork.ink import Ink
from render_farm.drawing.artwork.smooth_gradients import with_smooth_gradients
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.rings import Box, bounds, box_ring, intersect, mapped
from render_farm.drawing.outlines.rounded import rounded_box
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.drawing.paint.shapes import NO_SHAPES, Shapes, joined
from render_farm.drawing.paint.sources import Image, Outline, Pattern
from render_farm.drawing.treatment import Treatment
from render_farm.exact.colour import Rgb
from render_farm.exact.maths import hypot

# The painter shrinks an image that has two texels to a pixel, or has over 2^23 texels and four to three pixels.
_JUST_OVER = 1 + 1 / (1 << 24)
_FINE_TEXELS, _MOST_TEXELS = 1 << 23, 15 << 20
_USUAL_FINENESS = 1.8  # Texels to a pixel, in motion.
_PIXELS_A_PAINTING = 9 << 20
# resvg has four levels of coverage down a texel. Small marks show that, and are cheap to draw twice as fine.
_SMALL_PIXELS = 1 << 19
_WINDOW_STEP = 256  # In texels, so that a pan over enlarged ink seldom needs a new raster.


class PlacedInk(NamedTuple):
    ink: Ink
    crop: Box  # What is shown, in the ink's units.
    corner_radius_px: float
    placement: Affine  # From the ink's units to pixels, with no turn.
    colour_rec709: Rgb | None  # Stands in for its own colours.
    is_still: bool  # The placement will not change, so a raster can be made for it alone.


@dataclass(frozen=True)
class _Batches(Sequence[Shapes]):
    """One batch, made when it is first read, since a scene may move a painting many times before it is painted."""

    placed: PlacedInk
    band_px: Box  # The part of the frame that it serves.
    is_only_band: bool
    view: Affine = IDENTITY

    def __len__(self) -> int:
        return 1

    def __getitem__(self, index: Any) -> Any:
        return (self._shapes,)[index]

    @functools.cached_property
    def _shapes(self) -> Shapes:
        ink, crop, radius_px, placement, colour, is_still = self.placed
        to_px = placement.then(self.view)
        if not 1e-18 < abs(to_px.determinant) < 1e18:
            return NO_SHAPES
        outline = rounded_box(crop, radius_px / placement.a, radius_px / placement.d, 0.02 / to_px.stretch)
        shown = intersect(mapped(intersect([outline], [box_ring(ink.extent)]), to_px), [box_ring(self.band_px)])
        if not shown:
            return NO_SHAPES
        rings = mapped(shown, to_px.inverse())
        if is_at_rest := is_still and self.view == IDENTITY:
            window, width, height = self._on_pixels(bounds(shown))
            px_per_unit, is_one_to_one = placement.stretch, width < 1.5 * (window[2] - window[0]) * to_px.a
        else:
            window, width, height = self._in_motion(bounds(rings), to_px)
            px_per_unit, is_one_to_one = width / (window[2] - window[0]) / _USUAL_FINENESS, False
        raster = _raster(ink, window, width, height, px_per_unit, colour is not None)
        stretch, tint = Affine.scaling(1 if is_one_to_one else _JUST_OVER), colour or (1, 1, 1)
        if not is_at_rest and self.is_only_band and crop == ink.page and not radius_px and raster.regions:
            onto, pattern = Affine.onto(window).then(placement), Pattern(raster.image, stretch)
            return joined(
                [
                    builders.fills(onto, part, colour or own or tint, paint=None if own else pattern)
                    for part, own in raster.regions
                ]
            )
        pattern = Pattern(raster.image, stretch.then(Affine.onto(window)))
        return builders.fills(placement, Outline.of(rings), tint, paint=pattern)

    def _on_pixels(self, shown_px: Box) -> tuple[Box, int, int]:
        """A window whose texels lie on the frame's pixels, and its raster's size."""
        left, top = (math.floor(side + 1e-3) for side in shown_px[:2])
        right, bottom = max(math.ceil(shown_px[2] - 1e-3), left + 1), max(math.ceil(shown_px[3] - 1e-3), top + 1)
        fineness = 2 if (right - left) * (bottom - top) <= _SMALL_PIXELS else 1
        window = bounds(mapped([box_ring((left, top, right, bottom))], self.placed.placement.inverse()))
        return window, fineness * (right - left), fineness * (bottom - top)

    def _in_motion(self, shown: Box, to_px: Affine) -> tuple[Box, int, int]:
        """Of a few fixed rasters, the finest that fits. Nearly two texels to a pixel stay sharp wherever they land."""
        left, top, right, bottom = self.placed.ink.extent
        px_per_unit = hypot(np.array([to_px.a, to_px.c]), np.array([to_px.b, to_px.d]))
        origin, sides = np.array([left, top]), np.array([right - left, bottom - top])
        for counts in _raster_sizes(sides * px_per_unit * (2 - 1e-6)):
            first, last = np.zeros(2), counts
            if counts.prod() > _FINE_TEXELS:
                reached = (np.reshape(shown, (2, 2)) - origin) / sides * counts
                first = np.maximum(np.floor((reached[0] - 2) / _WINDOW_STEP) * _WINDOW_STEP, 0)
                last = np.minimum(np.ceil((reached[1] + 2) / _WINDOW_STEP) * _WINDOW_STEP, counts)
            is_coarse = (3 * counts < 4 * sides * px_per_unit).all()
            if (last - first).prod() <= (_MOST_TEXELS if is_coarse else _FINE_TEXELS):
                break
        width, height = (last - first).astype(int).tolist()
        return bounds([origin + np.array([first, last]) / counts * sides]), width, height


def _raster_sizes(most: F64) -> Iterator[F64]:
    """Ever smaller, from a series with four sizes to each doubling."""
    while True:
        mantissas, exponents = np.frexp(most)
        yield (counts := np.maximum(np.floor(np.ldexp(np.floor(mantissas * 8) / 8, exponents)), 1))
        most = counts * 0.99


class _Raster:
    def __init__(self, ink: Ink, window: Box, width: int, height: int, px_per_unit: float, is_white: bool) -> None:
        self._rgba = rgba = ink.pixels(window, width, height, px_per_unit)
        if is_white:
            self._rgba = rgba = rgba | np.array([255, 255, 255, 0], np.uint8)
        self.image = Image(with_smooth_gradients(rgba) if ink.has_gradients else rgba)

    @functools.cached_property
    def regions(self) -> list[tuple[Outline, Rgb | None]]:
        return list(flat_regions(self._rgba, with_colours=self.image.rgba is self._rgba))


_raster = functools.lru_cache(maxsize=12)(_Raster)


class _InkPainting(Painting):
    def treated(self, treatment: Treatment) -> Self:
        moved = super().treated(treatment)
        assert isinstance(moved.picture, DrawList) and isinstance(moved.picture.batches, _Batches)
        if moved.view == self.view:
            return moved
        return replace(moved, picture=DrawList(None, replace(moved.picture.batches, view=moved.view)))


def ink_paintings(placed: PlacedInk, size: Size) -> list[Painting]:
    """One painting's images must fit a binding, so the largest frames are served in bands."""
    count = -(-size.width * size.height // _PIXELS_A_PAINTING)
    bands = [(0, size.height * n // count, size.width, size.height * (n + 1) // count) for n in range(count)]
    return [
        _InkPainting(DrawList(None, _Batches(placed, band, count == 1)), is_linear=placed.colour_rec709 is not None)
        for band in bands
    ]
