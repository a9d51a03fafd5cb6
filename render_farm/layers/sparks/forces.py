"""Moves particles by one step, in float32."""

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.exact.hashes import uniform3
from render_farm.exact.maths import PI, transform
from render_farm.exact.vectors import cross, dot, unit
from render_farm.layers.sparks.births import EDDIES, cone_directions
from render_farm.layers.sparks.model.emitter import Attractor, Bounce, Emitter, Turbulence, Vortex
from render_farm.layers.sparks.pool import AGE, ANGLE, POSITION, SIZE, SPIN, VELOCITY

# Few enough particles that the temporaries of a step stay in the processor's cache.
_BATCH = 16384

# The waves of the curl noise: cycles across the largest eddy, and weight.
_WAVE_NUMBERS = np.array([0.5, 0.6, 0.75, 1.2, 1.55, 2.1])
_WAVE_WEIGHTS = np.array([0.7, 0.7, 0.7, 0.5, 0.45, 0.4])


def _column(vector: tuple[float, float, float] | Array) -> F32:
    return np.array(vector, np.float32)[:, None]


class CurlNoise:
    """A sum of travelling waves that each push across their own direction: a curl, and so free of divergence."""

    def __init__(self, turbulence: Turbulence, seed: int) -> None:
        count = len(_WAVE_NUMBERS)
        polar, azimuth, extra = uniform3(seed, np.arange(2 * count), EDDIES)
        jitter = cone_directions(PI, polar, azimuth)
        # Near the three axes in turn, so that no seed leaves the field flat in some direction.
        axes = np.tile(np.eye(3), count // 3)
        along = unit(axes + 0.6 * jitter[:, :count])
        across = unit(cross(along, np.roll(axes, 1, axis=0) + 0.4 * jitter[:, count:]))
        self._cycles_per_m = (along * (_WAVE_NUMBERS / turbulence.scale)).T.astype(np.float32)
        self._pushes = (across * (16 * turbulence.strength * _WAVE_WEIGHTS)).astype(np.float32)
        self._phases, self._cycles_per_s = extra[:count], turbulence.speed * (0.5 + extra[count:])

    def at(self, position: F32, time_s: float) -> F32:
        """Accelerations."""
        cycles = transform(self._cycles_per_m, position)
        cycles += _column((self._phases - self._cycles_per_s * time_s) % 1)
        cycles -= np.rint(cycles)
        # Two parabolas a cycle, with a peak of 1/16, stand in for a sine.
        cycles *= 0.5 - np.abs(cycles)
        return transform(self._pushes, cycles)


def _eased_direction(offset: F32, force: Attractor) -> F32:
    softened: F32 = np.sqrt(dot(offset, offset) + force.core * force.core)
    result: F32 = offset / softened
    return result


def _swirl(vortex: Vortex, to_centre: F32) -> F32:
    axis = _column(unit(vortex.axis))
    inwards = _eased_direction(to_centre - axis * dot(axis, to_centre), vortex)
    result: F32 = cross(inwards, axis) * vortex.strength + inwards * vortex.pull
    return result


def _bounce(particles: F32, bounce: Bounce, clearance: float) -> None:
    floor = particles[SIZE] * clearance + bounce.height
    below = np.flatnonzero(particles[POSITION][1] < floor)
    struck = particles[:, below]
    velocity = struck[VELOCITY]
    struck[POSITION][1] = floor[below]
    falling = np.minimum(velocity[1], 0)
    velocity[1] -= falling * (1 + bounce.restitution)
    velocity[::2] *= 1 - bounce.friction
    # Rotation is angle + spin * age, and must not jump when the spin falls.
    struck[ANGLE] += struck[SPIN] * bounce.friction * struck[AGE]
    struck[SPIN] *= 1 - bounce.friction
    particles[:, below] = struck


class Forces:
    """All that acts on the particles of one run of an emitter."""

    def __init__(self, emitter: Emitter, seed: int) -> None:
        self._emitter = emitter
        self._gravity = _column(emitter.gravity)
        self._noise = emitter.turbulence and CurlNoise(emitter.turbulence, seed)

    def move(self, particles: F32, dt: np.float32, time_s: float, origin: F32) -> None:
        """Steps columns of the pool in place. `origin`, shape (3, 1), is the effect's."""
        emitter = self._emitter
        for first in range(0, particles.shape[1], _BATCH):
            batch = particles[:, first : first + _BATCH]
            position, velocity = batch[POSITION], batch[VELOCITY]
            acceleration = self._gravity
            if self._noise:
                acceleration = acceleration + self._noise.at(position, time_s)
            if vortex := emitter.vortex:
                acceleration = acceleration + _swirl(vortex, origin + _column(vortex.at) - position)
            if attractor := emitter.attractor:
                towards = _eased_direction(origin + _column(attractor.at) - position, attractor)
                acceleration = acceleration + towards * attractor.strength
            velocity += acceleration * dt
            velocity /= 1 + emitter.drag * dt
            position += velocity * dt
            if emitter.bounce:
                _bounce(batch, emitter.bounce, clearance=0.5 * min(emitter.proportions))
