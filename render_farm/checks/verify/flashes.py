"""Screens decoded frames for flashes."""

import functools
from fractions import Fraction

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from render_farm.core.arrays import F32
from render_farm.core.clip import MAX_FPS
from render_farm.core.picture import Size
from render_farm.delivery.colour.signal import REC2020_LUMA
from render_farm.delivery.flashes.screening import SDR_WHITE_NITS, Screening
from render_farm.delivery.video.av_frames import plane_rows
from render_farm.exact.colour import srgb_to_linear
from render_farm.exact.curves import HLG_GAMMA, HLG_PEAK_NITS, hlg_to_scene, pq_to_nits
from render_farm.exact.primaries import P3_D65, REC709, REC2020
from render_farm.gpu.convert.probes import median_of_taps, probe_taps

# ITU-T H.273.
_PRIMARIES = {9: REC2020, 12: P3_D65}
_PQ, _HLG, _UNSPECIFIED, _BT709 = 16, 18, 2, 1
_MOST_SD_LINES = 576


@functools.cache
def _light_table(transfer: int, top_code: int) -> F32:
    """Nits for each code; for HLG, scene light from 0 to 1. Every SDR curve is taken as sRGB's, as WCAG does."""
    signal = np.arange(top_code + 1) / top_code
    if transfer == _HLG:
        return hlg_to_scene(signal).astype(np.float32)
    return (pq_to_nits(signal) if transfer == _PQ else SDR_WHITE_NITS * srgb_to_linear(signal)).astype(np.float32)


class FlashMeter:
    """Takes frames of any pixel format, as they would look over black. Made with the first."""

    def __init__(self, first: VideoFrame, fps: Fraction) -> None:
        self._size, self._reformatter = Size(first.width, first.height), VideoReformatter()
        self._taps = probe_taps(self._size)
        self.screening = Screening(min(fps, Fraction(MAX_FPS)), _PRIMARIES.get(first.color_primaries, REC709))

    def add(self, frame: VideoFrame, times: int = 1) -> None:
        if frame.colorspace == _UNSPECIFIED and frame.height > _MOST_SD_LINES:
            frame.colorspace = _BT709  # As players guess.
        has_alpha = any(component.is_alpha for component in frame.format.components)
        # Eight bits of RGB are kept as they are, since the thresholds for red are finer than a conversion's error.
        is_plain = frame.format.has_palette or (frame.format.is_rgb and frame.format.components[0].bits == 8)
        bits, suffix, dtype = (8, "", "u1") if is_plain else (10, "10le", "<u2")
        rgb = self._reformatter.reformat(frame, *self._size, f"gbr{'a' * has_alpha}p{suffix}")
        green, blue, red, *alpha = (plane_rows(rgb, index, dtype)[self._taps] for index in range(len(rgb.planes)))
        codes, top_code = np.stack([red, green, blue], axis=1), (1 << bits) - 1
        shown = codes.astype(np.uint32) * alpha[0][:, None] // top_code if alpha else codes
        light = _light_table(frame.color_trc, top_code).take(median_of_taps(shown), mode="clip")
        if frame.color_trc == _HLG:
            light *= HLG_PEAK_NITS * np.tensordot(np.array(REC2020_LUMA, np.float32), light, 1) ** (HLG_GAMMA - 1)
        for _ in range(times):
            self.screening.add(light)
