"""Makes artwork that was drawn for white paper show against a night sky."""

import functools
from dataclasses import replace

import numpy as np

from render_farm.drawing.artwork.model import Artwork, Gradient, Paint, Shape, redrawn, shapes, silhouette
from render_farm.drawing.outlines.rings import Rings, area, intersect_each
from render_farm.exact.colour import Rgb, linear_to_oklab, linear_to_srgb, oklab_to_linear, srgb_to_linear
from render_farm.exact.maths import hypot

_DARK_BELOW = 0.42  # Of the largest encoded channel.
_GREY_BELOW = 0.045  # Oklab chroma.
_SLIGHT_OVERLAP = 0.05  # Of the smaller area.


@functools.lru_cache(maxsize=32)
def for_dark_ground(artwork: Artwork) -> Artwork:
    """Lightens dark shapes, keeping their hue. One that lies on or under a light shape shows already, and is kept."""
    parts = list(shapes(artwork))
    dark = [shape for shape in parts if _is_dark(shape)]
    if not dark:
        return artwork
    light = silhouette(shape for shape in parts if not _is_dark(shape))
    overlaps, light_area = intersect_each([shape.rings for shape in dark], light), _area(light)
    lost = {
        shape
        for shape, overlap in zip(dark, overlaps, strict=True)
        if _area(overlap) <= _SLIGHT_OVERLAP * min(_area(shape.rings), light_area)
    }
    return redrawn(artwork, ((shape.rings, _lifted(shape.paint) if shape in lost else shape.paint) for shape in parts))


def _is_dark(shape: Shape) -> bool:
    paint = shape.paint
    if isinstance(paint, Gradient):
        return all(max(stop.srgb) < _DARK_BELOW for stop in paint.stops)
    return isinstance(paint, tuple) and max(paint) < _DARK_BELOW


def _lifted(paint: Paint) -> Paint:
    if isinstance(paint, Gradient):
        return replace(paint, stops=tuple(stop._replace(srgb=_light(stop.srgb)) for stop in paint.stops))
    return _light(paint) if isinstance(paint, tuple) else paint


def _area(rings: Rings) -> float:
    return abs(sum(map(area, rings)))


@functools.lru_cache(maxsize=1024)
def _light(srgb: Rgb) -> Rgb:
    _, a, b = linear_to_oklab(srgb_to_linear(np.array(srgb)))
    lightness = 0.97 if hypot(a, b) < _GREY_BELOW else 0.78
    red, green, blue = linear_to_srgb(oklab_to_linear(np.array([lightness, a, b])).clip(0, 1)).tolist()
    return red, green, blue
