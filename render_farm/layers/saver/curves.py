"""Curves that motions and sprites share."""

from typing import Any

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.maths import PI


def radians(degrees: Any) -> Any:
    return degrees * PI / 180


def modulo(value: Any, period: Any) -> F64:
    """In [0, period), with the rounding of the format's own two remainders."""
    rest: F64 = np.fmod(np.fmod(value, period) + period, period)
    return rest


def along(points: F64, segment: Array, fraction: F64, *, smooth: bool, closed: bool) -> F64:
    """A point part way along a segment of a polyline or a uniform Catmull-Rom spline. `points` is (2, n)."""
    before, start, end, after = (
        points.take(segment + offset, axis=1, mode="wrap" if closed else "clip") for offset in (-1, 0, 1, 2)
    )
    if not smooth:
        return start + fraction * (end - start)
    cubic = 3 * (start - end) + after - before
    square = 2 * before - 5 * start + 4 * end - after
    return start + 0.5 * fraction * ((end - before) + fraction * (square + fraction * cubic))
