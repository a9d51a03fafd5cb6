"""The output formats, and how `[FORMAT:]PATH` names one."""

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

from render_farm.core.errors import InputError
from render_farm.core.picture import Range
from render_farm.delivery.colour.primaries import ACES_CG, REC709, REC2020
from render_farm.delivery.colour.signal import HDR10, HLG, SDR_VIDEO, Signal

Codec = Literal["hevc", "h264", "prores", "png", "exr"]


class Format(NamedTuple):
    """`signal.has_alpha` says that the format can hold alpha."""

    name: str
    extension: str
    codec: Codec
    signal: Signal

    @property
    def is_video(self) -> bool:
        return self.codec not in ("png", "exr")

    @property
    def range(self) -> Range:
        return "sdr" if self.signal.transfer == "srgb" else "hdr"


# The first for an extension is its default.
FORMATS = (
    Format("hdr10", ".mp4", "hevc", HDR10),
    Format("hlg", ".mp4", "hevc", HLG),
    Format("sdr", ".mp4", "h264", SDR_VIDEO),
    Format("prores", ".mov", "prores", Signal("srgb", REC709, "444", 10, has_alpha=True)),
    Format("prores-pq", ".mov", "prores", Signal("pq", REC2020, "444", 10, has_alpha=True)),
    Format("exr", ".exr", "exr", Signal("linear", REC709, "rgb", 16, has_alpha=True)),
    Format("exr-rec2020", ".exr", "exr", Signal("linear", REC2020, "rgb", 16, has_alpha=True)),
    Format("exr-acescg", ".exr", "exr", Signal("linear", ACES_CG, "rgb", 16, has_alpha=True)),
    Format("sdr", ".png", "png", Signal("srgb", REC709, "rgb", 8, has_alpha=True)),
    Format("pq", ".png", "png", Signal("pq", REC2020, "rgb", 16, has_alpha=True)),
)


def parse_output(named: str | os.PathLike[str], mp4_format: str = "hdr10") -> tuple[Format, Path]:
    """Reads `clip.mp4` or `sdr:clip.mp4`. A `Path` is only a path, whatever it holds."""
    # Two letters at least, since `C:` is a drive.
    prefixed = re.fullmatch(r"([A-Za-z][\w-]+):(.*)", named, re.DOTALL) if isinstance(named, str) else None
    path = Path(prefixed[2] if prefixed else named)
    if "\0" in str(path):
        raise InputError(f"output {named!r} is not a path")
    try:
        os.fsencode(path)
    except UnicodeEncodeError as error:
        raise InputError(f"output {named!r} cannot be a path in {error.encoding}: use a UTF-8 locale") from None
    extension = path.suffix.lower()
    fitting = {format.name: format for format in FORMATS if format.extension == extension}
    if not fitting:
        extensions = ", ".join(dict.fromkeys(format.extension for format in FORMATS))
        raise InputError(f"output {str(named)!r} must end in one of {extensions}")
    name = prefixed[1].lower() if prefixed else mp4_format if extension == ".mp4" else next(iter(fitting))
    if name not in fitting:
        raise InputError(
            f"output {named!r}: {name!r} is not a format for {extension}, which takes {', '.join(fitting)}"
        )
    return fitting[name], path
