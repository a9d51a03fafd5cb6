"""Boxes with round corners, as rings."""

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.flatten import arc_steps
from render_farm.drawing.outlines.rings import Box, box_ring
from render_farm.exact.maths import PI, sin_cos


def rounded_box(box: Box, radius_x: float, radius_y: float, tolerance: float = 0.02) -> F64:
    """Clockwise from the left end of the top edge. Radii of half the sides, which is their limit, make an ellipse."""
    left, top, right, bottom = box
    if min(radius_x, radius_y, right - left, bottom - top) <= 0:
        return box_ring(box)
    radii = np.array([radius_x, radius_y]) * min(1, (right - left) / (2 * radius_x), (bottom - top) / (2 * radius_y))
    steps = max(2, arc_steps(PI / 2, float(radii.max()), tolerance))
    sine, cosine = sin_cos((np.arange(4)[:, None] + np.arange(steps + 1) / steps) * (PI / 2))
    (west, north), (east, south) = np.add((left, top), radii), np.subtract((right, bottom), radii)
    centres = np.array([(east, north), (east, south), (west, south), (west, north)])
    points = np.roll((centres[:, None] + np.stack([sine, -cosine], axis=-1) * radii).reshape(-1, 2), 1, axis=0)
    # Where two corners meet, they share a point.
    ring: F64 = points[np.abs(points - np.roll(points, -1, axis=0)).max(axis=1) > tolerance / 1000]
    return ring if len(ring) > 2 else box_ring(box)
