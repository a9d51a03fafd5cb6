"""The scheduler of ambient shells."""

import bisect
import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Generic, TypeVar

from render_farm.exact.maths import log
from render_farm.layers.fireworks.controls import Controls, ShowSettings
from render_farm.layers.fireworks.model.layer import FireworksLayer, Rect
from render_farm.layers.fireworks.palette import SILVER, Oklab, sorted_hues, sweep_index
from render_farm.layers.fireworks.shells import Launch, Planner, S, ShellRequest
from render_farm.layers.fireworks.world import Point, Purpose, between, child_seed, draws, scalar_draws

T = TypeVar("T")

ZONES: dict[Rect, float] = {
    (0.04, 0.08, 0.34, 0.40): 0.28,
    (0.66, 0.08, 0.96, 0.40): 0.28,
    (0.34, 0.05, 0.66, 0.24): 0.18,
    (0.02, 0.34, 0.20, 0.62): 0.13,
    (0.80, 0.34, 0.98, 0.62): 0.13,
}

FIRST_LAUNCH_S = -0.3  # So that a clip opens on a rising shell.
MIN_WAIT_S = 0.9
_MEAN_WAIT_S, _MAX_WAIT_S = 2.2, 5.2
_DOUBLE_SHARE, _DUO_SHARE, _SILVER_SHARE = 0.18, 0.12, 0.03
_IN_FLIGHT_AFTER_BREAK_S = 0.2
_KEEP_CLEAR_MARGIN = 0.02
_APEX_TRIES = 16


def wait_s(unit: float) -> float:
    """A Poisson wait, held to a range in which the sky is neither frantic nor dead."""
    return min(max(-_MEAN_WAIT_S * float(log(1 - unit)), MIN_WAIT_S), _MAX_WAIT_S)


def weighted_choice(weights: Mapping[T, float], unit: float) -> T:
    reached = list(itertools.accumulate(weights.values()))
    return list(weights)[bisect.bisect_right(reached, unit * reached[-1])]


def _is_clear(apex: Point, rect: Rect | None) -> bool:
    margin = _KEEP_CLEAR_MARGIN
    return not rect or not all(rect[axis] - margin <= apex[axis] <= rect[axis + 2] + margin for axis in (0, 1))


def choose_apex(seed: int, keep_clear: Rect | None, mirror_of: Point | None = None) -> tuple[Point, float]:
    """An apex and a depth. With `mirror_of`, on the other side of the sky from that apex."""
    for pick, across, down, depth in draws(seed, Purpose.AMBIENT_APEX, 4, _APEX_TRIES).T.tolist():
        left, top, right, bottom = weighted_choice(ZONES, pick)
        x = between((left, right), across)
        x += 0.4 * depth * ((left if x < (left + right) / 2 else right) - x)
        if mirror_of and (x < 0.5) == (mirror_of[0] < 0.5):
            x = 1 - x
        if _is_clear(apex := (x, between((top, bottom), down)), keep_clear):
            return apex, depth
    # The rectangle covers nearly all of the zones. If anything is clear of it, a corner is.
    corners = [(zone[x], zone[y]) for zone in ZONES for x in (0, 2) for y in (1, 3)]
    clear = [corner for corner in corners if _is_clear(corner, keep_clear)] or corners
    return clear[int(pick * len(clear))], depth


class Scheduler(Generic[S]):
    """Launch n draws only from seed n, so settings that move or drop one launch leave the looks of the others alone."""

    def __init__(self, layer: FireworksLayer, planner: Planner[S], controls: Controls) -> None:
        self._layer, self._planner, self._controls = layer, planner, controls
        self._hues = sorted_hues(layer.palette)
        self._mix = {
            kind: 1.0 for kind in layer.ambient_shells if kind not in ("glyph", "shape")
        } or planner.ambient_mix

    def launches(self, until_s: float) -> Iterator[Launch[S]]:
        """In order of time."""
        return self._planner.granted(self._shells(until_s))

    def _shells(self, until_s: float) -> Iterator[S]:
        pace = self._layer.ambient_pace
        gate = math.ceil(2 * max(pace, 1))
        landings_s: list[float] = []
        time_s = FIRST_LAUNCH_S
        sweep = 0
        for number in itertools.count():
            if len(landings_s) >= gate:
                time_s = max(time_s, sorted(landings_s)[-gate])
            if time_s >= min(until_s, self._controls.ambient_end_s):
                return
            landings_s = [landing_s for landing_s in landings_s if landing_s > time_s]
            seed = child_seed(self._layer.seed or 0, Purpose.AMBIENT_SHELL, number)
            wait, double, delay = scalar_draws(seed, Purpose.AMBIENT_SHELL, 3)
            mirror_of = None
            double_s = time_s + between((0.12, 0.32), delay) / max(pace, 1)
            for launch_s in (time_s, double_s)[: 1 + (double < _DOUBLE_SHARE)]:
                settings = self._controls.at(launch_s)
                if settings.ambient:
                    shell = self._planner.plan(self._order(seed, sweep, settings, mirror_of))
                    shell = replace(shell, break_s=launch_s + shell.flight_s)
                    landings_s.append(shell.break_s + _IN_FLIGHT_AFTER_BREAK_S)
                    mirror_of = shell.order.apex
                    yield shell
                sweep += 1
                seed ^= 0x5BD1E995
            time_s += wait_s(wait) / pace

    def _order(self, seed: int, sweep: int, settings: ShowSettings, mirror_of: Point | None) -> ShellRequest:
        pick, look, side = scalar_draws(seed, Purpose.AMBIENT_PLAN, 3)
        kind = weighted_choice(self._mix, pick)
        apex, depth = choose_apex(seed, settings.keep_clear, mirror_of)
        scale = min(0.7 + 0.4 * settings.ambient_intensity, self._planner.largest_ambient_scale(kind))
        is_silver = look >= 1 - _SILVER_SHARE
        hues = (SILVER,) if is_silver else self._swept_hues(sweep, look < _DUO_SHARE, side)
        return ShellRequest(seed, kind, apex, hues, scale=scale, depth=depth, is_silver=is_silver)

    def _swept_hues(self, sweep: int, is_duo: bool, side: float) -> tuple[Oklab, ...]:
        count = len(self._hues)
        index = sweep_index(sweep, count)
        if not is_duo or count == 1:
            return (self._hues[index],)
        goes_down = index == count - 1 or (index > 0 and side < 0.5)
        return self._hues[index], self._hues[index - 1 if goes_down else index + 1]
