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
from render_farm.drawing.particles.batch import TICKS_PER_S
from render_farm.drawing.particles.on_host import live_sample, simulate
from render_farm.drawing.space import View

_NEAR_M = 0.05
_MOST_FOLLOWED = 512  # Of each emitter's particles.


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
    batches = probe.system.particles(tick)
    for number in range(len(probe.layer.effects)):
        own = [(batch, live_sample(batch, _MOST_FOLLOWED)) for effect, batch in batches if effect == number]
        places = []
        for ahead in (0, 1):
            points = [np.zeros((0, 3)), *(simulate(batch, index, ahead).position.T for batch, index in own)]
            places.append(
                _projected(np.concatenate(points), probe.system.camera.at((tick + ahead) * tick_s), probe.size)
            )
        yield steps_motion(places[0], places[1], probe.size, tick_s)


def _projected(points: Array, view: View, size: Size) -> F64:
    """Pixels from the frame's centre, and NaN behind the camera."""
    seen = (points - view.eye) @ np.array(view.axes).T
    depth = np.where(seen[:, 2:] > _NEAR_M, seen[:, 2:], np.nan)
    places: F64 = seen[:, :2] / depth * (size.height / 2 / math.tan(view.field_radians / 2))
    return places
