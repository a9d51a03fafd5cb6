"""Raster pictures, decoded."""

import contextlib
import functools
import io
import re
import struct
import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.drawing.artwork.colour_spaces import SRGB, ColourSpace, from_cicp, from_gamma, from_icc
from render_farm.drawing.artwork.gain_maps import APPLE_GAIN_MAP, GainMap, apple_gain_map, jpeg_gain_map
from render_farm.exact.colour import linear_to_srgb

if TYPE_CHECKING:
    from PIL import Image

MAX_IMAGE_PIXELS = 210_000_000
# A larger picture is halved. WebP, AVIF and deep samples take too much memory for that, and stop here.
MAX_HELD_PIXELS = 8192 * 8192

_BAND_PIXELS = 1 << 20
_MAX_PROFILE_BYTES = 64 << 20
_SIGNATURES = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "WEBP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp(....){0,12}?avi[fs]",
    "HEIC": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "GIF": rb"GIF8",
    "BMP": rb"BM",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
}
_OTHER_SIGNATURES = {
    "PDF or Illustrator": rb"%PDF",
    "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "Photoshop": rb"8BPS",
    "OpenEXR": rb"v/1\x01",
    "JPEG XL": rb"\xff\x0a|....JXL ",
    "JPEG 2000": rb"....jP  ",
    "Windows icon": rb"\0\0\x01\0",
    "camera raw": rb"II\*\0....CR|....ftypcrx |FUJIFILM|II[RU]",
}
_PNG_CHUNKS = {b"tRNS", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"eXIf"}
# Tags of EXIF and TIFF.
_BITS, _ORIENTATION, _EXTRA_SAMPLES, _SAMPLE_FORMAT, _DNG_VERSION = 258, 274, 338, 339, 50706
# Editors often cut a gain map short or leave its label behind. The photograph is whole without it.
_GAIN_MAP_FAULTS = OSError, ValueError, RuntimeError, SyntaxError, ZeroDivisionError, struct.error
_pillow_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Pixels:
    rgba: Array  # Rows, columns, channels: 8 or 16 bits, with straight alpha.
    space: ColourSpace = SRGB
    gain_map: GainMap | None = None  # For HDR. It lies over the whole picture, whatever its size.

    @property
    def is_plain(self) -> bool:
        return self.space is SRGB and self.rgba.dtype == np.uint8

    def plain(self) -> "Pixels":
        """In 8 bits of sRGB, with what lies outside that clipped."""
        if self.is_plain:
            return Pixels(self.rgba)
        rgba: Array = np.empty(self.rgba.shape, np.uint8)
        for band in _bands(len(rgba), rgba.shape[1]):
            codes = self.rgba[band]
            steps = np.rint(self.space.linear(codes).clip(0, 1) * 65535).astype(np.intp)
            rgba[band, :, :3] = np.moveaxis(_srgb_bytes().take(steps), 0, -1)
            rgba[band, :, 3] = np.rint(codes[..., 3] * (255 / np.iinfo(codes.dtype).max))
        return Pixels(rgba)


@functools.cache
def _srgb_bytes() -> Array:
    return np.rint(linear_to_srgb(np.arange(65536) / 65535) * 255).astype(np.uint8)


def raster_format(data: bytes) -> str | None:
    """The format that a file's first bytes name, whether or not it can be read."""
    signatures = _OTHER_SIGNATURES | _SIGNATURES
    return next((name for name, signature in signatures.items() if re.match(signature, data, re.DOTALL)), None)


def decode_image(data: bytes, name: str) -> Pixels:
    """The picture, upright. Of an animation, the first frame."""
    if (kind := raster_format(data)) not in _SIGNATURES:
        what = f"in the {kind} format, which cannot be read" if kind else "not a picture"
        raise InputError(f"{name} is {what}: give one of {', '.join(_SIGNATURES)}")
    from PIL import ImageCms, UnidentifiedImageError

    try:
        with _pillow_limits_lifted():
            return _decode_heic(data) if kind == "HEIC" else _decode(data, kind)
    except NotImplementedError as error:
        raise InputError(f"{name} cannot be read, as it has {error}") from None
    except UnidentifiedImageError:
        cause = "a damaged header, or samples of a rare kind: save it as RGB with 8 or 16 bits a channel"
        raise InputError(f"{name} cannot be read, as it has {cause}") from None
    except Exception as error:  # Each decoder has errors of its own, and none lists them.
        if isinstance(error, MemoryError):
            raise
        part = " colour profile" * isinstance(error, ImageCms.PyCMSError)
        raise InputError(f"{name}{part} is damaged: {' '.join(str(error).split())}") from None


