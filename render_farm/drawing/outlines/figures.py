"""Closed outlines, and even samples of them: what pattern and glyph shells draw in the sky."""

from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.maths import PI, TAU, cos, hypot, sin_cos


def heart_outline(count: int = 256) -> F64:
    """A heart as (count, 2) points, y up, inside the unit circle."""
    angle = np.arange(count, dtype=np.float64) * (TAU / count)
    sine, cosine = sin_cos(angle)
    height = 13 * cosine - 5 * cos(2 * angle) - 2 * cos(3 * angle) - cos(4 * angle)
    return np.stack([16 * sine * sine * sine, height], axis=1) / 17


def star_outline(tips: int = 5, inner_radius: float = 0.45) -> F64:
    """A star as (2 * tips, 2) corners, y up, with one tip at (0, 1)."""
    corner = np.arange(2 * tips, dtype=np.float64)
    sine, cosine = sin_cos(corner * (PI / tips))
    outline: F64 = np.stack([-sine, cosine], axis=1) * np.where(corner % 2, inner_radius, 1.0)[:, None]
    return outline


def polygon_outline(points: Sequence[Sequence[float]] | Array) -> F64:
    """Any closed outline, centred on its bounding box and scaled so that its farthest corner has radius 1."""
    corners = np.asarray(points, np.float64)
    centred = corners - (corners.min(axis=0) + corners.max(axis=0)) / 2
    outline: F64 = centred / (hypot(centred[:, 0], centred[:, 1]).max() or 1)
    return outline


def walk_outlines(rings: Sequence[F64], count: int, phase: float = 0.0) -> F64:
    """`count` points as (2, count), evenly spaced along the perimeters, the first `phase` of a step from the start."""
    starts = np.concatenate(rings).T
    edges = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings]).T - starts
    lengths = hypot(edges[0], edges[1])
    reached = np.cumsum(lengths)
    distance = (np.arange(count) + phase) * (reached[-1] / max(count, 1))
    edge = np.minimum(np.searchsorted(reached, distance, side="right"), len(lengths) - 1)
    share = (distance - (reached - lengths)[edge]) / np.maximum(lengths[edge], 1e-300)
    points: F64 = starts[:, edge] + edges[:, edge] * share
    return points


def outline_burst(outline: Sequence[Sequence[float]] | Array, count: int) -> F64:
    """The directions, as (count, 2) with y down, in which sparks leave so as to draw an outline that has y up."""
    return walk_outlines([np.asarray(outline, np.float64)], count).T * (1, -1)
