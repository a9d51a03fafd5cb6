"""A table of particles: all that is fixed about each, from its birth to its death."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.layers.fireworks.classic.kinds import PHYSICS, Kind
from render_farm.layers.fireworks.world import GRAVITY, Purpose, World, between, draws


class _Rows:
    """An attribute that is one row of the table, or several."""

    taken = 0

    def __init__(self, count: int = 1) -> None:
        self._rows = _Rows.taken if count == 1 else slice(_Rows.taken, _Rows.taken + count)
        _Rows.taken += count

    def __get__(self, particles: "ParticleTable", owner: type) -> F32:
        return particles.table[self._rows]

    def __set__(self, particles: "ParticleTable", value: Any) -> None:
        particles.table[self._rows] = value


class ParticleTable:
    """A structure of arrays in one float32 block, so that choosing particles is one operation."""

    kind = _Rows()
    birth_s = _Rows()  # From the shell's break.
    life_s = _Rows()
    origin = _Rows(2)
    velocity = _Rows(2)  # At birth. For a seeker, the way to its target.
    terminal_velocity = _Rows(2)
    drag = _Rows()
    size = _Rows()
    gain = _Rows()
    hue = _Rows(3)  # Oklab.
    white_until = _Rows()  # Fractions of life: white-hot until the first, full hue from the second.
    hue_from = _Rows()
    core = _Rows()  # How far its centre goes white while it is hot.
    noise_seed = _Rows()
    flicker_hz = _Rows()
    flicker_range = _Rows(2)
    is_strobe = _Rows()  # The flicker jumps between its extremes.
    trail_s = _Rows()
    trail_gain = _Rows()
    trail_hue = _Rows(3)
    lit_share = _Rows()  # Of nearby bursts' light, that smoke takes up.
    crowded_s = _Rows()  # For about this long its siblings cover it.

    def __init__(self, table: F32) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table[0])

    def take(self, indices: Array) -> "ParticleTable":
        return ParticleTable(self.table.take(indices, axis=1, mode="wrap"))  # The quickest mode.

    @staticmethod
    def joined(groups: Sequence["ParticleTable"]) -> "ParticleTable":
        return ParticleTable(
            np.concatenate([np.empty((_Rows.taken, 0), np.float32), *(g.table for g in groups)], axis=1)
        )


def born(
    kind: Kind, count: int, world: World, seed: int, stream: Purpose, drag_scale: Array | float = 1.0
) -> ParticleTable:
    """Particles with their kind's physics and a drawn life and size: at rest, steady, black and without a trail."""
    physics = PHYSICS[kind]
    life, size, noise = draws(seed ^ (kind + 1) << 24, stream, 3, count)
    particles = ParticleTable(np.zeros((_Rows.taken, count), np.float32))
    particles.kind = kind
    particles.life_s = between(physics.life_s, life)
    particles.size = between(physics.size, size) * world.unit
    particles.drag = physics.drag * drag_scale
    acceleration = np.array(world.wind) * physics.wind_scale + (0, GRAVITY * physics.gravity_scale)
    particles.terminal_velocity = acceleration[:, None] * world.unit / particles.drag
    particles.noise_seed = noise * (1 << 24)
    particles.gain = particles.flicker_range = 1
    particles.white_until, particles.hue_from = -2, -1
    return particles
