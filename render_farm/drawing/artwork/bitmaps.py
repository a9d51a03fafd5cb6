"""Raster pictures, decoded."""

import io
import itertools
import struct
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from render_farm.core.errors import InputError

if TYPE_CHECKING:
    from PIL import Image, ImageCms

MAX_IMAGE_PIXELS = 8192 * 8192

_SRGB_VARIANTS_DIFFER_BY = 3  # In 8-bit steps: compact sRGB profiles round the curve and the primaries.
_BAND_PIXELS = 1 << 20
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")


@dataclass(frozen=True, eq=False)
class Pixels:
    rgba: NDArray[np.uint8]  # Rows, columns, channels: sRGB with straight alpha.


def decode_image(data: bytes, name: str) -> Pixels:
    """The picture, upright and in sRGB. Of an animation, the first frame."""
    # Pillow warns of large pictures, which have a limit here, and of damaged tags that it goes on without.
    with warnings.catch_warnings(action="ignore"):
        return _decode(data, name)


def _decode(data: bytes, name: str) -> Pixels:
    from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

    too_large = InputError(f"{name} is over the limit of {MAX_IMAGE_PIXELS:,} pixels")
    try:
        image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if image.width * image.height > MAX_IMAGE_PIXELS:
            raise too_large
        if image.mode in ("I", "F"):
            raise InputError(f"{name} has 32 bits a channel: save it with 8 or 16")
        ImageOps.exif_transpose(image, in_place=True)
        to_srgb = _srgb_transform(profile) if (profile := image.info.get("icc_profile")) else None
        # In bands, since each step of a conversion makes a copy.
        rgba, rows = np.empty((image.height, image.width, 4), np.uint8), max(1, _BAND_PIXELS // image.width)
        for top in range(0, image.height, rows):
            rgba[top : top + rows] = _as_rgba(image.crop((0, top, image.width, min(top + rows, image.height))), to_srgb)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a picture in one of the formats {', '.join(_FORMATS)}") from None
    except (OSError, ValueError, SyntaxError, TypeError, struct.error, ImageCms.PyCMSError) as error:
        raise InputError(f"{name} is damaged: {error}") from None
    return Pixels(rgba)


def _as_rgba(image: "Image.Image", to_srgb: "ImageCms.ImageCmsTransform | None") -> NDArray[np.uint8]:
    from PIL import Image

    if image.mode.startswith("I;16"):  # Pillow would clip deep grey, where it scales deep colour.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    rgba = np.array(image.convert("RGBA"))
    if to_srgb:
        rgba[..., :3] = np.asarray(to_srgb.apply(image.convert(to_srgb.input_mode)))
    return rgba


def _srgb_transform(icc_profile: bytes) -> "ImageCms.ImageCmsTransform | None":
    """None if the picture is in sRGB already. A profile's name cannot tell: some Display P3 ones mention sRGB."""
    from PIL import Image, ImageCms

    profile = ImageCms.ImageCmsProfile(io.BytesIO(icc_profile))
    mode = {"RGB ": "RGB", "CMYK": "CMYK", "GRAY": "L"}.get(profile.profile.xcolor_space)
    if mode is None:
        return None
    to_srgb = ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), mode, "RGB")
    if mode == "RGB":
        probe = np.array([list(itertools.product(range(15, 256, 40), repeat=3))], np.uint8)
        if np.abs(np.asarray(to_srgb.apply(Image.fromarray(probe)), int) - probe).max() <= _SRGB_VARIANTS_DIFFER_BY:
            return None
    return to_srgb
