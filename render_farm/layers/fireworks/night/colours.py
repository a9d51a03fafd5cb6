"""The colours of burning things, in linear Rec.2020."""

import functools

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.colour import REC709_TO_REC2020, Rgb, oklab_to_linear
from render_farm.exact.maths import exp, transform

# Planck's law at one wavelength for each primary, against its value at the white balance, is close enough for a spark.
_WAVELENGTHS_NM = np.array([606.0, 549.0, 452.0])
_SECOND_RADIATION_NM_K = 1.438777e7
_WHITE_BALANCE_K = 4900.0
_COLDEST_K = 1150.0


def to_rec2020(rec709: Array | Rgb) -> F64:
    wide: F64 = np.maximum(transform(REC709_TO_REC2020, np.asarray(rec709, np.float64)), 0)
    return wide


def from_oklab(oklab: Array | Rgb) -> F64:
    return to_rec2020(oklab_to_linear(np.asarray(oklab)))


def full_strength(colour: F64) -> F64:
    """A flame has no dark shades: a dark colour only names a hue."""
    strong: F64 = colour / max(float(colour.max()), 1e-3)
    return strong


@functools.lru_cache(maxsize=64)
def ember(kelvin: float) -> F64:
    """A body of this heat, with a largest channel of 1."""
    light = (exp(_SECOND_RADIATION_NM_K / (_WAVELENGTHS_NM * _WHITE_BALANCE_K)) - 1) / (
        exp(_SECOND_RADIATION_NM_K / (_WAVELENGTHS_NM * kelvin)) - 1
    )
    colour: F64 = light / light.max()
    return colour


def cooled(kelvin: float) -> F64:
    """The same body as it goes out."""
    return ember(_COLDEST_K + 0.45 * (kelvin - _COLDEST_K))
