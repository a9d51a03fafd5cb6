"""Trails, worked out afresh from where each entity was. Rows run over entities, and columns back from the head."""

import math

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.paint.builders import polygons
from render_farm.drawing.runs import run_members
from render_farm.exact.maths import hypot, power
from render_farm.layers.saver.model.spec import Trail
from render_farm.layers.saver.stamps import Poses, Stamp, StampContext
from render_farm.layers.saver.strips import mitres

_MAX_ECHOES = 24
_ECHO_SPACING_MS = 50
_SHRINK = 0.7  # The share of its radius that a trail has lost at its far end.
_SMALLEST_RADIUS_PX = 0.2
# Dots between echoes: how many a layer shares out, and the bounds on one entity's share.
_LAYER_EXTRAS, _FEWEST_EXTRAS, _MOST_EXTRAS = 4800, 8, 1200
_RIBBON_PIECE_PX, _MOST_PIECES = 12, 8
# A layer whose ribbons would cover more is drawn as echoes.
_RIBBON_SHARE_OF_FRAME = 0.1


class TrailSpans:
    """The spans from each head back through its echoes, in paint order. An `age` is a share of the trail's length."""

    def __init__(self, trail: Trail, heads: Poses, context: StampContext, *, wraps: bool) -> None:
        self._trail, self._heads, self._context, self._wraps = trail, heads, context, wraps
        self._count = min(_MAX_ECHOES, math.ceil(trail.length / _ECHO_SPACING_MS)) or 1
        age = np.arange(self._count + 1)[:, None] / self._count
        points = np.stack(context.entities.position(self._time_ms(age)), axis=-1)
        steps, age = np.diff(points, axis=0), age[1:]
        is_shown = (self._time_ms(age) >= 0) & (heads.opacity * (1 - age * trail.fade) > 0) & ~self._jumps(steps)
        is_shown &= heads.size / 2 * (1 - _SHRINK * age) >= _SMALLEST_RADIUS_PX
        self._entity, self._span = np.nonzero(np.logical_and.accumulate(is_shown).T)
        self._start, self._end = points[self._span, self._entity], points[self._span + 1, self._entity]
        self._length = hypot(*steps[self._span, self._entity].T)

    def echoes(self) -> tuple[Poses, F64]:
        """With no rotation, and their times."""
        age = (self._span + 1) / self._count
        return self._poses(self._entity, age, self._end), self._time_ms(age)

    def filled(self, *, is_additive: bool) -> Poses:
        """The echoes, and more between those that would part, which then share the ink."""
        radius = self._radius(self._entity, (self._span + 1) / self._count)
        extras = np.where(self._length > radius, np.ceil(2 * self._length / radius) - 1, 0)
        allowance = min(max(_LAYER_EXTRAS // len(self._heads.entity), _FEWEST_EXTRAS), _MOST_EXTRAS)
        needed = np.bincount(self._entity, extras)[self._entity]
        pieces = np.where(needed > allowance, extras * allowance // np.maximum(needed, 1), extras).astype(np.intp) + 1
        span, poses, _ = self._cut(pieces)
        share = np.minimum(1, self._length[span] / (pieces[span] * poses.size))
        shared = poses.opacity * share if is_additive else 1 - power(1 - poses.opacity, share)
        poses = poses._replace(opacity=np.where(pieces[span] > 1, shared, poses.opacity))
        return poses.pick(~self._jumps(poses.centre - self._start[span]))

    def fits_ribbon_budget(self) -> bool:
        widths = 2 * self._radius(self._entity, (self._span + 0.5) / self._count)
        viewport = self._context.viewport
        return math.fsum((self._length * widths).tolist()) <= _RIBBON_SHARE_OF_FRAME * viewport.width * viewport.height

    def ribbons(self) -> Stamp:
        """Runs of nearly one opacity, by entity."""
        _, far, age = self._cut(np.clip(np.ceil(self._length / _RIBBON_PIECE_PX), 1, _MOST_PIECES).astype(np.intp))
        entity, counts = np.unique(far.entity, return_counts=True)
        if not len(entity):
            return Stamp(polygons([], [], np.empty((0, 3))), entity)
        firsts = np.cumsum(counts) - counts
        # Each strip is its head and then the far ends of its pieces.
        spine = np.insert(far.centre, firsts, self._heads.centre[entity], axis=0)
        radius = np.insert(far.size, firsts, self._heads.size[entity]) / 2
        side = mitres(spine, firsts + counts + np.arange(len(entity))) * radius[:, None]

        starts = self._run_starts(far.entity, age, firsts)
        pieces = np.diff(starts, append=len(age))
        run, place = run_members(2 * (pieces + 1))
        is_back = place > pieces[run]
        first_point = starts + np.searchsorted(entity, far.entity[starts])
        point = first_point[run] + np.where(is_back, 2 * pieces[run] + 1 - place, place)
        outline = spine[point] + np.where(is_back, -1.0, 1.0)[:, None] * side[point]
        opacity = np.bincount(run_members(pieces)[0], far.opacity) / pieces
        owner = far.entity[starts]
        return Stamp(polygons(outline, 2 * (pieces + 1), self._context.colours[owner], opacity), owner)

    def _run_starts(self, entity: Array, age: F64, firsts: Array) -> Array:
        """Opacity falls evenly with age, so a run reaches a fixed way back from its first piece."""
        opacity = self._heads.opacity[entity]
        reach = np.minimum(np.maximum(0.004, 0.04 * opacity) / np.maximum(opacity * self._trail.fade, 1e-9), 1)
        order = 4 * entity + age  # Rises throughout, and no reach leads from one entity into the next.
        following = np.searchsorted(order, order + reach, side="right")
        ends, is_start = np.append(firsts[1:], len(age)), np.zeros(len(age), bool)
        while len(firsts):
            is_start[firsts] = True
            goes_on = following[firsts] < ends
            firsts, ends = following[firsts][goes_on], ends[goes_on]
        return np.flatnonzero(is_start)

    def _cut(self, pieces: Array) -> tuple[Array, Poses, F64]:
        """Each span in pieces of equal time: their spans, and the poses and ages of their far ends."""
        span, place = run_members(pieces)
        entity, age = self._entity[span], (self._span[span] + (place + 1) / pieces[span]) / self._count
        centre, is_inner = self._end[span], place + 1 < pieces[span]
        if is_inner.any():
            inner = self._context.entities.position(self._time_ms(age[is_inner]), entity[is_inner])
            centre[is_inner] = np.stack(inner, axis=1)
        return span, self._poses(entity, age, centre), age

    def _poses(self, entity: Array, age: F64, centre: F64) -> Poses:
        opacity = self._heads.opacity[entity] * (1 - age * self._trail.fade)
        return Poses(entity, centre, 2 * self._radius(entity, age), np.zeros(len(entity)), opacity)

    def _radius(self, entity: Array, age: F64) -> F64:
        radius: F64 = self._heads.size[entity] / 2 * (1 - _SHRINK * age)
        return radius

    def _time_ms(self, age: F64) -> F64:
        return self._context.time_ms - age * self._trail.length

    def _jumps(self, steps: F64) -> Array:
        viewport = self._context.viewport
        return self._wraps & ((abs(steps[..., 0]) > viewport.width / 2) | (abs(steps[..., 1]) > viewport.height / 2))
