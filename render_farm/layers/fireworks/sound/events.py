"""The moments at which a show makes a sound."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from render_farm.layers.fireworks.model.shell_design import ShellDesign
from render_farm.layers.fireworks.shells import Shell
from render_farm.layers.fireworks.show import Show

EventKind = Literal["lift", "break", "crackle", "hiss"]

_STEP_S = 0.25  # No shell is in the sky for less.
_USUAL_RADIUS_M = 68.0
_SIZES = {"feature": 1.4, "intro": 1.2}
_MOST_SHOTS = 40  # More stars in turn than this are a spray.


class _Part(NamedTuple):
    """One sound of a shell, timed from its break."""

    kind: EventKind
    after_s: float
    duration_s: float
    level: float = 1.0


# What follows the break in the classic look.
_CLASSIC = {
    "glitter": _Part("crackle", 0.3, 1.4),
    "crossette": _Part("crackle", 0.39, 0.12, 1.6),
    "chrysanthemum": _Part("crackle", 0.9, 0.8, 0.6),
    "willow": _Part("crackle", 0.7, 1.6, 0.4),
    "palm": _Part("hiss", 0.05, 1.7, 1.3),
}
_STARS = _Part("hiss", 0.05, 1.1, 0.7)


class SoundEvent(NamedTuple):
    time_s: float  # When it is seen.
    kind: EventKind
    pan: float  # From -1 at the left to 1 at the right.
    size: float  # 1 for a usual shell.
    seed: int
    duration_s: float  # Of a lift's climb, a crackle or a hiss.
    depth: float  # From 0 at the front of the show to 1 at its back.


def event_steps(show: Show[Any], loop_s: float | None, from_s: float) -> Iterator[tuple[float, list[SoundEvent]]]:
    """Short stretches of time without end, from one that holds `from_s`: when each ends, and its events."""
    for lap in itertools.count(math.floor(from_s / loop_s) if loop_s else 0):
        zero_s, end_s = (lap * loop_s, loop_s) if loop_s else (0.0, math.inf)
        for step in itertools.count(math.floor((max(from_s - zero_s, 0) if loop_s else from_s) / _STEP_S)):
            if (start_s := step * _STEP_S) >= end_s:
                break
            stop_s = min(start_s + _STEP_S, end_s)
            shells = dict.fromkeys([*show.shells_at(start_s), *show.shells_at(stop_s)])
            events = sorted(
                event for shell in shells for event in _events_of(shell) if start_s <= event.time_s < stop_s
            )
            yield zero_s + stop_s, [event._replace(time_s=zero_s + event.time_s) for event in events]


def _events_of(shell: Shell) -> Iterator[SoundEvent]:
    order, design = shell.order, getattr(shell, "design", None)
    size = _SIZES.get(order.intensity, min(max(order.scale, 0.1), 2.0))
    parts = [_Part("lift", -shell.flight_s, shell.flight_s), _Part("break", 0.0, 0.0)]
    if design:
        size *= math.sqrt(design.radius / _USUAL_RADIUS_M)
        parts = [*(parts if design.launch == "shell" else ()), *_parts_of(design)]
    else:
        parts.append(_Part("crackle", shell.hold_s, 0.8, 0.7) if shell.hold_s else _CLASSIC.get(order.kind, _STARS))
    for index, (kind, after_s, duration_s, level) in enumerate(parts):
        x = (order.start if kind == "lift" and order.start else order.apex)[0]
        yield SoundEvent(
            shell.break_s + after_s, kind, 2 * x - 1, size * level, order.seed + index, duration_s, order.depth
        )


def _parts_of(design: ShellDesign) -> Iterator[_Part]:
    """What its stars do, so that a scene's own shells are heard rightly too."""
    burnt_s = 0.0
    for layer, count in zip(design.stars, design.counts, strict=True):
        start_s = burnt_s * layer.split
        burnt_s = start_s + layer.over + layer.burn
        if layer.split and layer.reach:  # Each star bursts as the one before it burns out.
            yield _Part("crackle", 0.85 * start_s, 0.35 * start_s + layer.over, 1.6)
        elif design.launch == "ground" and (not layer.over or count <= _MOST_SHOTS):
            shots = count if layer.over else 1
            yield from (
                _Part("lift", layer.over * shot / shots, 0.0, 1.6 if shots == 1 else 1.0) for shot in range(shots)
            )
        if layer.tail and layer.tail.glitter > 0.2:
            yield _Part("crackle", start_s + 0.4, burnt_s - start_s, 0.8 * layer.tail.glitter)
        is_spray = count > _MOST_SHOTS and layer.over > 1
        # A long fountain is several hisses that overlap.
        for after_s in range(0, math.ceil(layer.over) if is_spray else 1, 2):
            yield _Part("hiss", start_s + after_s, 4.0 if is_spray else burnt_s - start_s, 3.0 if is_spray else 0.6)
