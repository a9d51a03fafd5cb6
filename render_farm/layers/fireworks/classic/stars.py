"""The stars of a burst: which way they fly, and what kind of particle each is."""

import math

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.outlines.figures import heart_outline, star_outline, walk_outlines
from render_farm.exact.maths import PI, TAU, sin_cos
from render_farm.layers.fireworks.classic.kinds import STEADY_SPARK, STREAK, Kind
from render_farm.layers.fireworks.classic.particles import ParticleTable, born
from render_farm.layers.fireworks.classic.recipes import RECIPES, ClassicShell
from render_farm.layers.fireworks.palette import SHELL_JITTER_RAD, SPARK_JITTER_RAD, turned
from render_farm.layers.fireworks.world import Purpose, World, between, draws, scalar_draws

SPEED_PER_RADIUS = 3.0
_GOLDEN_ANGLE_RAD = PI * (3 - math.sqrt(5))
_STRAGGLER_SHARE, _CRACKLE_SHARE = 0.05, 0.06
_FULL_FALL_RADIUS = 0.2
_CRACKLE_HZ = 24
_CRACKLE_RANGE, _SILVER_RANGE = (0.25, 1.9), (0.2 / STEADY_SPARK, 2.4 / STEADY_SPARK)
_EMBER_RANGE = (0.6 / 1.3, 2.0 / 1.3)  # 0.6 to 2.0 about a mean of 1.
_SPARK_TRAIL_S, _EMBER_TRAIL_S, _FIGURE_TRAIL_S = 0.42, 0.6, 0.2


def sphere_directions(count: int, turn_rad: float) -> F64:
    """A Fibonacci sphere seen from the side, as (2, count)."""
    index = np.arange(count)
    height = 1 - (2 * index + 1) / max(count, 1)
    directions: F64 = np.stack(sin_cos(turn_rad + index * _GOLDEN_ANGLE_RAD)[::-1]) * np.sqrt(1 - height * height)
    return directions


def ring_directions(count: int, turn_rad: float) -> F64:
    return np.stack(sin_cos(turn_rad + np.arange(count) * (TAU / max(count, 1)))[::-1])


def directions_of(shell: ClassicShell, count: int) -> F64:
    order = shell.order
    turn, phase = scalar_draws(order.seed, Purpose.BURST, 2)
    outlines = (
        (heart_outline(),) if order.kind == "heart" else (star_outline(),) if order.kind == "star" else order.outlines
    )
    if outlines:
        # A perfect outline looks printed.
        jitter = between((0.94, 1.06), draws(order.seed, Purpose.OUTLINE, 2, count).sum(axis=0) / 2)
        figure: F64 = walk_outlines(outlines, count, phase / 2) * jitter * [[1], [-1]]
        return figure
    if order.kind == "ring":
        return ring_directions(count, turn * TAU)
    directions = sphere_directions(count, turn * TAU)
    if order.kind == "willow":
        directions[1] = 0.55 * directions[1] - 0.15
    return directions


def shell_hues(shell: ClassicShell) -> F64:
    """The shell's one or two hues as (3, n), jittered and paled by depth."""
    order = shell.order
    jitter = (2 * scalar_draws(order.seed, Purpose.BURST, 3)[2] - 1) * SHELL_JITTER_RAD
    hues = np.array(order.hues).T
    return turned(hues, np.array(jitter), 1 - 0.35 * order.depth)


def burst_stars(shell: ClassicShell, world: World, directions: F64, spark_kind: Kind = Kind.SPARK) -> ParticleTable:
    """Sparks and embers that leave the origin along `directions`."""
    order, count = shell.order, directions.shape[1]
    recipe = RECIPES[order.kind]
    is_crisp = recipe.is_crisp and (order.kind != "shape" or bool(order.outlines))
    rank, asymmetry, straggle, drag, crackle, white, jitter, duo, rate = draws(order.seed, Purpose.STARS, 9, count)
    is_straggler = (straggle < _STRAGGLER_SHARE) & (not is_crisp)
    drag_scale = np.ones(count) if is_crisp else np.where(is_straggler, 0.7, between((0.85, 1.3), drag))
    # An exact share, so that the budget knows how many will linger.
    embers = np.argsort(rank, kind="stable")[: round(count * recipe.ember_share)]

    hues = shell_hues(shell)
    hue = turned(hues[:, (duo * hues.shape[1]).astype(np.intp)], (2 * jitter - 1) * SPARK_JITTER_RAD)
    stars = born(spark_kind, count, world, order.seed, Purpose.STARS, drag_scale)
    stars.hue = hue
    stars.white_until, stars.hue_from = between((0.04, 0.11), white), 0.34
    stars.trail_s = _FIGURE_TRAIL_S if is_crisp or order.kind == "ring" else _SPARK_TRAIL_S
    stars.is_strobe = is_strobe = crackle < (1 if order.is_silver else _CRACKLE_SHARE)
    stars.flicker_hz = _CRACKLE_HZ
    stars.flicker_range = np.where(
        is_strobe, np.array(_SILVER_RANGE if order.is_silver else _CRACKLE_RANGE)[:, None], 1
    )
    stars.table[:, embers] = _embers(shell, world, hue[:, embers], drag_scale[embers], rate[embers]).table

    unevenness = 0.03 if is_crisp else 0.12
    speed = SPEED_PER_RADIUS * shell.radius * between((1 - unevenness, 1 + unevenness), asymmetry)
    stars.velocity = directions * speed * np.where(is_straggler, 1.4, 1)
    stars.trail_hue, stars.trail_gain = stars.hue, STREAK / STEADY_SPARK
    # At full gravity a small burst would fall further than it opens, and never look round.
    stars.terminal_velocity *= min(1.0, shell.radius / (_FULL_FALL_RADIUS * world.unit))
    stars.core = 1
    stars.crowded_s = crowded_s(count, stars.size, SPEED_PER_RADIUS * shell.radius)
    return stars


def _embers(shell: ClassicShell, world: World, hue: F64, drag_scale: Array, rate: Array) -> ParticleTable:
    embers = born(Kind.EMBER, len(rate), world, shell.order.seed, Purpose.STARS, drag_scale)
    embers.hue = hue * [[1], [0.9], [0.9]]
    embers.flicker_hz = between((8, 14), rate)
    embers.flicker_range = np.array(_EMBER_RANGE)[:, None]
    embers.trail_s = _EMBER_TRAIL_S
    return embers


def crowded_s(count: int, size: Array, speed: float) -> F64:
    """How long stars take to spread out so far that they no longer cover each other."""
    return 0.6 * math.sqrt(max(count - 1, 0)) * size / speed
