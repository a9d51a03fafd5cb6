"""Turns an emitter's keys into the numbers that the formulas of motion take."""

import math
from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.particles.batch import EDDIES, EMITTER, TICK_S, TICKS_PER_S, Forces, slot_bytes
from render_farm.exact.hashes import uniform3
from render_farm.exact.maths import PI, TAU, cos, sin_cos
from render_farm.exact.vectors import cross, unit
from render_farm.layers.sparks.ink import InkSample
from render_farm.layers.sparks.model.emitter import Emitter, Settle, Turbulence
from render_farm.layers.sparks.source import life_span_ticks

# The waves of one step of detail: cycles across its largest eddy, and weight.
_WAVE_NUMBERS = np.array([0.5, 0.6, 0.75, 1.2, 1.55, 2.1])
_WAVE_WEIGHTS = np.array([0.7, 0.7, 0.7, 0.5, 0.45, 0.4])
_NO_FLOOR = -1e30
_LUCK_IN_SWEEP = 0.3  # The share of a sweep's spread that is left to chance, so that its front is soft.


def wave_count(noise: Turbulence | None) -> int:
    return len(_WAVE_NUMBERS) * noise.detail if noise else 0


def forces_of(emitter: Emitter) -> Forces:
    present = (emitter.vortex, emitter.attractor, emitter.flutter, emitter.bounce)
    return Forces(wave_count(emitter.turbulence), *map(bool, present))


def past_points(emitter: Emitter) -> int:
    return emitter.slots_per_particle - 1


