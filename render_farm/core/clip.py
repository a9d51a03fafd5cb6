"""Which moments a render covers. Time is a fraction, and frame n is at n / fps."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from render_farm.core.errors import InputError

Number = Fraction | int | float | str
# Called with the frames done and the frames to do, from any thread.
Progress = Callable[[int, int], None]

DEFAULT_FPS = Fraction(60)
MAX_FPS = 1000
MAX_TIME_S = 24 * 3600

_NTSC_RATES = {
    Fraction(written): Fraction(whole * 1000, 1001)
    for written, whole in [("23.976", 24), ("23.98", 24), ("29.97", 30), ("47.952", 48), ("59.94", 60), ("119.88", 120)]
}


def as_written(value: float) -> Fraction:
    """A checked number's decimal value, so that what starts at 0.1 s is there in the frame at a tenth of a second."""
    return Fraction(str(value))


def parse_fraction(value: Number, what: str) -> Fraction:
    """Reads a number as it is written, so that 0.1 is one tenth."""
    try:
        # Fraction would spend minutes on an exponent such as 1e999999999.
        if re.search(r"[eE][+-]?\d{3}", str(value)):
            raise ValueError
        return Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{what} {value!r} is not a number") from None


def parse_fps(value: Number) -> Fraction:
    """Reads `60`, `24000/1001` or its usual short form `23.976`."""
    fps = parse_fraction(value, "frame rate")
    if not 0 < fps <= MAX_FPS:
        raise InputError(f"frame rate {value} must be above 0 and at most {MAX_FPS}")
    return _NTSC_RATES.get(fps, fps)


def parse_frames(text: str) -> range:
    """Reads `A-B`, inclusive and counted from 0, or one frame's number."""
    match = re.fullmatch(r"(\d{1,12})(?:-(\d{1,12}))?", text.strip())
    if not match:
        raise InputError(f"frames {text!r} is not FIRST-LAST, such as 0-59")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


@dataclass(frozen=True)
class Clip:
    """Consecutive frames at a rate. `offset_s` is nonzero only for a still that lies between two frames.

    A clip `is_whole` if it was selected by its duration. Only then can frames beyond its ends be out of date.
    """

    frames: range
    fps: Fraction = DEFAULT_FPS
    offset_s: Fraction = Fraction(0)
    is_whole: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        if not self.frames:
            raise InputError(f"frames {self.frames.start}-{self.frames.stop - 1} is an empty range")
        if self.frames.step != 1:
            raise InputError("a clip's frames must be consecutive")
        if self.time_of(self.frames[0]) < 0 or self.time_of(self.frames[-1]) > MAX_TIME_S:
            raise InputError(f"every frame must lie between 0 and {MAX_TIME_S} s")

    @classmethod
    def select(
        cls,
        default_duration_s: Number,
        *,
        fps: Number = DEFAULT_FPS,
        duration: Number | None = None,
        frames: range | str | None = None,
        at: Number | None = None,
    ) -> "Clip":
        """The clip that the user's options ask for: at most one of `duration`, `frames` and `at`."""
        if sum(option is not None for option in (duration, frames, at)) > 1:
            raise InputError("give only one of duration, frames and at")
        rate = parse_fps(fps)
        if frames is not None:
            return cls(parse_frames(frames) if isinstance(frames, str) else frames, rate)
        if at is not None:
            time_s = parse_fraction(at, "time")
            number = math.floor(time_s * rate)
            return cls(range(number, number + 1), rate, time_s - number / rate)
        duration_s = parse_fraction(default_duration_s if duration is None else duration, "duration")
        if duration_s <= 0:
            raise InputError(f"duration {duration} leaves no frames: it must be above 0")
        return cls(range(max(1, round(duration_s * rate))), rate, is_whole=True)

    def time_of(self, number: int) -> Fraction:
        """The time of frame `number`, in seconds."""
        return number / self.fps + self.offset_s
