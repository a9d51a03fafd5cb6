"""Colour spaces that scenes are written and mixed in. Channels run along the first axis."""

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.maths import cbrt, power, transform

Rgb = tuple[float, float, float]

REC709_LUMA = (0.2126, 0.7152, 0.0722)

# Between linear spaces with a D65 white, from the primaries of BT.709, BT.2020 and SMPTE EG 432-1.
REC709_TO_REC2020 = (
    (0.627403895934699, 0.329283038377884, 0.043313065687417),
    (0.069097289358232, 0.919540395075459, 0.011362315566309),
    (0.016391438875150, 0.088013307877226, 0.895595253247624),
)
REC2020_TO_REC709 = (
    (1.660491002108435, -0.587641138788550, -0.072849863319885),
    (-0.124550474521591, 1.132899897125960, -0.008349422604369),
    (-0.018150763354905, -0.100578898008008, 1.118729661362913),
)
DISPLAY_P3_TO_REC709 = (
    (1.224940176280560, -0.224940176280560, 0.0),
    (-0.042056954709688, 1.042056954709688, 0.0),
    (-0.019637554590334, -0.078636045550632, 1.098273600140966),
)

# Bjorn Ottosson, "A perceptual color space for image processing", 2020.
_REC709_TO_LMS = (
    (0.4122214708, 0.5363325363, 0.0514459929),
    (0.2119034982, 0.6806995451, 0.1073969566),
    (0.0883024619, 0.2817188376, 0.6299787005),
)
_LMS_TO_OKLAB = (
    (0.2104542553, 0.7936177850, -0.0040720468),
    (1.9779984951, -2.4285922050, 0.4505937099),
    (0.0259040371, 0.7827717662, -0.8086757660),
)
_OKLAB_TO_LMS = (
    (1.0, 0.3963377774, 0.2158037573),
    (1.0, -0.1055613458, -0.0638541728),
    (1.0, -0.0894841775, -1.2914855480),
)
_LMS_TO_REC709 = (
    (4.0767416621, -3.3077115913, 0.2309699292),
    (-1.2684380046, 2.6097574011, -0.3413193965),
    (-0.0041960863, -0.7034186147, 1.7076147010),
)


def srgb_to_linear(encoded: Array) -> F64:
    """The sRGB decoding curve (IEC 61966-2-1), continued above 1 and mirrored below 0."""
    level = np.abs(np.asarray(encoded, np.float64))
    return np.copysign(np.where(level <= 0.04045, level / 12.92, power((level + 0.055) / 1.055, 2.4)), encoded)


def linear_to_srgb(linear: Array) -> F64:
    """The inverse of `srgb_to_linear`."""
    level = np.abs(np.asarray(linear, np.float64))
    curve = 1.055 * power(level, 1 / 2.4) - 0.055
    return np.copysign(np.where(level <= 0.0031308, level * 12.92, curve), linear)


def linear_to_oklab(rec709: Array | Rgb) -> F64:
    return transform(_LMS_TO_OKLAB, cbrt(transform(_REC709_TO_LMS, rec709)))


def oklab_to_linear(oklab: Array) -> Array:
    root = transform(_OKLAB_TO_LMS, oklab)
    return transform(_LMS_TO_REC709, root * root * root)
