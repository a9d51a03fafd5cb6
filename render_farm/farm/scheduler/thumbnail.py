"""A small picture of a frame that has just been drawn, for the report."""

import io

import numpy as np

from render_farm.delivery.colour.signal import Signal
from render_farm.exact.primaries import REC709
from render_farm.farm.chunk import Drawn
from render_farm.gpu.convert.converter import Converter
from render_farm.gpu.device import Device

THUMBNAIL_PX = 320


def thumbnail_of(drawn: Drawn, device: Device) -> bytes:
    """A JPEG: of the frame that was drawn for SDR if there is one, or else of the HDR one, tone-mapped."""
    from PIL import Image

    canvas = drawn.canvases.get("sdr") or drawn.canvases["hdr"]
    signal = Signal("srgb", REC709, "rgb", 8, tone_maps="sdr" not in drawn.canvases)
    converter = Converter(device, canvas.size, signal.conversion())
    image = Image.merge("RGB", [Image.fromarray(plane.astype(np.uint8)) for plane in converter.convert(canvas).planes])
    image.thumbnail((THUMBNAIL_PX, THUMBNAIL_PX))
    image.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()
