"""Filled shapes in paint order: what SVG files, images and colour glyphs become. Colours are sRGB-encoded."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_farm.drawing.affine import Affine
from render_farm.drawing.paths import Point
from render_farm.drawing.rings import Box, Rings, bounds, intersect, mapped
from render_farm.exact.colour import Rgb

Spread: TypeAlias = Literal["pad", "repeat", "reflect"]


class Stop(NamedTuple):
    at: float
    srgb: Rgb
    alpha: float


@dataclass(frozen=True)
class Gradient:
    """In its own space, a ramp from x = 0 to 1 or, with a focus, from the focus out to the unit circle."""

    stops: tuple[Stop, ...]
    placement: Affine  # From its own space to the artwork's.
    focus: Point | None = None
    spread: Spread = "pad"


@dataclass(frozen=True, eq=False)
class Bitmap:
    """In its own space, a picture over the square from (0, 0) to (1, 1)."""

    rgba: NDArray[np.uint8]  # Rows, columns, channels, with straight alpha.
    placement: Affine


# None is the colour of the text that the shape belongs to.
Paint: TypeAlias = Rgb | Gradient | Bitmap | None


@dataclass(frozen=True, eq=False)
class Shape:
    rings: Rings  # Free of overlaps.
    paint: Paint
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Group:
    """Items that are painted together first, and then faded as one."""

    items: "Artwork"
    opacity: float


Artwork: TypeAlias = tuple[Shape | Group, ...]


def shapes(artwork: Artwork) -> Iterator[Shape]:
    """Every shape in paint order, with the opacity of the groups around it."""
    for item in artwork:
        if isinstance(item, Group):
            yield from (replace(shape, opacity=shape.opacity * item.opacity) for shape in shapes(item.items))
        else:
            yield item


def artwork_bounds(artwork: Artwork) -> Box:
    return bounds([ring for shape in shapes(artwork) for ring in shape.rings])


def faded(artwork: Artwork, opacity: float) -> Artwork:
    if opacity <= 0 or not artwork:
        return ()
    if opacity >= 1:
        return artwork
    if len(artwork) == 1:
        return (replace(artwork[0], opacity=artwork[0].opacity * opacity),)
    return (Group(artwork, opacity),)


def placed(artwork: Artwork, affine: Affine) -> Artwork:
    """The artwork under a map."""
    items: list[Shape | Group] = []
    for item in artwork:
        if isinstance(item, Group):
            items.append(Group(placed(item.items, affine), item.opacity))
            continue
        paint = item.paint
        if isinstance(paint, Gradient | Bitmap):
            paint = replace(paint, placement=paint.placement.then(affine))
        items.append(Shape(mapped(item.rings, affine), paint, item.opacity))
    return tuple(items)


def clipped(artwork: Artwork, region: Rings) -> Artwork:
    """The part of the artwork that lies in the region."""
    items: list[Shape | Group] = []
    for item in artwork:
        if isinstance(item, Group):
            items += faded(clipped(item.items, region), item.opacity)
        elif rings := intersect(item.rings, region):
            items.append(replace(item, rings=rings))
    return tuple(items)
