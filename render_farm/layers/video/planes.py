"""A decoded frame's samples, and what its tags say that they mean. The tags' numbers are those of ITU-T H.273."""

import contextlib
import functools
import re
import struct
from typing import TYPE_CHECKING

import av
import numpy as np
from av.video.reformatter import Interpolation

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.core.picture import MAX_SIDE_PX
from render_farm.drawing.footage import Coding, Planes, Rows, Transfer
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.exact.primaries import P3_D65, REC709, REC2020, Primaries, rgb_to_rgb

if TYPE_CHECKING:
    from render_farm.drawing.artwork.colour_spaces import ColourSpace

UNSPECIFIED, _FULL_RANGE = 2, 2
# The weights of red and blue in luma.
_MATRICES = {1: (0.2126, 0.0722), 4: (0.30, 0.11), 5: (0.299, 0.114), 6: (0.299, 0.114), 7: (0.212, 0.087)}
_MATRICES[9] = (0.2627, 0.0593)
# Every SDR curve is read as sRGB, which is how SDR is written here, so that footage keeps its codes.
_TRANSFERS: dict[int, Transfer] = {8: "linear", 16: "pq", 18: "hlg"}
_TRANSFERS |= dict.fromkeys((0, 1, 2, 4, 5, 6, 7, 11, 12, 13, 14, 15), "srgb")
# Standard definition's primaries are close to Rec.709's, and are by custom not converted.
_PRIMARIES: dict[int, Primaries] = dict.fromkeys((0, 1, 2, 4, 5, 6, 7, 22), REC709) | {9: REC2020, 12: P3_D65}
_PRIMARIES[11] = P3_D65._replace(white=(0.314, 0.351))

_EXACTLY = Interpolation.BILINEAR | Interpolation.BITEXACT | Interpolation.ACCURATE_RND
_PLANAR = re.compile(r"(yuv[aj]?4[0-4][0-4]p|gbra?p)(\d+le|f\d+le)?")


