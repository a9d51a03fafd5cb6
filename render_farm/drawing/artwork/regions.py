"""The connected regions of a mask, and their outlines."""

import itertools
from collections.abc import Iterator

import numpy as np

from render_farm.core.arrays import F64, Array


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


def mask_rings(mask: Array) -> Iterator[F64]:
    """Clockwise round what is in it, in steps of one texel."""
    padded, steps = np.pad(mask, 1), dict[tuple[int, int], list[tuple[int, int]]]()
    outsides = padded[:-2, 1:-1], padded[1:-1, 2:], padded[2:, 1:-1], padded[1:-1, :-2]
    sides = itertools.pairwise([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    for beyond, (start, end) in zip(outsides, sides, strict=True):
        for y, x in np.argwhere(mask & ~beyond).tolist():
            steps.setdefault((x + start[0], y + start[1]), []).append((x + end[0], y + end[1]))
    for start, ways in steps.items():
        while ways:
            ring = [ways.pop()]
            while ring[-1] != start:
                ring.append(steps[ring[-1]].pop())
            yield np.array(ring, np.float64)


def corners_only(ring: F64) -> F64:
    """Of one of `mask_rings`."""
    return np.asarray(ring[(np.roll(ring, 1, axis=0) + np.roll(ring, -1, axis=0) != 2 * ring).any(axis=1)])
