"""How light is written as codes: the one description that the converter, the encoders and the tags all follow."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.core.picture import REFERENCE_WHITE_NITS
from render_farm.delivery.settings import DEFAULT_PEAK_NITS, PQ_PEAK_NITS
from render_farm.exact import curves
from render_farm.exact.colour import REC709_LUMA, Rgb, linear_to_srgb
from render_farm.exact.hashes import pcg3d
from render_farm.exact.primaries import REC709, REC2020, Primaries, rgb_to_rgb
from render_farm.gpu.convert.converter import Conversion, Matrix, Siting, curve_inputs

Transfer = Literal["pq", "hlg", "srgb", "linear"]
Layout = Literal["rgb", "444", "420"]

REC2020_LUMA = (0.2627, 0.6780, 0.0593)

_TRANSFER_TAGS = {"linear": 8, "srgb": 13, "pq": 16, "hlg": 18}
_DITHER_STREAM = 0xD17E


class Tags(NamedTuple):
    """Code points of ITU-T H.273 under PyAV's names. `color_range` is 1 for limited and 2 for full."""

    color_primaries: int
    color_trc: int
    colorspace: int
    color_range: int


@dataclass(frozen=True)
class Signal:
    """RGB is full range and Y'CbCr limited. Alpha is straight, save in `linear`, whose codes are float16 bits.

    `tone_maps` is for HDR light that goes into sRGB; without it sRGB only clips. Dither moves luma alone, by under
    one code, so black and brand colours stay as they are.
    """

    transfer: Transfer
    primaries: Primaries
    layout: Layout
    bits: int
    has_alpha: bool = False
    peak_nits: float = DEFAULT_PEAK_NITS
    white_nits: float = REFERENCE_WHITE_NITS
    tone_maps: bool = False
    dither_seed: int | None = None
    transfer_tag: int | None = None  # For a format that has no code for the transfer.

    @property
    def tags(self) -> Tags:
        space = 9 if self.primaries == REC2020 else 1
        is_rgb = self.layout == "rgb"
        return Tags(
            space, self.transfer_tag or _TRANSFER_TAGS[self.transfer], 0 if is_rgb else space, 2 if is_rgb else 1
        )

    @property
    def chroma_siting(self) -> Siting | None:
        if self.layout != "420":
            return None
        return "topleft" if self.primaries == REC2020 else "left"

    def conversion(self, source: Primaries = REC709) -> Conversion:
        """What a `Converter` needs to make this signal from canvases whose pixels are in `source`."""
        to_primaries = rgb_to_rgb(source, self.primaries)
        if self.transfer == "linear":
            return Conversion(_as_tuples(to_primaries))
        is_sdr = self.transfer == "srgb"
        full_nits = {"pq": PQ_PEAK_NITS, "hlg": curves.HLG_PEAK_NITS, "srgb": self.white_nits}[self.transfer]
        peak_nits = full_nits if is_sdr else min(self.peak_nits, full_nits)
        # SDR has no room above white, so its tone map must start below it.
        unchanged_nits = self.white_nits / 2 if is_sdr else self.white_nits
        to_codes, zero_codes = self._coding()
        return Conversion(
            to_light=_as_tuples(to_primaries * (self.white_nits / full_nits)),
            curves=_curves_maker(self.transfer, full_nits, peak_nits, unchanged_nits),
            rolls_off=self.tone_maps or not is_sdr,
            peak=peak_nits / full_nits,
            full_scale_nits=float(full_nits),
            luminance=REC2020_LUMA if self.transfer == "hlg" else None,
            has_alpha=self.has_alpha,
            bits=self.bits,
            to_codes=_as_tuples(to_codes),
            zero_codes=zero_codes,
            chroma_420=None if self.has_alpha else self.chroma_siting,  # With alpha, the encoder weighs it.
            dither_phase=None if self.dither_seed is None else int(pcg3d(self.dither_seed, 0, _DITHER_STREAM)[0]),
        )

    def _coding(self) -> tuple[F64, tuple[int, int, int]]:
        if self.layout == "rgb":
            return np.eye(3) * ((1 << self.bits) - 1), (0, 0, 0)
        step = 1 << (self.bits - 8)
        to_ycbcr = ycbcr_matrix(REC2020_LUMA if self.primaries == REC2020 else REC709_LUMA)
        return to_ycbcr * np.array([[219], [224], [224]]) * step, (16 * step, 128 * step, 128 * step)


HDR10 = Signal("pq", REC2020, "420", 10)
HLG = Signal("hlg", REC2020, "420", 10)
SDR_VIDEO = Signal("srgb", REC709, "420", 8)


def ycbcr_matrix(luma: Rgb) -> F64:
    """From R'G'B' in 0..1 to Y' in 0..1 and chroma in -0.5..0.5."""
    weights, (red, _, blue) = np.array(luma), np.eye(3)
    return np.array([weights, (blue - weights) / (2 - 2 * luma[2]), (red - weights) / (2 - 2 * luma[0])])


def _as_tuples(matrix: F64) -> Matrix:
    return cast(Matrix, tuple(map(tuple, matrix.tolist())))


@functools.cache
def _curves_maker(transfer: Transfer, full_nits: float, peak_nits: float, unchanged_nits: float) -> Callable[[], Array]:
    """Equal curves share one maker, and so one table on the device."""

    def make() -> Array:
        light = curve_inputs()
        rows = np.ones((3, len(light)), np.float32)
        in_range = light[light <= 1]
        if transfer == "pq":
            rows[0, : len(in_range)] = curves.nits_to_pq(in_range * full_nits)
        elif transfer == "hlg":
            rows[0, : len(in_range)] = curves.scene_to_hlg(in_range)
            rows[2] = curves.hlg_scene_gain(light)
        else:
            rows[0, : len(in_range)] = linear_to_srgb(in_range)
        rows[0, 0] = 0  # PQ's formula gives 7e-7 for black.
        nits = light[1:] * full_nits
        rows[1, 1:] = curves.roll_off(nits, peak_nits, unchanged_nits) / nits
        return rows

    return make
