"""A glyph's sparks: they fly out to their places on the ink, twinkle there, drip, and fall away."""

import math

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.night import FRAME_M, REFERENCE_PX, VIEWER_M
from render_farm.exact.maths import sin
from render_farm.layers.fireworks.model.layer import FireworksLayer
from render_farm.layers.fireworks.model.shell_design import Tail
from render_farm.layers.fireworks.night.batches import STAR_LIGHT, BatchList, Paths, StarBatches
from render_farm.layers.fireworks.night.build import cue_colours
from render_farm.layers.fireworks.night.colours import from_oklab
from render_farm.layers.fireworks.night.planner import GLYPH_FALL_S, NightShell
from render_farm.layers.fireworks.night.site import Site
from render_farm.layers.fireworks.shells import Targets
from render_farm.layers.fireworks.world import Purpose, between, draws

_INK_LEVEL = 0.3  # The mean over the ink, where 1 is white.
_FORMED_S = 0.45
_GRAVITY = 75.0  # With their high drag, they then fall at 7 to 12 metres a second.
_GLINT_PX2, _DRIP_PX2 = 75.0, 150.0  # The ink for each larger star, and for each drip in a second.


def build_lettering(shell: NightShell, targets: Targets, layer: FireworksLayer, site: Site) -> StarBatches:
    order = shell.order
    batches = BatchList(order.seed + 1, site.wind, layer.quality, has_smoke=layer.has_smoke)
    count = targets.places.shape[1]
    quick, large, larger, late, long, duo = draws(order.seed, Purpose.SEEKERS, 6, count)
    apex_m = site.place_m(order.apex, shell.z_m)[:, None]
    offset_m = site.place_m(targets.places / np.array([[site.aspect], [1.0]]), shell.z_m) - apex_m
    hues = np.array(cue_colours(shell, layer)["either"]).T
    colour = hues[:, (duo * hues.shape[1]).astype(np.intp)] if targets.hues is None else from_oklab(targets.hues)
    # What is held only briefly forms and goes sooner.
    haste = 1 + max(0.0, 1.5 - shell.hold_s)
    drag, fall_s = between((6.0, 11.0), quick) * haste, GLYPH_FALL_S / (haste * math.sqrt(haste))
    life_s = shell.hold_s + between((0.12, fall_s), long * long)
    velocity, birth_s = offset_m * drag, 0.1 / haste * late * late

    stray = (draws(order.seed, Purpose.OUTLINE, 3, count) - 0.5) * (2 * drag)
    tint = np.array([math.fsum(row) for row in colour[:, :200].tolist()]) / min(count, 200)

    def add(many: int, light: F64 | float, stray_m: float = 0.0) -> None:
        """Any first so many are evenly spread."""
        some = slice(many)
        motion = apex_m, velocity[:, some] + stray[:, some] * stray_m, drag[some], birth_s[some], life_s[some]
        batches.add(Paths(*motion, (colour * light)[:, some], shell.hold_s, _GRAVITY * haste))

    if targets.spacing is None:
        total = STAR_LIGHT * min(count, 400.0)
        add(count, total / count)
        batches.heads(size=1.0, flame_s=0.08, ignite_s=0.2, fade_s=0.4, flicker=0.25, flicker_hz=9)
        batches.lamp(tint * (0.55 * total), 0.0, 0.4, shell.hold_s, fall_s)
    else:
        spacing_px = targets.spacing * site.height_m / FRAME_M * REFERENCE_PX * (VIEWER_M + shell.z_m) / VIEWER_M
        ink_px2 = spacing_px * spacing_px * count
        # Larger stars would fill the gaps in small lettering, so there the fine sparks give more of the light.
        boldness = min(1.0, math.sqrt(ink_px2) / 400)
        total = _INK_LEVEL * (2 - boldness) * ink_px2
        # Most are faint, and the whole burns in patches.
        patches = 1 + 0.3 * sin(offset_m[0] * 0.21 + 2 * sin(offset_m[1] * 0.17)) * sin(
            offset_m[1] * 0.26 + order.seed % 7
        )
        size = (0.22 + 12.5 * large * large * large * larger * larger * larger) * patches
        add(count, size * (total / count))
        batches.heads(size=0, ignite_s=0.4 / haste, fade_s=0.5 / haste, flicker=0.85, flicker_hz=2.6)
        batches.lamp(tint * (1.3 * total), 0.0, 0.4, shell.hold_s, fall_s)
        add(
            min(count, math.ceil(ink_px2 / _GLINT_PX2)),
            boldness * between((7, 95), larger * larger * larger),
            0.55 * boldness,
        )
        batches.heads(size=0.6 * boldness, flame_s=0.1, ignite_s=0.15, fade_s=0.5 / haste, flicker=1.2, flicker_hz=2.0)
        batches.smoke(0.016 * shell.hold_s, radius_m=1.5, ignite_s=0.5)
        _drips(
            batches,
            shell,
            apex_m + offset_m,
            colour,
            min(count, math.ceil(ink_px2 / _DRIP_PX2 * shell.hold_s)),
            boldness,
        )
    return batches.finished()


def _drips(batches: BatchList, shell: NightShell, places_m: F64, colour: F64, count: int, boldness: float) -> None:
    """Burning drops that fall from the ink while it is held, in its colours."""
    if count < 2 or shell.hold_s <= _FORMED_S:
        return
    aside, fast, long, bright = draws(shell.order.seed, Purpose.DUST, 4, count)
    velocity = np.stack([(aside - 0.5) * 3, between((-20, -4), fast), 0 * fast])
    birth_s = between((_FORMED_S, shell.hold_s), np.arange(count) / (count - 1))
    light = colour[:, :count] * (boldness * between((0.6, 9), bright * bright * bright))
    life_s = between((0.6, 2.0), long)
    batches.add(Paths(places_m[:, :count], velocity, 0.55, birth_s, life_s, light, is_in_turn=True))
    batches.heads(size=0, ignite_s=0.1, fade_s=0.9, flicker=0.7, flicker_hz=7)
    batches.tail(
        Tail(length=0.55, brightness=0.045, scatter=0.8, tinted=True), ignite_s=0.1, spacing=1.0, tint_light=2.5
    )
