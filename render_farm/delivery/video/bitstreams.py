"""What is known only once a clip is whole, written into its bitstream: the level that it needs, and its light.

An encoder at a fixed quality states a level from the size and frame rate alone. Holding it to that level's bit rate
would make its bytes vary from run to run, so the level is raised to fit instead.
"""

import re
import struct
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

# The content of the `mdcv` and `clli` boxes.
LightBoxes = Mapping[bytes, bytes]


class Level(NamedTuple):
    code: int
    is_high_tier: bool
    megabits_per_s: float
    buffer_megabits: float

    def holds(self, frame_bytes: Sequence[int], fps: Fraction) -> bool:
        """Whether the mean rate is within the level's, and a decoder's buffer, filled at that rate, never runs dry."""
        full, refill = self.buffer_megabits * 125_000, self.megabits_per_s * 125_000 / float(fps)
        held = full
        for size in frame_bytes:
            if size > held:
                return False
            held = min(full, held - size + refill)
        return sum(frame_bytes) <= refill * len(frame_bytes)


class Bitstream(NamedTuple):
    """`headers` are the parameter sets, as they start a bare stream. `record` is the MP4 box that describes them."""

    demuxer: str
    levels: tuple[Level, ...]
    headers_of: Callable[[bytes, bytes], bytes]  # From an encoder's extradata and first packet.
    level_in_headers: Callable[[bytes], tuple[int, bool]]
    level_in_record: Callable[[bytes], tuple[int, bool]]
    with_level: Callable[[bytes, Level], bytes]
    light_messages: Callable[[LightBoxes], bytes] | None

    def fitted(self, headers: bytes, frame_bytes: Sequence[int], fps: Fraction) -> bytes | None:
        """The headers with the lowest level, from theirs up, that holds these frames, or None if none does."""
        stated = self.level_in_headers(headers)
        level = next((each for each in self.levels if each[:2] >= stated and each.holds(frame_bytes, fps)), None)
        return level and (headers if level[:2] == stated else self.with_level(headers, level))


def _tiers(*rows: tuple[int, *tuple[float, ...]]) -> tuple[Level, ...]:
    """From each level's code and its tiers' rates, for standards whose buffer holds one second."""
    return tuple(Level(code, bool(tier), rate, rate) for code, *rates in rows for tier, rate in enumerate(rates))


_START = b"\0\0\1"
_UNBOUNDED = float("inf")


def _extradata(extradata: bytes, first_packet: bytes) -> bytes:
    return extradata


def _escaped(unit: bytes) -> bytes:
    return re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", unit)


# Where the profile, tier and level start, by the first byte of a video or a sequence parameter set.
_HEVC_PROFILE_AT = {0x40: 6, 0x42: 3}


def _hevc_level(headers: bytes) -> tuple[int, bool]:
    profile = headers[headers.index(_START + b"\x42") + 3 :].replace(b"\0\0\3", b"\0\0")[_HEVC_PROFILE_AT[0x42] :]
    return profile[11], bool(profile[0] & 0x20)


def _hevc_record_level(record: bytes) -> tuple[int, bool]:
    return record[12], bool(record[1] & 0x20)


def _hevc_with_level(headers: bytes, level: Level) -> bytes:
    units = [unit.rstrip(b"\0") for unit in headers.split(_START)[1:]]
    for index, unit in enumerate(units):
        if at := _HEVC_PROFILE_AT.get(unit[0]):
            plain = bytearray(unit.replace(b"\0\0\3", b"\0\0"))
            plain[at], plain[at + 11] = plain[at] & ~0x20 | 0x20 * level.is_high_tier, level.code
            units[index] = _escaped(bytes(plain))
    return b"".join(b"\0" + _START + unit for unit in units)


def _hevc_light(boxes: LightBoxes) -> bytes:
    """Prefix SEI messages."""
    kinds = {b"mdcv": 137, b"clli": 144}
    bodies = (bytes([kinds[box], len(content)]) + content + b"\x80" for box, content in boxes.items())
    return b"".join(b"\0" + _START + b"\x4e\x01" + _escaped(body) for body in bodies)


def _h264_level_at(headers: bytes) -> int:
    return next(re.finditer(b"\0\0\1[\x27\x47\x67]", headers)).end() + 2


def _h264_level(headers: bytes) -> tuple[int, bool]:
    return headers[_h264_level_at(headers)], False


