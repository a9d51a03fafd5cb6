"""The connected regions of a mask."""

import numpy as np

from render_farm.core.arrays import Array


def labelled(mask: Array) -> tuple[Array, int]:
    """A number from 1 up for each region of texels that share sides, with 0 elsewhere; and how many numbers, with 0."""
    starts = mask & ~np.pad(mask, ((0, 0), (1, 0)))[:, :-1]
    runs = np.cumsum(starts, dtype=np.int32).reshape(mask.shape) * mask
    meet = mask[1:] & mask[:-1] & (starts[1:] | starts[:-1])
    upper, lower, roots = runs[:-1][meet], runs[1:][meet], np.arange(int(runs.max()) + 1)
    while (roots[upper] != roots[lower]).any():
        np.minimum.at(roots, np.maximum(roots[upper], roots[lower]), np.minimum(roots[upper], roots[lower]))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    numbers = np.unique(roots, return_inverse=True)[1]
    return numbers[runs], int(numbers.max()) + 1
