"""Turns a planned shell into stars: its climb, its flash, and the layers of its design."""

import math
from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import F64
from render_farm.exact.maths import exp, saturate, sin, transform
from render_farm.layers.fireworks.model.layer import FireworksLayer
from render_farm.layers.fireworks.model.shell_design import StarLayer, Tail
from render_farm.layers.fireworks.night.ballistics import aimed, terminal_velocity, travelled
from render_farm.layers.fireworks.night.batches import STAR_LIGHT, TAIL_LIGHT_PER_S, BatchList, Paths, StarBatches
from render_farm.layers.fireworks.night.colours import ember, from_oklab, full_strength, to_rec2020
from render_farm.layers.fireworks.night.patterns import about, directions, norm
from render_farm.layers.fireworks.night.planner import LONGEST_BURN, NightShell
from render_farm.layers.fireworks.night.site import Site
from render_farm.layers.fireworks.palette import sorted_hues
from render_farm.layers.fireworks.world import Purpose, between, child_seed, draws, scalar_draws

_MUZZLE_M = 5.0  # On a barge, and so about level with the far shore's waterline.
_CLIMB_DRAG = 0.75
_CLIMB_TAIL = Tail(length=0.75, brightness=2.4, kelvin=2200.0, glitter=0.04, scatter=4.5)
_RAY_TAIL = Tail(length=0.2, brightness=0.9, kelvin=2600.0)
_FLASH_COLOUR = np.array([1.0, 0.8, 0.55])
_WHITE = np.array([1.0, 0.96, 0.9])
_SILVER_KELVIN, _SILVER_STROBE_HZ = 5000.0, 9.0
_UP = np.array([[0.0], [1.0], [0.0]])


def build_shell(shell: NightShell, layer: FireworksLayer, site: Site) -> StarBatches:
    """On a clock that reads 0 at the break. A glyph's own sparks are in `lettering.py`."""
    order, design = shell.order, shell.design
    batches = BatchList(order.seed, site.wind, layer.quality, has_smoke=layer.has_smoke)
    apex_m = site.place_m(order.apex, shell.z_m)[:, None]
    start_m = _start_m(shell, site, apex_m)
    if not design or design.launch != "wire":
        _flash(batches, shell, start_m, -shell.flight_s, 0.12, is_lift=True)
    if shell.flight_s:
        _climb(batches, shell, site, start_m, apex_m)
        strength = shell.radius_m / 65 * (1.6 if order.intensity == "intro" else 1)
        _flash(batches, shell, apex_m, 0.0, strength, is_lift=False)
    if design:
        colours, before = cue_colours(shell, layer), None
        for index, stars in enumerate(design.stars):
            seed = child_seed(order.seed, Purpose.STARS, index)
            before = _burst(batches, shell, stars, seed, colours, site, (start_m, apex_m), before)
            if not stars.split and (index == 0 or stars.count >= 100):
                batches.smoke(_smoke_of(stars) * min(1.0, shell.radius_m / design.radius))
    return batches.finished()


