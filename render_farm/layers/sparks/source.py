"""One run of one emitter: how many of its particles are born and die in each tick. The device works out the rest."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.drawing.particles.batch import BODY, TICK_S, ages_s
from render_farm.drawing.particles.motion import within
from render_farm.exact.hashes import uniform3
from render_farm.layers.sparks.model.emitter import Emitter
from render_farm.layers.sparks.model.values import to_ticks
from render_farm.layers.sparks.pool import Span

_MAX_ASKED = 0xFFFFFFFF
# Hashing this many lifetimes at once costs little more than hashing one, and this many stay in the processor's cache.
_FEWEST_HASHED, _MOST_HASHED = 1024, 1 << 15


def due_at_rate(rate: float, carry: np.float32) -> tuple[int, np.float32]:
    """The whole particles that one step asks for, and the fraction to carry to the next."""
    carry += np.float32(rate) * np.float32(TICK_S)
    whole = int(carry)
    return min(whole, _MAX_ASKED), carry - np.float32(whole)


def life_span_ticks(emitter: Emitter) -> tuple[int, int]:
    """The fewest and the most ticks that a particle is seen for."""
    fewest, most = ages_s().searchsorted(within(np.array(emitter.lifetime, np.float32), np.array([0, 1], np.float32)))
    return int(fewest), int(most)


def ticks_lived(emitter: Emitter, seed: int, first: int, count: int) -> Array:
    """For some particles in turn. Indices wrap at 32 bits."""
    shares = uniform3(seed, np.arange(count, dtype=np.uint32) + np.uint32(first & 0xFFFFFFFF), BODY)[0]
    lifetimes, ages = within(np.array(emitter.lifetime, np.float32), shares.astype(np.float32)), ages_s()
    # Float32 ages drift by a few parts in 10,000, so a guess is mended in a step or two. A search is far slower.
    ticks: Array = (lifetimes / np.float32(TICK_S)).astype(np.intp)
    while (miss := (ages[ticks] < lifetimes).view(np.int8) - (ages[ticks - 1] >= lifetimes) * (ticks > 0)).any():
        ticks += miss
    return ticks


class Source:
    def __init__(self, emitter: Emitter, seed: int, span: Span, stop_tick: float, ordinal: int) -> None:
        self.emitter, self.seed, self.span, self.ordinal = emitter, seed, span, ordinal
        self.capacity = span.size // emitter.slots_per_particle
        self.tick = self.live = self.requested = self.granted = 0
        self._start_tick, self._stop_tick = to_ticks(emitter.delay), stop_tick
        self.is_emitting = True
        self._carry = np.float32(0)
        self._fewest_ticks, self._most_ticks = life_span_ticks(emitter)
        # Rings by tick: how many will die in it, and how many had been granted before it.
        self._deaths, self._granted_before = np.zeros((2, self._most_ticks + 1), np.int64)
        self._unborn = np.empty(0, np.intp)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Source":
        """Only the rings change in place."""
        twin = copy.copy(self)
        twin._deaths, twin._granted_before = self._deaths.copy(), self._granted_before.copy()
        return twin

    @property
    def births(self) -> Array:
        """See `Particles.births`."""
        ticks = np.arange(max(self.tick - self._most_ticks, 0), self.tick + 1)
        births: Array = self._granted_before[ticks % len(self._granted_before)]
        return births[births.searchsorted(births[0], "right") - 1 :]

    @property
    def is_finished(self) -> bool:
        return not (self.is_emitting or self.live)

    def step(self) -> None:
        self.is_emitting = self.tick < self._stop_tick
        now = self.tick % len(self._deaths)
        self.live -= int(self._deaths[now])
        self._deaths[now] = 0
        if self._start_tick <= self.tick < self._stop_tick:
            self._emit(self._ask())
        self.tick += 1
        self._granted_before[self.tick % len(self._deaths)] = self.granted

    def remove(self) -> None:
        self.is_emitting, self.live = False, 0

    def state(self) -> Iterator[Array]:
        yield np.array([self.seed, *self.span, self.tick, self.live, self.requested, self.granted], "<u8")
        yield np.array([self._carry], "<f4")
        yield self.births.astype("<u8")

    def _ask(self) -> int:
        if self.emitter.burst is not None:
            self.is_emitting = False
            return self.emitter.burst
        assert self.emitter.rate is not None
        due, self._carry = due_at_rate(self.emitter.rate, self._carry)
        return due

    def _emit(self, asked: int) -> None:
        self.requested += asked
        left, ring = min(asked, self.capacity - self.live), len(self._deaths)
        self.live += left
        if self._fewest_ticks == self._most_ticks:
            self._deaths[(self.tick + self._most_ticks) % ring] += left
            self.granted, left = self.granted + left, 0
        while left:
            if not self._unborn.size:
                ahead = min(max(left, _FEWEST_HASHED * (self.emitter.burst is None)), _MOST_HASHED)
                self._unborn = ticks_lived(self.emitter, self.seed, self.granted, ahead)
            lives, self._unborn = self._unborn[:left], self._unborn[left:]
            np.add.at(self._deaths, (lives + self.tick) % ring, 1)
            self.granted, left = self.granted + len(lives), left - len(lives)
