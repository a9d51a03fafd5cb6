"""Turns a moment of the show into splats."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.drawing.glow import Splats, dots, trails
from render_farm.exact.colour import REC709_LUMA, REC709_TO_REC2020, oklab_to_linear
from render_farm.exact.maths import exp, hypot, saturate, smoothstep, transform
from render_farm.layers.fireworks.classic.burst import ascent_hue
from render_farm.layers.fireworks.classic.flight import rocket_positions
from render_farm.layers.fireworks.classic.kinds import ASCENT_HEAD, ASCENT_TAIL, STREAK, Kind
from render_farm.layers.fireworks.classic.motion import LiveParticles, positions
from render_farm.layers.fireworks.classic.recipes import ClassicShell
from render_farm.layers.fireworks.model.layer import Rect
from render_farm.layers.fireworks.palette import COMET, MAGNESIUM, SMOKE_REC709, WARM_WHITE
from render_farm.layers.fireworks.system import KEEP_CLEAR_DIM, KEEP_CLEAR_FEATHER
from render_farm.layers.fireworks.world import World

ROCKET_TAIL_S = 0.45

_RADIUS_PER_SIZE = 1.35
_STRETCH_S, _MAX_STRETCH = 0.010, 1.5
_TRAIL_WIDTH = 0.68
_CORE_RADIUS, _CORE_WHITENESS = 0.58, 0.55
_HOT_FROM = 0.3
_ROCKET_SIZE = 0.004
_LIT_S = 1.5  # How long a burst lights smoke.
_SDR_SIZE, _SDR_SATURATION, _SDR_CROSSFADE = 1.4, 1.12, 0.7

# Segments by the trail's length in seconds: enough that a curve shows no corners.
_TRAIL_STEPS = {(0.0, 0.15): 2, (0.15, 0.65): 6, (0.65, 9.0): 18}
_TAIL_BACK = (np.arange(15) / 14)[:, None]
_TAIL_FADE = (1 - _TAIL_BACK) * (1 - _TAIL_BACK) * (1 - _TAIL_BACK)

_MAGNESIUM, _WARM_WHITE = (np.array(colour, np.float32)[:, None] for colour in (MAGNESIUM, WARM_WHITE))
_TO_REC2020 = np.array(REC709_TO_REC2020)
_SDR_TO_REC2020 = transform(_TO_REC2020, _SDR_SATURATION * np.eye(3) + (1 - _SDR_SATURATION) * np.array(REC709_LUMA))


@dataclass(frozen=True)
class PaintSettings:
    """How one frame shows the sky."""

    world: World
    height_px: int
    is_sdr: bool
    exposure: float
    keep_clear: Sequence[tuple[Rect, float]] = ()  # Each with its strength.

    def light(self, rec709: Array) -> F32:
        """Colours as the splats take them."""
        matrix = (_SDR_TO_REC2020 if self.is_sdr else _TO_REC2020 * self.exposure).astype(np.float32)
        return np.maximum(transform(matrix, rec709.astype(np.float32, copy=False)), np.float32(0))

    def radius_px(self, size: Array) -> F32:
        """SDR cannot make sparks brighter, so it makes them bigger."""
        return size * np.float32(self.height_px * _RADIUS_PER_SIZE * (_SDR_SIZE if self.is_sdr else 1))

    def dim(self, places: Array) -> F32:
        """1 in the open sky, easing down to KEEP_CLEAR_DIM at the edge of the rectangle."""
        dim = np.ones(places.shape[1:], np.float32)
        for (left, top, right, bottom), strength in self.keep_clear:
            x, y, aspect = places[0], places[1], self.world.aspect
            outside = np.maximum(np.maximum(left * aspect - x, x - right * aspect), np.maximum(top - y, y - bottom))
            dim -= (1 - KEEP_CLEAR_DIM) * strength * smoothstep(KEEP_CLEAR_FEATHER * self.world.unit, 0.0, outside)
        return dim


def life_colours(moment: LiveParticles, is_sdr: bool = False) -> F32:
    """White-hot, then the hue, then warm white: mixed in Oklab, so never through grey. Linear Rec.709."""
    live = moment.particles
    life = moment.age_s / (live.life_s * np.float32(_SDR_CROSSFADE if is_sdr else 1))
    whiteness = saturate((live.hue_from - life) / (live.hue_from - live.white_until))
    oklab = live.hue + (_MAGNESIUM - live.hue) * (whiteness * whiteness)
    return oklab_to_linear(oklab + (_WARM_WHITE - oklab) * moment.warmth)


def _uncovered(since_break_s: Array, crowded_s: Array) -> F32:
    """Stars that still cover each other share their light, which would otherwise sum to a white blob."""
    square = since_break_s * since_break_s + np.float32(1e-12)
    share: F32 = square / (square + crowded_s * crowded_s)
    return share


def particle_splats(
    moment: LiveParticles, look: PaintSettings, shells: Sequence[ClassicShell], time_s: float
) -> list[Splats]:
    live = moment.particles
    colours = life_colours(moment, look.is_sdr)
    if (smoke := np.flatnonzero(live.kind == Kind.SMOKE)).size:
        lit = _burst_light(moment.position[:, smoke], shells, time_s, look.world)
        colours[:, smoke] = np.array(SMOKE_REC709)[:, None] + lit * live.lit_share[smoke]
    level = moment.level * moment.flicker * _uncovered(live.birth_s + moment.age_s, live.crowded_s)
    dim: Array = look.dim(moment.position)
    speed = hypot(moment.velocity[0], moment.velocity[1])
    stretch_s = np.minimum(np.float32(_STRETCH_S), _MAX_STRETCH * moment.size / (speed + np.float32(1e-9)))
    stretch_px = moment.velocity * (stretch_s * np.float32(_RADIUS_PER_SIZE * look.height_px))
    radius_px = look.radius_px(moment.size)
    centre_px = moment.position * np.float32(look.height_px)
    heads = dots(centre_px, radius_px, stretch_px, look.light(colours) * (level * dim))
    # A hot head is white at its very centre. Only the lower channels rise, so its level stays on the ladder.
    hot = np.flatnonzero((level > _HOT_FROM) & (live.core > 0))
    heat: Array = np.minimum((level[hot] - _HOT_FROM) * 1.6, level[hot] * _CORE_WHITENESS) * (live.core * dim)[hot]
    hue = colours[:, hot]
    whitening = look.light(hue.max(axis=0) - hue) * heat
    cores = dots(centre_px[:, hot], radius_px[hot] * _CORE_RADIUS, stretch_px[:, hot] * _CORE_RADIUS, whitening)
    splats = [heads, cores]
    for (shortest_s, longest_s), steps in _TRAIL_STEPS.items():
        chosen = np.flatnonzero((live.trail_s > shortest_s) & (live.trail_s <= longest_s))
        if chosen.size:
            splats.append(_trails(moment, chosen, steps, look))
    return splats


def _trails(moment: LiveParticles, chosen: Array, steps: int, look: PaintSettings) -> Splats:
    """A few fading segments along each particle's own recent path, in its hue even while its head is white."""
    back = np.arange(steps + 1, dtype=np.float32)[:, None] / steps
    live, age_s = moment.particles.take(chosen), moment.age_s[chosen]
    past_s = np.maximum(age_s - live.trail_s * back, np.float32(0))
    # Each step back undoes the same share of drag, so one exponential serves the whole trail.
    left = np.empty_like(past_s)
    left[0], left[1:] = moment.speed_left[chosen], exp(live.drag * live.trail_s / steps)
    places = positions(live, past_s, np.minimum(np.multiply.accumulate(left), np.float32(1)))
    level = np.minimum(moment.level[chosen] * live.trail_gain, np.maximum(live.trail_gain, np.float32(STREAK)))
    gains = level * ((1 - back) * (1 - back) * (1 - 0.6 * back)) * _uncovered(past_s, 1.6 * live.crowded_s)
    if look.keep_clear:
        gains *= look.dim(places)
    hue = live.trail_hue + (_WARM_WHITE - live.trail_hue) * (0.5 * moment.warmth[chosen])
    width_px = moment.size[chosen] * np.float32(_TRAIL_WIDTH * _RADIUS_PER_SIZE * look.height_px)
    return trails(places * np.float32(look.height_px), gains, width_px, look.light(oklab_to_linear(hue)))


