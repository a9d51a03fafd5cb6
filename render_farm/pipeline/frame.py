"""A drawn frame in the caller's hands."""

import functools
import json
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from render_farm.core.arrays import F16
from render_farm.core.picture import Range, Size
from render_farm.core.version import VERSION
from render_farm.exact.hashes import digest
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.recovery import on_device


class _FrameFields(NamedTuple):
    number: int
    time_s: Fraction
    state_hash: str
    pixels: F16


class Frame(_FrameFields):
    """`pixels` is (height, width, 4) float16: premultiplied RGBA in linear Rec.709, where 1.0 is 203 nits."""

    drawn_for: Range = "hdr"
    adapter: str | None = None

    @property
    def pixel_hash(self) -> str:
        return digest([self.pixels])

    def png(self) -> bytes:
        """8-bit sRGB, with alpha if any of the frame is clear. Highlights that were drawn for HDR are rolled off."""
        return png_of(self.pixels, self.drawn_for, self.adapter)

    _repr_png_ = png

    def __repr__(self) -> str:
        return f"<Frame {self.number} at {float(self.time_s):g} s, {self.pixels.shape[1]}x{self.pixels.shape[0]}>"


def png_of(pixels: F16, drawn_for: Range, adapter: str | None = None) -> bytes:
    """Converted as a .png output is."""
    return on_device(adapter, functools.partial(_png_on, pixels, drawn_for))


def _png_on(pixels: F16, drawn_for: Range, device: Device) -> bytes:
    from render_farm.delivery.formats import BY_EXTENSION
    from render_farm.delivery.png import encode_png
    from render_farm.gpu.convert.converter import Converter

    size, is_clear = Size(pixels.shape[1], pixels.shape[0]), bool((pixels[..., 3] < 1).any())
    signal = replace(BY_EXTENSION[".png"]["sdr"].signal, has_alpha=is_clear, tone_maps=drawn_for == "hdr")
    canvas = Canvas(device, size, transparent=is_clear)
    canvas.upload(pixels)
    coded = Converter(device, size, signal.conversion()).convert(canvas)
    return encode_png(coded, signal, json.dumps({"software": f"render-farm {VERSION}"}), None)
