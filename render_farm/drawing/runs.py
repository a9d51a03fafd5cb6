"""Runs of whole numbers, laid end to end in one array."""

import numpy as np

from render_farm.core.arrays import Array


def ranges(starts: Array | int, counts: Array) -> Array:
    """The `counts[i]` numbers from `starts[i]`, for each i in turn."""
    ends = counts.cumsum()
    numbers: Array = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + counts).repeat(counts)
    return numbers


def run_members(counts: Array) -> tuple[Array, Array]:
    """For runs of these lengths: each member's run, and its place in it."""
    return np.arange(len(counts)).repeat(counts), ranges(0, counts)
