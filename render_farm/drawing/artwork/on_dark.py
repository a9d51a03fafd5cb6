"""Makes artwork that was drawn for white paper show against a night sky."""

from dataclasses import replace

import numpy as np

from render_farm.drawing.artwork.model import Artwork, Gradient, Group, Shape, shapes
from render_farm.drawing.outlines.rings import Rings, area, intersect, union
from render_farm.exact.colour import Rgb, linear_to_oklab, linear_to_srgb, oklab_to_linear, srgb_to_linear
from render_farm.exact.maths import hypot

_DARK_BELOW = 0.42  # Of the largest encoded channel.
_GREY_BELOW = 0.045  # Oklab chroma.


def for_dark_ground(artwork: Artwork) -> Artwork:
    """Lightens dark shapes, keeping their hue. One that lies on or under a light shape shows already, and is kept."""
    light = union([ring for shape in shapes(artwork) if not _is_dark(shape) for ring in shape.rings])
    return _lifted(artwork, light)


def _is_dark(shape: Shape) -> bool:
    paint = shape.paint
    if isinstance(paint, Gradient):
        return all(max(stop.srgb) < _DARK_BELOW for stop in paint.stops)
    return isinstance(paint, tuple) and max(paint) < _DARK_BELOW


def _lifted(artwork: Artwork, light: Rings) -> Artwork:
    items: list[Shape | Group] = []
    for item in artwork:
        if isinstance(item, Group):
            item = Group(_lifted(item.items, light), item.opacity)
        elif _is_dark(item) and _area(intersect(item.rings, light)) <= 0.05 * min(_area(item.rings), _area(light)):
            paint = item.paint
            if isinstance(paint, Gradient):
                paint = replace(paint, stops=tuple(stop._replace(srgb=_light(stop.srgb)) for stop in paint.stops))
            item = replace(item, paint=_light(paint) if isinstance(paint, tuple) else paint)
        items.append(item)
    return tuple(items)


def _area(rings: Rings) -> float:
    return abs(sum(map(area, rings)))


def _light(srgb: Rgb) -> Rgb:
    _, a, b = linear_to_oklab(srgb_to_linear(np.array(srgb)))
    lightness = 0.97 if hypot(a, b) < _GREY_BELOW else 0.78
    red, green, blue = linear_to_srgb(oklab_to_linear(np.array([lightness, a, b])).clip(0, 1)).tolist()
    return red, green, blue
