"""The region that a stroke covers along lines: joins, caps and dashes."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.flatten import Line, arc_steps
from render_farm.drawing.outlines.rings import Rings, cross, dot, edges, edges_met, lengths, union
from render_farm.drawing.runs import run_members
from render_farm.exact.maths import PI, atan2, sin_cos

Join: TypeAlias = Literal["round", "bevel", "miter"]
Cap: TypeAlias = Literal["round", "butt", "square"]

_MOST_LINES_AT_ONCE = 256
_LINES_IN_GROUP = 8
# Points times the edges that a straight line meets, where even a smooth line counts as meeting some.
_COSTLY_OUTLINE = 1 << 20
_FEWEST_EDGES_MET = 64
_SEGMENTS_IN_PIECE = 48


def stroke_rings(
    lines: Iterable[Line],
    width: float,
    join: Join = "round",
    cap: Cap = "round",
    miter_limit: float = 10,
    tolerance: float | None = None,
) -> Rings:
    """The stroked region, free of overlaps. By default round parts are true to a 400th of the width."""
    if width <= 0:
        return ()
    stroker = _Stroker(width / 2, join, cap, miter_limit, min(tolerance or width / 400, width / 50))
    regions: list[Sequence[F64]] = [region for line in lines for region in stroker.regions(line)]
    # Clipper's time grows with the edges that a level line meets, times their crossings. Neighbours in the list are
    # mostly neighbours on the page, so joining a few at a time leaves few of either.
    if len(regions) > _MOST_LINES_AT_ONCE:
        while len(regions) > _LINES_IN_GROUP:
            groups = (regions[first : first + _LINES_IN_GROUP] for first in range(0, len(regions), _LINES_IN_GROUP))
            regions = [union([ring for region in group for ring in region]) for group in groups]
    return union([ring for region in regions for ring in region])


class _Stroker:
    """Outlines a line by going out along one side and back along the other. The nonzero rule mends the crossings."""

    def __init__(self, radius: float, join: Join, cap: Cap, miter_limit: float, tolerance: float) -> None:
        self.radius, self.join, self.cap, self.miter_limit = radius, join, cap, miter_limit
        self.half_turn_steps = arc_steps(PI, radius, tolerance)

    def regions(self, line: Line) -> list[Sequence[F64]]:
        """Sets of rings that together cover the stroke."""
        moves = lengths(edges(line.points)) > 1e-9 * self.radius
        moves[-1] |= not line.closed
        points = line.points[moves]
        if len(points) < 2:  # A line of no length is its two caps.
            spot, along = line.points[0], np.array([1.0, 0.0])
            return [[np.concatenate([self._cap(spot, along, self.cap), self._cap(spot, -along, self.cap)])]]
        if _is_costly(points):
            return [union([piece]) for piece in self._pieces(points, closed=line.closed)]
        if line.closed:
            return [[self._side(points, None), self._side(points[::-1], None)]]
        return [[self._open_outline(points, self.cap, self.cap)]]

    def _pieces(self, points: F64, *, closed: bool) -> Iterator[F64]:
        """The outline of a dense line crosses itself very often, which joining it piece by piece keeps cheap."""
        cap: Cap = "butt" if closed else self.cap
        points = np.concatenate([points, points[:2]]) if closed else points
        for first in range(0, len(points) - 2, _SEGMENTS_IN_PIECE):
            stop = first + _SEGMENTS_IN_PIECE + 2  # Neighbours share a segment, so that no join is left out.
            yield self._open_outline(
                points[first:stop], "butt" if first else cap, "butt" if stop < len(points) else cap
            )

    def _open_outline(self, points: F64, start_cap: Cap, end_cap: Cap) -> F64:
        return np.concatenate([self._side(points, end_cap), self._side(points[::-1], start_cap)])

    def _side(self, points: F64, cap: Cap | None) -> F64:
        """The left side and the cap at its end. With no cap, the line is closed."""
        steps = np.diff(points, axis=0) if cap else edges(points)
        spans = lengths(steps)
        ahead = steps / spans[:, None]
        if not cap:
            return self._joins(points, np.roll(ahead, 1, axis=0), ahead, np.minimum(np.roll(spans, 1), spans))
        joins = self._joins(points[1:-1], ahead[:-1], ahead[1:], np.minimum(spans[:-1], spans[1:]))
        return np.concatenate([joins, self._cap(points[-1], ahead[-1], cap)])

    def _joins(self, corners: F64, before: F64, after: F64, room: F64) -> F64:
        """The left side's points at each corner, given the unit directions and the shorter segment's length there."""
        sine, cosine = cross(before, after), dot(before, after)
        turn = atan2(np.abs(sine), cosine)
        is_outer = sine >= 0
        is_slight = turn * self.half_turn_steps <= PI
        # The two offset edges meet at 1 / cos(turn / 2) radii from the corner.
        is_mitred = (1 + cosine) * self.miter_limit * self.miter_limit >= 2
        outer_meets = is_mitred if self.join == "miter" else is_slight
        inner_meets = (cosine > 0) & (2 * self.radius * np.abs(sine) <= room)
        meets = np.where(is_outer, outer_meets, inner_meets)
        chords = np.ceil(turn * (self.half_turn_steps / PI)) if self.join == "round" else 1
        counts = np.where(meets, 1, np.where(is_outer, chords + 1, 3)).astype(np.intp)

        corner, rank = run_members(counts)
        swept = np.where(is_outer, turn, -turn)[corner] * rank / np.maximum(counts - 1, 1)[corner]
        offsets = _turned(_left(before)[corner], swept)
        # An inner corner with no room goes by way of the corner itself, which keeps the winding positive.
        offsets[~is_outer[corner] & (rank == 1)] = 0
        offsets[meets[corner]] = _left(before + after)[meets] / (1 + cosine[meets, None])
        return corners[corner] + offsets * self.radius

    def _cap(self, end: F64, ahead: F64, cap: Cap) -> F64:
        """From the left side round to the right."""
        left = _left(ahead)
        if cap == "round":
            offsets = _turned(left, np.arange(self.half_turn_steps + 1, dtype=np.float64) * (PI / self.half_turn_steps))
        else:
            offsets = np.array([left, -left]) + (ahead if cap == "square" else 0)
        return end + offsets * self.radius


def _is_costly(points: F64) -> bool:
    count = len(points)
    return count * count > _COSTLY_OUTLINE and count * max(_FEWEST_EDGES_MET, *edges_met([points])) > _COSTLY_OUTLINE


def _left(direction: F64) -> F64:
    left: F64 = direction[..., ::-1] * np.array([1.0, -1.0])
    return left


def _turned(vectors: F64, radians: F64) -> F64:
    sine, cosine = sin_cos(radians)
    return vectors * cosine[:, None] - _left(vectors) * sine[:, None]


def dashed(line: Line, pattern: Sequence[float], offset: float) -> Iterator[Line]:
    """The dashes of a line. The pattern is lengths on and off in turn, with a sum above 0."""
    pattern = list(pattern) * (1 + len(pattern) % 2)
    points = np.concatenate([line.points, line.points[:1]]) if line.closed else line.points
    travelled = np.concatenate([[0.0], np.cumsum(lengths(np.diff(points, axis=0)))])
    total, period = float(travelled[-1]), math.fsum(pattern)

    def point_at(distance: float) -> F64:
        index = min(int(np.searchsorted(travelled, distance, "right")), len(points) - 1)
        share = (distance - travelled[index - 1]) / max(travelled[index] - travelled[index - 1], 1e-300)
        point: F64 = points[index - 1] + share * (points[index] - points[index - 1])
        return point

    start = -(offset % period)
    for on, off in itertools.cycle(zip(pattern[::2], pattern[1::2], strict=True)):
        if start >= total:
            return
        if start >= 0 or start + on > 0:
            first, last = max(start, 0.0), min(start + on, total)
            between = points[np.searchsorted(travelled, first, "right") : np.searchsorted(travelled, last)]
            yield Line(np.vstack([point_at(first), between, point_at(last)]), closed=False)
        start += on + off
