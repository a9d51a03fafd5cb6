"""Regions bounded by rings of points, and the set operations on them.

Clipper does the operations on whole numbers, so every point is snapped to a grid and no libm function is involved.
Results are free of overlaps: solids have positive area, holes negative, and either fill rule paints the same.
"""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import pyclipper

from render_farm.arrays import F64
from render_farm.drawing.outlines.affine import Affine
from render_farm.exact.maths import hypot

# Each ring is (n, 2), and does not repeat its first point.
Rings: TypeAlias = tuple[F64, ...]
Box: TypeAlias = tuple[float, float, float, float]  # Left, top, right, bottom.
WindingRule: TypeAlias = Literal["nonzero", "evenodd"]

# The grid has this many bits up to the largest coordinate, which keeps Clipper's products within 64 bits.
_GRID_BITS = 28
_FILL_TYPES = {"nonzero": pyclipper.PFT_NONZERO, "evenodd": pyclipper.PFT_EVENODD}


def union(rings: Sequence[F64], rule: WindingRule = "nonzero") -> Rings:
    """The region that the rings fill under the rule."""
    return _combine(pyclipper.CT_UNION, rings, (), rule)


def intersect(first: Sequence[F64], second: Sequence[F64]) -> Rings:
    return _combine(pyclipper.CT_INTERSECTION, first, second)


def subtract(first: Sequence[F64], second: Sequence[F64]) -> Rings:
    return _combine(pyclipper.CT_DIFFERENCE, first, second)


def _combine(operation: int, subject: Sequence[F64], clip: Sequence[F64], rule: WindingRule = "nonzero") -> Rings:
    reach = max(map(abs, bounds([*subject, *clip])))
    cells_per_unit = math.ldexp(1.0, _GRID_BITS - max(-200, math.frexp(reach)[1]))
    clipper = pyclipper.Pyclipper()
    for rings, role in (subject, pyclipper.PT_SUBJECT), (clip, pyclipper.PT_CLIP):
        try:
            clipper.AddPaths([np.rint(ring * cells_per_unit).astype(np.int64).tolist() for ring in rings], role)
        except pyclipper.ClipperException:  # Clipper's way to say that none of the rings has an area.
            if role == pyclipper.PT_SUBJECT:
                return ()
    result = clipper.Execute(operation, _FILL_TYPES[rule], pyclipper.PFT_NONZERO)
    return tuple(np.array(ring, np.float64) / cells_per_unit for ring in result)


def likely_crossings(rings: Sequence[F64]) -> float:
    """What a set operation's cost grows with: the edges that a level line meets, times those that an upright meets."""
    if sum(map(len, rings)) < 1000:
        return 0.0
    left, top, right, bottom = bounds(rings)
    across, down = np.abs(np.concatenate([edges(ring) for ring in rings])).T.tolist()
    return math.fsum(across) * math.fsum(down) / max((right - left) * (bottom - top), 1e-300)


def bounds(rings: Sequence[F64]) -> Box:
    """All zeros where there are no points."""
    if not rings:
        return 0.0, 0.0, 0.0, 0.0
    points = np.concatenate(rings)
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


def box_ring(box: Box) -> F64:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)


def mapped(rings: Sequence[F64], affine: Affine) -> Rings:
    """The rings under a map. A mirror reverses them, so that solids keep their positive area."""
    direction = -1 if affine.determinant < 0 else 1
    return tuple(affine.apply(ring[::direction]) for ring in rings)


def cross(first: F64, second: F64) -> F64:
    product: F64 = first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
    return product


def dot(first: F64, second: F64) -> F64:
    product: F64 = first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]
    return product


def lengths(vectors: F64) -> F64:
    return hypot(vectors[..., 0], vectors[..., 1])


def edges(ring: F64) -> F64:
    """The step from each point to the next."""
    return np.concatenate([ring[1:], ring[:1]]) - ring


def area(ring: F64) -> float:
    """Positive for a ring that runs clockwise on the screen."""
    return math.fsum(cross(ring, edges(ring)).tolist()) / 2


def is_inside(points: F64, ring: F64) -> np.typing.NDArray[np.bool_]:
    """For each point, whether a ray from it crosses the ring an odd number of times."""
    steps, offsets = edges(ring), points[:, None] - ring
    is_below = offsets[..., 1] < 0
    crosses = (is_below != np.roll(is_below, -1, axis=1)) & ((cross(steps, offsets) > 0) == (steps[:, 1] > 0))
    inside: np.typing.NDArray[np.bool_] = crosses.sum(axis=1) % 2 == 1
    return inside
