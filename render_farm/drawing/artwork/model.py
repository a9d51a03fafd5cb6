"""Filled shapes in paint order: what SVG files, images and colour glyphs become. Colours are sRGB-encoded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.paths import Point
from render_farm.drawing.outlines.rings import Box, Rings, bounds, box_ring, dot, intersect, mapped, union
from render_farm.drawing.paint.sources import Spread
from render_farm.exact.colour import Rgb

if TYPE_CHECKING:
    from render_farm.drawing.artwork.bitmaps import Pixels


class GradientStop(NamedTuple):
    at: float
    srgb: Rgb
    alpha: float


@dataclass(frozen=True)
class Gradient:
    """In its own space, a ramp from x = 0 to 1 or, with a focus, from the focus out to the unit circle."""

    stops: tuple[GradientStop, ...]
    placement: Affine  # From its own space to the artwork's.
    focus: Point | None = None
    spread: Spread = "pad"


@dataclass(frozen=True, eq=False)
class Bitmap:
    """In its own space, a picture over the square from (0, 0) to (1, 1)."""

    pixels: "Pixels"
    placement: Affine


# None is the colour of the text that the shape belongs to.
Paint: TypeAlias = Rgb | Gradient | Bitmap | None


@dataclass(frozen=True, eq=False)
class Shape:
    rings: Rings  # Free of overlaps.
    paint: Paint
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class OpacityGroup:
    """Items that are painted together first, and then faded as one."""

    items: "Artwork"
    opacity: float


Artwork: TypeAlias = tuple[Shape | OpacityGroup, ...]


def picture(pixels: "Pixels", placement: Affine) -> Artwork:
    """A picture over the square from (0, 0) to (1, 1), under the placement."""
    return (Shape(mapped([box_ring((0, 0, 1, 1))], placement), Bitmap(pixels, placement)),)


def shapes(artwork: Artwork) -> Iterator[Shape]:
    """Every shape in paint order, with the opacity of the groups around it."""
    for item in artwork:
        if isinstance(item, OpacityGroup):
            yield from (replace(shape, opacity=shape.opacity * item.opacity) for shape in shapes(item.items))
        else:
            yield item


def artwork_bounds(artwork: Artwork) -> Box:
    return bounds(rings_of(shapes(artwork)))


def rings_of(parts: Iterable[Shape]) -> list[F64]:
    return [ring for shape in parts for ring in shape.rings]


def silhouette(parts: Iterable[Shape]) -> Rings:
    """The region that any of the shapes covers."""
    return union(rings_of(parts))


def faded(artwork: Artwork, opacity: float) -> Artwork:
    if opacity <= 0 or not artwork:
        return ()
    if opacity >= 1:
        return artwork
    if len(artwork) == 1:
        return (replace(artwork[0], opacity=artwork[0].opacity * opacity),)
    return (OpacityGroup(artwork, opacity),)


def placed(artwork: Artwork, affine: Affine) -> Artwork:
    """The artwork under a map."""
    if affine == IDENTITY:
        return artwork
    items: list[Shape | OpacityGroup] = []
    for item in artwork:
        if isinstance(item, OpacityGroup):
            items.append(OpacityGroup(placed(item.items, affine), item.opacity))
            continue
        paint = item.paint
        if isinstance(paint, Gradient | Bitmap):
            paint = replace(paint, placement=paint.placement.then(affine))
        items.append(Shape(mapped(item.rings, affine), paint, item.opacity))
    return tuple(items)


def clipped(artwork: Artwork, region: Rings) -> Artwork:
    """The part of the artwork that lies in the region."""
    items: list[Shape | OpacityGroup] = []
    for item in artwork:
        if isinstance(item, OpacityGroup):
            items += faded(clipped(item.items, region), item.opacity)
        elif rings := intersect(item.rings, region):
            items.append(replace(item, rings=rings))
    return tuple(items)


def colours_at(shape: Shape, points: F64) -> F64:
    """The shape's encoded RGB and alpha at each of the (n, 2) points. The text's colour counts as white."""
    paint = shape.paint
    if isinstance(paint, Bitmap):
        size = np.array(paint.pixels.rgba.shape[1::-1])
        column, row = np.clip(paint.placement.inverse().apply(points) * size, 0, size - 1).astype(np.intp).T
        rgba: F64 = paint.pixels.rgba[row, column] / 255
    elif isinstance(paint, Gradient):
        rgba = ramp_colours(paint.stops, _ramp_positions(paint, points))
    else:
        rgba = np.tile([*(paint or (1.0, 1.0, 1.0)), 1.0], (len(points), 1))
    return rgba * (1, 1, 1, shape.opacity)


def _ramp_positions(gradient: Gradient, points: F64) -> F64:
    own = gradient.placement.inverse().apply(points)
    at: F64 = own[:, 0]
    if gradient.focus is not None:
        focus = np.array(gradient.focus)
        ray, room = own - focus, max(1e-9, 1 - float(dot(focus, focus)))
        along = dot(ray, focus)
        at = (along + np.sqrt(along * along + room * dot(ray, ray))) / room
    if gradient.spread != "pad":
        at = at - np.floor(at) if gradient.spread == "repeat" else np.abs(at - 2 * np.rint(at / 2))
    return at


def ramp_colours(stops: tuple[GradientStop, ...], positions: F64) -> F64:
    """Colour and alpha are mixed apart, and the end stops hold beyond the ends."""
    at, colours = np.array([stop.at for stop in stops]), np.array([(*stop.srgb, stop.alpha) for stop in stops])
    passed = np.searchsorted(at, positions, "right")
    before, after = np.maximum(passed - 1, 0), np.minimum(passed, len(at) - 1)
    share = np.clip((positions - at[before]) / np.maximum(at[after] - at[before], 1e-12), 0, 1)
    mixed: F64 = colours[before] + share[:, None] * (colours[after] - colours[before])
    return mixed
