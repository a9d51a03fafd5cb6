"""Flight under gravity and linear drag in a wind, solved. gpu/night/stars.wgsl draws the same paths."""

from typing import Any

import numpy as np

from render_farm.core.arrays import F64
from render_farm.exact.maths import exp
from render_farm.layers.fireworks.night.site import GRAVITY


def coasted(drag: Any, time_s: Any) -> Any:
    """How far a body gets for each unit of its first speed."""
    return (1 - exp(-drag * time_s)) / drag


def terminal_velocity(wind: tuple[float, float, float], drag: Any) -> F64:
    """As (3, n)."""
    falling = np.atleast_1d(GRAVITY / drag)
    velocity: F64 = np.array(wind)[:, None] - np.array([[0], [1], [0]]) * falling
    return velocity


def travelled(velocity: F64, terminal: F64, drag: Any, time_s: Any) -> F64:
    reach = coasted(drag, time_s)
    offset: F64 = velocity * reach + terminal * (time_s - reach)
    return offset


def aimed(offset_m: F64, terminal: F64, drag: float, time_s: float) -> F64:
    """The velocity that takes a body this far in this time."""
    reach = coasted(drag, time_s)
    velocity: F64 = (offset_m - terminal * (time_s - reach)) / reach
    return velocity
