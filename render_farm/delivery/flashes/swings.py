"""Counts the opposing changes of light in each cell, by the thresholds of WCAG 2.3.1 and ITU-R BT.1702."""

from collections.abc import Callable

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.exact.colour import REC709_LUMA

_LEAST_CHANGE_NITS = 20
# A Michelson contrast of 1/17. It meets the rule above where the darker side is 160 nits.
_LEAST_CHANGE_SHARE = 1 / 8
_SATURATED_RED_SHARE = 0.8
_LEAST_CHROMATICITY_STEP = 0.2
# Black has no chromaticity, and noise just above it has any. Under this level in every channel, a cell is grey.
_COLOURLESS_NITS = 1.0

# From Rec.709 to the terms of CIE 1976: u' = 4X / D and v' = 9Y / D, with D = X + 15Y + 3Z.
_TO_X, _TO_Z = (0.4124, 0.3576, 0.1805), (0.0193, 0.1192, 0.9505)

# From a lower and a higher state, each (values, cells), to whether they are far enough apart to count.
Differ = Callable[[F32, F32], Array]


def _weighed(rgb: F32, weights: tuple[float, float, float]) -> F32:
    total: F32 = rgb[0] * weights[0] + rgb[1] * weights[1] + rgb[2] * weights[2]
    return total


def luminance_states(rec709_nits: F32) -> F32:
    """From (3, ...) to (1, ...)."""
    return _weighed(rec709_nits, REC709_LUMA)[None]


def luminances_differ(dark: F32, light: F32) -> Array:
    differ: Array = light[0] - dark[0] >= np.maximum(dark[0] * _LEAST_CHANGE_SHARE, _LEAST_CHANGE_NITS)
    return differ


def red_states(rec709_nits: F32) -> F32:
    """From (3, ...) to red's share of R + G + B, u' and v'."""
    rgb = np.where(rec709_nits.max(axis=0) < _COLOURLESS_NITS, np.float32(1), rec709_nits)
    x, y, z = (_weighed(rgb, weights) for weights in (_TO_X, REC709_LUMA, _TO_Z))
    divisor, in_gamut = x + 15 * y + 3 * z, np.maximum(rgb, 0)
    return np.stack([in_gamut[0] / in_gamut.sum(axis=0), 4 * x / divisor, 9 * y / divisor])


def reds_differ(other: F32, red: F32) -> Array:
    u, v = red[1:] - other[1:]
    is_far = u * u + v * v > _LEAST_CHROMATICITY_STEP * _LEAST_CHROMATICITY_STEP
    differ: Array = is_far & (red[0] >= _SATURATED_RED_SHARE) & (red[0] > other[0])
    return differ


class Swings:
    """Follows states that are ordered by their first value. `counts` is each cell's changes in the last `window`.

    A change is measured from the last extreme. Until its first change a cell keeps both of its extremes, so a flicker
    that straddles the first frame is seen.
    """

    def __init__(self, differ: Differ, first: F32, window: int) -> None:
        self._differ = differ
        self._low, self._high = first.copy(), first.copy()
        cells = first.shape[1]
        self._may_rise, self._may_fall = np.ones((2, cells), bool)
        self._recent = np.zeros((window, cells), bool)
        self._step = 0
        self.counts = np.zeros(cells, np.int16)

    def add(self, state: F32) -> bool:
        """Whether any cell changed."""
        rose = self._may_rise & self._differ(self._low, state)
        fell = self._may_fall & self._differ(state, self._high) & ~rose
        np.copyto(self._high, state, where=rose | (state[0] > self._high[0]))
        np.copyto(self._low, state, where=fell | (state[0] < self._low[0]))
        self._may_rise = (self._may_rise | fell) & ~rose
        self._may_fall = (self._may_fall | rose) & ~fell
        slot = self._recent[self._step % len(self._recent)]
        self.counts -= slot
        slot[:] = rose | fell
        self.counts += slot
        self._step += 1
        return bool(slot.any())
