"""A glyph's seekers: they pop out, spring onto their targets, hold, and let go."""

import numpy as np

from render_farm.core.arrays import F64
from render_farm.layers.fireworks.classic.kinds import Kind
from render_farm.layers.fireworks.classic.motion import positions, speed_left
from render_farm.layers.fireworks.classic.particles import ParticleTable, born
from render_farm.layers.fireworks.classic.recipes import ClassicShell
from render_farm.layers.fireworks.classic.stars import shell_hues
from render_farm.layers.fireworks.shells import Targets
from render_farm.layers.fireworks.world import Purpose, World, between, draws

RELEASE_CASCADE_S = 0.25
_STAGGER_S = 0.14  # Seekers stream out of the break. All at once, they would look like a picture being enlarged.
_SPRING_STIFFNESS = 36.0
_FINE_SIZE = 0.0028


def seekers(shell: ClassicShell, targets: Targets, origin: F64, world: World) -> list[ParticleTable]:
    """The seekers, and the falling sparks that they become. No budget thins them."""
    seed, count = shell.order.seed, targets.places.shape[1]
    duo, late, scatter_x, scatter_y, stagger, lightness = draws(seed, Purpose.SEEKERS, 9, count)[3:]
    across = targets.places[0] - targets.places[0].min()
    hues = shell_hues(shell)

    held = born(Kind.SEEKER, count, world, seed, Purpose.SEEKERS)
    held.origin, held.velocity = origin, targets.places - origin
    held.terminal_velocity *= held.drag / _SPRING_STIFFNESS
    # The word comes apart from left to right.
    held.birth_s = _STAGGER_S * stagger * stagger * (count > 1)
    held.life_s = shell.hold_s - held.birth_s + RELEASE_CASCADE_S * (0.7 * across / (across.max() or 1) + 0.3 * late)
    held.hue = held.trail_hue = hues[:, (duo * hues.shape[1]).astype(np.intp)] if targets.hues is None else targets.hues
    held.white_until, held.hue_from = 0.03 / held.life_s, 0.22 / held.life_s
    held.flicker_hz, held.flicker_range = 10, [[0.85], [1.15]]
    held.trail_s, held.trail_gain = 0.12, min(0.4, 40 / count)
    held.core = 0.9 if targets.hues is None else 0.15  # A picture's own colours must stay its own.
    held.crowded_s = 0.04 if count > 1 else 0
    if targets.spacing:
        # Large seekers stand apart as sparks. Fine ones have to run together, or the figure would be faint.
        size = max(0.47 * targets.spacing, min(0.8 * targets.spacing, _FINE_SIZE * world.unit))
        held.size *= min(1.25, size / (0.004 * world.unit))

    falling = born(Kind.RELEASED, count, world, seed, Purpose.SEEKERS, between((1, 6), lightness))
    falling.birth_s, falling.size = held.birth_s + held.life_s, held.size
    falling.origin = positions(held, held.life_s[None], speed_left(held, held.life_s)[None])[:, 0]
    falling.velocity = np.stack([between((-0.16, 0.16), scatter_x), between((-0.3, 0.05), scatter_y)]) * world.unit
    falling.hue = falling.trail_hue = held.hue
    falling.flicker_hz, falling.flicker_range = 12, [[0.5], [1.5]]
    falling.core = held.core
    falling.trail_s, falling.trail_gain = 0.1, min(0.2, 60 / count)
    return [held, falling]
