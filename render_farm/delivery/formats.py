"""A record for each output format, and how `[FORMAT:]PATH` names one. `--help` reads it, so it loads no library."""

import difflib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from render_farm.core.errors import InputError
from render_farm.core.picture import Range
from render_farm.delivery.codecs import EXR, H264, HEVC, PNG, PRORES, Codec, VideoCodec
from render_farm.delivery.settings import Delivery

if TYPE_CHECKING:
    from render_farm.delivery.colour.signal import Layout, Signal, Transfer


class Format(NamedTuple):
    """`has_alpha` says that the format can hold alpha."""

    name: str
    extension: str
    coding: Codec
    transfer: "Transfer"
    primaries: str
    layout: "Layout"
    bits: int
    has_alpha: bool = False

    @property
    def signal(self) -> "Signal":
        from render_farm.delivery.colour.signal import NAMED, Signal

        return Signal(self.transfer, NAMED[self.primaries], self.layout, self.bits, self.has_alpha)

    @property
    def codec(self) -> str:
        return self.coding.name

    @property
    def is_video(self) -> bool:
        return isinstance(self.coding, VideoCodec)

    @property
    def is_linear(self) -> bool:
        return self.transfer == "linear"

    @property
    def range(self) -> Range:
        return "sdr" if self.transfer == "srgb" else "hdr"

    @property
    def version(self) -> int:
        return self.coding.version

    @property
    def libraries(self) -> tuple[str, ...]:
        return self.coding.libraries

    @property
    def most_bytes_per_pixel(self) -> float:
        return self.coding.most_bytes_per_pixel

    def memory_bytes_per_pixel(self, delivery: Delivery) -> float:
        factor = self.coding.memory_factor(delivery) if isinstance(self.coding, VideoCodec) else 1
        return self.coding.memory_bytes_per_pixel * factor


# The first for an extension is its default.
FORMATS = (
    Format("hdr10", ".mp4", HEVC, "pq", "rec2020", "420", 10),
    Format("hlg", ".mp4", HEVC, "hlg", "rec2020", "420", 10),
    Format("sdr", ".mp4", H264, "srgb", "rec709", "420", 8),
    Format("prores", ".mov", PRORES, "srgb", "rec709", "444", 10, has_alpha=True),
    Format("prores-pq", ".mov", PRORES, "pq", "rec2020", "444", 10, has_alpha=True),
    Format("sdr", ".png", PNG, "srgb", "rec709", "rgb", 8, has_alpha=True),
    Format("pq", ".png", PNG, "pq", "rec2020", "rgb", 16, has_alpha=True),
    Format("exr", ".exr", EXR, "linear", "rec709", "rgb", 16, has_alpha=True),
    Format("exr-rec2020", ".exr", EXR, "linear", "rec2020", "rgb", 16, has_alpha=True),
    Format("exr-acescg", ".exr", EXR, "linear", "acescg", "rgb", 16, has_alpha=True),
)
BY_EXTENSION = {
    extension: {format.name: format for format in FORMATS if format.extension == extension}
    for extension in dict.fromkeys(format.extension for format in FORMATS)
}
VIDEO_CODECS = {format.codec: format.coding for format in FORMATS if isinstance(format.coding, VideoCodec)}
_FORMAT_WORDS = {word for format in FORMATS for word in (format.name, format.codec, format.extension[1:], "hdr")}
_NEARLY = 0.85


def parse_output(named: str | os.PathLike[str], mp4_format: str = "hdr10") -> tuple[Format, Path]:
    """Reads `clip.mp4` or `sdr:clip.mp4`. A `Path` is only a path, whatever it holds."""
    prefix, colon, rest = named.partition(":") if isinstance(named, str) else ("", "", "")
    # What is nearly a format's name is a slip, and is refused below. Anything else is part of the file's name.
    prefixed = bool(colon and difflib.get_close_matches(prefix.lower(), _FORMAT_WORDS, 1, _NEARLY))
    if isinstance(named, str) and re.match(r"[A-Za-z][\w+.-]+://", rest if prefixed else named):
        raise InputError(f"output {named!r} is an address, and only local files can be written")
    path = Path(rest if prefixed else named)
    if "\0" in str(path):
        raise InputError(f"output {named!r} is not a path")
    try:
        os.fsencode(path)
    except UnicodeEncodeError as error:
        raise InputError(f"output {named!r} cannot be a path in {error.encoding}: use a UTF-8 locale") from None
    extension = path.suffix.lower()
    if not (fitting := BY_EXTENSION.get(extension)):
        raise InputError(f"output {str(named)!r} must end in one of {', '.join(BY_EXTENSION)}")
    name = prefix.lower() if prefixed else mp4_format if extension == ".mp4" else next(iter(fitting))
    if name not in fitting:
        raise InputError(
            f"output {named!r}: {name!r} is not a format for {extension}, which takes {', '.join(fitting)}. "
            "If it is part of the file's name, put ./ before it"
        )
    return fitting[name], path
