"""The settings of a show that change over time."""

import bisect
import math
from dataclasses import dataclass, replace

from render_farm.exact.maths import smoothstep
from render_farm.layers.fireworks.model.layer import FireworksLayer, Rect


@dataclass(frozen=True)
class ShowSettings:
    ambient: bool
    ambient_intensity: float
    keep_clear: Rect | None


class Controls:
    def __init__(self, layer: FireworksLayer) -> None:
        self._changes = sorted(layer.changes, key=lambda change: change.at)
        self._times_s = [change.at for change in self._changes]
        self._settings = [ShowSettings(layer.ambient, layer.ambient_intensity, layer.keep_clear)]
        for change in self._changes:
            given = change.model_dump(exclude_defaults=True, exclude={"at", "over"})
            self._settings.append(replace(self._settings[-1], **given))
        ends_s = zip(self._settings, [*self._times_s, math.inf], strict=True)
        # No ambient shell launches from then on.
        self.ambient_end_s = max((end_s for settings, end_s in ends_s if settings.ambient), default=-math.inf)

    def at(self, time_s: float) -> ShowSettings:
        """The settings that a shell launched now is planned with."""
        return self._settings[bisect.bisect_right(self._times_s, time_s)]

    def eased(self, time_s: float) -> list[tuple[ShowSettings, float]]:
        """The settings that show now, with weights that sum to 1. A change eases in over whatever came before it."""
        weighted: list[tuple[ShowSettings, float]] = []
        rest = 1.0
        for index in range(bisect.bisect_right(self._times_s, time_s), 0, -1):
            change = self._changes[index - 1]
            done = (
                float(smoothstep(change.at, change.at + change.over, time_s)) if time_s < change.at + change.over else 1
            )
            weighted.append((self._settings[index], rest * done))
            rest *= 1 - done
            if not rest:
                return weighted
        return [*weighted, (self._settings[0], rest)]