@contextlib.contextmanager
def _pillow_limits_lifted() -> Iterator[None]:
    """Ours stand in for them. Pillow also warns of damaged tags that it goes on without."""
    from PIL import Image, PngImagePlugin

    with _pillow_lock, warnings.catch_warnings(action="ignore"):
        before = Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK
        Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK = None, _MAX_PROFILE_BYTES
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK = before


def _check_size(size: tuple[int, int], can_be_halved: bool) -> None:
    if size[0] * size[1] > (limit := MAX_IMAGE_PIXELS if can_be_halved else MAX_HELD_PIXELS):
        raise NotImplementedError(f"{size[0]:,} by {size[1]:,} pixels, over the limit of {limit:,} for its kind")


def _decode(data: bytes, kind: str) -> Pixels:
    from PIL import Image

    data, cicp = _png_without_metadata(data) if kind == "PNG" else (data, b"")
    image: Any = Image.open(io.BytesIO(data), formats=[kind])
    bits = data[24] if kind == "PNG" else _tiff_bits(image) if kind == "TIFF" else 8
    _check_size(image.size, bits <= 8 and kind not in ("WEBP", "AVIF"))
    profile = image.info.get("icc_profile")
    if kind == "AVIF":
        from render_farm.drawing.artwork.deep_samples import avif_coding

        bits, *codes = avif_coding(data)
        cicp = b"" if profile else bytes(codes)
    if cicp or profile:
        space = from_cicp(*cicp[:2]) if cicp else from_icc(profile)
    else:
        space = SRGB if "srgb" in image.info else from_gamma(image.info.get("gamma"), image.info.get("chromaticity"))
    orientation = image.getexif().get(_ORIENTATION)
    rgba = _deep_rgba(data, image) if bits > 8 and space else None
    if rgba is None:
        if image.width * image.height > MAX_HELD_PIXELS:
            image.draft(None, (image.width // 2, image.height // 2))
        image.load()
        if kind == "TIFF":  # Pillow turns these as it loads them.
            orientation = None
        if kind == "PNG" and image.mode == "L" and "transparency" in image.info:  # Pillow scales only the samples.
            image.info["transparency"] *= 255 // ((1 << bits) - 1)
        rgba = _rgba(image, None if space else profile)
    if cicp[3:] == b"\0":  # Video's narrow range.
        largest = np.iinfo(rgba.dtype).max
        levels = ((np.arange(largest + 1) * 256 / (largest + 1) - 16) / 219).clip(0, 1)
        rgba[..., :3] = np.rint(levels * largest).astype(rgba.dtype)[rgba[..., :3]]
    gain_map = None
    if kind == "JPEG":
        with contextlib.suppress(*_GAIN_MAP_FAULTS):
            gain_map = jpeg_gain_map(data, image.info.get("exif", b""))
    gain_map = gain_map and gain_map._replace(codes=_upright(gain_map.codes, orientation))
    return Pixels(_upright(rgba, orientation), space or SRGB, gain_map)


def _png_without_metadata(data: bytes) -> tuple[bytes, bytes]:
    """Only the chunks that decide the picture, since others may be huge or broken; and what cICP holds."""
    kept, cicp, start = [data[:8]], b"", 8
    while start + 12 <= len(data):
        length, name = struct.unpack_from(">I4s", data, start)
        if name == b"cICP":
            cicp = data[start + 8 : start + 12]
        elif name[0] < ord("a") or name in _PNG_CHUNKS:
            kept.append(data[start : start + 12 + length])
        start = len(data) if name == b"IEND" else start + 12 + length
    return b"".join(kept), cicp


def _tiff_bits(image: Any) -> int:
    tags = image.tag_v2
    if _DNG_VERSION in tags:
        raise NotImplementedError("a camera's raw samples: export it as TIFF or JPEG")
    bits: int = max(tags.get(_BITS, (1,)))
    if bits > 16 or max(tags.get(_SAMPLE_FORMAT, (1,))) > 1:
        raise NotImplementedError(
            f"signed or floating-point samples, or {bits} bits: save it with 8 or 16 bits a channel"
        )
    return 8 if image.mode == "CMYK" else bits


def _deep_rgba(data: bytes, image: Any) -> Array | None:
    from PIL import Image

    from render_farm.drawing.artwork.deep_samples import decode_avif, decode_rgb, widened

    if image.format == "TIFF":
        Image.open(io.BytesIO(data)).load()  # It notices damage that FFmpeg would leave black.
    if image.format != "AVIF":
        rgba = _with_alpha(decode_rgb(data, image.format.lower()))
        if image.format == "TIFF" and image.tag_v2.get(_EXTRA_SAMPLES) == (0,):
            rgba[..., 3] = 65535
        return _straightened(rgba) if image.format == "TIFF" and image.tag_v2.get(_EXTRA_SAMPLES) == (1,) else rgba
    if (rgb := decode_avif(data, image.size)) is None:
        return None
    return (
        np.dstack([rgb, widened(np.asarray(image.convert("RGBA").getchannel("A")), 8)])
        if "A" in image.mode
        else _with_alpha(rgb)
    )


def _decode_heic(data: bytes) -> Pixels:
    import pillow_heif
    from PIL import Image

    # libheif turns and crops the picture itself.
    file = pillow_heif.open_heif(data, convert_hdr_to_8bit=False, hdr_to_16bit=False, remove_stride=False)
    bits, profile, nclx = file.info["bit_depth"], file.info.get("icc_profile"), file.info.get("nclx_profile")
    _check_size(file.size, bits <= 8)
    space = from_cicp(nclx["color_primaries"], nclx["transfer_characteristics"]) if nclx else SRGB
    by_profile = from_icc(profile) if profile and not space.is_hdr else space
    width, height = file.size
    channels = len(file.mode.split(";")[0])
    rows = np.frombuffer(file.data, np.uint8 if bits <= 8 else np.uint16).reshape(height, -1)
    samples = rows[:, : width * channels].reshape(height, width, channels)
    if bits > 8:
        from render_farm.drawing.artwork.deep_samples import widened

        rgba = _with_alpha(widened(samples, bits))
    else:
        rgba = _in_bands(
            file.size, lambda band: Image.fromarray(_with_alpha(samples[band])), None if by_profile else profile
        )
    gain_map = None
    for number in file.info.get("aux", {}).get(APPLE_GAIN_MAP, [])[:1]:
        with contextlib.suppress(*_GAIN_MAP_FAULTS):
            gain_map = apple_gain_map(
                np.atleast_3d(np.asarray(file.get_aux_image(number).to_pillow())), file.info["exif"] or b""
            )
    return Pixels(_straightened(rgba) if file.premultiplied_alpha else rgba, by_profile or SRGB, gain_map)


def _rgba(image: "Image.Image", profile: bytes | None) -> Array:
    return _in_bands(image.size, lambda band: image.crop((0, band.start, image.width, band.stop)), profile)


def _in_bands(size: tuple[int, int], band_of: "Callable[[slice], Image.Image]", profile: bytes | None) -> Array:
    """RGBA bytes, halved if need be, and in sRGB if there is a `profile`. Each step copies, so few rows take it."""
    from PIL import Image, ImageCms

    to_srgb = None
    if profile and (mode := {b"RGB ": "RGB", b"CMYK": "CMYK", b"GRAY": "L"}.get(profile[16:20])):
        to_srgb = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    (width, height), factor = size, 1 + (size[0] * size[1] > MAX_HELD_PIXELS)
    rgba = np.empty((-(-height // factor), -(-width // factor), 4), np.uint8)
    for band in _bands(height, width):
        part = band_of(band)
        if part.mode.startswith("I;16"):  # Pillow would clip deep grey, where it scales deep colour.
            part = Image.fromarray((np.asarray(part) >> 8).astype(np.uint8))
        converted = part.convert("RGBA")
        if to_srgb:
            alpha, converted = converted.getchannel("A"), to_srgb.apply(part.convert(to_srgb.input_mode))
            converted.putalpha(alpha)
        rgba[band.start // factor : -(-band.stop // factor)] = np.asarray(converted.reduce(factor))
    return rgba


def _bands(height: int, width: int) -> list[slice]:
    rows = 2 * max(1, _BAND_PIXELS // (2 * width))
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]


def _with_alpha(samples: Array) -> Array:
    """From grey or RGB, with or without alpha."""
    channels = samples.shape[2]
    rgba = np.full((*samples.shape[:2], 4), np.iinfo(samples.dtype).max, samples.dtype)
    rgba[..., :3] = samples[..., : 3 if channels > 2 else 1]
    if channels % 2 == 0:
        rgba[..., 3] = samples[..., -1]
    return rgba


def _straightened(rgba: Array) -> Array:
    largest = np.iinfo(rgba.dtype).max
    for band in _bands(len(rgba), rgba.shape[1]):
        rgba[band, :, :3] = np.rint(rgba[band, :, :3] * (largest / np.maximum(rgba[band, :, 3:], 1))).clip(0, largest)
    return rgba


def _upright(rgba: Array, orientation: object) -> Array:
    """By EXIF's eight orientations."""
    if orientation in (5, 6, 7, 8):
        rgba = rgba.swapaxes(0, 1)
    down, across = -1 if orientation in (3, 4, 7, 8) else 1, -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(rgba[::down, ::across])
