"""Outlines of varying width round rows of points: tapered strokes and ribbons."""

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.maths import hypot


def _unit(vectors: F64, fallback: F64, shortest: float) -> F64:
    length = hypot(vectors[:, :1], vectors[:, 1:])
    return np.where(length > shortest, vectors / np.where(length > shortest, length, 1), fallback)


def mitres(points: F64, lasts: Array) -> F64:
    """From each point to one edge of its strip, for a half-width of 1.

    `points` is (n, 2) and holds strip after strip, each of two points or more; `lasts` is where each ends.
    """
    steps = _unit(np.diff(points, axis=0), np.array([1.0, 0.0]), 0)
    arriving, leaving = np.concatenate([steps[:1], steps]), np.concatenate([steps, steps[-1:]])
    leaving[lasts] = arriving[lasts]
    arriving[lasts[:-1] + 1] = leaving[lasts[:-1] + 1]
    tangent = _unit(arriving + leaving, leaving, 1e-9)
    bend = np.maximum(0.5, tangent[:, :1] * leaving[:, :1] + tangent[:, 1:] * leaving[:, 1:])
    mitre: F64 = tangent[:, ::-1] * np.array([-1.0, 1.0]) / bend
    return mitre
