"""The motion of fireworks and sparks on the screen. They live too briefly to follow, so it is that of an instant."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.checks.perception.motion import motion, steps_motion
from render_farm.checks.perception.players import Player
from render_farm.core.arrays import F64, Array
from render_farm.core.picture import Size
from render_farm.drawing.space import View

_NEAR_M = 0.05


def fireworks_motion(player: Player, time_s: Fraction) -> dict[str, Any]:
    heights_per_s = player.system.sky_at(player.own_time_s(time_s)).moment.velocity
    return motion(heights_per_s.T.astype(np.float64) * player.size.height, min(player.size))


def effect_motions(player: Player, time_s: Fraction) -> Iterator[dict[str, Any]]:
    """Over the next tick, the camera's own movement included."""
    from render_farm.layers.sparks.model.values import TICKS_PER_S
    from render_farm.layers.sparks.pool import POSITION, VELOCITY
    from render_farm.layers.sparks.show import Replay

    tick, tick_s = math.floor(player.own_time_s(time_s) * TICKS_PER_S), Fraction(1, TICKS_PER_S)
    for cue in Replay(player.layer).at(tick).cues:
        places = []
        for lead in (0, 1):
            now_s, points = (tick + lead) * tick_s, [np.zeros((0, 3))]
            for source in cue.sources:
                moved = source.particles[POSITION] + source.particles[VELOCITY] * float(lead * tick_s)
                points.append(moved.T + source.path.at(float(now_s)) * source.emitter.attached)
            places.append(_projected(np.concatenate(points), player.system.view(now_s), player.size))
        yield steps_motion(places[0], places[1], player.size, tick_s)


def _projected(points: Array, view: View, size: Size) -> F64:
    """Pixels from the frame's centre, and NaN behind the camera."""
    sight = np.subtract(view.target, view.eye)
    right = np.cross(sight, (0, 1, 0) if sight[[0, 2]].any() else (0, 0, -1))
    axes = np.array([right, np.cross(sight, right), sight])
    seen = (points - view.eye) @ (axes / np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-12)).T
    depth = np.where(seen[:, 2:] > _NEAR_M, seen[:, 2:], np.nan)
    places: F64 = seen[:, :2] / depth * (size.height / 2 / math.tan(view.field_radians / 2))
    return places
