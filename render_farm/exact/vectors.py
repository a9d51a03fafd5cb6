"""Vectors in three dimensions, summed in a fixed order. Components run along the first axis."""

from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import F64, Array


def dot(a: Array, b: Array) -> Array:
    result: Array = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return result


def cross(a: Array, b: Array) -> Array:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def unit(vector: Sequence[float] | Array) -> F64:
    wide = np.asarray(vector, np.float64)
    return wide / np.sqrt(dot(wide, wide))
