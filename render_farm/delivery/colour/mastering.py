"""HDR10's static metadata (SMPTE ST 2086 and CTA-861.3), as HEVC messages, MP4 boxes and PNG chunks hold it."""

import math
import re
import struct
from typing import NamedTuple

from render_farm.exact.primaries import Primaries, Xy
from render_farm.gpu.convert.converter import LightLevels

_CHROMATICITY_STEPS, _STEPS_PER_NIT = 50_000, 10_000
_SEI_HEAD, _SEI_DISPLAY, _SEI_LEVELS = b"\0\0\0\1\x4e\x01", 137, 144


class Mastering(NamedTuple):
    """The display that a clip was made for, and the light that was measured in it."""

    display: Primaries
    peak_nits: float
    light: LightLevels

    def boxes(self) -> dict[bytes, bytes]:
        red, green, blue, white = self.display
        return {b"mdcv": self._volume(green, blue, red, white), b"clli": struct.pack(">2H", *self.light.whole_nits)}

    def png_chunks(self) -> dict[bytes, bytes]:
        levels = (max(1, math.ceil(nits * _STEPS_PER_NIT)) for nits in self.light)
        return {b"mDCV": self._volume(*self.display), b"cLLI": struct.pack(">2I", *levels)}

    def messages(self, syntax: str | None) -> bytes:
        """For a bitstream: two prefix SEI units with start codes."""
        boxes = self.boxes()
        return _sei(_SEI_DISPLAY, boxes[b"mdcv"]) + _sei(_SEI_LEVELS, boxes[b"clli"]) if syntax else b""

    def _volume(self, *points: Xy) -> bytes:
        steps = (round(value * _CHROMATICITY_STEPS) for point in points for value in point)
        return struct.pack(">8H2I", *steps, round(self.peak_nits * _STEPS_PER_NIT), 1)


def _sei(kind: int, payload: bytes) -> bytes:
    body = bytes([kind, len(payload)]) + payload + b"\x80"
    return _SEI_HEAD + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", body)
