"""The simulation of a whole layer: schedules start its effects, which share one pool."""

import copy
import logging
from collections.abc import Iterator
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.drawing.particles.batch import TICKS_PER_S
from render_farm.layers.sparks.model import SparksLayer
from render_farm.layers.sparks.pool import Pool
from render_farm.layers.sparks.schedule import EffectSchedule

_TICKS_PER_SNAPSHOT = 60
_LONG_SEEK_TICKS = 3600 * TICKS_PER_S  # Takes seconds, so a wait in silence would look like a hang.


class Simulation:
    """The state after `tick` ticks."""

    def __init__(self, layer: SparksLayer) -> None:
        assert layer.seed is not None
        self.pool = Pool(layer.pool or layer.default_pool)
        self.schedules = [EffectSchedule(effect, layer.seed) for effect in layer.effects]
        self.tick = 0

    def run_to(self, tick: int) -> None:
        while self.tick < tick:
            for schedule in self.schedules:
                schedule.start_if_due(self.tick, self.pool, ticks_unseen=tick - self.tick)
            for schedule in self.schedules:
                schedule.step(self.tick, self.pool)
            self.tick += 1
            if not any(schedule.runs for schedule in self.schedules):
                self.tick = int(min([tick, *(schedule.next_event for schedule in self.schedules)]))

    def state(self) -> Iterator[Array]:
        for schedule in self.schedules:
            yield np.array([self.tick, schedule.starts, schedule.requested & (1 << 64) - 1, schedule.granted], "<u8")
            for source in schedule.sources:
                yield from source.state()

    def describe(self) -> dict[str, Any]:
        effects = [schedule.describe() for schedule in self.schedules]
        totals = {key: sum(effect[key] for effect in effects) for key in ("live", "requested", "granted", "refused")}
        pool = {"capacity": self.pool.capacity, "reserved": self.pool.reserved, "free_spans": len(self.pool.free_spans)}
        return {"tick": self.tick, "effects": effects, "pool": pool | totals}


class Replay:
    """A show at any tick. It keeps two recent states, since a shutter or a second camera steps a little way back."""

    def __init__(self, layer: SparksLayer) -> None:
        self._layer = layer
        self._show = Simulation(layer)
        self._snapshots: list[Simulation] = []

    def at(self, tick: int) -> Simulation:
        """Valid until the next call."""
        if tick < self._show.tick:
            self._snapshots = [show for show in self._snapshots if show.tick <= tick]
            self._show = copy.deepcopy(self._snapshots[-1]) if self._snapshots else Simulation(self._layer)
        elif tick > self._show.tick >= (self._snapshots[-1].tick if self._snapshots else 0) + _TICKS_PER_SNAPSHOT:
            self._snapshots = self._snapshots[-1:]
            self._snapshots.append(copy.deepcopy(self._show))
        if tick - self._show.tick >= _LONG_SEEK_TICKS:
            logging.getLogger(__name__).info(
                "replaying the particle counts of %d s", (tick - self._show.tick) // TICKS_PER_S
            )
        self._show.run_to(tick)
        return self._show
