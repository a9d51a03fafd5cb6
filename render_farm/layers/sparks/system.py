"""The sparks system: a time in, a lit 3D drawing out."""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Range, Size
from render_farm.drawing.layer import Drawing, DrawnLayer
from render_farm.drawing.particles.batch import FLICKER, TICKS_PER_S, ParticleBatch
from render_farm.drawing.space import Lamp, Space, StageLighting
from render_farm.exact.hashes import uniform3
from render_farm.exact.maths import smoothstep
from render_farm.exact.vectors import unit
from render_farm.layers.sparks.batches import EmitterBatches
from render_farm.layers.sparks.camera import CameraPath, as_vector
from render_farm.layers.sparks.curves import sample
from render_farm.layers.sparks.looks import prop_instance
from render_farm.layers.sparks.model import SparksLayer
from render_farm.layers.sparks.model.values import SHORTEST_DIRECTION
from render_farm.layers.sparks.show import Replay, Simulation

_FLICKERS_PER_S = 9


class SparksSystem:
    def __init__(self, layer: SparksLayer, size: Size) -> None:
        self._layer, self._size = layer, size
        self._replay = Replay(layer)
        self.camera = CameraPath(layer.camera)
        self._batches = EmitterBatches(layer, size, self.camera)
        self._props = [prop_instance(prop) for prop in layer.stage.props]
        self._has_warned = False

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        layer = self._layer
        show, lead = self._show_at(time_s)
        particles = [batch for _, batch in self._batches.at(show, lead)]
        sun, glare, lamps = layer.sun, layer.glare, list(_lamps(layer, show, lead))
        # A key that turns the sun right round passes through no direction at all.
        towards = sun.towards if max(map(abs, sun.towards)) >= SHORTEST_DIRECTION else (0.0, 1.0, 0.0)
        space = Space(
            self.camera.at(time_s),
            StageLighting(as_vector(unit(towards)), sun.color, layer.ambient, lamps, sun.softness),
            [*self._props, *particles],
            layer.stage.background,
            layer.stage.background and layer.stage.fog,
            0.0 if glare else layer.burn,
            has_knee=range == "sdr" and not glare,
        )
        drawing: list[DrawnLayer] = [replace(glare.around([space], range), burn=layer.burn) if glare else space]
        if layer.panel:
            from render_farm.layers.sparks.panel import draw_panel  # Loads HarfBuzz.

            drawing.append(draw_panel(layer, show.describe(), self._size))
        return drawing

    def restyle(self, layer: SparksLayer) -> None:
        props = zip(layer.stage.props, self._layer.stage.props, self._props, strict=True)
        self._props = [instance if new == old else prop_instance(new) for new, old, instance in props]
        self._batches.restyle(layer)
        self._layer = layer

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        """The counts, and all that the device's formulas are given: together they decide every particle."""
        show = self._show_at(time_s)[0]
        yield from show.state()
        for _, batch in self._batches.at(show, 0.0):
            yield from (batch.emission.digest, batch.pose["origin"], batch.carried)

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        return self._show_at(time_s)[0].describe()

    def particles(self, tick: int) -> list[tuple[int, ParticleBatch]]:
        """Each emitter that has live particles, after the number of its effect."""
        return list(self._batches.at(self._replay.at(tick), 0.0))

    def _show_at(self, time_s: Fraction) -> tuple[Simulation, float]:
        """The show at the last tick, and how far `time_s` is on the way to the next."""
        ticks = time_s * TICKS_PER_S
        show = self._replay.at(math.floor(ticks))
        if not self._has_warned and (
            short := [schedule.effect.name for schedule in show.schedules if schedule.short_starts]
        ):
            self._has_warned = True
            logging.getLogger(__name__).warning(
                "the pool of %d slots had no room for the full share of the effect %r", show.pool.capacity, short[0]
            )
        return show, float(ticks % 1)


def _lamps(layer: SparksLayer, show: Simulation, lead: float) -> Iterator[Lamp]:
    for effect, schedule in zip(layer.effects, show.schedules, strict=True):
        if light := effect.light:
            for run in schedule.runs:
                age_s = (show.tick + lead - run.start_tick) / TICKS_PER_S
                beat, into_beat = divmod(age_s * _FLICKERS_PER_S, 1)
                before, after = uniform3(run.seed, int(beat) + np.arange(2), FLICKER)[0]
                waver = 2 * (before + (after - before) * smoothstep(0.0, 1.0, into_beat)) - 1
                level = sample(light.intensity, age_s) * (1 + light.flicker * waver)
                yield Lamp(as_vector(schedule.path.at(age_s) + light.offset), as_vector(level * np.array(light.color)))
