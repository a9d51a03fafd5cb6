"""A scene's tempo and markers, and times that are written with them, such as "16b" or "drop - 0.5"."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from pydantic import BeforeValidator, GetJsonSchemaHandler, ValidationInfo

from render_farm.core.clip import as_written
from render_farm.scene.suggest import suggest

END = "end"  # The marker that every scene has.
MARKER_NAME = r"[^\W\d]\w*"

_NEAR = "near "
_TERM = rf"\s*(?:(\d{{1,9}}(?:\.\d{{1,12}})?(?:/[1-9]\d{{0,3}})?)\s*(beats?|b|s)?|({MARKER_NAME}))\s*"
_SUM = re.compile(rf"\s*-?{_TERM}(?:[-+]{_TERM}){{0,7}}")
_SIGNED_TERM = re.compile(rf"([-+]?){_TERM}")


class Clock:
    """`markers` are as they were written, and may be given from one another."""

    def __init__(self, markers: Mapping[str, Any], tempo: float | None = None, first_beat_s: float = 0.0) -> None:
        self.tempo, self.first_beat_s = tempo, first_beat_s
        self._markers = markers
        self._found_s: dict[str, Fraction | None] = {}

    def moment_s(self, written: Any, zero_s: Fraction = Fraction(0)) -> Fraction:
        """On a clock that starts at `zero_s` of the scene's. Plain seconds are on that clock already."""
        if isinstance(written, str) and written.startswith(_NEAR) and _NEAR not in (rest := written[len(_NEAR) :]):
            first_s, beat_s = as_written(self.first_beat_s), self._amount_s("1", is_beats=True)
            return first_s + round((self.moment_s(rest) - first_s) / beat_s) * beat_s - zero_s
        total_s, markers, has_beats = self._sum(written)
        if markers not in (0, 1):
            raise ValueError(f"{written!r} is not a moment: add to one marker, or take away from it")
        if has_beats and not markers:
            total_s += as_written(self.first_beat_s)
        return total_s - zero_s if markers or has_beats else total_s

    def length_s(self, written: Any) -> Fraction:
        total_s, markers, _ = self._sum(written)
        if markers:
            raise ValueError(f'{written!r} is a moment, not a length such as "2b" or "end - drop"')
        return total_s

    def _sum(self, written: Any) -> tuple[Fraction, int, bool]:
        """The seconds, how many markers were added less those taken away, and whether any term is in beats."""
        if type(written) in (int, float) and abs(written) < 1e9:
            return as_written(written), 0, False
        if not isinstance(written, str) or not _SUM.fullmatch(written):
            raise ValueError(
                f'should be seconds, beats as in "4b", or from a marker as in "drop + 2b", not {written!r:.40}'
            )
        total_s, markers, has_beats = Fraction(0), 0, False
        for minus, number, unit, marker in _SIGNED_TERM.findall(written):
            sign, is_beats = -1 if minus == "-" else 1, unit.startswith("b")
            term_s = self._marker_s(marker) if marker else self._amount_s(number, is_beats)
            total_s, markers, has_beats = total_s + sign * term_s, markers + sign * bool(marker), has_beats or is_beats
        return total_s, markers, has_beats

    def _amount_s(self, number: str, is_beats: bool) -> Fraction:
        top, _, bottom = number.partition("/")
        if is_beats and self.tempo is None:
            raise ValueError("is in beats, so the scene needs a tempo")
        return Fraction(top) / int(bottom or 1) * (60 / as_written(self.tempo) if is_beats and self.tempo else 1)

    def _marker_s(self, name: str) -> Fraction:
        if name not in self._markers:
            raise ValueError(f"there is no marker {name!r}: {suggest(name, self._markers)}")
        if name not in self._found_s:
            self._found_s[name] = None
            try:
                self._found_s[name] = self.moment_s(self._markers[name])
            except ValueError:
                del self._found_s[name]
                raise
        if (time_s := self._found_s[name]) is None:
            raise ValueError(f"the marker {name!r} is given from itself")
        return time_s


def as_seconds(time_s: Fraction) -> float:
    """Rounded down to nanoseconds, so that what falls on a frame is there in that frame."""
    return math.floor(time_s * 1_000_000_000) / 1e9


def _clock(info: ValidationInfo) -> Clock:
    return getattr(info.context, "clock", None) or Clock({})


def _own_moment(written: Any, info: ValidationInfo) -> Any:
    if not isinstance(written, str):
        return written
    clock, layer = _clock(info), getattr(info.context, "layer_table", {})
    zero_s = as_written(as_seconds(clock.moment_s(layer.get("start", 0)))) - clock.length_s(layer.get("skip", 0))
    return as_seconds(clock.moment_s(written, zero_s))


def _scene_moment(written: Any, info: ValidationInfo) -> Any:
    return as_seconds(_clock(info).moment_s(written)) if isinstance(written, str) else written


def _length(written: Any, info: ValidationInfo) -> Any:
    return as_seconds(_clock(info).length_s(written)) if isinstance(written, str) else written


class _TimeText(BeforeValidator):
    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"anyOf": [handler(schema), {"type": "string", "format": "scene-time"}]}


# Annotations that let a field of seconds be written as text. They go after its bounds.
MOMENT = _TimeText(_own_moment)  # Held on the clock of the layer that it is in.
SCENE_MOMENT = _TimeText(_scene_moment)
LENGTH = _TimeText(_length)
