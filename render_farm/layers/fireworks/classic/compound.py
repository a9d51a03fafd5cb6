"""Bursts whose stars shed or split into more particles."""

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.exact.maths import PI, TAU, sin_cos
from render_farm.layers.fireworks.classic.kinds import STEADY_SPARK, STREAK, Kind
from render_farm.layers.fireworks.classic.motion import positions, speed_left, velocities
from render_farm.layers.fireworks.classic.particles import ParticleTable, born
from render_farm.layers.fireworks.classic.recipes import ClassicShell
from render_farm.layers.fireworks.classic.stars import burst_stars, directions_of, ring_directions
from render_farm.layers.fireworks.palette import GOLD, MAGNESIUM
from render_farm.layers.fireworks.world import Purpose, World, between, draws, scalar_draws

_PALM_FRONDS = 11
_GLINTS_PER_STAR = 7


def _children(
    kind: Kind, parents: ParticleTable, age_s: Array, inherited: float, world: World, seed: int, stream: Purpose
) -> ParticleTable:
    """One particle for each parent, born where the parent is at that age, with a share of its velocity."""
    age: F32 = age_s.astype(np.float32)
    left = speed_left(parents, age)
    children = born(kind, len(parents), world, seed, stream)
    children.birth_s = parents.birth_s + age
    children.origin = positions(parents, age[None], left[None])[:, 0]
    children.velocity = velocities(parents, left) * np.float32(inherited)
    children.hue = children.trail_hue = parents.trail_hue
    children.gain = parents.gain
    return children


def shed(
    kind: Kind, stars: ParticleTable, count: int, scatter: float, world: World, seed: int, stream: Purpose
) -> ParticleTable:
    """`count` particles dropped along the stars' paths, most of them early, where the stars move fastest."""
    when, heading, speed = draws(seed, stream, 3, count)
    parents = stars.take(np.arange(count) % len(stars))
    age_s = np.minimum(parents.life_s * 0.8, 1.3) * (0.03 + 0.97 * when * (0.35 + 0.65 * when))
    children = _children(kind, parents, age_s, 0.22, world, seed, stream)
    children.velocity += np.stack(sin_cos(heading * TAU)) * speed * (scatter * world.unit)
    children.crowded_s = parents.crowded_s
    return children


def chrysanthemum(shell: ClassicShell, world: World) -> list[ParticleTable]:
    """A sphere of coloured stars on long golden trails, which droops little."""
    stars = burst_stars(shell, world, directions_of(shell, shell.star_count))
    stars.life_s += 0.35
    stars.terminal_velocity *= 0.65
    stars.trail_s, stars.trail_hue, stars.trail_gain = 1.15, np.array(GOLD)[:, None], 0.4
    return [stars]


def palm(shell: ClassicShell, world: World) -> list[ParticleTable]:
    """A few heavy comets that arch over, each shedding a thick frond."""
    seed = shell.order.seed
    count = min(_PALM_FRONDS, shell.star_count)
    directions = ring_directions(count, scalar_draws(seed, Purpose.BURST, 1)[0] * TAU)
    comets = burst_stars(shell, world, directions * [[1], [0.85]] - [[0], [0.3]])
    comets.life_s += 0.55
    comets.size *= 1.6
    comets.terminal_velocity *= 0.7
    comets.trail_s, comets.trail_gain = 1.4, 0.9
    fronds = shed(Kind.DUST, comets, shell.star_count - count, 0.05, world, seed, Purpose.GLITTER)
    fronds.size *= 1.4
    fronds.life_s *= 1.15
    fronds.gain *= 1.3
    fronds.hue = (fronds.hue + np.array(GOLD)[:, None]) / 2
    return [comets, fronds]


def crossette(shell: ClassicShell, world: World) -> list[ParticleTable]:
    """Stars that each split into a cross of four."""
    seed = shell.order.seed
    carriers = burst_stars(shell, world, directions_of(shell, -(-shell.star_count // 5)), Kind.CARRIER)
    arm = np.arange(shell.star_count - len(carriers))
    parents = carriers.take(arm // 4)
    arms = _children(Kind.SPARK, parents, parents.life_s * 0.93, 0.45, world, seed, Purpose.SPLIT)
    turn = draws(seed, Purpose.SPLIT, 4, len(carriers))[3][arm // 4]
    arms.velocity += np.stack(sin_cos((turn + arm % 4) * (PI / 2))) * (1.25 * shell.radius)
    arms.core = 1
    arms.life_s *= 0.75
    arms.terminal_velocity *= 0.6
    arms.white_until, arms.hue_from = 0.02, 0.2
    arms.trail_s, arms.trail_gain, arms.crowded_s = 0.5, STREAK / STEADY_SPARK, 0.015
    return [carriers, arms]


def glitter(shell: ClassicShell, world: World) -> list[ParticleTable]:
    """Stars whose wakes flash a moment after they pass."""
    seed = shell.order.seed
    stars = burst_stars(shell, world, directions_of(shell, -(-shell.star_count // (1 + _GLINTS_PER_STAR))))
    stars.life_s += 0.2
    stars.trail_gain *= 0.6
    glints = shed(Kind.GLINT, stars, shell.star_count - len(stars), 0.04, world, seed, Purpose.GLITTER)
    paleness = between((0.2, 0.9), draws(seed, Purpose.GLITTER, 4, len(glints))[3])
    glints.hue = np.array(GOLD)[:, None] * (1 - paleness) + np.array(MAGNESIUM)[:, None] * paleness
    return [stars, glints]


COMPOUND_BURSTS = {"chrysanthemum": chrysanthemum, "palm": palm, "crossette": crossette, "glitter": glitter}
