"""PNG stills: 8-bit sRGB, and 16-bit PQ with `cICP`. ISA-L deflates them, several times as fast as a PNG library."""

import struct
import zlib
from collections.abc import Iterator

import numpy as np

from render_farm.core.arrays import Array
from render_farm.delivery.colour.mastering import Mastering
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.deflate import deflate
from render_farm.gpu.convert.converter import Coded

PROVENANCE_KEYWORD = b"render-farm"

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {3: 2, 4: 6}  # By the number of channels.
_RELATIVE_COLORIMETRIC = b"\x01"
_FILTER_UP = 2
_STRIP_ROWS = 128  # Few enough to stay in the cache, and enough that workers seldom queue for Python's lock.


def encode_png(
    coded: Coded, signal: Signal, provenance: str, mastering: Mastering | None, encoding: None = None
) -> bytes:
    height, width = coded.planes[0].shape
    chunks = {b"IHDR": struct.pack(">2I2B3x", width, height, signal.bits, _COLOUR_TYPES[len(coded.planes)])}
    if signal.transfer == "srgb":
        chunks[b"sRGB"] = _RELATIVE_COLORIMETRIC
    else:
        chunks[b"cICP"] = bytes([*signal.tags[:3], 1])  # The last byte says full range.
    chunks[b"tEXt"] = PROVENANCE_KEYWORD + b"\0" + provenance.encode("ascii")
    chunks |= mastering.png_chunks() if mastering else {}
    chunks |= {b"IDAT": deflate(_filtered_strips(coded.planes, signal.bits)), b"IEND": b""}
    return b"".join([_SIGNATURE, *(_chunk(kind, data) for kind, data in chunks.items())])


def _filtered_strips(planes: tuple[Array, ...], bits: int) -> Iterator[Array]:
    height, width = planes[0].shape
    samples = np.zeros((1 + _STRIP_ROWS, width, len(planes)), f">u{bits // 8}")  # The first row is the one above.
    rows = samples.view(np.uint8).reshape(len(samples), -1)
    filtered = np.full((_STRIP_ROWS, 1 + rows.shape[1]), _FILTER_UP, np.uint8)
    for top in range(0, height, _STRIP_ROWS):
        count = min(_STRIP_ROWS, height - top)
        for channel, plane in enumerate(planes):
            samples[1 : 1 + count, :, channel] = plane[top : top + count]
        np.subtract(rows[1:], rows[:-1], out=filtered[:, 1:])
        yield filtered[:count]
        rows[0] = rows[-1]


def png_chunks(png: bytes) -> list[tuple[bytes, bytes]]:
    """The kind and content of each chunk, up to the first that is damaged or cut short."""
    chunks, at = [], 8
    while at + 12 <= len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        data = png[at + 8 : at + 8 + size]
        if png[at : at + 12 + size] != _chunk(kind, data):
            break
        chunks.append((kind, data))
        at += 12 + size
    return chunks


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
