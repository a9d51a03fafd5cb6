"""Raster pictures, decoded."""

import io
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from render_farm.errors import InputError

MAX_IMAGE_PIXELS = 8192 * 8192

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")


@dataclass(frozen=True, eq=False)
class Pixels:
    rgba: NDArray[np.uint8]  # Rows, columns, channels: sRGB with straight alpha.


def decode_image(data: bytes, name: str) -> Pixels:
    """The picture, upright and in sRGB. Of an animation, the first frame."""
    from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

    too_large = InputError(f"{name} is over the limit of {MAX_IMAGE_PIXELS:,} pixels")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if image.width * image.height > MAX_IMAGE_PIXELS:
            raise too_large
        if image.mode in ("I", "F"):
            raise InputError(f"{name} has 32 bits a channel: save it with 8 or 16")
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I;16"):  # Pillow would clip deep grey, where it scales deep colour.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        rgba = np.array(image.convert("RGBA"))
        if embedded := image.info.get("icc_profile"):
            profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
            mode = {"RGB ": "RGB", "CMYK": "CMYK", "GRAY": "L"}.get(profile.profile.xcolor_space)
            if mode and "sRGB" not in (profile.profile.profile_description or ""):
                srgb = ImageCms.profileToProfile(
                    image.convert(mode), profile, ImageCms.createProfile("sRGB"), outputMode="RGB"
                )
                rgba[..., :3] = np.asarray(srgb)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a picture in one of the formats {', '.join(_FORMATS)}") from None
    except (OSError, ValueError, SyntaxError, ImageCms.PyCMSError) as error:
        raise InputError(f"{name} is damaged: {error}") from None
    return Pixels(rgba)
