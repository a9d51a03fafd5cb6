"""Linear RGB spaces by their chromaticities, and the matrices between them."""

from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.exact.maths import transform

Xy = tuple[float, float]


class Primaries(NamedTuple):
    """CIE 1931 chromaticities."""

    red: Xy
    green: Xy
    blue: Xy
    white: Xy


_D65, _ACES_WHITE = (0.3127, 0.3290), (0.32168, 0.33767)

REC709 = Primaries((0.64, 0.33), (0.30, 0.60), (0.15, 0.06), _D65)
REC2020 = Primaries((0.708, 0.292), (0.170, 0.797), (0.131, 0.046), _D65)
P3_D65 = Primaries((0.680, 0.320), (0.265, 0.690), (0.150, 0.060), _D65)
ACES_CG = Primaries((0.713, 0.293), (0.165, 0.830), (0.128, 0.044), _ACES_WHITE)
ACES_2065 = Primaries((0.7347, 0.2653), (0.0, 1.0), (0.0001, -0.0770), _ACES_WHITE)

NAMED = {"rec709": REC709, "p3": P3_D65, "rec2020": REC2020, "acescg": ACES_CG, "aces2065": ACES_2065}

_BRADFORD = np.array([(0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)])


def _inverse(matrix: F64) -> F64:
    cofactors = np.cross(np.roll(matrix, -1, axis=0), np.roll(matrix, -2, axis=0))
    inverse: F64 = cofactors.T / transform(matrix[:1], cofactors[0])[0]
    return inverse


def _white_xyz(primaries: Primaries) -> F64:
    x, y = primaries.white
    return np.array([x / y, 1, (1 - x - y) / y])


def _to_xyz(primaries: Primaries) -> F64:
    columns = np.array([(x, y, 1 - x - y) for x, y in primaries[:3]]).T
    scaled: F64 = columns * transform(_inverse(columns), _white_xyz(primaries))
    return scaled


def luminance_weights(primaries: Primaries) -> F64:
    weights: F64 = _to_xyz(primaries)[1]
    return weights


def rgb_to_rgb(source: Primaries, target: Primaries) -> F64:
    """The matrix from one linear space to another. White stays white, by Bradford adaptation."""
    if source == target:
        return np.eye(3)
    cone_gains = transform(_BRADFORD, _white_xyz(target)) / transform(_BRADFORD, _white_xyz(source))
    cones = cone_gains[:, None] * transform(_BRADFORD, _to_xyz(source))
    return transform(_inverse(_to_xyz(target)), transform(_inverse(_BRADFORD), cones))
