"""PNG stills: 8-bit sRGB, and 16-bit PQ with `cICP`."""

import struct
import zlib

import av

from render_farm.delivery.colour.mastering import Mastering
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.video.av_frames import plane_rows, tag
from render_farm.gpu.convert import Coded

PROVENANCE_KEYWORD = b"render-farm"

_HEADER_END = 33  # The signature and IHDR.
_PIXEL_FORMATS = {(8, 3): "rgb24", (8, 4): "rgba", (16, 3): "rgb48be", (16, 4): "rgba64be"}


def encode_png(coded: Coded, signal: Signal, provenance: str, mastering: Mastering | None) -> bytes:
    (height, width), channels = coded.planes[0].shape, len(coded.planes)
    frame = av.VideoFrame(width, height, _PIXEL_FORMATS[signal.bits, channels])
    rows = plane_rows(frame, 0, f">u{signal.bits // 8}", channels)
    for channel, plane in enumerate(coded.planes):
        rows[:, channel::channels] = plane
    tag(frame, signal)
    context = av.CodecContext.create("png", "w")
    context.width, context.height, context.pix_fmt = width, height, frame.format.name
    context.thread_count = 1
    context.options = {"pred": "up", "compression_level": "3"}
    png = b"".join(map(bytes, [*context.encode(frame), *context.encode(None)]))
    added = {b"tEXt": PROVENANCE_KEYWORD + b"\0" + provenance.encode("ascii")}
    added |= mastering.png_chunks() if mastering else {}
    return b"".join([png[:_HEADER_END], *(_chunk(kind, data) for kind, data in added.items()), png[_HEADER_END:]])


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
