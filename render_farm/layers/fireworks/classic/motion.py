"""Where particles are, and how bright, at an age."""

from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.exact.hashes import as_unit, pcg3d
from render_farm.exact.maths import ease, exp, sin_cos
from render_farm.layers.fireworks.classic.kinds import PHYSICS, Kind, curves_at
from render_farm.layers.fireworks.classic.particles import ParticleTable
from render_farm.layers.fireworks.world import Purpose

POP_S = 0.08
_SPRING_RAD_PER_S = 6.0
_SPRING_DAMPING = 0.9
# The spring takes over this share of the pop's speed. All of it would overshoot by 61%, and blur a word for 0.85 s.
_POP_CARRIED = 0.1
_SEEK_STEPS_PER_S = 600
_SEEK_S = 3


def spring_offset(offset: float, speed: float, age_s: F64) -> F64:
    """How far a seeker is from its target, `age_s` after the spring took it with this offset and speed."""
    decay_rate = _SPRING_DAMPING * _SPRING_RAD_PER_S
    ringing = _SPRING_RAD_PER_S * np.sqrt(1 - _SPRING_DAMPING * _SPRING_DAMPING)
    sine, cosine = sin_cos(ringing * age_s)
    result: F64 = exp(-decay_rate * age_s) * (offset * cosine + (speed + decay_rate * offset) / ringing * sine)
    return result


def _seek_curve() -> F32:
    age_s = np.arange(_SEEK_S * _SEEK_STEPS_PER_S + 2) / _SEEK_STEPS_PER_S
    drag = PHYSICS[Kind.SEEKER].drag
    popping = (1 - exp(-drag * np.minimum(age_s, POP_S))) / (drag * POP_S)
    sprung = 1 + spring_offset(popping[-1] - 1, _POP_CARRIED * exp(-drag * POP_S) / POP_S, age_s - POP_S)
    return np.where(age_s < POP_S, popping, sprung).astype(np.float32)


_SEEK = _seek_curve()


def _sought_share(age_s: Array) -> F32:
    place = np.minimum(age_s, _SEEK_S) * np.float32(_SEEK_STEPS_PER_S)
    step = np.floor(place)
    index = step.astype(np.intp)
    return _SEEK[index] + (_SEEK[index + 1] - _SEEK[index]) * (place - step)


def speed_left(particles: ParticleTable, age_s: Array) -> F32:
    """The share of its first speed that drag has left each particle."""
    return exp(np.multiply(-particles.drag, age_s, dtype=np.float64)).astype(np.float32)


def positions(particles: ParticleTable, age_s: Array, left: Array) -> F32:
    """Places as (2, moments, n), for `age_s` and its `speed_left` as (moments, n). Linear drag has a closed form."""
    coasted = (1 - left) / particles.drag
    fallen = age_s - coasted
    if (seekers := np.flatnonzero(particles.kind == Kind.SEEKER)).size:
        coasted[:, seekers] = _sought_share(age_s[:, seekers])
        fallen[:, seekers] = 1 - left[:, seekers]  # The spring holds it against the wind.
    places: F32 = particles.origin[:, None] + particles.velocity[:, None] * coasted
    places += particles.terminal_velocity[:, None] * fallen
    return places


def velocities(particles: ParticleTable, left: Array) -> F32:
    speed: F32 = particles.terminal_velocity + (particles.velocity - particles.terminal_velocity) * left
    speed *= particles.kind != Kind.SEEKER
    return speed


def flicker_noise(seed: Array, cycles: Array) -> F32:
    """Smooth noise in [0, 1), with a new value each cycle."""
    whole = np.floor(cycles)
    corners = whole.astype(np.uint32) + np.array([[0], [1]], np.uint32)
    before, after = as_unit(pcg3d(seed.astype(np.uint32), corners, Purpose.FLICKER.value)[0]).astype(np.float32)
    part = cycles - whole
    noise: F32 = before + (after - before) * ease(part)
    return noise


class LiveParticles(NamedTuple):
    """The live particles at one time."""

    particles: ParticleTable
    age_s: F32
    speed_left: F32
    position: F32
    velocity: F32
    level: F32  # Before flicker.
    flicker: F32
    size: F32
    warmth: F32

    def take(self, wanted: Array) -> "LiveParticles":
        chosen = np.flatnonzero(wanted)
        return LiveParticles(self.particles.take(chosen), *(field.take(chosen, axis=-1) for field in self[1:]))


def moment_of(particles: ParticleTable, since_break_s: Array) -> LiveParticles:
    """`since_break_s` is the clock of each particle's shell."""
    all_ages_s = since_break_s - particles.birth_s
    alive = np.flatnonzero((all_ages_s >= 0) & (all_ages_s < particles.life_s))
    live, age_s = particles.take(alive), all_ages_s[alive]
    left = speed_left(live, age_s)
    level, growth, warmth = curves_at(live.kind, age_s / live.life_s)
    noise = flicker_noise(live.noise_seed, age_s * live.flicker_hz)
    low, high = live.flicker_range
    flicker = low + (high - low) * np.where(live.is_strobe, noise > 0.5, noise)
    position = positions(live, age_s[None], left[None])[:, 0]
    return LiveParticles(
        live, age_s, left, position, velocities(live, left), level * live.gain, flicker, live.size * growth, warmth
    )