def slots_needed(emitter: Emitter) -> int:
    """About the most particles that are born within one longest life: the device keeps the dead among them too."""
    capacity = emitter.max_particles // emitter.slots_per_particle
    if emitter.rate is None:
        return max(min(emitter.burst or 0, capacity), 1)
    fewest, most = life_span_ticks(emitter)
    # Lives are spread evenly, so a full share is renewed under three times in the longest.
    return min(math.ceil(emitter.rate * (most + 1) / TICKS_PER_S) + 1, capacity * min(-(-most // fewest), 3))


def device_bytes(emitter: Emitter) -> int:
    return slots_needed(emitter) * slot_bytes(past_points(emitter))


def emitter_record(emitter: Emitter, seed: int, ink: InkSample | None) -> Array:
    record = np.zeros((), EMITTER)
    record["seed"] = seed
    for name in ("offset", "gravity", "lifetime", "speed", "size", "spin", "angle", "inherit", "flutter"):
        record[name] = getattr(emitter, name)
    _set_shape(record, emitter)
    # A stream of points would show each tick's births as a rib.
    record["head_start_s"] = TICK_S * (emitter.draw == "point" and emitter.rate is not None)
    record["kept_by_drag"] = 1 / (1 + emitter.drag * TICK_S)
    _set_noise(record, "turbulence", emitter.turbulence, seed, 0.55)
    _set_noise(record, "warp", emitter.warp, seed ^ 0x57A9, 0.3)
    if vortex := emitter.vortex:
        record["vortex_at"], record["vortex_axis"], record["vortex_core"] = vortex.at, unit(vortex.axis), vortex.core
        record["vortex_strength"], record["vortex_pull"] = vortex.strength, vortex.pull
    if attractor := emitter.attractor:
        record["attractor_at"], record["attractor_core"] = attractor.at, attractor.core
        record["attractor_strength"] = attractor.strength
    record["floor_height"] = _NO_FLOOR
    if bounce := emitter.bounce:
        record["floor_height"], record["clearance"] = bounce.height, 0.5 * min(emitter.proportions)
        record["restitution"], record["kept_by_friction"] = bounce.restitution, 1 - bounce.friction
    # A flame leans with its velocity as far as if it rose at 2 m/s.
    stretches = {"stretched": emitter.stretch, "point": emitter.streak, "flame": 1.0}
    record["stretch_s"] = stretches.get(emitter.draw, emitter.stretch * emitter.align)
    record["past_points"] = past_points(emitter)
    record["ticks_per_point"] = max(1, round(emitter.trail * TICKS_PER_S / (emitter.points - 2)))
    if ink:
        record["ink_count"], record["ink_run"] = len(ink.points), min(ink.run, 1 << 31)
        record["ink_spacing"] = ink.spacing
        record["ink_share"] = ink.area / settled_count(emitter)
        record["starts_on_ink"], record["takes_ink_colour"] = emitter.shape == "ink", emitter.ink_color
        if emitter.settle:
            _set_settling(record, emitter.settle, ink.points["place"].T.astype(np.float64))
    return record


def settled_count(emitter: Emitter) -> int:
    """How many are alive once it is in full flow."""
    asked = (
        emitter.burst
        if emitter.rate is None
        else emitter.rate * min(sum(emitter.lifetime) / 2, emitter.duration or math.inf)
    )
    return max(min(round(asked or 0), emitter.max_particles // emitter.slots_per_particle), 1)


def _turn_from_z(axis: Sequence[float]) -> F64:
    """The matrix of the shortest turn from +z to `axis`."""
    x, y, z = unit(axis)
    if z < -1 + 1e-12:
        return np.diag([1.0, -1.0, -1.0])
    k = 1 / (1 + z)
    return np.array([[1 - x * x * k, -x * y * k, x], [-x * y * k, 1 - y * y * k, y], [-x, -y, z]])


def _set_shape(record: Array, emitter: Emitter) -> None:
    shape = emitter.shape
    half_angles = {"point": PI, "sphere": PI, "hemisphere": PI / 2, "ink": emitter.half_angle or PI}
    record["least_cosine"] = cos(half_angles.get(shape, emitter.half_angle))
    turn = np.eye(3) if shape in ("point", "sphere") else _turn_from_z(emitter.axis)
    record["right"], record["up"], record["axis"] = turn.T
    record["extent"] = emitter.extent if shape == "box" else 0
    record["ball_radius" if shape in ("sphere", "hemisphere") else "disc_radius"] = emitter.radius
    record["is_ring"], record["flare"] = shape == "ring", sin_cos(emitter.flare)
    record["twist_turns"] = emitter.twist / TAU


def _set_noise(record: Array, field: str, noise: Turbulence | None, seed: int, finer_share: float) -> None:
    """Each step of detail is `finer_share` as strong as the one before."""
    if not noise:
        return
    count, scale, strength, speed = len(_WAVE_NUMBERS), noise.scale, noise.strength, noise.speed
    for first in range(0, wave_count(noise), count):
        polar, azimuth, extra = uniform3(seed, np.arange(2 * first, 2 * (first + count)), EDDIES)
        z, (sine, cosine) = 1 - 2 * polar, sin_cos(TAU * azimuth)
        jitter = np.array([np.sqrt(1 - z * z) * cosine, np.sqrt(1 - z * z) * sine, z])
        # Near the three axes in turn, so that no seed leaves the field flat in some direction.
        axes = np.tile(np.eye(3), count // 3)
        along = unit(axes + 0.6 * jitter[:, :count])
        across = unit(cross(along, np.roll(axes, 1, axis=0) + 0.4 * jitter[:, count:]))
        numbers, pushes = along * (_WAVE_NUMBERS / scale), across * (16 * strength * _WAVE_WEIGHTS)
        clocks = np.array([extra[:count], -speed * (0.5 + extra[count:]) / TICKS_PER_S % 1]) * (1 << 32)
        for wave in range(count):
            record[f"{field}_number{first + wave}"] = numbers[:, wave]
            record[f"{field}_push{first + wave}"] = pushes[:, wave]
            record[f"{field}_clock{first + wave}"] = clocks[:, wave].astype(np.int64) & 0xFFFFFFFF
        scale, strength, speed = scale / 4, strength * finer_share, speed * 2


def _set_settling(record: Array, settle: Settle, places: F64) -> None:
    along = settle.sweep[0] * places[0] + settle.sweep[1] * places[1]
    luck_s = settle.spread * (_LUCK_IN_SWEEP if np.ptp(along) > 1e-6 else 1)
    seconds_per_step = (settle.spread - luck_s) / max(np.ptp(along), 1e-6)
    record["settle_sweep"] = settle.sweep[0] * seconds_per_step, settle.sweep[1] * seconds_per_step, luck_s
    record["settle_at_s"] = settle.at - along.min() * seconds_per_step
    record["settles_per_s"], record["swirl_turns"] = 1 / settle.over, settle.swirl / TAU
