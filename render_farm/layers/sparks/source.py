"""One run of one emitter: its range of the pool, its counters and its step."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.exact.hashes import uniform3
from render_farm.layers.sparks.births import EXTRA, indices, newborns
from render_farm.layers.sparks.curves import Spline
from render_farm.layers.sparks.forces import Forces
from render_farm.layers.sparks.model.emitter import Emitter
from render_farm.layers.sparks.model.values import TICKS_PER_S, to_ticks
from render_farm.layers.sparks.pool import AGE, INDEX, LIFETIME, POSITION, ROWS, VELOCITY, Pool, Span

TICK_S = np.float32(1 / TICKS_PER_S)

_MAX_ASKED = 0xFFFFFFFF
# Hashing this many births at once costs little more than hashing one.
_BIRTHS_AHEAD = 1024


def due_at_rate(rate: float, carry: np.float32, dt: np.float32) -> tuple[int, np.float32]:
    """The whole particles that one step asks for, and the fraction to carry to the next."""
    carry += np.float32(rate) * dt
    whole = int(carry)
    return min(whole, _MAX_ASKED), carry - np.float32(whole)


class Source:
    """Its live particles are the first columns of its range. A ribbon's past points lie in the columns after them."""

    def __init__(self, emitter: Emitter, seed: int, path: Spline, pool: Pool, span: Span, stop_tick: float) -> None:
        self.emitter, self.seed, self.path, self.pool, self.span = emitter, seed, path, pool, span
        self.capacity = span.size // emitter.slots_per_particle
        self.tick = self.live = self.requested = self.granted = 0
        self.ticks_per_point = max(1, round(emitter.trail * TICKS_PER_S / (emitter.points - 2)))
        self._start_tick, self._stop_tick = to_ticks(emitter.delay), stop_tick
        self._is_stopped = False
        self._carry = np.float32(0)
        self._forces = Forces(emitter, seed)
        self._is_carried = not (path.is_still or emitter.attached)
        self._fixed_origin = (path.at(0.0) * (not emitter.attached)).astype(np.float32)[:, None]
        self._unborn = np.empty((ROWS, 0), np.float32)
        self._are_unborn_seen = True

    def __deepcopy__(self, memo: dict[int, Any]) -> "Source":
        """Apart from the pool, what it holds is replaced and never changed, so a copy can share it."""
        twin = copy.copy(self)
        twin.pool = copy.deepcopy(self.pool, memo)
        return twin

    @property
    def particles(self) -> F32:
        return self.pool.slots[:, self.span.start : self.span.start + self.live]

    @property
    def history(self) -> F32:
        """A ring of past positions, shape (3, points - 1, live), with the latest at `latest_point`."""
        past = self.emitter.slots_per_particle - 1
        first = self.span.start + self.capacity
        ring = self.pool.slots[POSITION, first : first + past * self.capacity]
        return ring.reshape(3, past, self.capacity)[:, :, : self.live]

    @property
    def latest_point(self) -> int:
        return self.tick // self.ticks_per_point % (self.emitter.points - 1)

    @property
    def is_emitting(self) -> bool:
        return not self._is_stopped

    @property
    def is_finished(self) -> bool:
        return self._is_stopped and not self.live

    def step(self, dt: np.float32 = TICK_S, *, is_seen: bool = True) -> None:
        """Ages, moves and emits. If every particle will die before one is seen, only the counts need be kept."""
        self._is_stopped = self.tick >= self._stop_tick
        if self.live:
            self._retire(dt)
            if is_seen:
                self._move(self.particles, dt)
        if self._start_tick <= self.tick < self._stop_tick:
            self._emit(self._ask(dt), is_seen)
        self.tick += 1
        if self.emitter.draw == "ribbon" and self.tick % self.ticks_per_point == 0:
            self.history[:, self.latest_point] = self.particles[POSITION]

    def remove(self) -> None:
        self._is_stopped, self.live = True, 0

    def between_ticks(self, lead: float) -> F32:
        """A copy of the particles, `lead` of the way to the next tick. Some may have outlived their lifetime."""
        now = self.particles
        ahead = now.copy()
        ahead[AGE] += TICK_S
        self._move(ahead, TICK_S)
        moving = ahead[:INDEX]
        moving -= now[:INDEX]
        moving *= lead
        moving += now[:INDEX]
        return ahead

    def path_velocity(self, time_s: Array | float) -> F64:
        """The effect's, over the tick that ends at `time_s`, or over the first tick."""
        end_s = np.maximum(time_s, 1 / TICKS_PER_S)
        return (self.path.at(end_s) - self.path.at(end_s - 1 / TICKS_PER_S)) * TICKS_PER_S

    def state(self) -> Iterator[Array]:
        yield np.array([self.seed, *self.span, self.tick, self.live, self.requested, self.granted], "<u8")
        yield np.array([self._carry], "<f4")
        yield from self.particles
        if self.emitter.draw == "ribbon":
            yield self.history

    def _move(self, particles: F32, dt: np.float32) -> None:
        time_s = (self.tick + 1) / TICKS_PER_S
        origin = self.path.at(time_s).astype(np.float32)[:, None] if self._is_carried else self._fixed_origin
        self._forces.move(particles, dt, time_s, origin)

    def _retire(self, dt: np.float32) -> None:
        particles = self.particles
        particles[AGE] += dt
        is_dead = particles[AGE] >= particles[LIFETIME]
        (dead,) = is_dead.nonzero()
        if dead.size:
            left = self.live - dead.size
            # As if each in turn gave its slot to the last live particle of the range.
            movers = left + (~is_dead[left:]).nonzero()[0][::-1]
            holes = dead[: movers.size]
            particles[:, holes] = particles[:, movers]
            if self.emitter.draw == "ribbon":
                self.history[:, :, holes] = self.history[:, :, movers]
            self.live = left

    def _ask(self, dt: np.float32) -> int:
        if self.emitter.burst is not None:
            self._is_stopped = True
            return self.emitter.burst
        assert self.emitter.rate is not None
        due, self._carry = due_at_rate(self.emitter.rate, self._carry, dt)
        return due

    def _emit(self, asked: int, is_seen: bool) -> None:
        self.requested += asked
        count = min(asked, self.capacity - self.live)
        if not count:
            return
        if count > self._unborn.shape[1] or is_seen > self._are_unborn_seen:
            ahead = count if self.emitter.rate is None else max(count, _BIRTHS_AHEAD)
            self._unborn = newborns(self.emitter, self.seed, indices(self.granted, ahead), is_seen=is_seen)
            self._are_unborn_seen = is_seen
        self.live += count
        self.granted += count
        born = self.particles[:, -count:]
        born[:], self._unborn = self._unborn[:, :count], self._unborn[:, count:]
        if not self._is_carried:
            born[POSITION] += self._fixed_origin
        elif is_seen:
            # Births are spread over the tick's stretch of the path, or a fast effect would leave beads.
            time_s = (self.tick + uniform3(self.seed, born[INDEX].view(np.uint32), EXTRA)[1]) / TICKS_PER_S
            born[POSITION] += self.path.at(time_s)
            if self.emitter.inherit:
                born[VELOCITY] += self.path_velocity(time_s) * self.emitter.inherit
        if self.emitter.draw == "ribbon":
            self.history[:, :, -count:] = born[POSITION][:, None]
