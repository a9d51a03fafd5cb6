"""Where particles are born, and what moves them. The device runs these formulas as WGSL: see `tracing.py`.

`emitter` has the fields of `EMITTER`, in batch.py.
"""

from typing import Any, NamedTuple

from render_farm.drawing.particles.batch import TICK_S, TICKS_PER_S, WARP_STEPS, Forces
from render_farm.drawing.particles.tracing import (
    absolute,
    cbrt,
    cross,
    dot,
    floor,
    inverse_sqrt,
    least,
    most,
    phase,
    saturate,
    sin_turns,
    sqrt,
    vector,
    where,
)

FULL_GRIP = 65535.0


class Motion(NamedTuple):
    position: Any
    velocity: Any
    spun_s: Any  # How long it has turned at its first rate of spin.
    grip: Any  # A whole number: how much of that rate is left, out of FULL_GRIP.


def _sin_cos(turns: Any) -> tuple[Any, Any]:
    return sin_turns(turns), sin_turns(turns + 0.25)


def born(emitter: Any, heading: Any, place: Any) -> Motion:
    """From the effect's origin, given three numbers from 0 to 1 for its way and speed, and three for its place."""
    z = 1 + (emitter.least_cosine - 1) * heading[0]
    across = sqrt(most(1 - z * z, 0))
    sine, cosine = _sin_cos(heading[1])
    x, y = across * cosine, across * sine

    is_ring = emitter.is_ring > 0
    outwards = x * emitter.flare[1] + z * emitter.flare[0]
    sine, cosine = _sin_cos(place[1] + emitter.twist_turns)
    on_ring = vector(
        outwards * cosine - y * sine, outwards * sine + y * cosine, z * emitter.flare[1] - x * emitter.flare[0]
    )
    local = where(is_ring, on_ring, vector(x, y, z))
    direction = emitter.right * local[0] + emitter.up * local[1] + emitter.axis * local[2]

    sine, cosine = _sin_cos(place[1])
    on_disc = (emitter.right * cosine + emitter.up * sine) * (emitter.disc_radius * where(is_ring, 1, sqrt(place[0])))
    in_ball = direction * (emitter.ball_radius * cbrt(place[0]))
    position = emitter.offset + (place - 0.5) * emitter.extent + on_disc + in_ball
    return Motion(position, direction * within(emitter.speed, heading[2]), z * 0, z * 0 + FULL_GRIP)


def launched(emitter: Any, new: Motion, origin: Any, step_before: Any, step: Any, share: Any) -> Motion:
    """From `share` of the way along the effect's `step`, or a fast effect would leave beads."""
    change = step - step_before
    position = new.position + origin + (step + change * (0.5 * (share - 1))) * share
    position = position + new.velocity * (emitter.head_start_s * (1 - share))
    return Motion(
        position, new.velocity + (step_before + change * share) * (emitter.inherit * TICKS_PER_S), new.spun_s, new.grip
    )


def within(span: Any, share: Any) -> Any:
    return span[0] + (span[1] - span[0]) * share


def curl_noise(emitter: Any, field: str, waves: int, position: Any, tick: Any) -> Any:
    """A sum of travelling waves that each push across their own direction: a curl, and so free of divergence."""
    total: Any = 0
    for wave in range(waves):
        cycles_per_m, push, clock = (getattr(emitter, f"{field}_{part}{wave}") for part in ("number", "push", "clock"))
        cycles = dot(cycles_per_m, position) + phase(clock, tick)
        cycles = cycles - floor(cycles + 0.5)
        # Two parabolas a cycle, with a peak of 1/16, stand in for a sine.
        total = total + push * (cycles * (0.5 - absolute(cycles)))
    return total


def warp_step(emitter: Any, waves: int, position: Any, tick: Any) -> Any:
    """A few long steps through the noise fold a smooth cloud into sheets and threads."""
    return position + curl_noise(emitter, "warp", waves, position, tick) * (1 / WARP_STEPS)


def _eased_direction(offset: Any, core: Any) -> Any:
    return offset * inverse_sqrt(dot(offset, offset) + core * core)


def stepped(emitter: Any, forces: Forces, now: Motion, size: Any, sway: Any, origin: Any, tick: Any) -> Motion:
    """The motion at `tick`, from that of the tick before. `sway` is three numbers from 0 to 1 of the particle's own."""
    position, acceleration = now.position, emitter.gravity
    if forces.waves:
        acceleration = acceleration + curl_noise(emitter, "turbulence", forces.waves, position, tick)
    if forces.has_vortex:
        to_centre, axis = origin + emitter.vortex_at - position, emitter.vortex_axis
        inwards = _eased_direction(to_centre - axis * dot(axis, to_centre), emitter.vortex_core)
        acceleration = acceleration + cross(inwards, axis) * emitter.vortex_strength + inwards * emitter.vortex_pull
    if forces.has_attractor:
        towards = _eased_direction(origin + emitter.attractor_at - position, emitter.attractor_core)
        acceleration = acceleration + towards * emitter.attractor_strength
    if forces.has_flutter:
        # A falling leaf swings from side to side, and rises at the end of each swing.
        swing = sway[0] + now.spun_s * (0.6 + sway[1])
        sine, cosine = _sin_cos(sway[2])
        sideways = sin_turns(swing)
        acceleration = (
            acceleration + vector(sideways * cosine, 0.5 - sideways * sideways, sideways * sine) * emitter.flutter
        )
    velocity = (now.velocity + acceleration * TICK_S) * emitter.kept_by_drag
    moved = Motion(position + velocity * TICK_S, velocity, now.spun_s + now.grip * (TICK_S / FULL_GRIP), now.grip)
    return _bounced(emitter, moved, size) if forces.has_bounce else moved


def floor_under(emitter: Any, size: Any) -> Any:
    return size * emitter.clearance + emitter.floor_height


def _bounced(emitter: Any, moved: Motion, size: Any) -> Motion:
    position, velocity, kept = moved.position, moved.velocity, emitter.kept_by_friction
    height = floor_under(emitter, size)
    is_struck = position[1] < height
    rising = velocity[1] - least(velocity[1], 0) * (1 + emitter.restitution)
    return Motion(
        vector(position[0], most(position[1], height), position[2]),
        where(is_struck, vector(velocity[0] * kept, rising, velocity[2] * kept), velocity),
        moved.spun_s,
        where(is_struck, floor(moved.grip * kept), moved.grip),
    )


def settled_share(emitter: Any, on_ink: Any, luck: Any, time_s: Any, age_s: Any) -> Any:
    """From 0, while it flies free, to 1 once it has landed. `on_ink` is its place, in shares of the frame."""
    sweep = emitter.settle_sweep
    lands_s = emitter.settle_at_s + on_ink[0] * sweep[0] + on_ink[1] * sweep[1] + luck * sweep[2]
    return saturate(least((time_s - lands_s) * emitter.settles_per_s + 1, age_s * emitter.settles_per_s))


def settling(emitter: Any, position: Any, target: Any, forward: Any, share: Any) -> Any:
    """It spirals in about the line of sight, and slows to a stop."""
    away, left = position - target, 1 - share
    along = forward * dot(forward, away)
    sine, cosine = _sin_cos(emitter.swirl_turns * share * share)
    turned = along + (away - along) * cosine + cross(away, forward) * sine
    return target + turned * (left * left * left * (1 + 3 * share))
