"""Measures CTA-861.3 light levels in decoded frames."""

import functools

import numpy as np
from av.video.frame import VideoFrame

from render_farm.core.arrays import F64, Array
from render_farm.delivery.colour.signal import REC2020_LUMA
from render_farm.delivery.video.av_frames import plane_rows
from render_farm.exact.curves import pq_to_nits

_LUMA_CODES = 219


class LightMeter:
    """The brightest pixel and the brightest frame's mean so far, of max(R, G, B) in nits."""

    def __init__(self) -> None:
        self.peak_nits = self.mean_nits = 0.0

    def add(self, levels: Array, nits_of_level: F64) -> None:
        """`levels` are whole numbers that rise with the light."""
        counts = np.bincount(levels.ravel())
        self.peak_nits = max(self.peak_nits, float(nits_of_level[len(counts) - 1]))
        self.mean_nits = max(self.mean_nits, float((counts * nits_of_level[: len(counts)]).sum() / levels.size))

    def add_pq_frame(self, frame: VideoFrame) -> None:
        """Takes limited-range Rec.2020 Y'CbCr of 9 to 14 bits."""
        step = 1 << (frame.format.components[0].bits - 8)
        luma, cb, cr = (plane_rows(frame, index, "<i2") for index in range(3))
        # Each of R', G' and B' is luma plus an offset from chroma, so their largest is found at chroma's size.
        kr, kg, kb = REC2020_LUMA
        blue = (cb - 128 * step) * np.float32((2 - 2 * kb) * _LUMA_CODES / 224)
        red = (cr - 128 * step) * np.float32((2 - 2 * kr) * _LUMA_CODES / 224)
        offset = np.rint(np.maximum(np.maximum(red, blue), red * (-kr / kg) + blue * (-kb / kg))).astype(np.int16)
        for axis in (1, 0):
            offset = offset.repeat(-(-luma.shape[axis] // offset.shape[axis]), axis)
        top = _LUMA_CODES * step
        self.add(np.clip(luma + offset[: frame.height, : frame.width] - 16 * step, 0, top), pq_table(top))

    def facts(self) -> dict[str, float]:
        return {"measured_max_cll": round(self.peak_nits, 1), "measured_max_fall": round(self.mean_nits, 2)}


@functools.cache
def pq_table(top_code: int) -> F64:
    return pq_to_nits(np.arange(top_code + 1) / top_code)
