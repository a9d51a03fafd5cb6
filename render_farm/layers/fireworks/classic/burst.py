"""Builds all the particles of one shell."""

import numpy as np

from render_farm.core.arrays import F64
from render_farm.layers.fireworks.classic.compound import COMPOUND_BURSTS, shed
from render_farm.layers.fireworks.classic.flight import rocket_positions
from render_farm.layers.fireworks.classic.kinds import AMBIENT_FLASH, INTRO_FLASH, Kind
from render_farm.layers.fireworks.classic.particles import ParticleTable, born
from render_farm.layers.fireworks.classic.recipes import ClassicShell
from render_farm.layers.fireworks.classic.seekers import seekers
from render_farm.layers.fireworks.classic.stars import burst_stars, directions_of, shell_hues
from render_farm.layers.fireworks.palette import COMET
from render_farm.layers.fireworks.world import Purpose, World, between, draws

# At film quality the stars give up part of their light to the dust that they shed. The sum stays the same.
_FILM_STAR_SIZE, _FILM_DUST_GAIN = 0.8, 0.62
_FILM_TRAIL_GAIN, _FILM_LONG_TRAIL_GAIN = 0.62, 0.9


def build_particles(shell: ClassicShell, world: World) -> ParticleTable:
    order = shell.order
    origin = np.array([[order.apex[0] * world.aspect], [order.apex[1]]])
    stars = ParticleTable.joined(_stars(shell, world))
    if order.targets:
        stars.gain *= 0.5  # Garnish must not outshine the word.
        stars.life_s *= 0.6
    if world.tier.dust_per_star and len(stars):
        stars = _with_dust(stars, shell, world)
    smoke = _smoke(shell, world)
    scattered = ParticleTable.joined([stars, _flash(shell, world), smoke])
    scattered.origin += origin
    burst = ParticleTable.joined([scattered, *(seekers(shell, order.targets, origin, world) if order.targets else ())])
    burst.size *= 1 - 0.5 * order.depth
    burst.gain *= 1 - 0.45 * order.depth
    return ParticleTable.joined([_ash(shell, world), burst])


def _stars(shell: ClassicShell, world: World) -> list[ParticleTable]:
    if not shell.star_count:
        return []
    if shell.order.kind in COMPOUND_BURSTS:
        return COMPOUND_BURSTS[shell.order.kind](shell, world)
    return [burst_stars(shell, world, directions_of(shell, shell.star_count))]


def _with_dust(stars: ParticleTable, shell: ClassicShell, world: World) -> ParticleTable:
    shedding = stars.take(np.flatnonzero(stars.trail_s))
    count = len(stars) * world.tier.dust_per_star
    dust = shed(Kind.DUST, shedding, count, 0.035, world, shell.order.seed, Purpose.DUST)
    is_from_ember = shedding.kind[np.arange(count) % len(shedding)] == Kind.EMBER
    dust.gain *= _FILM_DUST_GAIN * np.where(is_from_ember, 1.3, 1.0)
    dust.flicker_hz, dust.flicker_range = 14, [[0.2], [1.8]]
    stars.size *= _FILM_STAR_SIZE
    # A long trail holds more light, so the same dust is a smaller share of it.
    stars.trail_gain *= np.where(stars.trail_s > 1, _FILM_LONG_TRAIL_GAIN, _FILM_TRAIL_GAIN)
    return ParticleTable.joined([stars, dust])


def ascent_hue(shell: ClassicShell) -> F64:
    """The comet's white, tinted towards the colour to come; (3, 1) in Oklab."""
    tinted: F64 = 0.75 * np.array(COMET)[:, None] + 0.25 * np.array(shell.order.hues[0])[:, None]
    return tinted


def _ash(shell: ClassicShell, world: World) -> ParticleTable:
    count, seed = shell.ash_count * (4 if world.tier.dust_per_star else 1), shell.order.seed
    across, down, late = draws(seed, Purpose.ASH, 6, count)[3:]
    age_s = (np.arange(count) + late) * (shell.flight.break_s / max(count, 1))
    ash = born(Kind.ASH, count, world, seed, Purpose.ASH)
    ash.birth_s = age_s - shell.flight.break_s
    ash.origin = rocket_positions(np.array(shell.flight), age_s)
    ash.velocity = np.stack([between((-0.035, 0.035), across), between((-0.02, 0.02), down)]) * world.unit
    ash.hue = ascent_hue(shell)
    if world.tier.dust_per_star:
        ash.size *= 0.5
    return ash


def _flash(shell: ClassicShell, world: World) -> ParticleTable:
    flash = born(Kind.FLASH, 1, world, shell.order.seed, Purpose.FLASH)
    flash.gain = INTRO_FLASH if shell.order.intensity == "intro" else AMBIENT_FLASH
    flash.hue, flash.white_until, flash.hue_from = shell_hues(shell)[:, :1], 0, 0.35
    return flash


def _smoke(shell: ClassicShell, world: World) -> ParticleTable:
    seed = shell.order.seed
    offset_x, offset_y, drift, tint = draws(seed, Purpose.SMOKE, 4, shell.puff_count)
    smoke = born(Kind.SMOKE, shell.puff_count, world, seed, Purpose.SMOKE)
    smoke.origin = between((-0.01, 0.01), np.stack([offset_x, offset_y])) * world.unit
    # Its buoyancy fades as it cools, which a first push and drag stand in for.
    smoke.velocity[1] = -0.02 * world.unit + smoke.terminal_velocity[1]
    smoke.velocity[0] = between((-0.02, 0.02), drift) * world.unit
    smoke.terminal_velocity[1] *= 0.3
    smoke.lit_share = between((0.08, 0.12), tint)
    return smoke
