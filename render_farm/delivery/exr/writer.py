"""Writes half-float OpenEXR frames: one part, scanlines, linear and premultiplied."""

import io
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import OpenEXR

from render_farm.core.arrays import F16
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.exr.zip_blocks import zip_exr
from render_farm.delivery.timecode import Timecode
from render_farm.exact.primaries import ACES_2065, ACES_CG, P3_D65, REC709, REC2020

PROVENANCE_ATTRIBUTE = "renderFarm"
INTEROP_IDS = {
    REC709: "lin_rec709_scene",
    P3_D65: "lin_p3d65_scene",
    REC2020: "lin_rec2020_scene",
    ACES_CG: "lin_ap1_scene",
    ACES_2065: "lin_ap0_scene",
}

_MOST_TIMECODE_FRAMES = 30  # Faster rates count pairs of frames, and flag the second of each.


def encode_exr(
    pixels: F16,
    signal: Signal,
    compression: str,
    fps: Fraction,
    number: int,
    provenance: str,
    timecode: Timecode | None = None,
    layers: Mapping[str, F16] | None = None,
) -> bytes:
    """`pixels` and each of `layers` are (height, width, 4), already in the signal's primaries."""
    header: dict[str, Any] = {
        "compression": getattr(OpenEXR, f"{'NO' if compression == 'none' else compression.upper()}_COMPRESSION"),
        "chromaticities": tuple(value for point in signal.primaries for value in point),
        "colorInteropID": INTEROP_IDS[signal.primaries],
        "whiteLuminance": float(signal.white_nits),
        "framesPerSecond": fps,
        "imageCounter": number,
        PROVENANCE_ATTRIBUTE: provenance,
    }
    if timecode:
        header["timeCode"] = _time_code(timecode)
    if compression == "zip" and not layers:
        return zip_exr(_written(header, {"RGBA": pixels[:1, :1]}), np.ascontiguousarray(pixels))
    named = {
        f"{name}.{channel}": layer[..., at]
        for name, layer in (layers or {}).items()
        for at, channel in enumerate("RGBA")
    }
    return _written(header, {"RGBA": pixels, **named})


def _written(header: dict[str, Any], channels: Mapping[str, F16]) -> bytes:
    stream = io.BytesIO()
    # The library ignores strides, and would write a view's pixels out of place.
    OpenEXR.File(header, {name: np.ascontiguousarray(pixels) for name, pixels in channels.items()}).write(stream)
    return stream.getvalue()


def _time_code(timecode: Timecode) -> Any:
    code = OpenEXR.TimeCode()
    code.hours, code.minutes, code.seconds, frame = timecode.fields
    code.frame, is_second = divmod(frame, 2 if timecode.whole_fps > _MOST_TIMECODE_FRAMES else 1)
    code.dropFrame, code.fieldPhase = timecode.drops_frames, bool(is_second)
    return code
