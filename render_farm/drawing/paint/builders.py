"""Makes many shapes in one call.

Points have shape (n, 2), placements (n, 6) in `Affine`'s order, colours (n, 3) and other numbers (n,). Any argument
but the first may also be given once for all. Colours are straight, in the painting's blend space, where 1 is white.
A shape with no area, or with a number that is not finite, paints nothing.
"""

from collections.abc import Sequence
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from render_farm.core.arrays import F64, Array
from render_farm.drawing.outlines.affine import IDENTITY
from render_farm.drawing.paint.shapes import SHAPE, Geometry, Shading, Shapes, joined
from render_farm.drawing.paint.sources import (
    Image,
    LinearGradient,
    Outline,
    Paint,
    Pattern,
    Soft,
    Source,
    Spread,
)
from render_farm.exact.maths import hypot, sin_cos

_WHITE = (1.0, 1.0, 1.0)
_UNIT_BOX = np.array([-1.0, -1.0, 1.0, 1.0])


def place(origins: ArrayLike, radians: ArrayLike = 0.0, scale_x: ArrayLike = 1.0, scale_y: ArrayLike = 1.0) -> F64:
    """Placements that stretch, then turn clockwise, then move to `origins`."""
    points = _points(origins)
    sine, cosine = sin_cos(np.asarray(radians, np.float64)) if np.any(radians) else (np.zeros(1), np.ones(1))
    placements = np.empty((len(points), 6))
    placements[:, 0], placements[:, 1] = np.multiply(cosine, scale_x), np.multiply(sine, scale_x)
    placements[:, 2], placements[:, 3] = np.multiply(-sine, scale_y), np.multiply(cosine, scale_y)
    placements[:, 4:] = points
    return placements


def discs(
    centres: ArrayLike, radii: ArrayLike, colours: ArrayLike, opacities: ArrayLike = 1.0, *, soft: bool = False
) -> Shapes:
    """Filled circles, with the `Soft` profile if asked."""
    size = np.maximum(radii, 0.0)
    records = _records(place(centres, 0.0, size, size), _UNIT_BOX, colours, opacities)
    records["geometry"] = Geometry.UNBOUNDED if soft else Geometry.DISC
    records["shading"] = Shading.SOFT if soft else Shading.FLAT
    return Shapes(records, {})


def rings(
    centres: ArrayLike, radii: ArrayLike, widths: ArrayLike, colours: ArrayLike, opacities: ArrayLike = 1.0
) -> Shapes:
    """Stroked circles."""
    half = np.multiply(widths, 0.5)
    records = _records(place(centres), np.multiply.outer(np.add(radii, half), _UNIT_BOX), colours, opacities)
    records["geometry"] = Geometry.DISC
    records["hole"] = np.maximum(np.subtract(radii, half), 0.0)
    return Shapes(records, {})


def lines(
    starts: ArrayLike, ends: ArrayLike, widths: ArrayLike, colours: ArrayLike, opacities: ArrayLike = 1.0
) -> Shapes:
    """Segments with butt ends."""
    return Shapes(_segments(starts, ends, widths, colours, opacities), {})


def capsules(
    tails: ArrayLike,
    heads: ArrayLike,
    widths: ArrayLike,
    colours: ArrayLike,
    opacities: ArrayLike = 1.0,
    *,
    fade: bool = False,
) -> Shapes:
    """Segments with round caps. With `fade` they are streaks: alpha rises from 0 at the tail to 1 at the head."""
    records = _segments(tails, heads, widths, colours, opacities)
    box = records["box"]
    length, half = box[:, 2].copy(), box[:, 3]
    box[:, 0], box[:, 2] = -half, length + half
    records["geometry"] = Geometry.CAPSULE
    if fade:
        # One side of a feather whose middle lies past the head's cap.
        reach = np.maximum(length + 2 * half, 1e-9)
        records["shading"] = Shading.FEATHER
        records["mapping"] = (0.0, 0.0, 0.0, 0.0, -1.0, 0.0)
        records["mapping"][:, 0] = 1 / reach
        records["opacity"] *= length > 0
        records["detail"][:, 0] = reach / np.maximum(length, 1e-9)
        records["detail"][:, 1] = 1.0
    return Shapes(records, {})


def boxes(
    placements: ArrayLike, sides: ArrayLike, colours: ArrayLike, opacities: ArrayLike = 1.0, *, feather: float = 0.0
) -> Shapes:
    """Rectangles whose `sides` are (left, top, right, bottom). `feather` is the share of each half that fades."""
    records = _records(placements, sides, colours, opacities)
    if feather > 0:
        box = records["box"]
        half = np.maximum((box[:, 2:] - box[:, :2]) / 2, 1e-12)
        records["geometry"], records["shading"] = Geometry.UNBOUNDED, Shading.FEATHER
        records["mapping"] = place(-(box[:, :2] + half) / half, 0.0, 1 / half[:, 0], 1 / half[:, 1])
        records["detail"] = 1 / max(feather, 1e-6)
    return Shapes(records, {})


