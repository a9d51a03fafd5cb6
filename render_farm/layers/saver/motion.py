"""The eight motions, each a closed form in time."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.maths import PI, TAU, exp, sin, sin_cos
from render_farm.layers.saver.curves import along, modulo, radians
from render_farm.layers.saver.model import motions
from render_farm.layers.saver.model.spec import LayerSpec
from render_farm.layers.saver.model.values import Point
from render_farm.layers.saver.stream import Draws
from render_farm.layers.saver.viewport import Viewport

Times: TypeAlias = float | F64  # In ms. An array runs along the same last axis as the entities.
Which: TypeAlias = slice | Array
Points: TypeAlias = tuple[F64, F64]
Mover: TypeAlias = Callable[[Times, Which], Points]

ALL = slice(None)

_NEAR_DEPTH = 0.08
_OCTAVE_GAINS = np.array([1, 0.5, 0.25])[:, None]
_OCTAVE_PERIODS_MS = np.array([[6000.0, 3000, 1500], [14000, 7000, 4000]])[..., None]
_MEANDER_REACH = 2.45  # The most that three octaves add up to, in amplitudes.


class MotionInputs(NamedTuple):
    """What a layer's motion starts from."""

    layer: LayerSpec
    draws: Draws
    viewport: Viewport
    x: F64
    y: F64
    base_size: F64
    emit_offset_ms: F64


def mover(inputs: MotionInputs) -> Mover:
    """Positions of some entities at some times. An orbit about a layer is relative to its parent."""
    match motion := inputs.layer.motion:
        case motions.Static():
            return lambda time_ms, which: (inputs.x[which] + 0 * time_ms, inputs.y[which] + 0 * time_ms)
        case motions.Drift():
            return _drift(inputs, motion)
        case motions.Rise():
            return _rise(inputs, motion)
        case motions.BounceMotion():
            return _bounce(inputs, motion)
        case motions.Wander():
            return _wander(inputs, motion)
        case motions.Orbit():
            return _orbit(inputs, motion)
        case motions.Warp():
            return _warp(inputs, motion)
        case motions.Route():
            return _route(inputs, motion)


def velocity(inputs: MotionInputs, motion: motions.Drift | motions.BounceMotion | motions.Wander) -> Points:
    """In pixels a second."""
    written = None if isinstance(motion, motions.BounceMotion) else motion.angle
    angle = inputs.draws.between("direction", (0, TAU) if written is None else radians(written))
    if isinstance(motion, motions.Drift) and motion.bidirectional:
        angle = np.where(inputs.draws["reversed"] < 0.5, PI - angle, angle)
    speed = inputs.draws.between("speed", motion.speed) * inputs.viewport.unit
    sine, cosine = sin_cos(angle)
    return speed * cosine, speed * sine


def warp_depth(draws: Draws, motion: motions.Warp, time_ms: Times, which: Which = ALL) -> F64:
    start, speed = draws.between("depth", (_NEAR_DEPTH, 1))[which], draws.between("speed", motion.speed)[which]
    return _fold(start - speed * time_ms / 1000, _NEAR_DEPTH, 1)


def _fold(value: F64, low: Any, high: Any) -> F64:
    folded: F64 = low + modulo(value - low, high - low)
    return folded


def _wrap(inputs: MotionInputs, value: F64, margin: F64, extent: float) -> F64:
    return _fold(value, -margin, extent + margin) if inputs.layer.wrap else value


def _travel_s(inputs: MotionInputs, motion: motions.Travel, time_ms: Times, which: Which) -> Times:
    if motion.ease is None:
        return time_ms / 1000
    eased_ms: Any = (
        modulo(time_ms - inputs.emit_offset_ms[which], inputs.layer.emit.every) if inputs.layer.emit else time_ms
    )
    settled_ms = motion.ease.tau * (1 - exp(-eased_ms / motion.ease.tau))
    travel_s: Times = (settled_ms if motion.ease.type == "settle" else eased_ms - settled_ms) / 1000
    return travel_s


def _drift(inputs: MotionInputs, motion: motions.Drift) -> Mover:
    speed_x, speed_y = velocity(inputs, motion)
    phase, bob = inputs.draws.between("phase", (0, TAU)), motion.bob * inputs.viewport.unit

    def move(time_ms: Times, which: Which) -> Points:
        travel_s, margin = _travel_s(inputs, motion, time_ms, which), inputs.base_size[which]
        x = _wrap(inputs, inputs.x[which] + speed_x[which] * travel_s, margin, inputs.viewport.width)
        y = inputs.y[which] + speed_y[which] * travel_s
        y = np.where(speed_y[which] == 0, y, _wrap(inputs, y, margin, inputs.viewport.height))
        return x, y + bob * sin(time_ms / 500 + phase[which]) if bob else y

    return move


def _rise(inputs: MotionInputs, motion: motions.Rise) -> Mover:
    speed = inputs.draws.between("speed", motion.speed) * inputs.viewport.unit
    phase, sway = inputs.draws.between("phase", (0, TAU)), motion.sway * inputs.viewport.unit

    def move(time_ms: Times, which: Which) -> Points:
        y = inputs.y[which] - speed[which] * _travel_s(inputs, motion, time_ms, which)
        x = inputs.x[which] + sway * sin(time_ms / 700 + phase[which])
        return x, _wrap(inputs, y, inputs.base_size[which], inputs.viewport.height)

    return move


