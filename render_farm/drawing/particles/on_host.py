"""Works out a few particles without a device, for `inspect`. They agree with the device's to about six digits."""

from types import SimpleNamespace

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.particles import motion
from render_farm.drawing.particles.batch import (
    BODY,
    EXTRA,
    LOOK,
    MOTION,
    PLACE,
    SWAY,
    TICKS_PER_S,
    WARP_STEPS,
    ParticleBatch,
    ages_s,
)
from render_farm.exact.hashes import uniform3
from render_farm.exact.vectors import cross, unit


def as_columns(record: Array) -> SimpleNamespace:
    """An EMITTER, as the formulas take it."""
    fields = {name: record[name].astype(np.result_type(record[name], np.int64)) for name in record.dtype.names or ()}
    return SimpleNamespace(**{name: value[:, None] if value.ndim else value for name, value in fields.items()})


def _on_plane(poses: Array, places: Array) -> F64:
    corner, right, down = (poses[name].T.reshape(3, -1) for name in ("corner", "right", "down"))
    result: F64 = corner + right * places[0] + down * places[1]
    return result


def live_sample(particles: ParticleBatch, most: int) -> Array:
    """The indices of up to `most` live particles, evenly spread."""
    emitter, births = particles.emission.emitter, particles.births
    index = np.arange(births[0], births[-1], max(-(-(births[-1] - births[0]) // most), 1))
    shares = uniform3(int(emitter["seed"]), index, BODY)[0].astype(np.float32)
    ages = ages_s()[len(births) - 1 - np.searchsorted(births, index, "right")]
    live: Array = index[ages < motion.within(emitter["lifetime"], shares)]
    return live


def simulate(particles: ParticleBatch, index: Array, ticks_ahead: int = 0) -> motion.Motion:
    """The particles with these rising indices, at their tick or a later one."""
    emission, emitter = particles.emission, as_columns(particles.emission.emitter)
    seed, end_tick = int(emitter.seed), particles.tick + ticks_ahead
    ticks = np.arange(particles.first_tick, end_tick + 1)
    poses, rows = emission.poses(ticks), np.searchsorted(particles.births, index, "right") - 1
    on_ink = (
        np.zeros((2, len(index)))
        if emission.ink is None
        else emission.ink["place"][index // max(emitter.ink_run, 1) % len(emission.ink)].T
    )

    now = motion.born(emitter, uniform3(seed, index, MOTION), uniform3(seed, index, PLACE))
    before = poses["origin"][rows].T
    position = now.position + (_on_plane(poses[rows + 1], on_ink) - before if emitter.starts_on_ink else 0)
    for _ in range(WARP_STEPS * bool(emission.warp_waves)):
        position = motion.warp_step(emitter, emission.warp_waves, position, ticks[rows])
    share = 0 if emitter.starts_on_ink else uniform3(seed, index, EXTRA)[1]
    steps = poses["step"][rows].T, poses["step"][rows + 1].T
    now = motion.launched(emitter, now._replace(position=position), before, *steps, share)

    size, sway = motion.within(emitter.size, uniform3(seed, index, BODY)[1]), uniform3(seed, index, SWAY)
    for row in range(2, len(ticks)):
        moved = motion.stepped(emitter, emission.forces, now, size, sway, poses["origin"][row][:, None], ticks[row])
        now = motion.Motion._make(np.where(rows + 1 < row, new, old) for new, old in zip(moved, now, strict=True))

    offset, velocity = particles.carried[:, :, None]
    position = now.position + offset + velocity * (ticks_ahead / TICKS_PER_S)
    if emission.settles:
        age_s, luck = (end_tick - ticks[rows + 1]) / TICKS_PER_S, uniform3(seed, index, LOOK)[1]
        share = motion.settled_share(emitter, on_ink, luck, end_tick / TICKS_PER_S, age_s)
        forward = unit(cross(poses["right"][-1], poses["down"][-1]))[:, None]
        position = motion.settling(emitter, position, _on_plane(poses[-1:], on_ink), forward, share)
    return now._replace(position=position)