def planes_of(frame: av.VideoFrame, profile: bytes | None = None) -> Planes:
    if max(frame.width, frame.height) > MAX_SIDE_PX:
        raise InputError(f"it is {frame.width}x{frame.height}, and the limit is {MAX_SIDE_PX} pixels a side")
    matrix, is_full = int(frame.colorspace), frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")
    transfer, primaries = int(frame.color_trc), int(frame.color_primaries)
    if profile and UNSPECIFIED in (transfer, primaries) and (space := _space_of(profile)):
        return _by_profile(frame, space)
    is_float = bool(re.search(r"f\d\d", frame.format.name))
    if not _PLANAR.fullmatch(frame.format.name):
        frame = _as_planar(frame, is_float)
    form = frame.format
    bits = form.components[0].bits
    samples = [_samples(plane, f"{'f' if is_float else 'u'}{-(-bits // 8)}") for plane in frame.planes]
    shifts = tuple((16 // chroma_side(16)).bit_length() - 1 for chroma_side in (form.chroma_width, form.chroma_height))
    if form.is_rgb:
        matrix, is_full = 0, True
    elif matrix == UNSPECIFIED:  # As players guess.
        is_small = frame.width <= 1024 and frame.height <= 576
        matrix = 9 if primaries == 9 else 6 if is_small or form.name.startswith("yuvj") else 1
    coding = _coding(matrix, 8 if is_float else transfer, primaries, 0 if is_float else bits, is_full, shifts)
    if form.name.startswith("yuvj"):  # JPEG's chroma lies amid its luma.
        coding = coding._replace(chroma_centre_px=((1 << shifts[0]) / 2, (1 << shifts[1]) / 2))
    return Planes(tuple(samples), (frame.width, frame.height), coding)


@functools.lru_cache(4)
def _space_of(profile: bytes) -> "ColourSpace | None":
    """None if it is sRGB."""
    from render_farm.drawing.artwork.colour_spaces import SRGB, from_icc

    with contextlib.suppress(NotImplementedError, ArithmeticError, ValueError, struct.error):
        if space := from_icc(profile):
            return None if space is SRGB else space
    raise InputError("its ICC profile is damaged, or is made of tables: convert it to sRGB")


def _by_profile(frame: av.VideoFrame, space: "ColourSpace") -> Planes:
    """A profile can hold any curve, so this is done on the host."""
    rgba = frame.reformat(format="rgba64le" if frame.format.components[0].bits > 8 else "rgba", interpolation=_EXACTLY)
    codes: Array = rgba.to_ndarray()
    alpha = codes[..., 3] / np.float32(np.iinfo(codes.dtype).max)
    red, green, blue = space.linear(codes[..., :3]) * alpha
    samples = tuple(_in_words(plane.astype(np.float16)) for plane in (green, blue, red, alpha))
    coding = _coding(0, 8, 1, 0, True, (0, 0))._replace(is_hdr=space.is_hdr)
    return Planes(samples, (frame.width, frame.height), coding)


def _as_planar(frame: av.VideoFrame, is_float: bool) -> av.VideoFrame:
    """Packed, paletted and grey pictures are rare in footage, so FFmpeg's exact routines may lay them out."""
    form = frame.format
    has_alpha = form.has_palette or len(form.components) in (2, 4)
    is_rgb = form.is_rgb or form.has_palette or len(form.components) < 3
    depth = "f32le" if is_float else "16le" if form.components[0].bits > 8 else ""
    wanted = f"gbr{'a' * has_alpha}p{depth}" if is_rgb else f"yuv{'a' * has_alpha}444p{depth}"
    return frame.reformat(format=wanted, interpolation=_EXACTLY)


def _samples(plane: av.video.plane.VideoPlane, kind: str) -> Array:
    rows: Array = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)  # type: ignore[call-overload]
    rows = rows[:: 1 if plane.line_size > 0 else -1].view(kind)
    if kind[0] == "f":
        rows = np.nan_to_num(rows[:, : plane.width]).clip(-65504, 65504).astype(np.float16)
    return _in_words(rows)


def _in_words(rows: Array) -> Array:
    """With rows of whole words, and without a copy if they are so already."""
    is_ready = rows.strides[0] > 0 and rows.strides[0] % 8 == 0
    return rows if is_ready else np.pad(rows, ((0, 0), (0, -rows.shape[1] % 8)))


@functools.cache
def _coding(matrix: int, transfer: int, primaries: int, bits: int, is_full: bool, shifts: tuple[int, int]) -> Coding:
    """Floats have 0 `bits`."""
    tags = [("matrix", matrix, {0, *_MATRICES}), ("transfer", transfer, {*_TRANSFERS})]
    for name, code, known in (*tags, ("primaries", primaries, {*_PRIMARIES})):
        if code not in known:
            raise InputError(f"its colours cannot be converted: the {name} tag is {code}")
    if primaries == UNSPECIFIED and (matrix == 9 or transfer in (16, 18)):
        primaries = 9
    space, top = _PRIMARIES[primaries], (1 << bits) - 1 or 1
    to_rec709 = None if space == REC709 else tuple(map(tuple, rgb_to_rgb(space, REC709).tolist()))
    # Chroma lies on even columns; and between rows, but for HDR10 and HLG.
    centre_px = (0.5, 0.5 if matrix == 9 else (1 << shifts[1]) / 2)
    to_signal = _to_signal(matrix, top, is_full)
    curve = _TRANSFERS[transfer]
    return Coding(to_signal, curve, to_rec709, 1 / top, not bits, shifts, centre_px, is_hdr=curve != "srgb")


def _to_signal(matrix: int, top: int, is_full: bool) -> Rows:
    unit = (top + 1) / 256
    black, luma_step, chroma_step = (0, 1 / top, 1 / top) if is_full else (16 * unit, 1 / 219 / unit, 1 / 224 / unit)
    if matrix == 0:  # The planes are green, blue and red.
        return tuple((*(luma_step * (plane == own) for plane in range(3)), -black * luma_step) for own in (2, 0, 1))
    red, blue = _MATRICES[matrix]
    from_cb, from_cr, green = 2 * (1 - blue) * chroma_step, 2 * (1 - red) * chroma_step, 1 - red - blue
    weights = (0.0, from_cr), (-from_cb * blue / green, -from_cr * red / green), (from_cb, 0.0)
    return tuple((luma_step, cb, cr, -black * luma_step - (cb + cr) * 128 * unit) for cb, cr in weights)


def orientation_of(frame: av.VideoFrame) -> Affine:
    """Turns or mirrors the frame's unit square as a player would, to the nearest quarter turn."""
    if (tag := frame.side_data.get("DISPLAYMATRIX")) is None:
        return IDENTITY
    a, b, _, c, d = np.frombuffer(bytes(tag), np.int32)[:5].tolist()
    one, other = (-1.0 if number < 0 else 1.0 for number in ((a, d) if abs(a) >= abs(b) else (b, c)))
    turn = Affine(one, 0.0, 0.0, other) if abs(a) >= abs(b) else Affine(0.0, one, other, 0.0)
    return Affine.translation(-0.5, -0.5).then(turn).then(Affine.translation(0.5, 0.5))
