"""Values that change with a key: straight between stops, or smoothly along a path."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.maths import ease

Stops = Sequence[tuple[float, Any]]


def _locate(keys: F64, at: Array | float) -> tuple[Array, Array, F64]:
    """The stops before and after each of `at`, and how far it is from one to the other."""
    after = np.where(np.greater(at, keys[0]), np.searchsorted(keys, at, side="right"), 0)
    before, after = np.maximum(after - 1, 0), np.minimum(after, len(keys) - 1)
    is_held = before == after
    return before, after, np.where(is_held, 0.0, (at - keys[before]) / (keys[after] - keys[before] + is_held))


def _columns(stops: Stops) -> tuple[F64, F64]:
    return np.array([key for key, _ in stops], np.float64), np.array([value for _, value in stops], np.float64).T


def sample(stops: Stops, at: Array | float) -> F64:
    """A curve or a gradient, with any channels along a new first axis.

    It is held beyond its ends. On a step the later value applies, except at the first key. NaN reads the first stop.
    """
    keys, values = _columns(stops)
    before, after, along = _locate(keys, at)
    result: F64 = values[..., before] + (values[..., after] - values[..., before]) * along
    return result


class Spline:
    """A smooth curve through timed points, held beyond its ends, that never overshoots along any axis.

    Its slopes are Fritsch and Butland's: the harmonic mean of the chords either side, or zero where they disagree.
    """

    def __init__(self, stops: Stops) -> None:
        self._keys, self._points = _columns(stops)
        self.is_still = len(stops) == 1
        spans = np.diff(self._keys)
        # Two points at one time are a cut. There, as at the ends, the one chord that exists counts twice.
        is_joined = spans > 1e-6
        chords = np.pad(np.diff(self._points) * is_joined / np.maximum(spans, 1e-6), ((0, 0), (1, 1)))
        before = np.where(np.append(False, is_joined), chords[:, :-1], chords[:, 1:])
        after = np.where(np.append(is_joined, False), chords[:, 1:], chords[:, :-1])
        agree = before * after > 0
        self._tangents = 2 * before * after * agree / np.where(agree, before + after, 1)

    def at(self, time_s: Array | float) -> F64:
        """Points, with x, y and z along a new first axis."""
        if self.is_still and isinstance(time_s, float):
            return self._points[:, 0] + 0.0
        before, after, t = _locate(self._keys, time_s)
        start, span = self._points[:, before], self._keys[after] - self._keys[before]
        bend = (self._tangents[:, before] * (1 - t) - self._tangents[:, after] * t) * (span * t * (1 - t))
        result: F64 = start + (self._points[:, after] - start) * ease(t) + bend
        return result
