"""What a picture's numbers mean as light, from the code points of H.273, an ICC profile, or PNG's own chunks."""

import functools
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.core.picture import REFERENCE_WHITE_NITS
from render_farm.drawing.artwork.gain_maps import GainMap
from render_farm.exact import curves
from render_farm.exact.colour import REC709_LUMA, srgb_to_linear
from render_farm.exact.maths import power, transform
from render_farm.exact.primaries import P3_D65, REC709, REC2020, Primaries, rgb_to_rgb

Curve: TypeAlias = Callable[[F64], F64]

_PQ, _HLG = 16, 18
_D65 = REC709.white
_SMPTE_170 = Primaries((0.630, 0.340), (0.310, 0.595), (0.155, 0.070), _D65)
_CICP_PRIMARIES = {
    **dict.fromkeys([1, 2], REC709),
    4: Primaries((0.67, 0.33), (0.21, 0.71), (0.14, 0.08), (0.310, 0.316)),
    5: Primaries((0.64, 0.33), (0.29, 0.60), (0.15, 0.06), _D65),
    **dict.fromkeys([6, 7], _SMPTE_170),
    9: REC2020,
    11: P3_D65._replace(white=(0.314, 0.351)),
    12: P3_D65,
}
# Compact sRGB profiles round the curve and the primaries.
_SRGB_VARIANTS_DIFFER_BY = 0.004


@dataclass(frozen=True, eq=False)
class ColourSpace:
    curves: tuple[Curve, ...]  # For red, green and blue: from a signal of 0 to 1 to light, where 1 is white.
    to_rec709: F64
    is_hlg: bool = False  # Its curves give scene light.
    is_hdr: bool = False

    def linear(self, codes: Array, gain_map: GainMap | None = None) -> F32:
        """Unsigned integers, with RGB along the last axis, as linear Rec.709 with it along the first."""
        tables = _tables(self, int(np.iinfo(codes.dtype).max))
        own = [table.take(codes[..., channel]) for channel, table in enumerate(tables)]
        if gain_map:
            own = [gain_map.applied(channel, values) for channel, values in enumerate(own)]
        light = np.stack([own[0] * r + own[1] * g + own[2] * b for r, g, b in self.to_rec709.tolist()])
        if self.is_hlg:
            luminance = light[0] * REC709_LUMA[0] + light[1] * REC709_LUMA[1] + light[2] * REC709_LUMA[2]
            # By its root, since the gain is steep near black.
            light *= _hlg_gains().take(np.rint(np.sqrt(luminance.clip(0, 1)) * 65535).astype(np.intp))
        return light


@functools.lru_cache(maxsize=16)
def _tables(space: ColourSpace, largest_code: int) -> list[F32]:
    signal = np.arange(largest_code + 1) / largest_code
    return [curve(signal).clip(0, 65504).astype(np.float32) for curve in space.curves]


@functools.cache
def _hlg_gains() -> F32:
    """The OOTF of BT.2100's reference display."""
    gains = power(np.arange(65536) / 65535, 2 * (curves.HLG_GAMMA - 1)) * (curves.HLG_PEAK_NITS / REFERENCE_WHITE_NITS)
    return gains.astype(np.float32)


SRGB = ColourSpace((srgb_to_linear,) * 3, np.eye(3))


def gamma_curve(gamma: float) -> Curve:
    return lambda signal: power(signal, gamma)


_CICP_CURVES: dict[int, Curve] = {
    # Browsers show stills that name a camera's curve as sRGB.
    **dict.fromkeys([1, 2, 6, 13, 14, 15], srgb_to_linear),
    4: gamma_curve(2.2),
    5: gamma_curve(2.8),
    8: lambda signal: signal,
    _PQ: lambda signal: curves.pq_to_nits(signal) / REFERENCE_WHITE_NITS,
    _HLG: curves.hlg_to_scene,
}


def from_cicp(primaries: int, transfer: int) -> ColourSpace:
    """Raises NotImplementedError for codes that no camera or editor writes."""
    if primaries not in _CICP_PRIMARIES or transfer not in _CICP_CURVES:
        raise NotImplementedError(f"colour primaries {primaries} with transfer curve {transfer} (ITU-T H.273)")
    matrix = rgb_to_rgb(_CICP_PRIMARIES[primaries], REC709)
    return _plainest(ColourSpace((_CICP_CURVES[transfer],) * 3, matrix, transfer == _HLG, transfer in (_PQ, _HLG)))