def _bounce(inputs: MotionInputs, motion: motions.BounceMotion) -> Mover:
    speed_x, speed_y = velocity(inputs, motion)

    def mirror(value: F64, low: F64, extent: float) -> F64:
        room = (extent - low) - low
        lap = modulo(value - low, 2 * np.where(room > 0, room, 1))
        return low + np.where(room > 0, np.where(lap < room, lap, 2 * room - lap), 0)

    def move(time_ms: Times, which: Which) -> Points:
        time_s, radius = time_ms / 1000, inputs.base_size[which] / 2
        return (
            mirror(inputs.x[which] + speed_x[which] * time_s, radius, inputs.viewport.width),
            mirror(inputs.y[which] + speed_y[which] * time_s, radius, inputs.viewport.height),
        )

    return move


def _wave_set(draws: F64, amplitude: float) -> F64:
    """Amplitudes, periods and phases, each by (axis, octave, entity)."""
    gain, period, phase = draws.reshape(2, 3, 3, -1).transpose(2, 0, 1, 3)
    shortest, longest = _OCTAVE_PERIODS_MS
    gain = amplitude * _OCTAVE_GAINS * (0.6 + (1.4 - 0.6) * gain)
    return np.stack([gain, shortest + (longest - shortest) * period, TAU * phase])


def _wave_offset(waves: F64, time_ms: Times) -> F64:
    gain, period, phase = waves[..., None, :] if np.ndim(time_ms) == 2 else waves
    octaves = gain * sin(TAU * time_ms / period + phase)
    offset: F64 = octaves[:, 0] + octaves[:, 1] + octaves[:, 2]
    return offset


def _wander(inputs: MotionInputs, motion: motions.Wander) -> Mover:
    speed_x, speed_y = velocity(inputs, motion)
    amplitude = inputs.viewport.length(motion.meander, default=0.05, default_px=60)
    own, shared = _wave_set(inputs.draws.own_waves(), amplitude), _wave_set(inputs.draws.shared_waves, amplitude)

    def move(time_ms: Times, which: Which) -> Points:
        travel_s = _travel_s(inputs, motion, time_ms, which)
        margin = inputs.base_size[which] + _MEANDER_REACH * amplitude
        offset = _wave_offset(own[..., which], time_ms)
        if motion.coherence:
            offset = (1 - motion.coherence) * offset + motion.coherence * _wave_offset(shared, time_ms)
        return (
            _wrap(inputs, inputs.x[which] + speed_x[which] * travel_s + offset[0], margin, inputs.viewport.width),
            _wrap(inputs, inputs.y[which] + speed_y[which] * travel_s + offset[1], margin, inputs.viewport.height),
        )

    return move


def _centre(centre: Point | motions.Parent, viewport: Viewport) -> tuple[float, float]:
    return (centre.x * viewport.width, centre.y * viewport.height) if isinstance(centre, Point) else (0, 0)


def _orbit(inputs: MotionInputs, motion: motions.Orbit) -> Mover:
    phase, speed = inputs.draws.between("phase", (0, TAU)), radians(inputs.draws.between("speed", motion.speed))
    radius = inputs.draws.between("orbit_radius", motion.radius) * inputs.viewport.unit
    centre_x, centre_y = _centre(motion.center, inputs.viewport)

    def move(time_ms: Times, which: Which) -> Points:
        sine, cosine = sin_cos(phase[which] + speed[which] * time_ms / 1000)
        return centre_x + radius[which] * cosine, centre_y + radius[which] * sine

    return move


def _warp(inputs: MotionInputs, motion: motions.Warp) -> Mover:
    sine, cosine = sin_cos(inputs.draws.between("direction", (0, TAU)))
    spread = inputs.draws.between("spread", (0.15, 1)) * inputs.viewport.short_side / 2
    centre_x, centre_y = _centre(motion.center, inputs.viewport)

    def move(time_ms: Times, which: Which) -> Points:
        reach = spread[which] / warp_depth(inputs.draws, motion, time_ms, which)
        return centre_x + reach * cosine[which], centre_y + reach * sine[which]

    return move


def _route(inputs: MotionInputs, motion: motions.Route) -> Mover:
    waypoints = np.array([_centre(point, inputs.viewport) for point in motion.points]).T
    segments = len(motion.points) - (not motion.closed)
    scatter = (motion.scatter or 0) * inputs.viewport.unit
    offset_x, offset_y = (inputs.draws.between(f"scatter_{axis}", (-1, 1) if scatter else 0) * scatter for axis in "xy")

    def move(time_ms: Times, which: Which) -> Points:
        share = np.fmod(time_ms / motion.duration + inputs.draws["start"][which], 1)
        place = np.minimum((share if motion.closed else 1 - abs(2 * share - 1)) * segments, segments - 1e-9)
        segment = place.astype(np.intp)
        x, y = along(waypoints, segment, place - segment, smooth=motion.curve == "smooth", closed=motion.closed)
        return x + offset_x[which], y + offset_y[which]

    return move