def cue_colours(shell: NightShell, layer: FireworksLayer) -> dict[str, Sequence[F64]]:
    """What `first`, `second` and `either` stand for."""
    order = shell.order
    hues = [full_strength(from_oklab(hue)) for hue in order.hues]
    is_chosen = order.is_silver or (order.cue is not None and bool(layer.cues[order.cue].color))
    if shell.design and shell.design.color and not is_chosen:
        hues = [full_strength(to_rec2020(shell.design.color))]
    palette = sorted_hues(layer.palette)
    second = hues[1] if len(hues) > 1 else _WHITE
    if len(hues) == 1 and not is_chosen and len(palette) > 1 and order.hues[0] in palette:
        second = full_strength(from_oklab(palette[(palette.index(order.hues[0]) + len(palette) // 2) % len(palette)]))
    return {"first": hues[:1], "second": [second], "either": hues}


def _start_m(shell: NightShell, site: Site, apex_m: F64) -> F64:
    if shell.order.start:
        start_m = site.place_m(shell.order.start, shell.z_m)[:, None]
        return start_m if shell.order.start[1] < min(site.horizon, 1.0) else start_m * (1 - _UP) + _MUZZLE_M * _UP
    lean = scalar_draws(shell.order.seed, Purpose.BURST, 1)[0] - 0.5
    x, y, z = apex_m[:, 0]
    return np.array([[x * 0.85 + lean * 0.12 * y if shell.flight_s else x], [_MUZZLE_M], [z]])


def _climb(batches: BatchList, shell: NightShell, site: Site, start_m: F64, apex_m: F64) -> None:
    velocity = aimed(apex_m - start_m, terminal_velocity(site.wind, _CLIMB_DRAG), _CLIMB_DRAG, shell.flight_s)
    light = ember(2200.0)[:, None] * (0.3 * STAR_LIGHT)
    batches.add(Paths(start_m, velocity, _CLIMB_DRAG, -shell.flight_s, np.array([shell.flight_s]), light))
    batches.heads(size=0.7, flame_s=0.1, ignite_s=0.05, fade_s=0.25 * shell.flight_s, flicker=0.6, flicker_hz=11)
    # Shells do not all carry as bright a tail.
    brightness = _CLIMB_TAIL.brightness * between((0.25, 1.0), scalar_draws(shell.order.seed, Purpose.ASH, 1)[0])
    batches.tail(_CLIMB_TAIL.model_copy(update={"brightness": brightness}), ignite_s=0.05)
    batches.smoke(1.2, ignite_s=0.05)


def _flash(batches: BatchList, shell: NightShell, place_m: F64, time_s: float, strength: float, is_lift: bool) -> None:
    """The charge goes off: a brief ball of fire, and rays of burning powder that outrun the stars."""
    count = 10 if is_lift else 44
    *luck, far, long = draws(shell.order.seed + is_lift, Purpose.FLASH, 5, count)
    pattern = StarLayer(count=count, pattern="cone", angle=26.0) if is_lift else StarLayer(count=count)
    aim = directions(pattern, np.arange(count, dtype=np.float64), np.array(luck), np.zeros(1), ())
    size_m = 60 * math.sqrt(strength)
    light = _FLASH_COLOUR[:, None] * STAR_LIGHT

    batches.add(Paths(place_m, aim * (far * far * size_m * 3.4), 16.0, time_s, between((0.09, 0.2), long), light * 5))
    batches.heads(size=3.0, ignite_s=0.012, fade_s=0.16)
    batches.lamp(_FLASH_COLOUR * (70_000 * strength), time_s, 0.015, time_s + 0.02, 0.2)
    batches.smoke(0.6 if is_lift else 0.25 * strength, radius_m=0.9 if is_lift else 5.0, ignite_s=0.01)

    speed = between((0.25, 0.8), far * far) * size_m * 6.0
    batches.add(Paths(place_m, aim * speed, 6.0, time_s, between((0.16, 0.4), long), light * 0.35))
    batches.heads(size=0.5, flame_s=0.1, ignite_s=0.02, fade_s=0.2)
    batches.tail(_RAY_TAIL, ignite_s=0.02)


def _smoke_of(stars: StarLayer) -> float:
    fuel = stars.brightness + (stars.tail.brightness if stars.tail else 0)
    return 0.14 * math.sqrt(fuel) * stars.burn


def _paths(
    shell: NightShell, stars: StarLayer, seed: int, site: Site, ends_m: tuple[F64, F64], before: Paths | None
) -> tuple[Paths, F64]:
    """Also which side of the burst each star is on, from 0 to 1."""
    assert shell.design
    start_m, apex_m = ends_m
    parents = len(before.life_s) if stars.split and before else 1
    count = stars.count * parents
    parent, place = np.arange(count) // stars.count, (np.arange(count) % stars.count).astype(np.float64)
    numbers = draws(seed, Purpose.STARS, 9, count)
    luck, (slow, heavy, early, late, dud, when) = numbers[:3], numbers[3:]
    turn, *tilt = draws(seed, Purpose.BURST, 4, parents)[:, parent]
    local = directions(stars, place, luck, turn, shell.order.outlines)

    drag = stars.drag * (1 + (heavy - 0.5) * min(0.3, 3 * stars.scatter))
    # A few burn out early, as stars do.
    life_s = stars.burn * between((2 - LONGEST_BURN, LONGEST_BURN), (early + late) / 2) * np.where(dud < 0.04, 0.65, 1)
    birth_s = stars.over * np.arange(count) / max(count - 1, 1)
    origin_m, axis, speed = apex_m, _UP, shell.radius_m * stars.drag
    if stars.split and before:
        terminal = terminal_velocity(site.wind, before.drag)
        origin_m = (before.origin_m + travelled(before.velocity, terminal, before.drag, before.life_s))[:, parent]
        axis = (terminal + (before.velocity - terminal) * exp(-before.drag * before.life_s))[:, parent]
        birth_s = (before.birth_s + before.life_s)[parent] + stars.over * when
    elif shell.design.launch == "ground":
        terminal = terminal_velocity(site.wind, stars.drag)
        origin_m, axis = start_m, aimed((apex_m - start_m) * shell.order.scale, terminal, stars.drag, 0.85 * stars.burn)
        speed = float(norm(axis)[0])
    elif stars.pattern == "ring":  # It is seldom seen squarely.
        axis = (np.array(tilt) - 0.5) * np.array([[1.5], [2.2], [0]]) + np.array([[0], [0], [1.0]])
    elif stars.pattern in ("sphere", "outline") and not shell.order.outlines:
        axis = np.array(tilt) - 0.5
    else:
        axis = _UP + (np.array(tilt) - 0.5) * np.array([[0.25], [0], [0.5]])

    velocity = about(axis, local) * (speed * stars.reach * (1 + stars.scatter * (0.15 - slow * (0.3 + 0.85 * slow))))
    if stars.pattern == "sphere" and stars.scatter and not stars.split:
        # No case breaks evenly: some sides are thrown harder, and where it tears, stars fail to light.
        sides = sin(transform(draws(seed, Purpose.OUTLINE, 3, 3) * 7 - 3.5, local) + turn * 20)
        velocity = velocity * (1 + 0.055 * sides[0] + 0.04 * sides[1]) + (np.array(tilt) - (0.5 - 0.3 * _UP)) * 9
        life_s = np.where((sides[2] + sides[0] > 1.55) & (dud < 0.7), 0.12 * life_s, life_s * (0.95 + 0.05 * sides[1]))
    if stars.pattern == "line":
        # The wire carries fountains a few metres apart, and sags.
        across_m = np.rint((2 * when - 1) * shell.radius_m * stars.reach / 3.2) * 3.2
        origin_m = origin_m + np.stack([across_m, 0.05 * across_m * across_m / shell.radius_m, 0 * across_m])
        velocity = (luck - 0.5) * 2.4 - _UP * between((8, 20), slow)
    is_in_turn = stars.over > 0 and not stars.split and count > 1
    paths = Paths(origin_m, velocity, drag, birth_s, life_s, np.zeros((3, 1)), is_in_turn=is_in_turn)
    return paths, (local[0] > 0) * 0.5


def _burst(
    batches: BatchList,
    shell: NightShell,
    stars: StarLayer,
    seed: int,
    colours: dict[str, Sequence[F64]],
    site: Site,
    ends_m: tuple[F64, F64],
    before: Paths | None,
) -> Paths:
    assert shell.design
    paths, side = _paths(shell, stars, seed, site, ends_m, before)
    count = len(paths.life_s)
    stages = [np.array(colours[each] if isinstance(each, str) else [to_rec2020(each)]).T for each in stars.colors]
    # Copper's blue is the faintest flame that there is.
    stages = [stage * (1 - 0.4 * saturate(stage[2] - np.maximum(stage[0], stage[1]))) for stage in stages]
    # A small shell has smaller stars, or it would be a ball of light.
    bulk = min(1.0, 0.15 + 0.85 * shell.radius_m / shell.design.radius) if shell.flight_s else 1.0
    level = STAR_LIGHT * max(stars.brightness, 1e-3) * bulk * bulk
    first, second = draws(seed, Purpose.FLICKER, 2, count)
    strength = 0.14 + 4.3 * first * first * second
    paths = paths._replace(light=stages[0][:, (side * stages[0].shape[1]).astype(np.intp)] * (level * strength))
    batches.add(paths)

    ignite_s = min(0.06 if stars.split or not shell.flight_s else 0.3, 0.2 * stars.burn)
    fade_s = min(0.45, 0.7 * stars.burn)
    strobe_hz = stars.strobe or _SILVER_STROBE_HZ * shell.order.is_silver
    if stars.brightness:
        batches.heads(
            size=stars.size * math.sqrt(bulk),
            changes=[stage[:, 0] * level for stage in stages[1:]],
            flame_s=0.26 if stars.size >= 0.5 and not stars.strobe else 0.0,
            ignite_s=ignite_s,
            fade_s=fade_s,
            flicker=0.62,
            flicker_hz=13,
            strobe_hz=strobe_hz,
            strobe_from_s=0.0 if stars.split else 0.2 * stars.burn,
        )
    # The lamp follows the colours, and lasts for as long as stars are fired.
    first_s = float(np.median(paths.birth_s)) - (stars.over / 2 if paths.is_in_turn else 0)
    alight = count * min(1.0, stars.burn / max(stars.over, 1e-9)) * (0.3 if stars.split and stars.burn < 0.5 else 1)
    whole_s = stars.over * paths.is_in_turn + max(stars.burn, 0.6)
    for index, stage in enumerate(stages):
        on_s, off_s = (first_s + whole_s * turn / len(stages) for turn in (index, index + 1))
        rise_s = 0.35 if index or stars.split else 0.5 * stars.burn if paths.is_in_turn else ignite_s
        light = (stage[:, 0] + stage[:, -1]) * (0.5 * level * alight)
        batches.lamp(light, on_s - 0.15 * bool(index or stars.split), rise_s, off_s - 0.3, 0.7)
    if tail := stars.tail:
        changed = {"brightness": tail.brightness * bulk * bulk}
        tail = tail.model_copy(update=changed | ({"kelvin": _SILVER_KELVIN} if shell.order.is_silver else {}))
        if tail.brightness:
            batches.tail(tail, ignite_s=ignite_s, tint_light=level)
            glow = TAIL_LIGHT_PER_S * tail.brightness * tail.length * 0.3 * alight
            colour = stages[0][:, 0] if tail.tinted else ember(0.9 * tail.kelvin)
            batches.lamp(
                colour * glow, first_s, 0.5 * tail.length, first_s + 0.5 * whole_s, 0.5 * whole_s + tail.length
            )
    return paths
