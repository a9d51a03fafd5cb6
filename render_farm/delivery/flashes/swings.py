"""Counts the opposing changes of light at each probe, by the thresholds of WCAG 2.3.1 and ITU-R BT.1702."""

from collections.abc import Callable

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.exact.colour import REC709_LUMA
from render_farm.exact.maths import transform

_LEAST_CHANGE_NITS = 20
# A Michelson contrast of 1/17. It meets the rule above where the darker side is 160 nits.
_LEAST_CHANGE_SHARE = 1 / 8
_SATURATED_RED_SHARE = 0.8
_LEAST_CHROMATICITY_STEP = 0.2
# Black has no chromaticity, and noise just above it has any. Under this level in every channel, a pixel is grey.
_COLOURLESS_NITS = 1.0

# From Rec.709 to the terms of CIE 1976: u' = 4X / D and v' = 9Y / D, with D = X + 15Y + 3Z.
_TO_XYZ = (0.4124, 0.3576, 0.1805), REC709_LUMA, (0.0193, 0.1192, 0.9505)

# From a lower and a higher state, each (values, probes), to whether they are far enough apart to count.
Differ = Callable[[F32, F32], Array]


def luminance_states(rec709_nits: F32) -> F32:
    """From (3, ...) to (1, ...)."""
    return transform([REC709_LUMA], rec709_nits)


def luminances_differ(dark: F32, light: F32) -> Array:
    differ: Array = light[0] - dark[0] >= np.maximum(dark[0] * _LEAST_CHANGE_SHARE, _LEAST_CHANGE_NITS)
    return differ


def red_states(rec709_nits: F32) -> F32:
    """From (3, probes) to red's share of R + G + B, then R, G and B."""
    states = np.empty((4, rec709_nits.shape[1]), np.float32)
    red, green, blue = np.maximum(rec709_nits, 0)
    has_colour = np.maximum(np.maximum(red, green), blue) >= _COLOURLESS_NITS
    is_grey = (~has_colour).astype(np.float32)
    np.multiply(rec709_nits, 1 - is_grey, out=states[1:])
    states[1:] += is_grey
    np.divide(np.maximum(states[1], 0), (red + green + blue) * (1 - is_grey) + 3 * is_grey, out=states[0])
    return states


def reds_differ(other: F32, red: F32) -> Array:
    differ: Array = (red[0] >= _SATURATED_RED_SHARE) & (red[0] > other[0])
    if len(at := differ.nonzero()[0]):
        u, v = _chromaticity(red[1:].take(at, axis=1)) - _chromaticity(other[1:].take(at, axis=1))
        differ[at] = u * u + v * v > _LEAST_CHROMATICITY_STEP * _LEAST_CHROMATICITY_STEP
    return differ


def _chromaticity(rgb: F32) -> F32:
    x, y, z = transform(_TO_XYZ, rgb)
    return np.asarray(np.stack([4 * x, 9 * y]) / (x + 15 * y + 3 * z), np.float32)


class Swings:
    """Follows states that are ordered by their first value. `counts` is each probe's changes in the last `window`.

    A change is measured from the last extreme. Until its first change a probe keeps both of its extremes, so a flicker
    that straddles the first frame is seen.
    """

    def __init__(self, differ: Differ, first: F32, window: int) -> None:
        self._differ = differ
        self._low, self._high = first.copy(), first.copy()
        probes = first.shape[1]
        self._may_rise, self._may_fall = np.ones((2, probes), bool)
        self._recent = np.zeros((window, probes), bool)
        self._step = 0
        self.counts = np.zeros(probes, np.int16)

    def add(self, state: F32) -> tuple[Array, Array]:
        """Which probes rose, and which fell."""
        rose = self._may_rise & self._differ(self._low, state)
        fell = self._may_fall & self._differ(state, self._high) & ~rose
        higher, lower = rose | (state[0] > self._high[0]), fell | (state[0] < self._low[0])
        for extreme, moved in ((self._high, higher), (self._low, lower)):
            if len(at := moved.nonzero()[0]):
                for row, values in zip(extreme, state, strict=True):
                    row[at] = values[at]
        self._may_rise = (self._may_rise | fell) & ~rose
        self._may_fall = (self._may_fall | rose) & ~fell
        slot = self._recent[self._step % len(self._recent)]
        self.counts -= slot
        slot[:] = rose | fell
        self.counts += slot
        self._step += 1
        return rose, fell