def _burst_light(places: Array, shells: Sequence[ClassicShell], time_s: float, world: World) -> Array:
    """The hue that nearby young bursts throw on these places, at most 1 in all; linear Rec.709."""
    young = [shell for shell in shells if 0 < time_s - shell.break_s < _LIT_S]
    if not young:
        return np.zeros((3, places.shape[1]))
    # A row for each burst.
    age_s = np.array([[time_s - shell.break_s] for shell in young])
    apexes = np.array([(shell.order.apex[0] * world.aspect, shell.order.apex[1]) for shell in young], np.float32)
    across, down = places[:, None] - apexes.T[..., None]
    burning = np.minimum(1.0, age_s / 0.05) * (1 - age_s / _LIT_S) * (1 - age_s / _LIT_S)
    spread = 1 + (across * across + down * down) / (0.09 * world.unit * world.unit)
    share = ((2 * burning).astype(np.float32) / spread).astype(np.float64)
    hues = oklab_to_linear(np.array([shell.order.hues[0] for shell in young]).T)
    # Unlike `sum`, `cumsum` adds in a fixed order.
    light: Array = np.cumsum(hues[..., None] * share, axis=1)[:, -1] / np.maximum(np.cumsum(share, axis=0)[-1], 1)
    return light


def rocket_paths(shells: Sequence[ClassicShell], time_s: float) -> Array:
    """Each rocket's head and recent path, as (2, points, rockets)."""
    ages_s = np.array([time_s - shell.launch_s for shell in shells]) - ROCKET_TAIL_S * _TAIL_BACK
    return rocket_positions(np.array([shell.flight for shell in shells]).T, ages_s)


def rocket_splats(
    shells: Sequence[ClassicShell], paths: Array, look: PaintSettings, time_s: float
) -> tuple[Splats, Splats]:
    """The heads, which go out as the flash takes over, and the tails, which linger."""
    places = paths.astype(np.float32)
    burning = np.array([min(1.0, max(0.0, 1 - (time_s - shell.break_s) / 0.05)) for shell in shells], np.float32)
    radius_px = look.radius_px(np.full(len(shells), _ROCKET_SIZE * look.world.unit, np.float32))
    places_px = places * np.float32(look.height_px)
    stretch_px = (places_px[:, 0] - places_px[:, 1]) * np.float32(0.15)
    colours = look.light(oklab_to_linear(np.hstack([np.array(COMET)[:, None], *map(ascent_hue, shells)])))
    gains = (ASCENT_TAIL * _TAIL_FADE).astype(np.float32) * look.dim(places)
    heads = dots(places_px[:, 0], radius_px, stretch_px, colours[:, :1] * (np.float32(ASCENT_HEAD) * burning))
    return heads, trails(places_px, gains, radius_px * np.float32(0.6), colours[:, 1:])
