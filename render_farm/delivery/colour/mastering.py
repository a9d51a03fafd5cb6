"""HDR10's static metadata (SMPTE ST 2086 and CTA-861.3), as MP4 boxes and PNG chunks hold it."""

import math
import struct
from typing import NamedTuple

from render_farm.exact.primaries import Primaries, Xy
from render_farm.gpu.convert.converter import LightLevels

_CHROMATICITY_STEPS, _STEPS_PER_NIT = 50_000, 10_000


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

    def _volume(self, *points: Xy) -> bytes:
        steps = (round(value * _CHROMATICITY_STEPS) for point in points for value in point)
        return struct.pack(">8H2I", *steps, round(self.peak_nits * _STEPS_PER_NIT), 1)
