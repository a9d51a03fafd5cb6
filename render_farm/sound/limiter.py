"""A look-ahead limiter, which leaves every sample that is far enough from an over exactly as it was."""

import functools
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.exact.maths import PI, cos, sin
from render_farm.sound.track import SAMPLE_RATE, regrouped

# In samples: 5 ms; with it, a period of 47 Hz, so that bass is not distorted; and the way from silence back to unity.
_ATTACK, _HOLD, _RELEASE = 256, 768, 1 << 14
_REACH = 12  # Of the interpolating filter, each way.
_BEFORE, _AFTER = _RELEASE + _HOLD + _ATTACK + _REACH, _ATTACK + _REACH
_UNITY = 1 << 24  # Gains are whole numbers, so that running sums are exact.
_MOST_OVERSHOOT = 3.0  # No value between samples is further above them than the sum of the filter's taps.


def limited(blocks: Iterable[F32], ceiling: float, *, true_peak: bool) -> Iterator[F32]:
    """With `true_peak`, the wave between the samples stays under `ceiling` too (ITU-R BS.1770, annex 2)."""
    before = np.zeros((2, _BEFORE), np.float32)
    after = np.zeros((2, _AFTER), np.float32)
    for block, following in itertools.pairwise(itertools.chain(regrouped(blocks, 2 * SAMPLE_RATE), [after])):
        wide = np.hstack([before, block, following[:, :_AFTER], after[:, following.shape[1] :]])
        before = wide[:, block.shape[1] : block.shape[1] + _BEFORE]
        peaks = np.abs(wide).max(axis=0)
        if true_peak and peaks.max() * _MOST_OVERSHOOT > ceiling:
            peaks[_REACH - 1 : -_REACH] = np.maximum(peaks[_REACH - 1 : -_REACH], _peaks_between(wide))
        yield block * _gains(peaks, ceiling)[_BEFORE:-_AFTER] if peaks.max() > ceiling else block


def _gains(peaks: F32, ceiling: float) -> F32:
    gains: Array = (_UNITY * ceiling / np.maximum(peaks.astype(np.float64), ceiling)).astype(np.int64)
    gains, width = np.pad(gains, (_HOLD, _ATTACK - 1), constant_values=_UNITY), 1
    while width < _HOLD + _ATTACK:  # The least of each window, by doubling.
        gains, width = np.minimum(gains[:-width], gains[width:]), 2 * width
    recovery = np.arange(len(gains)) * (_UNITY // _RELEASE)
    gains = np.minimum.accumulate(gains - recovery) + recovery
    sums = np.pad(gains, (_ATTACK, 0), "edge").cumsum()
    smooth: F32 = ((sums[_ATTACK:] - sums[:-_ATTACK]) / (_ATTACK * _UNITY)).astype(np.float32)
    return smooth


def _peaks_between(samples: F32) -> F32:
    """At four times the rate. The first lies after sample `_REACH - 1`."""
    count = samples.shape[1] - 2 * _REACH + 1
    peaks = np.zeros(count, np.float32)
    for taps in _phases():
        wave = np.zeros((2, count), np.float32)
        for at, tap in enumerate(taps):
            wave += tap * samples[:, at : at + count]
        peaks = np.maximum(peaks, np.abs(wave).max(axis=0))
    return peaks


@functools.cache
def _phases() -> F32:
    """A sinc under a Hann window, for a quarter, a half and three quarters of a sample."""
    turns = PI * (np.arange(1 - _REACH, _REACH + 1) - np.array([[0.25], [0.5], [0.75]]))
    taps: F32 = (sin(turns) / turns * (0.5 + 0.5 * cos(turns / _REACH))).astype(np.float32)
    return taps
