"""Makes a scene that was built in Python into what its TOML would have given."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.exact.hashes import digest
from render_farm.scene.assets import MAX_FILE_BYTES, Asset, HeldFileName
from render_farm.scene.overrides import Step, format_path

_PIXEL_FORMATS = {1: ("gray", "gray16be"), 3: ("rgb24", "rgb48be"), 4: ("rgba", "rgba64be")}


def as_document(value: Any, place: tuple[Step, ...] = ()) -> Any:
    """Bytes and pictures become the names of files that are held in memory. None leaves a key out."""
    if isinstance(value, np.generic):
        # A float32 0.1 is meant as 0.1.
        value = float(str(value)) if isinstance(value, np.floating) else value.item()
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(k): as_document(member, (*place, str(k))) for k, member in value.items() if member is not None}
    if isinstance(value, np.ndarray) and (value.ndim == 3 or (value.ndim == 2 and value.dtype == np.uint8)):
        return _picture(np.atleast_3d(value), place)
    if isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim):
        return [as_document(member, (*place, index)) for index, member in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return _held(data := bytes(value), digest([data]), place)
    if hasattr(value, "__float__"):  # A Fraction or a Decimal.
        return float(value)
    raise InputError(
        f"{format_path(place)}: a scene cannot hold a {type(value).__name__}: give a picture as an array or as bytes"
    )


def _held(data: bytes, content_digest: str, place: tuple[Step, ...]) -> HeldFileName:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{format_path(place)} is over the limit of {MAX_FILE_BYTES >> 20} MiB")
    name = HeldFileName(f"<bytes {content_digest[:12]}>")
    name.asset = Asset(str(name), content_digest, data)
    return name


def _picture(pixels: Array, place: tuple[Step, ...]) -> HeldFileName:
    """As a PNG, whose digest is that of the pixels, so that no compressor's version counts."""
    height, width, channels = pixels.shape
    if channels not in _PIXEL_FORMATS or not pixels.size:
        raise InputError(f"{format_path(place)}: a picture is (height, width, 1, 3 or 4), not {pixels.shape}")
    if pixels.dtype == np.float16:
        raise InputError(f"{format_path(place)}: a picture is sRGB, and float16 pixels are linear: give frame.png()")
    if pixels.dtype.kind == "f" and ((pixels >= 0) & (pixels <= 1)).all():
        pixels = np.rint(pixels.astype(np.float64) * 65535).astype(np.uint16)
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise InputError(f"{format_path(place)}: a picture is uint8, uint16, or floats from 0 to 1")
    import av

    pixel_format = _PIXEL_FORMATS[channels][pixels.itemsize - 1]
    pixels = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))
    encoder: Any = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = width, height, pixel_format
    encoder.options = {"compression_level": "1"}
    frame = av.VideoFrame.from_ndarray(pixels[..., 0] if channels == 1 else pixels, pixel_format)
    data = b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))
    return _held(data, digest([f"{pixel_format} {width}x{height}".encode(), pixels]), place)
