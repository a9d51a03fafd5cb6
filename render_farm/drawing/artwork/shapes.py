"""Artwork as a batch of a painting's shapes."""

import functools
from typing import TYPE_CHECKING

from render_farm.drawing.artwork.model import Artwork, Bitmap, Gradient, OpacityGroup, Shape
from render_farm.drawing.outlines.affine import IDENTITY
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.shapes import Shapes, joined
from render_farm.drawing.paint.sources import Image, LinearGradient, Outline, Paint, Pattern, RadialGradient, Ramp
from render_farm.exact.colour import Rgb

if TYPE_CHECKING:
    from render_farm.drawing.artwork.bitmaps import Pixels


@functools.lru_cache(maxsize=512)
def artwork_shapes(artwork: Artwork, ink: Rgb = (1.0, 1.0, 1.0)) -> Shapes:
    """In the artwork's units, for a painting that blends encoded values. Move or fade the result with `styled`."""
    return joined([_fill(item, ink) for item in artwork])


def _fill(shape: Shape | OpacityGroup, ink: Rgb) -> Shapes:
    if isinstance(shape, OpacityGroup):
        return builders.grouped(joined([_fill(item, ink) for item in shape.items]), shape.opacity)
    outline = Outline.of(shape.rings)
    if isinstance(shape.paint, Gradient | Bitmap):
        return builders.fills(IDENTITY, outline, opacities=shape.opacity, paint=_paint(shape.paint))
    return builders.fills(IDENTITY, outline, shape.paint or ink, shape.opacity)


def _paint(paint: Gradient | Bitmap) -> Paint:
    if isinstance(paint, Bitmap):
        return Pattern(_image(paint.pixels), paint.placement)
    ramp = Ramp([stop.at for stop in paint.stops], [(*stop.srgb, stop.alpha) for stop in paint.stops])
    if paint.focus is None:
        return LinearGradient(ramp, (0.0, 0.0), (1.0, 0.0), paint.spread, paint.placement)
    return RadialGradient(ramp, (0.0, 0.0), 1.0, paint.focus, paint.spread, paint.placement)


@functools.lru_cache(maxsize=256)
def _image(pixels: "Pixels") -> Image:
    return Image(pixels.rgba)