def _h264_record_level(record: bytes) -> tuple[int, bool]:
    return record[3], False


def _h264_with_level(headers: bytes, level: Level) -> bytes:
    at = _h264_level_at(headers)
    return headers[:at] + bytes([level.code]) + headers[at + 1 :]


def _av1_headers(extradata: bytes, first_packet: bytes) -> bytes:
    """The sequence header that the frames carry, which SVT-AV1's extradata does not match."""
    units = first_packet.removeprefix(b"\x12\0")
    return units[: 2 + units[1]]


def _av1_level(headers: bytes) -> tuple[int, bool]:
    if headers[2] & 0x04:  # Timing information comes first, and moves the level. Such a stream is left as it is.
        return 31, False
    return headers[5] >> 3, headers[5] >> 3 > 7 and bool(headers[5] & 0x04)


def _av1_record_level(record: bytes) -> tuple[int, bool]:
    return record[1] & 31, bool(record[2] & 0x80)


def _av1_with_level(headers: bytes, level: Level) -> bytes:
    bits = "".join(f"{byte:08b}" for byte in headers[2:]).rstrip("0")
    # Only levels from 4.0 up are followed by a tier.
    tier = f"{level.is_high_tier:d}" if level.code > 7 else ""
    bits = f"{bits[:24]}{level.code:05b}{tier}{bits[29 + (_av1_level(headers)[0] > 7) :]}"
    size = -(-len(bits) // 8)
    return bytes([headers[0], size]) + int(bits.ljust(8 * size, "0"), 2).to_bytes(size)


def _av1_light(boxes: LightBoxes) -> bytes:
    """Metadata units, which hold the display in other steps and another order than the box does."""
    *steps, peak, black = struct.unpack(">8H2I", boxes[b"mdcv"])
    points = (round(step * 65536 / 50_000) for step in (*steps[4:6], *steps[:4], *steps[6:]))
    display = struct.pack(">8H2I", *points, round(peak * 256 / 10_000), round(black * 16384 / 10_000))
    return b"".join(bytes([0x2A, len(body) + 1]) + body + b"\x80" for body in (b"\1" + boxes[b"clli"], b"\2" + display))


# ITU-T H.265, tables A.8 and A.9. Level 8.5 has no limits.
HEVC_STREAM = Bitstream(
    "hevc",
    (
        Level(30, False, 0.128, 0.35),
        *_tiers((60, 1.5), (63, 3), (90, 6), (93, 10), (120, 12, 30), (123, 20, 50), (150, 25, 100), (153, 40, 160)),
        *_tiers((156, 60, 240), (180, 60, 240), (183, 120, 480), (186, 240, 800)),
        Level(255, True, _UNBOUNDED, _UNBOUNDED),
    ),
    _extradata,
    _hevc_level,
    _hevc_record_level,
    _hevc_with_level,
    _hevc_light,
)
# ITU-T H.264, table A-1, with the High profile's quarter more.
H264_STREAM = Bitstream(
    "h264",
    tuple(
        Level(code, False, 1.25 * rate, 1.25 * buffer)
        for code, rate, buffer in zip(
            (10, 11, 12, 13, 20, 21, 22, 30, 31, 32, 40, 41, 42, 50, 51, 52, 60, 61, 62),
            (0.064, 0.192, 0.384, 0.768, 2, 4, 4, 10, 14, 20, 20, 50, 50, 135, 240, 240, 240, 480, 800),
            (0.175, 0.5, 1, 2, 2, 4, 4, 10, 14, 20, 25, 62.5, 62.5, 135, 240, 240, 240, 480, 800),
            strict=True,
        )
    ),
    _extradata,
    _h264_level,
    _h264_record_level,
    _h264_with_level,
    None,
)
# The AV1 specification, annex A. Level 31 has no limits.
AV1_STREAM = Bitstream(
    "obu",
    (
        *_tiers((0, 1.5), (1, 3), (4, 6), (5, 10), (8, 12, 30), (9, 20, 50), (12, 30, 100), (13, 40, 160)),
        *_tiers((14, 60, 240), (15, 60, 240), (16, 60, 240), (17, 100, 480), (18, 160, 800), (19, 160, 800)),
        Level(31, False, _UNBOUNDED, _UNBOUNDED),
    ),
    _av1_headers,
    _av1_level,
    _av1_record_level,
    _av1_with_level,
    _av1_light,
)
