"""A record for each output format, and how `[FORMAT:]PATH` names one. `--help` reads it, so it loads no library."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from render_farm.core.errors import InputError
from render_farm.core.picture import Range
from render_farm.core.urls import Url, is_url, path_or_url
from render_farm.delivery import codecs
from render_farm.delivery.codecs import Codec, StillCodec, VideoCodec

if TYPE_CHECKING:
    from render_farm.delivery.colour.signal import Layout, Signal, Transfer


class Format(NamedTuple):
    """`has_alpha` says that the format can hold alpha."""

    name: str
    extension: str
    codec: Codec
    transfer: "Transfer"
    primaries: str
    layout: "Layout"
    bits: int
    has_alpha: bool = False

    @property
    def signal(self) -> "Signal":
        from render_farm.delivery.colour.signal import Signal
        from render_farm.exact.primaries import NAMED

        tag = self.codec.srgb_tag if isinstance(self.codec, VideoCodec) and self.transfer == "srgb" else None
        return Signal(self.transfer, NAMED[self.primaries], self.layout, self.bits, self.has_alpha, transfer_tag=tag)

    @property
    def is_video(self) -> bool:
        """Whether one file holds all the frames."""
        return not isinstance(self.codec, StillCodec)

    @property
    def has_sound(self) -> bool:
        return isinstance(self.codec, VideoCodec)

    @property
    def has_timecode(self) -> bool:
        return self.is_linear or (isinstance(self.codec, VideoCodec) and self.codec.container.has_boxes)

    @property
    def is_linear(self) -> bool:
        return self.transfer == "linear"

    @property
    def range(self) -> Range:
        return "sdr" if self.transfer == "srgb" else "hdr"


# The first for an extension is its default.
FORMATS = (
    Format("hdr10", ".mp4", codecs.HEVC, "pq", "rec2020", "420", 10),
    Format("hlg", ".mp4", codecs.HEVC, "hlg", "rec2020", "420", 10),
    Format("sdr", ".mp4", codecs.H264, "srgb", "rec709", "420", 8),
    Format("av1", ".mp4", codecs.AV1, "pq", "rec2020", "420", 10),
    Format("av1-sdr", ".mp4", codecs.AV1, "srgb", "rec709", "420", 10),
    Format("prores", ".mov", codecs.PRORES, "srgb", "rec709", "444", 10, has_alpha=True),
    Format("prores-pq", ".mov", codecs.PRORES, "pq", "rec2020", "444", 10, has_alpha=True),
    Format("vp9", ".webm", codecs.VP9, "srgb", "rec709", "420", 8, has_alpha=True),
    Format("webp", ".webp", codecs.WEBP, "srgb", "rec709", "rgb", 8, has_alpha=True),
    Format("gif", ".gif", codecs.GIF, "srgb", "rec709", "rgb", 8),
    Format("sdr", ".png", codecs.PNG, "srgb", "rec709", "rgb", 8, has_alpha=True),
    Format("pq", ".png", codecs.PNG, "pq", "rec2020", "rgb", 16, has_alpha=True),
    Format("jpeg", ".jpg", codecs.JPEG, "srgb", "rec709", "rgb", 8),
    Format("jpeg", ".jpeg", codecs.JPEG, "srgb", "rec709", "rgb", 8),
    Format("exr", ".exr", codecs.EXR, "linear", "rec709", "rgb", 16, has_alpha=True),
    Format("exr-rec2020", ".exr", codecs.EXR, "linear", "rec2020", "rgb", 16, has_alpha=True),
    Format("exr-acescg", ".exr", codecs.EXR, "linear", "acescg", "rgb", 16, has_alpha=True),
)
BY_EXTENSION = {
    extension: {format.name: format for format in FORMATS if format.extension == extension}
    for extension in dict.fromkeys(format.extension for format in FORMATS)
}
VIDEO_CODECS = {format.codec.name: format.codec for format in FORMATS if isinstance(format.codec, VideoCodec)}
_FORMAT_WORDS = {word for format in FORMATS for word in (format.name, format.codec.name, format.extension[1:], "hdr")}
_NEARLY = 0.85


def parse_output(named: str | os.PathLike[str], mp4_format: str = "hdr10") -> tuple[Format, Path]:
    """Reads `clip.mp4` or `sdr:clip.mp4`. A `Path` is only a path, whatever it holds."""
    prefix, colon, rest = named.partition(":") if isinstance(named, str) else ("", "", "")
    prefixed = bool(colon) and _is_meant_as_format(prefix.lower(), rest)
    path = path_or_url(rest if prefixed else named)
    if "\0" in str(path):
        raise InputError(f"output {named!r} is not a path")
    try:
        os.fsencode(str(path))
    except UnicodeEncodeError as error:
        raise InputError(f"output {named!r} cannot be a path in {error.encoding}: use a UTF-8 locale") from None
    if isinstance(path, Url) and str(path) != path.address:
        raise InputError(f"output {path}: keep credentials and options out of the address, and in the environment")
    extension = path.suffix.lower()
    if not (fitting := BY_EXTENSION.get(extension)):
        raise InputError(f"output {str(named)!r} must end in one of {', '.join(BY_EXTENSION)}")
    name = prefix.lower() if prefixed else mp4_format if extension == ".mp4" else next(iter(fitting))
    if name == "sdr" and len(fitting) == 1:  # Which the only format for the extension is.
        name = next(iter(fitting))
    if name not in fitting:
        raise InputError(
            f"output {named!r}: {name!r} is not a format for {extension}, which takes {', '.join(fitting)}. "
            "If it is part of the file's name, put ./ before it"
        )
    return fitting[name], path


def _is_meant_as_format(prefix: str, rest: str) -> bool:
    """Slips count, so that they are refused. Anything else before a colon is part of the file's name."""
    import difflib

    if difflib.get_close_matches(prefix, _FORMAT_WORDS, 1, _NEARLY):
        return True
    if not re.fullmatch(r"[\w-]{2,}", prefix) or isinstance(path_or_url(f"{prefix}:{rest}"), Url):
        return False
    starts_a_path = is_url(rest) or rest.lstrip(".~").startswith("/")
    return starts_a_path or (prefix.partition("-")[0] in _FORMAT_WORDS and not rest[:1].isdigit())
