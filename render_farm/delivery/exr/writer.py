"""Writes half-float OpenEXR frames: one part, scanlines, linear and premultiplied."""

import io
from fractions import Fraction
from typing import Any

import numpy as np
import OpenEXR

from render_farm.core.arrays import F16
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.exr.zip_blocks import zip_exr
from render_farm.exact.primaries import ACES_2065, ACES_CG, P3_D65, REC709, REC2020

PROVENANCE_ATTRIBUTE = "renderFarm"
INTEROP_IDS = {
    REC709: "lin_rec709_scene",
    P3_D65: "lin_p3d65_scene",
    REC2020: "lin_rec2020_scene",
    ACES_CG: "lin_ap1_scene",
    ACES_2065: "lin_ap0_scene",
}

_MAX_TIME_CODE_FPS = 30


def encode_exr(pixels: F16, signal: Signal, compression: str, fps: Fraction, number: int, provenance: str) -> bytes:
    """`pixels` is (height, width, 4), already in the signal's primaries."""
    header: dict[str, Any] = {
        "compression": getattr(OpenEXR, f"{'NO' if compression == 'none' else compression.upper()}_COMPRESSION"),
        "chromaticities": tuple(value for point in signal.primaries for value in point),
        "colorInteropID": INTEROP_IDS[signal.primaries],
        "whiteLuminance": float(signal.white_nits),
        "framesPerSecond": fps,
        "imageCounter": number,
        PROVENANCE_ATTRIBUTE: provenance,
    }
    if 1 <= round(fps) <= _MAX_TIME_CODE_FPS:
        header["timeCode"] = _time_code(number, round(fps))
    if compression == "zip":
        return zip_exr(_written(header, pixels[:1, :1]), np.ascontiguousarray(pixels))
    return _written(header, pixels)


def _written(header: dict[str, Any], pixels: F16) -> bytes:
    stream = io.BytesIO()
    # The library ignores strides, and would write a view's pixels out of place.
    OpenEXR.File(header, {"RGBA": np.ascontiguousarray(pixels)}).write(stream)
    return stream.getvalue()


def _time_code(number: int, whole_fps: int) -> Any:
    code = OpenEXR.TimeCode()
    seconds, code.frame = divmod(number, whole_fps)
    code.hours, code.minutes, code.seconds = seconds // 3600 % 24, seconds // 60 % 60, seconds % 60
    return code
