"""How a run of an emitter will end, worked out without stepping it. A long seek passes over most runs this way."""

import functools
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import Array
from render_farm.layers.sparks.model.emitter import MAX_LISTED, Emitter
from render_farm.layers.sparks.model.values import to_ticks
from render_farm.layers.sparks.source import due_at_rate, ticks_lived

_MOST_TICKS = 1 << 14  # Bounds the memory of a forecast.


class Forecast(NamedTuple):
    last_tick: int  # Of the run: the step in which the source finishes.
    requested: int
    granted: int


@functools.lru_cache(256)
def _due_each_tick(rate: float, ticks: int) -> Array:
    counts, carry = np.empty(ticks, np.int64), np.float32(0)
    for tick in range(ticks):
        counts[tick], carry = due_at_rate(rate, carry)
    return counts


def forecast(emitter: Emitter, seed: int, slots: int, stop_tick: int) -> Forecast | None:
    """None where it must be stepped: for a rate that is very long, or that fills its `slots`."""
    capacity, start_tick = slots // emitter.slots_per_particle, to_ticks(emitter.delay)
    if emitter.burst is not None:
        requested, born, quiet_tick = emitter.burst, np.array([min(emitter.burst, capacity)]), start_tick
    elif stop_tick - start_tick <= _MOST_TICKS:
        born, quiet_tick = _due_each_tick(emitter.rate, stop_tick - start_tick), stop_tick
        requested = int(born.sum())
    else:
        return None
    granted = int(born.sum())
    if granted > min(MAX_LISTED, capacity * len(born)):
        return None
    deaths = np.arange(len(born)).repeat(born) + ticks_lived(emitter, seed, 0, granted)
    if granted > capacity and (born - np.bincount(deaths, minlength=len(born))[: len(born)]).cumsum().max() > capacity:
        return None
    return Forecast(max(start_tick + int(deaths.max(initial=0)), quiet_tick), requested, granted)
