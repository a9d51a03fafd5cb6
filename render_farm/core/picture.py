"""The settings that, with the scene and the time, decide every bit of a frame."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, NamedTuple, cast, get_args

from render_farm.core.clip import Number, parse_fps, parse_fraction
from render_farm.core.errors import InputError

Range = Literal["hdr", "sdr"]

REFERENCE_WHITE_NITS = 203.0
MAX_SIDE_PX = 8192
MAX_SHUTTER_SAMPLES = 256


class Size(NamedTuple):
    """A frame's width and height in pixels."""

    width: int
    height: int

    @classmethod
    def parse(cls, text: str) -> "Size":
        """Reads `1920x1080`."""
        match = re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", text.strip())
        if not match:
            raise InputError(f"size {text!r} is not WIDTHxHEIGHT, such as 1920x1080")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


FULL_HD = Size(1920, 1080)


class _DefaultRange(str):
    """Reads as `hdr`, but leaves a render free to draw each output for its own range."""


DEFAULT_RANGE = cast(Range, _DefaultRange("hdr"))


@dataclass(frozen=True)
class Picture:
    """How a scene is photographed.

    With a shutter, a frame is the mean, in linear light, of `shutter_samples` moments spread over the `shutter_s`
    seconds that start at its time. A `transparent` frame starts from nothing; any other, from opaque black.
    """

    size: Size = FULL_HD
    range: Range = DEFAULT_RANGE
    transparent: bool = False
    shutter_s: Fraction = Fraction(0)
    shutter_samples: int = 8

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", Size(*self.size))
        if not all(1 <= side <= MAX_SIDE_PX for side in self.size):
            raise InputError(f"size {self.size}: each side must be from 1 to {MAX_SIDE_PX} pixels")
        if self.range not in get_args(Range):
            raise InputError(f"range {self.range!r} is neither 'hdr' nor 'sdr'")
        if self.shutter_s < 0:
            raise InputError("the shutter cannot be open for a negative time")
        if not 1 <= self.shutter_samples <= MAX_SHUTTER_SAMPLES:
            raise InputError(f"shutter samples must be from 1 to {MAX_SHUTTER_SAMPLES}, not {self.shutter_samples}")

    def drawn_for(self, range: Range | None) -> Range | None:
        """The range that is asked of every output, here or by `range`."""
        if isinstance(self.range, _DefaultRange):
            return range
        if range not in (None, self.range):
            raise InputError(f"the picture's range is {self.range}, but {range} was asked for")
        return self.range

    def with_shutter(self, angle_deg: Number, fps: Number) -> "Picture":
        """This picture with motion blur. At 360 degrees the shutter is open from one frame to the next."""
        angle = parse_fraction(angle_deg, "shutter angle")
        if not 0 <= angle <= 360:
            raise InputError(f"shutter angle {angle_deg} must be from 0 to 360 degrees")
        return replace(self, shutter_s=angle / 360 / parse_fps(fps))

    def sample_times(self, time_s: Fraction) -> list[Fraction]:
        """The moments that make up the frame at `time_s`."""
        if not self.shutter_s:
            return [time_s]
        return [time_s + self.shutter_s * Fraction(i, self.shutter_samples) for i in range(self.shutter_samples)]
