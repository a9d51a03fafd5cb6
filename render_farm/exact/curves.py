"""The transfer curves of ITU-R BT.2100, and the roll-off of highlights."""

import numpy as np

from render_farm.core.arrays import F64
from render_farm.exact.maths import Real, exp, log, power, saturate

PQ_PEAK_NITS = 10000.0
# HLG is relative. It is made for the reference display of BT.2100, on which 203 nits is 75% of the signal.
HLG_PEAK_NITS = 1000.0
HLG_GAMMA = 1.2

_M1, _M2 = 2610 / 16384, 2523 / 32
_C1, _C2, _C3 = 3424 / 4096, 2413 / 128, 2392 / 128
_HLG_A, _HLG_B, _HLG_C = 0.17883277, 0.28466892, 0.55991073


def nits_to_pq(nits: Real) -> Real:
    """SMPTE ST 2084, for 0 to 10,000 nits: 100 nits is 0.50808."""
    y = power(saturate(nits / PQ_PEAK_NITS), _M1)
    return power((_C1 + _C2 * y) / (1 + _C3 * y), _M2)


def pq_to_nits(signal: F64) -> F64:
    """The inverse of `nits_to_pq`."""
    e = power(saturate(signal), 1 / _M2)
    return PQ_PEAK_NITS * power(np.maximum(e - _C1, 0) / (_C2 - _C3 * e), 1 / _M1)


def scene_to_hlg(scene: F64) -> F64:
    """The HLG OETF, for scene light from 0 to 1: 1/12 is 0.5."""
    upper = _HLG_A * log(np.maximum(12 * scene, 1) - _HLG_B) + _HLG_C
    return saturate(np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper))


def hlg_to_scene(signal: F64) -> F64:
    """The inverse of `scene_to_hlg`."""
    upper = (exp((signal - _HLG_C) / _HLG_A) + _HLG_B) / 12
    return np.where(signal <= 0.5, signal * signal / 3, upper)


def hlg_scene_gain(luminance: F64) -> F64:
    """What turns display light into scene light, by its luminance from 0 to 1: the inverse of the HLG OOTF."""
    return power(luminance, 1 / HLG_GAMMA - 1)


def roll_off(nits: F64, peak_nits: float, unchanged_nits: float) -> F64:
    """Brings 10,000 nits down to `peak_nits`, and leaves light up to `unchanged_nits` as it is.

    This is the spline of BT.2390 with zero black, which reduces to a cubic. Where its knee would fall under
    `unchanged_nits` the knee stays there, and the power rises so that the slope is still continuous.
    """
    top = nits_to_pq(peak_nits)
    knee = max(1.5 * top - 0.5, nits_to_pq(unchanged_nits))
    if knee >= top:
        return np.minimum(nits, peak_nits)
    rolled = np.minimum(nits, peak_nits)
    bent = (nits > pq_to_nits(np.array(knee))) & (nits < PQ_PEAK_NITS)
    left = saturate((1 - nits_to_pq(nits[bent])) / (1 - knee))
    rolled[bent] = pq_to_nits(top - (top - knee) * power(left, (1 - knee) / (top - knee)))
    return rolled