def fills(
    placements: ArrayLike,
    outlines: Outline | Sequence[Outline],
    colours: ArrayLike = _WHITE,
    opacities: ArrayLike = 1.0,
    *,
    which: ArrayLike | None = None,
    paint: Paint | None = None,
    evenodd: bool = False,
) -> Shapes:
    """Copies of outlines. Of several, shape i takes number `which[i]`, or else number i.

    `paint` lies in the outline's own space. A gradient replaces the colour, and a pattern is multiplied by it.
    """
    listed = [outlines] if isinstance(outlines, Outline) else outlines
    picks = slice(None) if which is None else np.asarray(which, np.intp)
    sides = np.array([outline.box for outline in listed]).reshape(-1, 4)
    records = _records(placements, sides[picks], colours, opacities)
    records["geometry"] = Geometry.OUTLINE
    records["is_evenodd"] = evenodd
    records["outline"] = np.array([outline.key for outline in listed], np.uint64)[picks]
    records["edge_count"] = np.array([outline.edges.shape[1] for outline in listed])[picks]
    return Shapes(records, {**{outline.key: outline for outline in listed}, **_apply(paint, records)})


def polygons(points: ArrayLike, counts: ArrayLike, colours: ArrayLike, opacities: ArrayLike = 1.0) -> Shapes:
    """Shapes that last one frame, such as ribbons. Each is one ring, of the next `counts[i]` points, filled nonzero."""
    corners, sizes = _points(points), np.asarray(counts, np.intp)
    outline, firsts, has_points = Outline(corners, sizes), np.cumsum(sizes) - sizes, sizes > 0
    records = _records(np.tile(IDENTITY, (len(sizes), 1)), 0.0, colours, opacities)
    records["box"][has_points, :2] = np.minimum.reduceat(corners, firsts[has_points])
    records["box"][has_points, 2:] = np.maximum.reduceat(corners, firsts[has_points])
    records["geometry"] = Geometry.OUTLINE
    records["outline"], records["first_edge"], records["edge_count"] = outline.key, firsts, sizes
    return Shapes(records, {outline.key: outline})


def images(placements: ArrayLike, image: Image, opacities: ArrayLike = 1.0) -> Shapes:
    """Copies of an image, which fills the square from (0, 0) to (1, 1) of each placement."""
    records = _records(placements, (0.0, 0.0, 1.0, 1.0), _WHITE, opacities)
    return Shapes(records, _apply(Pattern(image), records))


def grouped(members: Shapes, opacity: float = 1.0, *, clip: Shapes | None = None) -> Shapes:
    """Paints `members` on a clear surface and lays that down once. Only what the one hard shape `clip` covers shows."""
    return groups(members, np.zeros(len(members), np.intp), [opacity], clips=clip)[0]


def groups(
    members: Shapes, group_of: ArrayLike, opacities: ArrayLike, *, clips: Shapes | None = None
) -> tuple[Shapes, Array]:
    """`grouped` for as many groups as there are `opacities`. Record i of `members` goes into group `group_of[i]`.

    Also gives the group of each record of the result, to serve as order keys.
    """
    count = np.size(opacities)
    closers = (boxes(np.tile(IDENTITY, (count, 1)), _UNIT_BOX, _WHITE) if clips is None else clips)[:]
    if len(closers) != count:
        raise ValueError(f"{count} groups need as many clips, not {len(closers)}")
    if clips is None:
        closers.records["geometry"] = Geometry.UNBOUNDED
    closers.records["shading"], closers.records["opacity"] = Shading.GROUP, opacities
    inner = members[:]
    inner.records["depth"] += 1
    keys = [np.asarray(group_of, np.intp), np.arange(count)]
    return joined([inner, closers], keys), np.sort(np.concatenate(keys), kind="stable")


def _points(points: ArrayLike) -> F64:
    return np.asarray(points, np.float64).reshape(-1, 2)


def _records(placements: ArrayLike, box: ArrayLike, colours: ArrayLike, opacities: ArrayLike) -> Array:
    placed = np.asarray(placements, np.float64).reshape(-1, 6)
    records = np.zeros(len(placed), SHAPE)
    records["placement"], records["mapping"], records["box"] = placed, IDENTITY, box
    records["colour"], records["opacity"] = colours, opacities
    return records


def _segments(starts: ArrayLike, ends: ArrayLike, widths: ArrayLike, colours: ArrayLike, opacities: ArrayLike) -> Array:
    origins = _points(starts)
    x, y = (_points(ends) - origins).T
    length = hypot(x, y)
    divisor = np.where(length > 0, length, 1.0)
    cosine, sine = np.where(length > 0, x / divisor, 1.0), y / divisor
    records = _records(np.column_stack([cosine, sine, -sine, cosine, origins]), 0.0, colours, opacities)
    box = records["box"]
    box[:, 1], box[:, 2], box[:, 3] = np.multiply(widths, -0.5), length, np.multiply(widths, 0.5)
    return records


def _apply(paint: Paint | None, records: Array) -> dict[int, Source]:
    """Writes a paint into `records`, and gives the source that they then name."""
    if paint is None:
        return {}
    records["mapping"] = paint.mapping
    if isinstance(paint, Soft):
        records["shading"] = Shading.SOFT
        return {}
    source = paint.image if isinstance(paint, Pattern) else paint.ramp
    records["source"] = source.key
    if isinstance(paint, Pattern):
        records["shading"] = Shading.IMAGE
    elif isinstance(paint, LinearGradient):
        records["shading"], records["detail"] = Shading.LINEAR, (get_args(Spread).index(paint.spread), 0)
    else:
        records["shading"] = Shading.RADIAL
        records["detail"] = (get_args(Spread).index(paint.spread), paint.eccentricity)
    return {source.key: source}
