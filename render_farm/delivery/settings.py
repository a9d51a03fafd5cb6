"""The controls over how frames are delivered. None of them changes a frame itself."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from render_farm.core.clip import DEFAULT_FPS, MAX_TIME_S, parse_fraction
from render_farm.core.errors import InputError
from render_farm.core.picture import FULL_HD, REFERENCE_WHITE_NITS, Size

PQ_PEAK_NITS = 10000.0
DEFAULT_PEAK_NITS = 1000.0

QUALITIES = ("draft", "compact", "standard", "upload", "high", "master")
PRESETS = ("ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow")
DISPLAYS = ("p3", "rec2020", "rec709")
# Those that old readers can open too. The last four lose detail.
EXR_COMPRESSIONS = ("zip", "zips", "piz", "rle", "pxr24", "none", "b44", "b44a", "dwaa", "dwab")

_MAX_CRF = 51
_LEAST_MAX_BYTES = 1000
_MAX_FIRST_FRAME = 10**9


class Target(NamedTuple):
    """Where a clip is going: defaults that suit it, then what it refuses."""

    size: Size = FULL_HD
    fps: Fraction = DEFAULT_FPS
    mp4_format: str = "hdr10"
    quality: str = "standard"
    audio_bits_per_s: int = 256_000
    allows_edit_list: bool = True
    fps_limits: tuple[int, int] | None = None
    max_width_px: int | None = None
    loops: bool = False


TARGETS = {
    "youtube-hdr": Target(Size(3840, 2160), quality="upload", audio_bits_per_s=384_000, allows_edit_list=False),
    "social": Target(Size(1080, 1920), Fraction(30), "sdr", "high", 128_000, False, (23, 60), 1920),
    "web": Target(Size(1280, 720), Fraction(30), "sdr", "compact", 128_000, loops=True),
}


@dataclass(frozen=True)
class Music:
    """A local audio file. At the scene's time 0 it is `offset_s` in; a negative offset makes it start later."""

    path: Path
    offset_s: Fraction = Fraction(0)
    fade_in_s: Fraction = Fraction(0)
    fade_out_s: Fraction = Fraction(0)
    gain_db: float = 0.0

    def __post_init__(self) -> None:
        if abs(self.offset_s) > MAX_TIME_S:
            raise InputError(f"the audio offset must be within {MAX_TIME_S} s of 0")
        if not all(0 <= fade_s <= MAX_TIME_S for fade_s in (self.fade_in_s, self.fade_out_s)):
            raise InputError(f"an audio fade must last from 0 to {MAX_TIME_S} s")
        if not -96 <= self.gain_db <= 24:
            raise InputError(f"an audio gain of {self.gain_db:g} dB must be from -96 to 24")


def music_of(paths: Sequence[Path], written: Mapping[str, Sequence[str]]) -> tuple[Music, ...]:
    """`written` has the offsets, fades in, fades out and gains, each under its option's name: one, or one a file."""
    for name, values in written.items():
        if values and not paths:
            raise InputError(f"{name} needs audio")
        if len(values) not in (0, 1, len(paths)):
            raise InputError(f"{name} has {len(values)} values: give one, or one for each of {len(paths)} audio files")
    tracks = []
    for index, path in enumerate(paths):
        offset_s, fade_in_s, fade_out_s, gain_db = (
            parse_fraction(v[index % len(v)] if v else 0, name) for name, v in written.items()
        )
        tracks.append(Music(path, offset_s, fade_in_s, fade_out_s, float(gain_db)))
    return tuple(tracks)


@dataclass(frozen=True)
class Delivery:
    """`None` leaves a choice to the target, the quality or the source. Each output takes what applies to it."""

    peak_nits: float = DEFAULT_PEAK_NITS
    display: str = "p3"
    white_nits: float | None = None
    quality: str | None = None
    crf: float | None = None
    preset: str | None = None
    dither: bool = True
    exr_compression: str = "zip"
    target: str | None = None
    music: Music | Sequence[Music] | None = None
    loudness_lufs: float | None = None
    mute: bool = False  # Leaves out the scene's own sound.
    max_bytes: int | None = None
    encoder: str | None = None
    first_frame: int | None = None  # The number that the scene's frame 0 has in files.
    timecode: str | None = None  # Of the scene's frame 0.
    passes: bool = False

    def __post_init__(self) -> None:
        _check_choice("display", self.display, DISPLAYS)
        _check_choice("quality", self.quality, QUALITIES)
        _check_choice("encoder preset", self.preset, PRESETS)
        _check_choice("EXR compression", self.exr_compression, EXR_COMPRESSIONS)
        _check_choice("target", self.target, TARGETS)
        if not 1 <= self.reference_white_nits <= self.peak_nits <= PQ_PEAK_NITS:
            raise InputError(
                f"reference white ({self.reference_white_nits:g} nits) must be at least 1, and the peak "
                f"({self.peak_nits:g} nits) from there to {PQ_PEAK_NITS:g}"
            )
        if self.crf is not None and not 1 <= self.crf <= _MAX_CRF:
            raise InputError(f"CRF {self.crf:g} must be from 1 to {_MAX_CRF}")
        if self.max_bytes is not None and self.max_bytes < _LEAST_MAX_BYTES:
            raise InputError(f"a size limit of {self.max_bytes} bytes leaves no room: give a unit, as in 10MB")
        if self.max_bytes is not None and self.crf is not None:
            raise InputError("a size limit chooses the CRF: give only one of them")
        if not 0 <= (self.first_frame or 0) <= _MAX_FIRST_FRAME:
            raise InputError(f"the first frame's number must be from 0 to {_MAX_FIRST_FRAME}")
        if self.loudness_lufs is not None and not -50 <= self.loudness_lufs <= -5:
            raise InputError(f"a loudness of {self.loudness_lufs:g} LUFS must be from -50 to -5")

    @property
    def tracks(self) -> tuple[Music, ...]:
        return (self.music,) if isinstance(self.music, Music) else tuple(self.music or ())

    @property
    def reference_white_nits(self) -> float:
        return float(REFERENCE_WHITE_NITS if self.white_nits is None else self.white_nits)

    @property
    def destination(self) -> Target:
        return TARGETS[self.target] if self.target else Target()


def parse_bytes(text: str) -> int:
    """Reads `10MB`, `2.5 GB` or `8MiB`. A megabyte is a million bytes."""
    if not (match := re.fullmatch(r"(\d{1,15}(?:\.\d{1,15})?) *(?:([kmg])(i?))?b?", text.strip().lower(), re.ASCII)):
        raise InputError(f"size limit {text!r} is not a number of bytes, such as 10MB")
    return int(Fraction(match[1]) * math.prod([1024 if match[3] else 1000] * " kmg".index(match[2] or " ")))


def _check_choice(what: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{what} {value!r} is not one of {', '.join(choices)}")
