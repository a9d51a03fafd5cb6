"""What a particle is born with: a hash of its emitter's seed and its own index, and nothing else."""

from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import F32, F64, U32
from render_farm.exact.hashes import uniform3
from render_farm.exact.maths import PI, TAU, cbrt, cos, sin_cos, transform
from render_farm.exact.vectors import unit
from render_farm.layers.sparks.model.emitter import Emitter
from render_farm.layers.sparks.pool import ANGLE, INDEX, LIFETIME, POSITION, ROWS, SIZE, SPIN, VELOCITY

# What each stream of the hash is for. The last two are drawn by tick or by wave, not by particle.
MOTION, BODY, PLACE, EXTRA, EDDIES, FLICKER = range(6)


def _turn_from_z(axis: Sequence[float]) -> F64:
    """The matrix of the shortest turn from +z to `axis`."""
    x, y, z = unit(axis)
    if z < -1 + 1e-12:
        return np.diag([1.0, -1.0, -1.0])
    k = 1 / (1 + z)
    return np.array([[1 - x * x * k, -x * y * k, x], [-x * y * k, 1 - y * y * k, y], [-x, -y, z]])


def cone_directions(half_angle: float, polar: F64, azimuth: F64) -> F64:
    """Spread evenly over the directions within `half_angle` of +z, given two numbers from 0 to 1 for each."""
    z = 1 + (cos(half_angle) - 1) * polar
    across = np.sqrt(np.maximum(1 - z * z, 0))
    sine, cosine = sin_cos(TAU * azimuth)
    return np.array([across * cosine, across * sine, z])


def _places_and_directions(emitter: Emitter, seed: int, index: U32, polar: F64, azimuth: F64) -> tuple[F64, F64]:
    half_angle = {"point": PI, "sphere": PI, "hemisphere": PI / 2}.get(emitter.shape, emitter.half_angle)
    direction = cone_directions(half_angle, polar, azimuth)
    place = np.zeros((3, 1))
    is_turned = emitter.shape not in ("point", "sphere")
    turn = _turn_from_z(emitter.axis)
    if emitter.shape == "box":
        place = (uniform3(seed, index, PLACE) - 0.5) * np.array(emitter.extent)[:, None]
    elif emitter.shape == "ring" or (emitter.shape == "cone" and emitter.radius):
        depth, around, _ = uniform3(seed, index, PLACE)
        sine, cosine = sin_cos(TAU * around)
        radius = emitter.radius * (np.sqrt(depth) if emitter.shape == "cone" else 1.0)
        place = transform(turn[:, :2], [radius * cosine, radius * sine])
        if emitter.shape == "ring":
            lean_sine, lean_cosine = sin_cos(emitter.flare)
            sine, cosine = sin_cos(TAU * around + emitter.twist)
            x, y, z = direction
            outwards, z = x * lean_cosine + z * lean_sine, z * lean_cosine - x * lean_sine
            direction = np.array([outwards * cosine - y * sine, outwards * sine + y * cosine, z])
    if is_turned:
        direction = transform(turn, direction)
    if emitter.shape in ("sphere", "hemisphere") and emitter.radius:
        place = direction * (emitter.radius * cbrt(uniform3(seed, index, PLACE)[0]))
    return place, direction


def _within(span: tuple[float, float], share: F64) -> F32:
    low, high = np.array(span, np.float32)
    result: F32 = low + (high - low) * share.astype(np.float32)
    return result


def indices(first: int, count: int) -> U32:
    """Particle indices, which wrap at 32 bits."""
    return np.arange(count, dtype=np.uint32) + np.uint32(first & 0xFFFFFFFF)


def lifetimes(emitter: Emitter, seed: int, index: U32) -> F32:
    return _within(emitter.lifetime, uniform3(seed, index, BODY)[0])


def newborns(emitter: Emitter, seed: int, index: U32, *, is_seen: bool = True) -> F32:
    """Columns for the pool, placed from the effect's origin. One that will never be seen needs only a lifetime."""
    born = np.zeros((ROWS, len(index)), np.float32)
    lifetime, size, spin = uniform3(seed, index, BODY)
    born[LIFETIME], born[INDEX] = _within(emitter.lifetime, lifetime), index.view(np.float32)
    if is_seen:
        polar, azimuth, speed = uniform3(seed, index, MOTION)
        place, direction = _places_and_directions(emitter, seed, index, polar, azimuth)
        born[POSITION] = place + np.array(emitter.offset)[:, None]
        born[VELOCITY] = direction * _within(emitter.speed, speed)
        born[SIZE], born[SPIN] = _within(emitter.size, size), _within(emitter.spin, spin)
        if emitter.angle != (0, 0):
            born[ANGLE] = _within(emitter.angle, uniform3(seed, index, EXTRA)[0])
    return born
