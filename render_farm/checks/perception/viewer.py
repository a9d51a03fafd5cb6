"""Draws a drawing and hands over its pixels, as light or as an SDR screen shows them."""

import functools

import numpy as np

from render_farm.core.arrays import F16, F32, Array
from render_farm.core.picture import REFERENCE_WHITE_NITS, Size
from render_farm.drawing.layer import Drawing
from render_farm.exact.colour import REC709_LUMA, REC709_TO_REC2020, linear_to_srgb
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.renderer import Renderer

# White may come out this much over its level once it is float16, and should not count as brighter than white.
ROUNDING_SLACK = 1.005

_ONE_IN_HALF_BITS = 0x3C00


@functools.cache
def _encoding_table() -> F32:
    """For each float16, by its bits: negative ones give 0, and those from 1 up give 1."""
    table = np.zeros(1 << 16, np.float32)
    table[: 1 << 15] = 1
    table[:_ONE_IN_HALF_BITS] = linear_to_srgb(np.arange(_ONE_IN_HALF_BITS, dtype=np.uint16).view(np.float16))
    return table


def encoded(linear: Array) -> F32:
    """sRGB from 0 to 1, clipped."""
    return _encoding_table().take(np.asarray(linear, np.float16).view(np.uint16))


def luma(rgb: Array) -> Array:
    """Along the last axis. Of linear values it is the relative luminance."""
    return rgb @ np.array(REC709_LUMA, np.float32)


def luminance_nits(pixels: F16) -> F32:
    return np.maximum(luma(pixels[..., :3].astype(np.float32)), 0) * np.float32(REFERENCE_WHITE_NITS)


def level_nits(pixels: F16) -> F32:
    """max(R, G, B) in Rec.2020: what the mastering peak limits, and what MaxCLL measures."""
    to_nits = np.array(REC709_TO_REC2020, np.float32) * REFERENCE_WHITE_NITS
    channels = to_nits @ pixels.reshape(-1, 4)[:, :3].astype(np.float32).T
    level: F32 = np.maximum(channels.max(axis=0), 0).reshape(pixels.shape[:-1])
    return level


class Viewer:
    def __init__(self, device: Device, size: Size) -> None:
        self.size = size
        self._renderer = Renderer(device)
        self._canvas = functools.cache(lambda transparent: Canvas(device, size, transparent=transparent))

    def light(self, drawing: Drawing, *, transparent: bool = False) -> F16:
        """Premultiplied linear RGBA, as (height, width, 4)."""
        canvas = self._canvas(transparent)
        self._renderer.draw(drawing, canvas)
        return canvas.read().copy()

    def screen(self, drawing: Drawing) -> F32:
        """Encoded RGB, as (height, width, 3)."""
        return encoded(self.light(drawing))[..., :3]
