"""The cloudy pattern that makes sprites ragged."""

import numpy as np

from render_farm.core.arrays import F64, U32
from render_farm.exact.hashes import uniform3
from render_farm.exact.maths import TAU, saturate, sin_cos
from render_farm.gpu.space.layouts import NOISE_SIDE

_SEED = 0x51A0CE
_OCTAVES = ((8, 1.0), (16, 0.62), (32, 0.34), (64, 0.16))  # Cells across the table, and weight.


def _gradient_noise(cells: int) -> F64:
    """Perlin's noise, repeating at the table's edges."""
    sine, cosine = sin_cos(TAU * uniform3(_SEED, np.arange(cells * cells), cells)[0].reshape(cells, cells))
    # Each octave is shifted, so that their lattices, where the noise is zero, do not coincide.
    cell, into = np.divmod((np.arange(NOISE_SIDE) + cells // 3) * (cells / NOISE_SIDE), 1)
    ease = into * into * into * (into * (into * 6 - 15) + 10)
    corners = [((cell.astype(int) + step) % cells, into - step, ease if step else 1 - ease) for step in (0, 1)]
    total = np.zeros((NOISE_SIDE, NOISE_SIDE))
    for rows, y, weight_y in corners:
        for columns, x, weight_x in corners:
            at = np.ix_(rows, columns)
            total += (cosine[at] * x + sine[at] * y[:, None]) * (weight_x * weight_y[:, None])
    return total


def noise_table() -> U32:
    """Each word holds a texel, then those to its right, below it, and below and to its right."""
    cloud = np.zeros((NOISE_SIDE, NOISE_SIDE))
    for cells, weight in _OCTAVES:
        cloud += _gradient_noise(cells) * weight
    texels = np.rint(255 * saturate(0.55 + 0.7 * cloud)).astype(np.uint32)
    pairs = texels | np.roll(texels, -1, axis=1) << 8
    return (pairs | np.roll(pairs, -1, axis=0) << 16).astype(np.uint32)
