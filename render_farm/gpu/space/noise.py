"""The patterns that make sprites ragged, and smoke billow."""

import itertools

import numpy as np

from render_farm.core.arrays import F64, U32
from render_farm.exact.hashes import uniform3
from render_farm.exact.maths import TAU, saturate, sin_cos
from render_farm.gpu.space.layouts import NOISE_SIDE

_SEED = 0x51A0CE
_OCTAVES = ((8, 1.0), (16, 0.62), (32, 0.34), (64, 0.16))  # Cells across the table, and weight.
_BILLOWS = ((9, 0.48), (19, 0.27), (41, 0.16), (79, 0.08))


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


def _domes(cells: int) -> F64:
    """The height of overlapping domes, one in each cell, in cells. It repeats at the table's edges."""
    x_shift, y_shift, size = uniform3(_SEED + 1, np.arange(cells * cells), cells).reshape(3, cells, cells)
    cell, into = np.divmod((np.arange(NOISE_SIDE) + cells // 3) * (cells / NOISE_SIDE), 1)
    height = np.zeros((NOISE_SIDE, NOISE_SIDE))
    for down, right in itertools.product((-1, 0, 1), repeat=2):
        at = np.ix_((cell.astype(int) + down) % cells, (cell.astype(int) + right) % cells)
        x, y = x_shift[at] + (right - into), y_shift[at] + (down - into)[:, None]
        height = np.maximum(height, 0.65 + 0.35 * size[at] - x * x - y * y)
    return height


def noise_table() -> U32:
    """A texel's bytes are clouds, the billows' height, and its slopes across and down.

    Its four words are those bytes, then the ones to its right, below it, and below and to its right.
    """
    cloud, height = np.zeros((2, NOISE_SIDE, NOISE_SIDE))
    for cells, weight in _OCTAVES:
        cloud += _gradient_noise(cells) * weight
    for cells, weight in _BILLOWS:
        height += _domes(cells) * weight
    slopes = [(np.roll(height, -1, axis) - np.roll(height, 1, axis)) * 3.2 + 0.5 for axis in (1, 0)]
    channels = np.stack([0.55 + 0.7 * cloud, (height - 0.42) * 2.0, *slopes], axis=-1)
    texels = np.rint(255 * saturate(channels)).astype(np.uint8).view("<u4")[..., 0]
    return np.stack([np.roll(texels, (-down, -right), (0, 1)) for down in (0, 1) for right in (0, 1)], axis=-1)
