"""What `check` and `inspect` say of a sparks layer."""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.checks.perception.motion import steps_motion
from render_farm.checks.perception.probe import LayerProbe, Part
from render_farm.core.arrays import F64, Array
from render_farm.core.picture import Size
from render_farm.drawing.space import View
from render_farm.layers.sparks.model.values import TICKS_PER_S
from render_farm.layers.sparks.pool import POSITION, VELOCITY
from render_farm.layers.sparks.show import Replay

_NEAR_M = 0.05


class SparksProbe(LayerProbe):
    replays = True

    def parts(self, time_s: Fraction) -> Iterator[Part]:
        for index, effect in enumerate(self.layer.effects):
            yield Part((*self.path, "effects", index), effect.name, functools.partial(self._without, index))

    def _without(self, index: int) -> list[LayerProbe]:
        return [self.changed(effects=self.layer.effects[:index] + self.layer.effects[index + 1 :])]

    def part_facts(self, time_s: Fraction) -> Iterator[dict[str, Any]]:
        for effect, moves in zip(self.describe(time_s)["effects"], _effect_motions(self, time_s), strict=True):
            yield {"kind": "effect", "count": effect["live"], "motion": moves}

    def background(self) -> list[LayerProbe]:
        return [self.changed(effects=(), panel=False)]

    def budget_advice(self, own_s: Fraction) -> Iterator[Advisory]:
        for index, effect in enumerate(self.system.describe(own_s)["effects"]):
            if effect["refused"]:
                message = "{name!r} asks for {requested:,} particles and is refused {refused:,}".format(**effect)
                remedy = "pool" if effect["short_starts"] else "max_particles, or lower the rate or the lifetime"
                yield advisory("particles-refused", (*self.path, "effects", index), message, f"raise {remedy}")


def _effect_motions(probe: LayerProbe, time_s: Fraction) -> Iterator[dict[str, Any]]:
    """Over the next tick, the camera's own movement included."""
    tick, tick_s = math.floor(probe.own_time_s(time_s) * TICKS_PER_S), Fraction(1, TICKS_PER_S)
    for cue in Replay(probe.layer).at(tick).cues:
        places = []
        for lead in (0, 1):
            now_s, points = (tick + lead) * tick_s, [np.zeros((0, 3))]
            for source in cue.sources:
                moved = source.particles[POSITION] + source.particles[VELOCITY] * float(lead * tick_s)
                points.append(moved.T + source.path.at(float(now_s)) * source.emitter.attached)
            places.append(_projected(np.concatenate(points), probe.system.view(now_s), probe.size))
        yield steps_motion(places[0], places[1], probe.size, tick_s)


def _projected(points: Array, view: View, size: Size) -> F64:
    """Pixels from the frame's centre, and NaN behind the camera."""
    sight = np.subtract(view.target, view.eye)
    right = np.cross(sight, (0, 1, 0) if sight[[0, 2]].any() else (0, 0, -1))
    axes = np.array([right, np.cross(sight, right), sight])
    seen = (points - view.eye) @ (axes / np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-12)).T
    depth = np.where(seen[:, 2:] > _NEAR_M, seen[:, 2:], np.nan)
    places: F64 = seen[:, :2] / depth * (size.height / 2 / math.tan(view.field_radians / 2))
    return places
