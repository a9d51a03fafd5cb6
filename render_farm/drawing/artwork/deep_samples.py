"""Samples of more than 8 bits, which Pillow would cut short, through FFmpeg's decoders."""

import io
from typing import Any

import av
import numpy as np

from render_farm.core.arrays import Array

# The shares of red and blue in luma, by the matrix's code point in H.273.
_LUMA_SHARES = {1: (0.2126, 0.0722), **dict.fromkeys([2, 5, 6], (0.299, 0.114)), 9: (0.2627, 0.0593)}
_FULL_RANGE = 2


def widened(codes: Array, bits: int) -> Array:
    """To 16 bits, with white still white."""
    largest = (1 << bits) - 1
    return ((np.arange(largest + 1) * 65535 + largest // 2) // largest).astype(np.uint16).take(codes, mode="clip")


def decode_rgb(data: bytes, codec: str) -> Array:
    """A PNG's or TIFF's grey or colour and any alpha, as (rows, columns, channels) of 16 bits."""
    decoder: Any = av.CodecContext.create(codec, "r")
    decoder.options = {"err_detect": "explode"} if codec == "png" else {}  # For TIFF, any unknown tag would count.
    frames = [*decoder.decode(av.Packet(data)), *decoder.decode(None)]
    if not frames:
        raise ValueError("it holds no picture")
    return np.dstack([widened(plane, frames[0].format.components[0].bits) for plane in _channels(frames[0])])


def avif_coding(data: bytes) -> tuple[int, int, int]:
    """Its bits a sample, and the code points of its primaries and its transfer curve."""
    with av.open(io.BytesIO(data), "r", format="mov") as file:
        coding: Any = file.streams.video[0].codec_context
        return coding.format.components[0].bits, coding.color_primaries, coding.color_trc


def decode_avif(data: bytes, size: tuple[int, int]) -> Array | None:
    """RGB of 16 bits. None for a picture that is a grid of tiles."""
    with av.open(io.BytesIO(data), "r", format="mov") as file:
        frame: Any = next(file.decode(video=0))
    if (frame.width, frame.height) != size:
        return None
    bits, planes = frame.format.components[0].bits, _channels(frame)
    if frame.format.is_rgb:
        return widened(np.dstack(planes), bits)
    if frame.colorspace not in _LUMA_SHARES:
        raise NotImplementedError(f"the Y'CbCr matrix {frame.colorspace} (ITU-T H.273)")
    red_share, blue_share = _LUMA_SHARES[frame.colorspace]
    step, largest = 1 << bits - 8, (1 << bits) - 1
    black, span, chroma_span = (
        (0, largest, largest) if frame.color_range == _FULL_RANGE else (16 * step, 219 * step, 224 * step)
    )
    luma = (planes[0].astype(np.float32) - black) / span
    blue, red = [
        luma + _enlarged(plane.astype(np.float32) - 128 * step, luma.shape) * (2 * (1 - share) / chroma_span)
        for plane, share in zip(planes[1:], (blue_share, red_share), strict=False)
    ] or (luma, luma)
    green = (luma - red * red_share - blue * blue_share) / (1 - red_share - blue_share)
    return np.dstack([np.rint(channel.clip(0, 1) * 65535).astype(np.uint16) for channel in (red, green, blue)])


def _channels(frame: Any) -> list[Array]:
    """In the order RGBA or Y'CbCr, as the decoder left them: its own conversions differ between CPUs."""
    layout = frame.format
    if not 8 < layout.components[0].bits <= 16:
        raise NotImplementedError(f"samples of the kind {layout.name}")
    kind, packed = ">u2" if layout.is_big_endian else "<u2", len(layout.components) // len(frame.planes)
    planes = [np.frombuffer(plane, kind).reshape(plane.height, -1)[:, : plane.width * packed] for plane in frame.planes]
    return [planes[part.plane][:, part.index % packed :: packed] for part in layout.components]


def _enlarged(chroma: Array, shape: tuple[int, ...]) -> Array:
    """Bilinear, with each sample in the middle of its pixels."""
    for axis, length in enumerate(shape):
        if chroma.shape[axis] < length:
            near = np.arange(length) // 2
            far = near + np.arange(length) % 2 * 2 - 1
            chroma = chroma.take(near, axis) * 0.75 + chroma.take(far, axis, mode="clip") * 0.25
    return chroma
