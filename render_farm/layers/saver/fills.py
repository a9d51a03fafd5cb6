"""The region that a path fills under `nonzero`, `evenodd` or the format's `auto`, and its point budgets."""

import functools
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.flatten import FINE, flatten
from render_farm.drawing.outlines.paths import Path, Subpath
from render_farm.drawing.outlines.rings import (
    Rings,
    area,
    cross,
    dot,
    edges,
    intersect,
    is_inside,
    lengths,
    ring_boxes,
    union,
)

FillRule: TypeAlias = Literal["nonzero", "evenodd", "auto"]

# A vertex this near a ring counts as inside it, so that a door on a wall's bottom edge is a hole.
_TOUCHING = 0.001


@functools.lru_cache(maxsize=1024)
def fill_rings(path: Path, rule: FillRule, tolerance: float | None = FINE) -> Rings:
    """The filled region, free of overlaps."""
    if rule == "auto":
        return union(_auto_rings(path, tolerance))
    return union(flatten(path, tolerance).rings, rule)


def fill_point_count(path: Path, rule: FillRule) -> int:
    """The format chains a fill's rings into one outline, with two more points for each bridge."""
    rings = _auto_rings(path, None) if rule == "auto" else flatten(path).rings
    return max(0, sum(len(ring) + 2 for ring in rings) - 2)


def line_point_count(path: Path) -> int:
    return sum(len(line.points) for line in flatten(path).lines)


class _Role(NamedTuple):
    """What one subpath adds to the winding sum under `auto`."""

    subpath: Subpath
    weight: int
    cut_by: tuple[Subpath, ...]  # Inside these holes it adds nothing.


def _auto_rings(path: Path, tolerance: float | None) -> list[F64]:
    """Rings whose nonzero fill is the path's under `auto`. The format's own points decide each ring's role."""
    rings: list[F64] = []
    for subpath, weight, cut_by in _auto_roles(path):
        ring = _clockwise(subpath, tolerance)
        rings += [ring if weight > 0 else ring[::-1]] * abs(weight)
        for hole in cut_by:
            rings += [overlap[::-1] for overlap in intersect([ring], [_clockwise(hole, tolerance)])] * weight
    return rings


def _clockwise(subpath: Subpath, tolerance: float | None) -> F64:
    (ring,) = flatten((subpath,), tolerance).rings or flatten((subpath,)).rings
    return ring if area(ring) >= 0 else ring[::-1]


@functools.lru_cache(maxsize=1024)
def _auto_roles(path: Path) -> list[_Role]:
    found = [(abs(area(ring)), subpath, ring) for subpath in path for ring in flatten((subpath,)).rings]
    if not found:
        return []
    areas, subpaths, rings = zip(*sorted(found, key=lambda entry: -entry[0]), strict=True)
    boxes = ring_boxes(rings)
    low, high = boxes[:, :2], boxes[:, 2:]

    containers: list[list[int]] = []
    is_solid: list[bool] = []
    weights: list[int] = []
    for index, ring in enumerate(rings):
        around = ((low <= low[index] + _TOUCHING) & (high >= high[index] - _TOUCHING)).all(axis=1)[:index]
        candidates = np.flatnonzero(around).tolist()
        own = [other for other in candidates if areas[other] > areas[index] and _contains(rings[other], ring)]
        containers.append(own)
        is_solid.append(not own or not is_solid[own[-1]])
        weights.append(is_solid[index] - sum(weights[other] for other in own))

    can_cut = np.array([not is_solid[i] and weights[i] != 0 and _is_convex(ring) for i, ring in enumerate(rings)])
    roles = []
    for index, ring in enumerate(rings):
        near = can_cut & ((low < high[index]) & (high > low[index])).all(axis=1) & (weights[index] > 0)
        unrelated = [
            i for i in np.flatnonzero(near).tolist() if i not in containers[index] and index not in containers[i]
        ]
        holes = [hole for hole in unrelated if hole != index and intersect([ring], [rings[hole]])]
        outermost = [hole for hole in holes if set(containers[hole]).isdisjoint(holes)]
        roles.append(_Role(subpaths[index], weights[index], tuple(subpaths[hole] for hole in outermost)))
    return roles


def _contains(outer: F64, inner: F64) -> bool:
    inside = is_inside(inner, outer)
    if inside.all():
        return True
    if (_distances(inner[~inside], outer) > _TOUCHING).any():
        return False
    middle = np.cumsum(inner, axis=0)[-1:] / len(inner)
    return bool(inside.any() or (is_inside(middle, outer)[0] and _distances(middle, outer)[0] > _TOUCHING))


def _distances(points: F64, ring: F64) -> F64:
    steps, offsets = edges(ring), points[:, None] - ring
    along = np.clip(dot(offsets, steps) / np.maximum(dot(steps, steps), 1e-300), 0, 1)
    nearest: F64 = lengths(offsets - along[..., None] * steps).min(axis=1)
    return nearest


def _is_convex(ring: F64) -> bool:
    steps = edges(ring)
    turns = cross(steps, np.roll(steps, -1, axis=0))
    return bool((turns >= -1e-12).all() or (turns <= 1e-12).all())
