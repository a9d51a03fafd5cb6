"""SMPTE timecode."""

import re
from fractions import Fraction
from typing import NamedTuple

from render_farm.core.errors import InputError

MAX_TIMECODE_FPS = 60


class Timecode(NamedTuple):
    """`elapsed` is in frames since midnight. Drop-frame code skips the first labels of nine minutes in ten."""

    elapsed: int
    whole_fps: int
    drops_frames: bool = False

    @classmethod
    def parse(cls, text: str, fps: Fraction) -> "Timecode":
        """Reads `01:00:00:00`, or `01:00:00;00` for drop-frame."""
        whole_fps = round(fps)
        if not (match := re.fullmatch(r"(\d\d?):(\d\d):(\d\d)([:;])(\d\d)", text.strip(), re.ASCII)):
            raise InputError(f"timecode {text!r} is not HH:MM:SS:FF, such as 01:00:00:00")
        if not has_timecode(fps):
            raise InputError(f"there is no timecode for {float(fps):g} fps")
        if match[4] == ";" and (fps == whole_fps or whole_fps % 30):
            raise InputError(f"timecode {text} is drop-frame, which is only for 29.97 and 59.94 fps")
        fields = hours, minutes, seconds, frame = tuple(int(match[group]) for group in (1, 2, 3, 5))
        code, minutes = cls(0, whole_fps, match[4] == ";"), 60 * hours + minutes
        code = code.later((60 * minutes + seconds) * whole_fps + frame - code._dropped * (minutes - minutes // 10))
        if code.fields != fields:
            raise InputError(f"timecode {text} does not occur at {float(fps):g} fps")
        return code

    def later(self, frames: int) -> "Timecode":
        return Timecode(self.elapsed + frames, self.whole_fps, self.drops_frames)

    @property
    def fields(self) -> tuple[int, ...]:
        """Hours, minutes, seconds and frames."""
        minute = 60 * self.whole_fps - self._dropped
        tens, rest = divmod(self.elapsed, 10 * minute + self._dropped)
        label = self.elapsed + self._dropped * (9 * tens + max(0, rest - self._dropped) // minute)
        seconds, frame = divmod(label, self.whole_fps)
        return seconds // 3600 % 24, seconds // 60 % 60, seconds % 60, frame

    def __str__(self) -> str:
        hours, minutes, seconds, frame = self.fields
        return f"{hours:02}:{minutes:02}:{seconds:02}{';' if self.drops_frames else ':'}{frame:02}"

    @property
    def _dropped(self) -> int:
        return self.whole_fps // 15 if self.drops_frames else 0


def has_timecode(fps: Fraction) -> bool:
    return 1 <= round(fps) <= MAX_TIMECODE_FPS and round(fps) in (fps, fps * Fraction(1001, 1000))