def from_gamma(file_gamma: float | None, chromaticities: tuple[float, ...] | None) -> ColourSpace:
    """PNG's gAMA and cHRM. Editors write a gamma near 0.45 for sRGB. Values that make no sense are passed over."""
    curve = gamma_curve(1 / file_gamma) if file_gamma and abs(file_gamma - 1 / 2.2) > 0.01 else srgb_to_linear
    matrix = SRGB.to_rec709
    if chromaticities and len(chromaticities) == 8 and chromaticities[1]:
        white, red, green, blue = zip(chromaticities[::2], chromaticities[1::2], strict=True)
        with np.errstate(all="ignore"):
            matrix = rgb_to_rgb(Primaries(red, green, blue, white), REC709)
    return _plainest(ColourSpace((curve,) * 3, matrix if (np.abs(matrix) < 100).all() else SRGB.to_rec709))


def from_icc(profile: bytes) -> ColourSpace | None:
    """None for a profile of tables, such as a printer's. LittleCMS can apply those, but only in 8 bits."""
    count = min(int.from_bytes(profile[128:132]), 256)
    entries = struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
    tags = {name: profile[start : start + length] for name, start, length in entries}
    if b"cicp" in tags:
        return from_cicp(*struct.unpack_from("8xBB", tags[b"cicp"]))
    if profile[16:24] == b"GRAYXYZ " and b"kTRC" in tags:
        return _plainest(ColourSpace((_icc_curve(tags[b"kTRC"]),) * 3, SRGB.to_rec709))
    channels = b"r", b"g", b"b"
    if profile[16:20] != b"RGB " or not all(name + kind in tags for name in channels for kind in (b"XYZ", b"TRC")):
        return None
    xyz = np.array([struct.unpack_from(">8x3i", tags[name + b"XYZ"]) for name in channels], object)
    xy = [(x / (x + y + z), y / (x + y + z)) for x, y, z in (*xyz, xyz.sum(axis=0))]
    with np.errstate(all="raise"):
        matrix = rgb_to_rgb(Primaries(*xy), REC709)
    return _plainest(ColourSpace(tuple(_icc_curve(tags[name + b"TRC"]) for name in channels), matrix))


def _icc_curve(tag: bytes) -> Curve:
    """ICC.1's curveType and parametricCurveType."""
    if tag.startswith(b"para"):
        kind = min(int.from_bytes(tag[8:10]), 4)
        given = [value / 65536 for value in struct.unpack_from(f">{(1, 3, 4, 5, 7)[kind]}i", tag, 12)]
        g, a, b, c, d, e, f = given + [1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0][len(given) :]
        if kind == 2:
            c, e = 0.0, c
        return lambda x: np.where(x >= d, power((a * x + b).clip(0, 2), min(max(g, 0.01), 100)) + e, c * x + f)
    table = np.frombuffer(tag, ">u2", int.from_bytes(tag[8:12]), 12) / 65535
    if len(table) < 2:
        return gamma_curve(float(table[0]) * 65535 / 256 if len(table) else 1.0)

    def looked_up(signal: F64) -> F64:
        place = signal * (len(table) - 1)
        below = np.minimum(place.astype(np.intp), len(table) - 2)
        return np.asarray(table[below] + (place - below) * (table[below + 1] - table[below]))

    return looked_up


def _plainest(space: ColourSpace) -> ColourSpace:
    """`SRGB` itself for any way of saying it. A profile's name cannot tell: some Display P3 ones mention sRGB."""
    signal = np.arange(1, 16) / 15
    roots = [np.sqrt(np.abs(curve(signal))) - np.sqrt(srgb_to_linear(signal)) for curve in space.curves]
    differences = np.append(roots, transform(space.to_rec709, np.eye(3)) - np.eye(3))
    return SRGB if np.abs(differences).max() <= _SRGB_VARIANTS_DIFFER_BY else space
