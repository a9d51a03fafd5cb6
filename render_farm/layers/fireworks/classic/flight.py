"""A rocket's climb, solved so that it stops at its apex."""

import math
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.exact.maths import exp, sin
from render_farm.layers.fireworks.world import GRAVITY, Point

ROCKET_DRAG = 0.6
_WIND_SCALE = 0.05
_WOBBLE_RAD_PER_S = 11.0
_WOBBLE_SPEED = 0.045


class Flight(NamedTuple):
    """The rocket rises until `climb_s`, then hangs at that height, drifting, until it breaks at `break_s`."""

    start_x: float
    start_y: float
    velocity_x: float
    velocity_y: float
    wind_x: float
    gravity: float
    climb_s: float
    break_s: float
    wobble: float
    wobble_phase: float


def _rise_per_gravity(climb_s: float, drag: float) -> float:
    """The height gained before a stop after `climb_s`: (e^(kt) - 1 - kt) / k^2, as a series that holds at k = 0 too."""
    total = 0.0
    for order in range(32, 2, -1):
        total = (total + 1) * drag * climb_s / order
    return (total + 1) * climb_s * climb_s / 2


def solve_climb(rise: float, gravity: float, drag: float = ROCKET_DRAG) -> float:
    """The seconds that a body takes to rise this far and stop."""
    climb_s = math.sqrt(2 * rise / gravity)
    for _ in range(5):
        reached = _rise_per_gravity(climb_s, drag)
        climb_s -= (reached - rise / gravity) / (climb_s + drag * reached)
    return climb_s


def solve_flight(
    start: Point, apex: Point, wind: Point, hang_s: float, climb_s: float | None, unit: float, wobble_phase: float
) -> Flight:
    """A given `climb_s` sets this rocket's own gravity, so that it still breaks at the apex."""
    rise = start[1] - apex[1]
    climb_s = climb_s or solve_climb(rise, GRAVITY + wind[1] * _WIND_SCALE)
    reached = _rise_per_gravity(climb_s, ROCKET_DRAG)
    gravity = rise / reached
    break_s = climb_s + hang_s
    wind_x = wind[0] * _WIND_SCALE
    pushed = _rise_per_gravity(break_s, -ROCKET_DRAG)  # How far a unit acceleration moves it from rest.
    velocity_x = (apex[0] - start[0] - wind_x * pushed) / (break_s - ROCKET_DRAG * pushed)
    velocity_y = -gravity * (climb_s + ROCKET_DRAG * reached)
    wobble = _WOBBLE_SPEED / _WOBBLE_RAD_PER_S * unit
    return Flight(*start, velocity_x, velocity_y, wind_x, gravity, climb_s, break_s, wobble, wobble_phase)


def rocket_positions(flights: F64, age_s: F64) -> F64:
    """Places as (2, ...). `flights` has a row for each field of Flight, and each row broadcasts with `age_s`."""
    start_x, start_y, velocity_x, velocity_y, wind_x, gravity, climb_s, break_s, wobble, phase = flights
    ages = np.stack([np.minimum(age_s, break_s), np.minimum(age_s, climb_s)]).clip(0)
    coasted = (1 - exp(-ROCKET_DRAG * ages)) / ROCKET_DRAG
    pushed = (ages - coasted) / ROCKET_DRAG
    # The wobble dies away towards the break, which it therefore cannot move.
    sway = wobble * sin(_WOBBLE_RAD_PER_S * ages[0] + phase) * np.minimum(1, 4 * (break_s - ages[0]))
    x = start_x + velocity_x * coasted[0] + wind_x * pushed[0] + sway
    return np.stack([x, start_y + velocity_y * coasted[1] + gravity * pushed[1]])
