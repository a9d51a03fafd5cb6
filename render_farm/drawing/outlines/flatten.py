"""Paths as straight segments: as many as a tolerance asks for, or the few of idle-screens' renderer."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.core.errors import InputError
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.paths import Arc, Path, Point, Subpath
from render_farm.drawing.outlines.rings import Rings, lengths
from render_farm.exact.maths import TAU, acos, atan2, sin_cos

_COARSE = 0.0005
# A tenth of a pixel for a unit box with a radius of 1000 pixels.
FINE = 0.0001

MAX_POINTS = 2_000_000

_MAX_STEPS = 512


class Line(NamedTuple):
    """What a stroke follows."""

    points: F64
    closed: bool


class Flattened(NamedTuple):
    rings: Rings
    lines: tuple[Line, ...]


@functools.lru_cache(maxsize=1024)
def flatten(path: Path, tolerance: float | None = None) -> Flattened:
    """Rings to fill and lines to stroke. With no tolerance they are coarse and thinned, for a unit box."""
    rings, lines = [], []
    room = MAX_POINTS
    for subpath in path:
        points = _sample(subpath, tolerance, room)
        room -= len(points)
        ring = points[:-1] if len(points) > 1 and _length(points[0], points[-1]) < 1e-9 else points
        if tolerance is None:
            ring = _thin_ring(ring)
        if len(ring) >= 3:
            rings.append(ring)
        if len(points) >= 2:
            line = ring if subpath.closed else _thin(points) if tolerance is None else points
            lines.append(Line(line, subpath.closed))
    return Flattened(tuple(rings), tuple(lines))


def arc_steps(sweep_radians: float, radius: float, tolerance: float) -> int:
    """How many chords keep an arc within the tolerance."""
    return min(_MAX_STEPS, math.ceil(abs(sweep_radians) * math.sqrt(radius / (8 * tolerance))))


def _sample(subpath: Subpath, tolerance: float | None, most_points: int) -> F64:
    points: list[Sequence[float]] = [subpath.start] if subpath.has_move else []
    pen = subpath.start
    for segment in subpath.segments:
        if isinstance(segment, Arc):
            points += _inside_arc(pen, segment, tolerance)
            pen = segment.end
        else:
            if len(segment) > 1:
                points += _inside_bezier((pen, *segment), tolerance)
            pen = segment[-1]
        points.append(pen)
        if len(points) > most_points:
            raise InputError(f"a path flattens to more than {MAX_POINTS:,} points")
    return np.array(points, np.float64).reshape(-1, 2)


def _length(start: Point | F64, end: Point | F64) -> float:
    x, y = end[0] - start[0], end[1] - start[1]
    return math.sqrt(x * x + y * y)


def _bezier_steps(controls: tuple[Point, ...], tolerance: float | None) -> int:
    if tolerance is None:
        chord = _length(controls[0], controls[-1])
        excess = math.fsum(itertools.starmap(_length, itertools.pairwise(controls))) - chord
        return min(64, max(2, math.ceil(math.sqrt(max(4 * excess, 0.05 * chord) / (4 * _COARSE)))))
    # Wang's bound, from the largest second difference of the control points.
    degree = len(controls) - 1
    triples = zip(controls, controls[1:], controls[2:], strict=False)
    bend = max(_length((2 * b[0], 2 * b[1]), (a[0] + c[0], a[1] + c[1])) for a, b, c in triples)
    return min(_MAX_STEPS, max(1, math.ceil(math.sqrt(degree * (degree - 1) * bend / (8 * tolerance)))))


@functools.lru_cache(maxsize=256)
def _bernstein_weights(degree: int, steps: int) -> F64:
    t = (np.arange(1, steps) / steps)[:, None]
    s = 1 - t
    return np.array([s * s, 2 * s * t, t * t] if degree == 2 else [s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t])


def _inside_bezier(controls: tuple[Point, ...], tolerance: float | None) -> list[Sequence[float]]:
    terms = _bernstein_weights(len(controls) - 1, _bezier_steps(controls, tolerance)) * np.array(controls)[:, None]
    points: list[Sequence[float]] = functools.reduce(np.add, terms).tolist()
    return points


def _inside_arc(start: Point, arc: Arc, tolerance: float | None) -> list[Sequence[float]]:
    """The conversion from end points to a centre is that of SVG 1.1, appendix F.6."""
    if min(arc.radius_x, arc.radius_y, _length(start, arc.end)) < 1e-12:
        return []
    # Where the ellipse is the unit circle, the chord runs from (x, y) to (-x, -y).
    from_circle = Affine.scaling(arc.radius_x, arc.radius_y).then(Affine.rotation_degrees(arc.tilt_degrees))
    x, y = from_circle.inverse().apply(np.subtract(start, arc.end) / 2).tolist()
    half_chord = _length((0, 0), (x, y))
    enlargement = max(1.0, half_chord)
    x, y, half_chord = x / enlargement, y / enlargement, half_chord / enlargement
    rise = math.sqrt(1 - half_chord * half_chord) / half_chord * (-1 if arc.is_large == arc.is_clockwise else 1)
    centre_x, centre_y = rise * y, -rise * x
    first, last = atan2(np.array([y, -y]) - centre_y, np.array([x, -x]) - centre_x).tolist()
    sweep = (last - first) % TAU if arc.is_clockwise else -((first - last) % TAU)
    radius = max(arc.radius_x, arc.radius_y) * enlargement
    if tolerance is None:
        step = 2 * acos(max(0.0, 1 - _COARSE / radius))
        steps = min(96, max(2, math.ceil(abs(sweep) / max(step, 1e-9))))
    else:
        steps = max(2, arc_steps(sweep, radius, tolerance))
    sine, cosine = sin_cos(first + sweep * np.arange(1, steps) / steps)
    on_circle = np.stack([centre_x + cosine, centre_y + sine], axis=1) * enlargement
    points: list[Sequence[float]] = (from_circle.apply(on_circle) + np.add(start, arc.end) / 2).tolist()
    return points


def _thin(points: F64) -> F64:
    """Douglas and Peucker's thinning, with distance measured to the whole line through two kept points."""
    keep = np.zeros(len(points), bool)
    keep[[0, -1]] = True
    spans = [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        offsets, (x, y) = points[first + 1 : last] - points[first], (points[last] - points[first]).tolist()
        chord = _length((0, 0), (x, y))
        distances = np.abs(offsets[:, 0] * y - offsets[:, 1] * x) / chord if chord > 1e-12 else lengths(offsets)
        farthest = int(distances.argmax())
        if distances[farthest] > _COARSE:
            middle = first + 1 + farthest
            keep[middle] = True
            spans += [(first, middle), (middle, last)]
    return points[keep]


def _thin_ring(ring: F64) -> F64:
    if len(ring) <= 4:
        return ring
    far = int(lengths(ring - ring[0]).argmax())
    return np.concatenate([_thin(ring[: far + 1])[:-1], _thin(np.concatenate([ring[far:], ring[:1]]))[:-1]])
