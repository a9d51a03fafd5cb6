"""How phones store HDR: an SDR photograph, and a second small picture that says how much brighter each part was."""

import io
import re
import struct
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.exact.maths import exp2, power

APPLE_GAIN_MAP = "urn:com:apple:photo:2020:aux:hdrgainmap"

_ISO_LABEL = b"urn:iso:std:iso:ts:21496:-1\0"
_MOST_STOPS = 8
_SIGNAL = np.arange(256) / 255
# Adobe's names, with their defaults, in the order of ISO 21496-1.
_XMP_FIELDS = {"GainMapMin": 0.0, "GainMapMax": 0.0, "Gamma": 1.0, "OffsetSDR": 1 / 64, "OffsetHDR": 1 / 64}


class GainMap(NamedTuple):
    codes: Array  # Bytes of (rows, columns, 1 or 3).
    gains: F32  # (3, 256): for each channel and code.
    offsets: F32  # (3, 2): added before the gain, and taken off after it.

    def applied(self, channel: int, light: F32) -> F32:
        """To one channel of a picture of the map's size, in that picture's own primaries."""
        gain = self.gains[channel].take(self.codes[..., channel % self.codes.shape[2]])
        before, after = self.offsets[channel]
        return np.asarray(np.maximum((light + before) * gain - after, 0))

    def enlarged(self, rows: int, columns: int) -> "GainMap":
        from PIL import Image

        image = Image.fromarray(self.codes if self.codes.shape[2] > 1 else self.codes[..., 0])
        return self._replace(codes=np.atleast_3d(np.asarray(image.resize((columns, rows), Image.Resampling.BILINEAR))))


def jpeg_gain_map(data: bytes, exif: bytes) -> GainMap | None:
    """From a second JPEG after the first, which is known by its label."""
    from PIL import Image

    place = max(map(data.rfind, (_ISO_LABEL, b"hdrgm:GainMapMax", APPLE_GAIN_MAP.encode())))
    if (start := data.rfind(b"\xff\xd8\xff", 0, max(place, 0))) <= 0 or b"\xff\xd9" not in data[:start]:
        return None
    second, image = data[start:], Image.open(io.BytesIO(data[start:]), formats=["JPEG"])
    if image.width * image.height > 1 << 26:
        return None
    codes = np.atleast_3d(np.asarray(image if image.mode == "L" else image.convert("RGB")))
    if (fields := _iso_fields(second) if _ISO_LABEL in second else _xmp_fields(second)) is None:
        return apple_gain_map(codes, exif) if APPLE_GAIN_MAP.encode() in second else None
    least, most, gamma = fields.T[:3, :, None]
    stops = least + (most - least) * power(np.tile(_SIGNAL, (3, 1)), 1 / gamma.clip(0.01, 100))
    return GainMap(
        codes,
        exp2(stops.clip(-_MOST_STOPS, _MOST_STOPS)).astype(np.float32),
        fields[:, 3:].clip(-1, 1).astype(np.float32),
    )


def _iso_fields(jpeg: bytes) -> F64 | None:
    """A row of `_XMP_FIELDS` for each channel. None unless the map leads from SDR to HDR."""
    start = jpeg.index(_ISO_LABEL) + len(_ISO_LABEL)
    version, flags, base_stops = struct.unpack_from(">H2xBI", jpeg, start)
    if version or base_stops or flags & 0x3F:
        return None
    fractions = np.frombuffer(jpeg, ">i4", 30 if flags & 0x80 else 10, start + 21).reshape(-1, 5, 2)
    return np.broadcast_to(fractions[..., 0] / np.maximum(fractions[..., 1].astype(np.uint32), 1), (3, 5))


def _xmp_fields(jpeg: bytes) -> F64 | None:
    if b"hdrgm:GainMapMax" not in jpeg or b'BaseRenditionIsHDR="True"' in jpeg:
        return None
    fields = np.tile(list(_XMP_FIELDS.values()), (3, 1))
    for column, name in enumerate(_XMP_FIELDS):
        if found := re.search(rf'hdrgm:{name}(="[^"]*|>.*?</hdrgm)'.encode(), jpeg[: 1 << 16], re.DOTALL):
            fields[:, column] = list(map(float, re.findall(rb"-?[0-9.]{1,30}(?:e-[0-9]+)?", found[1])))
    return fields


def apple_gain_map(codes: Array, exif: bytes) -> GainMap | None:
    """By Apple's "Applying Apple HDR effect to your photos". Two numbers of its maker note give the headroom."""
    if (start := exif.find(b"Apple iOS\0")) < 0:
        return None
    note, values = exif[start:], {33: 0.0, 48: 0.0}  # Older phones leave the second out.
    for tag, kind, _, offset in struct.iter_unpack(">HHII", note[16 : 16 + 12 * int.from_bytes(note[14:16])]):
        if tag in values and kind == 10:
            numerator, denominator = struct.unpack_from(">ii", note, offset)
            values[tag] = numerator / denominator
    if not any(values.values()):
        return None
    (steep, top), (slow, rest) = ((20, 1.8), (0.101, 1.601)) if values[33] < 1 else ((70, 3.0), (0.303, 2.303))
    stops = top - steep * values[48] if values[48] <= 0.01 else rest - slow * values[48]
    share = np.where(_SIGNAL < 0.081, _SIGNAL / 4.5, power((_SIGNAL + 0.099) / 1.099, 1 / 0.45))
    gains = 1 + (exp2(min(max(stops, 0.0), _MOST_STOPS)) - 1) * share
    return GainMap(codes[..., :1], np.tile(gains, (3, 1)).astype(np.float32), np.zeros((3, 2), np.float32))
