"""Regions bounded by rings of points, and the set operations on them.

Clipper does the operations on whole numbers, so every point is snapped to a grid and no libm function is involved.
Results are free of overlaps: solids have positive area, holes negative, and either fill rule paints the same.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

import numpy as np
import pyclipper

from render_farm.core.arrays import F64, Array
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.runs import ranges
from render_farm.exact.maths import hypot

# Each ring is (n, 2), and does not repeat its first point.
Rings: TypeAlias = tuple[F64, ...]
Box: TypeAlias = tuple[float, float, float, float]  # Left, top, right, bottom.
WindingRule: TypeAlias = Literal["nonzero", "evenodd"]

MAX_CROSSINGS = 4_000_000

# The grid has this many bits up to the largest coordinate, which keeps Clipper's products within 64 bits.
_GRID_BITS = 28
_PAIRS_AT_ONCE = 1 << 16
_COSTLY_SWEEP = 1 << 22  # Points, times the edges that a level line meets.
_QUARTER_TURN = Affine(0, 1, -1, 0)
_FILL_TYPES = {"nonzero": pyclipper.PFT_NONZERO, "evenodd": pyclipper.PFT_EVENODD}


def union(rings: Sequence[F64], rule: WindingRule = "nonzero") -> Rings:
    """The region that the rings fill under the rule."""
    return _combine(pyclipper.CT_UNION, rings, (), rule)


def intersect(first: Sequence[F64], second: Sequence[F64]) -> Rings:
    return _combine(pyclipper.CT_INTERSECTION, first, second)


def _cells_per_unit(rings: Sequence[F64]) -> float:
    reach = max(map(abs, bounds(rings)))
    return math.ldexp(1.0, _GRID_BITS - max(-200, math.frexp(reach)[1]))


def _combine(
    operation: int,
    subject: Sequence[F64],
    clip: Sequence[F64],
    rule: WindingRule = "nonzero",
    cells_per_unit: float | None = None,
) -> Rings:
    cells_per_unit = cells_per_unit or _cells_per_unit([*subject, *clip])
    if _is_cheaper_sideways([*subject, *clip]):
        subject, clip = mapped(subject, _QUARTER_TURN), mapped(clip, _QUARTER_TURN)
        return mapped(_combine(operation, subject, clip, rule, cells_per_unit), _QUARTER_TURN.inverse())
    clipper = pyclipper.Pyclipper()
    for rings, role in (subject, pyclipper.PT_SUBJECT), (clip, pyclipper.PT_CLIP):
        try:
            clipper.AddPaths([np.rint(ring * cells_per_unit).astype(np.int64).tolist() for ring in rings], role)
        except pyclipper.ClipperException:  # Clipper's way to say that none of the rings has an area.
            if role == pyclipper.PT_SUBJECT:
                return ()
    result = clipper.Execute(operation, _FILL_TYPES[rule], pyclipper.PFT_NONZERO)
    return tuple(np.array(ring, np.float64) / cells_per_unit for ring in result)


def _is_cheaper_sideways(rings: Sequence[F64]) -> bool:
    """Clipper sweeps down the page, and at each point visits every edge that is level with it.

    Along a line of text or a waveform, that is a good share of all edges.
    """
    count = sum(map(len, rings))
    if count * count <= _COSTLY_SWEEP:
        return False
    level, upright = edges_met(rings)
    return count * level > _COSTLY_SWEEP and level > 2 * upright


def edges_met(rings: Sequence[F64]) -> tuple[float, float]:
    """How many edges a level line through the rings meets on average, and how many an upright one meets."""
    left, top, right, bottom = bounds(rings)
    across, down = np.abs(np.concatenate([edges(ring) for ring in rings])).T.tolist()
    return math.fsum(down) / (bottom - top or 1), math.fsum(across) / (right - left or 1)


def check_crossings(rings: Sequence[F64], what: str) -> None:
    """Raises ValueError where a set operation would take minutes."""
    if sum(map(len, rings)) >= 1000 and math.prod(edges_met(rings)) > MAX_CROSSINGS:
        raise ValueError(f"{what} may cross itself more than {MAX_CROSSINGS:,} times: simplify it")


def bounds(rings: Sequence[F64]) -> Box:
    """All zeros where there are no points."""
    if not rings:
        return 0.0, 0.0, 0.0, 0.0
    points = np.concatenate(rings)
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


def ring_boxes(rings: Sequence[F64]) -> F64:
    """A row of `bounds` for each ring."""
    points, firsts = np.concatenate(rings), np.cumsum([0, *map(len, rings[:-1])])
    return np.hstack([np.minimum.reduceat(points, firsts), np.maximum.reduceat(points, firsts)])


def box_ring(box: Box) -> F64:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)


def mapped(rings: Sequence[F64], affine: Affine) -> Rings:
    """The rings under a map. A mirror reverses them, so that solids keep their positive area."""
    direction = -1 if affine.determinant < 0 else 1
    return tuple(affine.apply(ring[::direction]) for ring in rings)


def cross(first: F64, second: F64) -> F64:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def dot(first: F64, second: F64) -> F64:
    return first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]


def lengths(vectors: F64) -> F64:
    return hypot(vectors[..., 0], vectors[..., 1])


def edges(ring: F64) -> F64:
    """The step from each point to the next."""
    return np.concatenate([ring[1:], ring[:1]]) - ring


def area(ring: F64) -> float:
    """Positive for a ring that runs clockwise on the screen."""
    return math.fsum(cross(ring, edges(ring)).tolist()) / 2


def is_inside(points: F64, *rings: F64) -> Array:
    """For each point, whether a ray from it crosses the rings an odd number of times."""
    starts = np.concatenate(rings)
    ends = np.concatenate([part for ring in rings for part in (ring[1:], ring[:1])])
    (left, top, right, bottom), (x, y) = bounds([starts]), points.T
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))
    steps, crossings = ends - starts, np.zeros(len(points), np.intp)
    tops, bottoms = np.minimum(starts[:, 1], ends[:, 1]), np.maximum(starts[:, 1], ends[:, 1])
    for point, edge in level_pairs(y[near], tops, bottoms):
        point, step = near[point], steps[edge]
        np.add.at(crossings, point[(cross(step, points[point] - starts[edge]) > 0) == (step[:, 1] > 0)], 1)
    return np.asarray(crossings & 1, bool)


def level_pairs(heights: F64, tops: F64, bottoms: F64) -> Iterator[tuple[Array, Array]]:
    """The indices i and j of all pairs with tops[j] <= heights[i] < bottoms[j], in batches of a bounded size."""
    order = np.argsort(heights, kind="stable")
    firsts, stops = np.searchsorted(heights[order], (tops, bottoms))
    reached = np.cumsum(stops - firsts)
    first = 0
    while first < len(tops):
        stop = int(np.searchsorted(reached, reached[first] + _PAIRS_AT_ONCE))
        counts = stops[first:stop] - firsts[first:stop]
        yield order[ranges(firsts[first:stop], counts)], np.repeat(np.arange(first, stop), counts)
        first = stop
