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
from render_farm.exact.curves import HLG_GAMMA, HLG_PEAK_NITS, pq_to_nits, scene_to_hlg
from render_farm.exact.primaries import P3_D65, REC709, REC2020
from render_farm.gpu.cells import CellGrid

# ITU-T H.273.
_PRIMARIES = {9: REC2020, 12: P3_D65}
_PQ, _HLG, _UNSPECIFIED, _BT709 = 16, 18, 2, 1
_TOP_CODE = 1023
_MOST_SD_LINES = 576


@functools.cache
def _light_table(transfer: int) -> F32:
    """Nits for each code; for HLG, scene light from 0 to 1. Every SDR curve is taken as sRGB's, as WCAG does."""
    signal = np.arange(_TOP_CODE + 1) / _TOP_CODE
    if transfer == _HLG:
        scene = np.square(np.linspace(0, 1, 4096))
        return np.interp(signal, scene_to_hlg(scene), scene).astype(np.float32)
    return (pq_to_nits(signal) if transfer == _PQ else SDR_WHITE_NITS * srgb_to_linear(signal)).astype(np.float32)


class FlashMeter:
    """Takes frames of any pixel format, as they would look over black. Made with the first."""

    def __init__(self, first: VideoFrame, fps: Fraction) -> None:
        self._grid, self._reformatter = CellGrid(Size(first.width, first.height)), VideoReformatter()
        self.screening = Screening(
            self._grid.size, min(fps, Fraction(MAX_FPS)), _PRIMARIES.get(first.color_primaries, REC709)
        )

    def add(self, frame: VideoFrame) -> None:
        if frame.colorspace == _UNSPECIFIED and frame.height > _MOST_SD_LINES:
            frame.colorspace = _BT709  # As players guess.
        has_alpha = any(component.is_alpha for component in frame.format.components)
        rgb = self._reformatter.reformat(frame, *self._grid.size, "gbrap10le" if has_alpha else "gbrp10le")
        green, blue, red, *alpha = (plane_rows(rgb, index, "<u2") for index in range(len(rgb.planes)))
        light = np.empty((3, *red.shape), np.float32)
        for codes, plane in zip((red, green, blue), light, strict=True):
            shown = codes.astype(np.uint32) * alpha[0] // _TOP_CODE if alpha else codes
            _light_table(frame.color_trc).take(shown, out=plane, mode="clip")
        if frame.color_trc == _HLG:
            light *= HLG_PEAK_NITS * np.tensordot(np.array(REC2020_LUMA, np.float32), light, 1) ** (HLG_GAMMA - 1)
        self.screening.add(self._grid.means(light)[None])
