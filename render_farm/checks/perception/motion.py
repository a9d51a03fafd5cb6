"""How fast and which way the things in a layer move."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.core.arrays import Array

SPAN_S = Fraction(1, 2)

_MOVING_SIDES_PER_S = 0.0005
_AIMLESS = 0.05


def steps_motion(before: Array, after: Array, frame: tuple[float, float], span_s: Fraction = SPAN_S) -> dict[str, Any]:
    """From places as (n, 2) that are `span_s` apart. A jump over half the frame is a wrap, and is left out."""
    steps = after - before
    return motion(steps[(np.abs(steps) <= np.divide(frame, 2)).all(axis=1)] / float(span_s), min(frame))


def motion(velocities: Array, short_side: float) -> dict[str, Any]:
    """From velocities as (n, 2) in pixels a second. A heading is in degrees: 0 is right, and 90 down."""
    speeds = np.hypot(*velocities.T)
    mean, most = (float(speeds.mean()), float(speeds.max())) if len(speeds) else (0.0, 0.0)
    is_moving, goes = mean / short_side > _MOVING_SIDES_PER_S, speeds > 1e-9
    x, y = (velocities[goes] / speeds[goes, None]).mean(axis=0).tolist() if goes.any() else (0.0, 0.0)
    agreement = math.hypot(x, y)
    return {
        "moving": is_moving,
        "mean_px_per_s": mean,
        "max_px_per_s": most,
        "mean_sides_per_s": mean / short_side,
        "max_sides_per_s": most / short_side,
        "heading": round(math.degrees(math.atan2(y, x)), 3) % 360 if is_moving and agreement > _AIMLESS else None,
        "heading_spread": 1 - agreement if is_moving else 0.0,
    }
