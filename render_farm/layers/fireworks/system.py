"""What the looks of a fireworks layer share: its clock, its show, and the rectangle that it keeps clear."""

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic

from render_farm.core.clip import as_written
from render_farm.core.picture import Size
from render_farm.drawing.glow import Ceiling
from render_farm.layers.fireworks.controls import Controls
from render_farm.layers.fireworks.model.layer import FireworksLayer, Rect
from render_farm.layers.fireworks.shells import Planner, S, Shell
from render_farm.layers.fireworks.show import Show

if TYPE_CHECKING:
    from render_farm.scene.stack import System

TICKS_PER_S = 60
HAZE_CEILING = 0.18
KEEP_CLEAR_DIM = 0.35
KEEP_CLEAR_FEATHER = 0.04


def system_of(layer: FireworksLayer, size: Size) -> "System":
    if layer.look == "night":
        from render_farm.layers.fireworks.night.system import NightFireworks

        return NightFireworks(layer, size)
    from render_farm.layers.fireworks.classic.system import ClassicFireworks

    return ClassicFireworks(layer, size)


class FireworksSystem(Generic[S]):
    def __init__(self, layer: FireworksLayer, size: Size, planner: Planner[S]) -> None:
        self._layer, self._size = layer, size
        self.world = planner.world
        self._controls = Controls(layer)
        self.show = Show(layer, planner, self._controls)

    def restyle(self, layer: FireworksLayer) -> None:
        self._layer = layer

    def _show_time_s(self, time_s: Fraction) -> float:
        return float(time_s % as_written(self._layer.loop) if self._layer.loop else time_s)

    def _kept_clear(self, time_s: float) -> list[tuple[Rect, float]]:
        """Each rectangle with its strength."""
        rects: dict[Rect, float] = {}
        for settings, weight in self._controls.eased(time_s):
            if settings.keep_clear and weight:
                rects[settings.keep_clear] = rects.get(settings.keep_clear, 0.0) + weight
        return list(rects.items())

    def _ceiling(self, time_s: float) -> Ceiling | None:
        if not (rects := self._kept_clear(time_s)):
            return None
        (left, top, right, bottom), strength = max(rects, key=lambda kept: kept[1])
        width, height = self._size
        level = HAZE_CEILING / max(strength * strength * strength, 1e-5)
        feather_px = KEEP_CLEAR_FEATHER * min(width, height)
        return Ceiling((left * width, top * height, right * width, bottom * height), level, feather_px)

    def _shell_facts(self, shells: list[S]) -> dict[str, Any]:
        cued = (shell for shell in self.show.fixed if shell.order.cue is not None)
        return {"shells": list(map(_described, shells)), "cues": list(map(_described, cued))}


def last_tick(time_s: Fraction) -> Fraction:
    return Fraction(math.floor(time_s * TICKS_PER_S), TICKS_PER_S)


def _described(shell: Shell) -> dict[str, Any]:
    times_s = {"launch": shell.launch_s, "flight": shell.climb_s, "break": shell.break_s}
    if shell.hold_s:
        times_s["release"] = shell.break_s + shell.hold_s
    return {
        "cue": shell.order.cue,
        "shell": shell.order.kind,
        "apex": [round(value, 4) for value in shell.order.apex],
        **{name: round(value, 6) for name, value in times_s.items()},
        "stars": shell.star_count + (shell.order.targets.places.shape[1] if shell.order.targets else 0),
        "refused": shell.refused,
    }
