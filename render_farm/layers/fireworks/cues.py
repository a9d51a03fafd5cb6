"""Turns cues into shells. A cue's shells depend on that cue alone, so editing it changes no others."""

import json
from collections.abc import Iterator
from dataclasses import replace

from render_farm.exact.hashes import digest
from render_farm.layers.fireworks import glyphs
from render_farm.layers.fireworks.ambient import weighted_choice
from render_farm.layers.fireworks.model.cues import ShellCue
from render_farm.layers.fireworks.model.layer import FireworksLayer
from render_farm.layers.fireworks.palette import SILVER, Oklab, sorted_hues, sweep_index, to_oklab
from render_farm.layers.fireworks.shells import Planner, S, ShellRequest
from render_farm.layers.fireworks.world import Point, Purpose, between, child_seed, scalar_draws

_FINALE_S = 3.0
_DEFAULT_HOLD_S, _MIN_HOLD_S = 1.5, 0.3

_GOLDEN_STEP = 0.6180339887498949


def cued_shells(layer: FireworksLayer, planner: Planner[S]) -> list[S]:
    palette = sorted_hues(layer.palette)
    return [shell for index in range(len(layer.cues)) for shell in _shells_of(layer, index, palette, planner)]


def _cue_seed(layer: FireworksLayer, cue: ShellCue) -> int:
    if cue.seed is not None:
        return cue.seed
    # Not the cue's index, which inserting another would change; nor its colour, which a designer tries out.
    identity = json.dumps([cue.at, cue.burst, cue.beat, cue.apex]).encode()
    return child_seed(layer.seed or 0, Purpose.CUE, int(digest([identity])[:8], 16))


def _shells_of(layer: FireworksLayer, index: int, palette: list[Oklab], planner: Planner[S]) -> Iterator[S]:
    cue = layer.cues[index]
    cue_seed = _cue_seed(layer, cue)
    first_hue, *offsets = scalar_draws(cue_seed, Purpose.CUE, 3)
    burst_s = layer.burst_time_s(cue)
    for number in range(cue.shell_count):
        seed = child_seed(cue_seed, Purpose.CUE, number) if number else cue_seed
        pick, depth, jitter = scalar_draws(seed, Purpose.CUE_PLAN, 3)
        apex, start, delay_s = _placed(cue, number, offsets, jitter, planner)
        kind = cue.kind or (weighted_choice(planner.finale_mix, pick) if cue.finale else "peony")
        swept = palette[sweep_index(int(first_hue * len(palette)) + number, len(palette))]
        order = ShellRequest(
            seed,
            kind,
            apex,
            tuple(map(to_oklab, cue.color)) or (SILVER if cue.silver else swept,),
            start=start,
            climb_s=cue.flight,
            launch_to_break_s=burst_s - cue.at if burst_s is not None and cue.at is not None else None,
            scale=cue.scale,
            depth=between((cue.depth, max(cue.depth, 0.6)), depth) if cue.finale else cue.depth,
            intensity=cue.intensity,
            is_silver=cue.silver,
            outlines=glyphs.shape_outlines(cue) if kind == "shape" else (),
            targets=planner.targets(cue, apex) if kind == "glyph" else None,
            cue=index,
        )
        shell = planner.plan(order)
        break_s = delay_s + (burst_s if burst_s is not None else (cue.at or 0.0) + shell.flight_s)
        hold_s = _DEFAULT_HOLD_S if cue.release is None else max(_MIN_HOLD_S, cue.release - break_s)
        yield replace(shell, break_s=break_s, hold_s=hold_s if kind == "glyph" else 0.0)


def _placed(
    cue: ShellCue, number: int, offsets: list[float], jitter: float, planner: Planner[S]
) -> tuple[Point, Point | None, float]:
    """The apex, the start and the delay of one shell of a group."""
    x, y = cue.apex
    along = number / (cue.shell_count - 1) if cue.shell_count > 1 else 0.0
    side = along - 0.5 if cue.shell_count > 1 else 0.0
    lowest_y = max(y, min(planner.lowest_apex_y, cue.start[1] - 0.02 if cue.start else 1))
    if cue.finale:
        # Golden steps across and van der Corput's down: however few the shells, they make no row, column or diagonal.
        steps = number * _GOLDEN_STEP, int(f"{number:08b}"[::-1], 2) / 256
        across, down = ((offset + step) % 1 - 0.5 for offset, step in zip(offsets, steps, strict=True))
        uneven = (jitter - 0.5) / cue.shell_count if 0 < along < 1 else 0.0
        quickening = (along + uneven) * (1.5 - 0.5 * (along + uneven))
        over_s = _FINALE_S if cue.over is None else cue.over
        return (
            (x + across * cue.spread, min(y + down * planner.finale_height, lowest_y)),
            cue.start,
            quickening * over_s,
        )
    delay_s = along * (cue.over or 0.0)
    if cue.fan:
        drooped_y = min(y + side * side * abs(cue.spread), lowest_y)
        return (x + side * cue.spread, drooped_y), cue.start or (x, 1.04), delay_s
    start = cue.start and (cue.start[0] + side * cue.spread, cue.start[1])
    return (x + side * cue.spread, y), start, delay_s
