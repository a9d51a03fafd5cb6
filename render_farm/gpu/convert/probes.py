"""The places in a frame where flashes are looked for. probes.wgsl reads the same ones."""

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Size

# Enough to measure an area to about a thousandth of the frame.
PROBE_COUNT = 1 << 14
GOLDEN_TURN = 0x9E3779B9


def probe_places() -> tuple[Array, Array]:
    """Across and down, in 65,536ths of the frame: a golden-ratio lattice, with which no regular pattern lines up."""
    index = np.arange(PROBE_COUNT, dtype=np.uint32)
    return (index * np.uint32(GOLDEN_TURN)) >> 16, (index // 4 * 2 + 1) * (0x20000 // PROBE_COUNT)


def tap_step_px(size: Size) -> int:
    """A probe is the median of five pixels of a row, this far apart.

    That keeps every edge, and drops grain and sparks under about a tenth of a degree wide, which WCAG exempts.
    """
    return (max(size) + 480) // 960


def probe_taps(size: Size) -> tuple[Array, Array]:
    """The rows and columns of each probe's pixels, which broadcast to (5, probes)."""
    across, down = (place.astype(np.int64) for place in probe_places())
    columns = (across * size.width >> 16) + np.arange(-2, 3)[:, None] * tap_step_px(size)
    return down * size.height >> 16, np.clip(columns, 0, size.width - 1)


def median_of_taps(taps: Array) -> Array:
    a, b, c, d, e = taps
    low, high = np.maximum(np.minimum(a, b), np.minimum(c, d)), np.minimum(np.maximum(a, b), np.maximum(c, d))
    median: Array = np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), e))
    return median
