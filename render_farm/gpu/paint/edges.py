"""Turns every hard shape into straight edges, in pixels. Each is one or more copies of an outline."""

import functools
import math
from typing import NamedTuple, cast

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.paint.shapes import Geometry, compose
from render_farm.drawing.paint.sources import Outline
from render_farm.exact.maths import sin, sin_cos
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.tiles import runs

# A circle of r pixels becomes a polygon of the same area with at least 10 sqrt(r) sides, which is within 1/30 pixel.
_SIDES = np.array([12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 4096])
_SIDES_PER_ROOT_PX = 10


class EdgeList(NamedTuple):
    """`ends` has the rows x0, y0, x1 and y1. `owners` is the record of each edge."""

    ends: F64
    owners: Array


class _EdgePool:
    """The edges of the outlines in use, side by side, and the copies to make of them."""

    def __init__(self) -> None:
        self._outlines: list[F64] = []
        self._size = 0
        self._copies: list[tuple[Array, ...]] = []

    def hold(self, outlines: list[Outline]) -> Array:
        """Gives the first edge of each."""
        sizes = np.array([outline.edges.shape[1] for outline in outlines], np.intp)
        firsts = self._size + np.cumsum(sizes) - sizes
        self._outlines += [outline.edges for outline in outlines]
        self._size += int(sizes.sum())
        return firsts

    def copy(self, owners: Array, placements: Array, firsts: Array, counts: Array | int) -> None:
        self._copies.append((owners, placements, *np.broadcast_arrays(firsts, counts, owners)[:2]))

    def edges(self) -> EdgeList:
        owners, placements, firsts, counts = map(np.concatenate, zip(*self._copies, strict=True))
        counts = counts.astype(np.intp)
        own = np.concatenate(self._outlines, axis=1).take(runs(firsts, counts), axis=1).reshape(2, 2, -1)
        across, down, origin = np.repeat(placements.T, counts, axis=1).reshape(3, 2, -1)
        ends = own[:, :1] * across
        ends += own[:, 1:] * down
        ends += origin
        return EdgeList(ends.reshape(4, -1), np.repeat(owners, counts))


def edges_of(placed: Placed, which: Array) -> EdgeList:
    """`which` lists at least one record, and none that is `UNBOUNDED`."""
    pool = _EdgePool()
    geometries = placed.records["geometry"][which]
    for geometry, add in _ADDERS.items():
        if len(owners := which[geometries == geometry]):
            add(pool, placed, owners)
    return pool.edges()


def _add_outlines(pool: _EdgePool, placed: Placed, owners: Array) -> None:
    records = placed.records
    keys, picks = np.unique(records["outline"][owners], return_inverse=True)
    firsts = pool.hold([cast(Outline, placed.sources[key]) for key in keys.tolist()])[picks]
    pool.copy(
        owners, records["placement"][owners], firsts + records["first_edge"][owners], records["edge_count"][owners]
    )


def _add_boxes(pool: _EdgePool, placed: Placed, owners: Array, inset: Array | float = 0.0) -> None:
    left, top, right, bottom = placed.records["box"][owners].T
    stretched = _stretched(placed, owners, right - left - 2 * inset, bottom - top, left + inset, top)
    pool.copy(owners, stretched, pool.hold([_square()]), 4)


def _add_discs(pool: _EdgePool, placed: Placed, owners: Array) -> None:
    radii, holes = placed.records["box"][owners, 2], placed.records["hole"][owners]
    sides, picks = _sides(placed, owners, radii)
    firsts, counts = pool.hold([_circle(count) for count in sides.tolist()])[picks], sides[picks]
    pool.copy(owners, _stretched(placed, owners, radii, radii), firsts, counts)
    if len(rings := np.flatnonzero(holes)):
        mirrored = _stretched(placed, owners[rings], holes[rings], -holes[rings])
        pool.copy(owners[rings], mirrored, firsts[rings], counts[rings])


def _add_capsules(pool: _EdgePool, placed: Placed, owners: Array) -> None:
    left, _, right, radii = placed.records["box"][owners].T
    sides, picks = _sides(placed, owners, radii)
    firsts, counts = pool.hold([_half_circle(count) for count in sides.tolist()])[picks], sides[picks] // 2 + 1
    pool.copy(owners, _stretched(placed, owners, -radii, -radii, left + radii), firsts, counts)
    _add_boxes(pool, placed, owners, radii)
    pool.copy(owners, _stretched(placed, owners, radii, radii, right - radii), firsts, counts)


_ADDERS = {
    Geometry.OUTLINE: _add_outlines,
    Geometry.BOX: _add_boxes,
    Geometry.DISC: _add_discs,
    Geometry.CAPSULE: _add_capsules,
}


def _stretched(
    placed: Placed, owners: Array, width: Array, height: Array, x: Array | float = 0.0, y: Array | float = 0.0
) -> F64:
    inner = np.zeros((len(owners), 6))
    inner[:, 0], inner[:, 3], inner[:, 4], inner[:, 5] = width, height, x, y
    return compose(inner, placed.records["placement"][owners])


def _sides(placed: Placed, owners: Array, radii: Array) -> tuple[Array, Array]:
    """The numbers of sides in use, and which of them each owner takes."""
    a, b, c, d = placed.records["placement"][owners, :4].T
    radii_px = np.abs(radii) * np.sqrt(np.maximum(a * a + b * b, c * c + d * d))
    steps = np.searchsorted(_SIDES[:-1], _SIDES_PER_ROOT_PX * np.sqrt(radii_px))
    used = np.bincount(steps) > 0
    return _SIDES[: len(used)][used], (np.cumsum(used) - 1)[steps]


@functools.cache
def _square() -> Outline:
    return Outline(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]), [4])


def _corners(sides: int) -> tuple[F64, float]:
    """A regular polygon in the unit circle, clockwise from the top, and how many times larger the circle is."""
    step = 2 * math.pi / sides
    sine, cosine = sin_cos(np.arange(sides, dtype=np.float64) * step)
    return np.column_stack([sine, -cosine]), step / float(sin(step))


@functools.cache
def _circle(sides: int) -> Outline:
    corners, shortfall = _corners(sides)
    return Outline(corners * math.sqrt(shortfall), [sides])


@functools.cache
def _half_circle(sides: int) -> Outline:
    """The right half. It makes up its area along x alone, so as to stay as wide as the box that it caps."""
    corners, shortfall = _corners(sides)
    return Outline(corners[: sides // 2 + 1] * (shortfall, 1.0), [sides // 2 + 1])
