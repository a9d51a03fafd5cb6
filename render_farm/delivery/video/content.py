"""Tells what kind of picture a frame is, from its luma and the last frame's, in whole numbers alone."""

import math
from typing import Literal

import numpy as np

from render_farm.core.arrays import Array

Content = Literal["graphics", "footage", "smoke", "glitter", "sparks"]

_SAMPLES = 12_000
_LEAST_LIT_SAMPLES = 12
# Of the root mean square of the new detail: in 10-bit codes, and as a multiple of its mean.
_GLITTER_CODES, _LOCAL_MOTION, _EDGES_ALONE = 6, 3, 7


class ContentMeter:
    """Measures new detail: the lesser of how far a pixel stands out from its neighbours and how far it has changed.

    That is what costs bits, and what hides a coarse quantiser.
    """

    def __init__(self, bits: int) -> None:
        self._shift = 10 - bits
        self._last: Array | None = None

    def add(self, luma: Array) -> Content | None:
        """None for a first frame, or a black one."""
        step = math.isqrt(luma.size // _SAMPLES) | 1  # Odd, so that it does not line up with blocks.
        spans = slice(1, -1, step), slice(0, -2, step), slice(2, None, step)
        own, *around = (
            luma[spans[down], spans[across]].astype(np.int32) << self._shift
            for down, across in ((0, 0), (0, 1), (0, 2), (1, 0), (2, 0))
        )
        last, self._last = self._last, own
        is_lit = own > 65
        if last is None or (count := int(is_lit.sum())) < _LEAST_LIT_SAMPLES:
            return None
        quarters = np.minimum(np.abs(4 * own - sum(around)), 4 * np.abs(own - last))[is_lit].astype(np.int64)
        total, squares = int(quarters.sum()), int(np.square(quarters).sum())
        if squares * count >= _EDGES_ALONE * total * (_EDGES_ALONE * total):
            return "graphics"
        if squares >= 16 * _GLITTER_CODES * _GLITTER_CODES * count:
            return "glitter" if 2 * count > is_lit.size else "sparks"
        return "smoke" if squares * count >= _LOCAL_MOTION * total * (_LOCAL_MOTION * total) else "footage"
