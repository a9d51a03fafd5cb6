"""The kinds of particle: how each falls, and its light, size and colour over its life.

Levels are linear light at the centre of one lone particle, before exposure; 1 is reference white.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.exact.maths import PI, exp, saturate, sin, smoothstep

FRESH_SPARK = 2.2
STEADY_SPARK = 0.9
TERMINAL_SPARK = 0.15
STREAK = 0.5
ASCENT_HEAD = 2.8
ASCENT_TAIL = 0.45
EMBER_MEAN = 0.35
AMBIENT_FLASH = 2.1
INTRO_FLASH = 3.4
GLYPH_HOLD = 1.3
GLYPH_RELEASE = 2.6

FLASH_LIFE_S = 0.35
_FLASH_FADE_S = 0.082  # Half at 60 ms, a tenth at 180 ms.


class Kind(IntEnum):
    SPARK = 0
    EMBER = 1
    ASH = 2  # Shed by a rocket.
    FLASH = 3
    SMOKE = 4
    SEEKER = 5
    RELEASED = 6  # A seeker once it lets go.
    DUST = 7  # Shed by a star.
    GLINT = 8  # Shed by a star, dark until it flashes.
    CARRIER = 9  # A spark that splits while it still burns.


class Physics(NamedTuple):
    gravity_scale: float
    drag: float
    wind_scale: float
    life_s: tuple[float, float]
    size: tuple[float, float]


PHYSICS = {
    Kind.SPARK: Physics(0.15, 2.2, 0.3, (0.75, 1.3), (0.0025, 0.004)),
    Kind.EMBER: Physics(0.30, 2.4, 0.7, (1.4, 2.4), (0.002, 0.003)),
    Kind.ASH: Physics(0.15, 2.2, 0.3, (0.22, 0.45), (0.0018, 0.0018)),
    Kind.FLASH: Physics(0.0, 1.0, 0.0, (FLASH_LIFE_S, FLASH_LIFE_S), (0.025, 0.05)),
    Kind.SMOKE: Physics(-0.05, 3.0, 1.0, (1.5, 3.0), (0.05, 0.05)),
    Kind.SEEKER: Physics(0.0, 1.2, 0.4, (1.5, 1.5), (0.003, 0.005)),
    Kind.RELEASED: Physics(1.0, 1.2, 0.4, (0.9, 0.9), (0.003, 0.005)),
    Kind.DUST: Physics(0.04, 3.0, 0.7, (0.6, 1.2), (0.0008, 0.0016)),
    Kind.GLINT: Physics(0.05, 3.0, 0.7, (0.25, 0.7), (0.002, 0.0032)),
    Kind.CARRIER: Physics(0.15, 2.2, 0.3, (0.42, 0.5), (0.004, 0.005)),
}

_STEPS = 256


def death_gate(life: F64) -> F64:
    """Takes every level to zero over the last tenth of life, so that nothing is removed while it shines."""
    return smoothstep(1.0, 0.9, life)


def _curves() -> F32:
    """Rows level, size factor and share of warm white; a run of columns for each kind."""
    life = np.arange(_STEPS + 1) / _STEPS
    gate = death_gate(life)
    left = saturate((1 - life) / 0.3)
    late_fade, late_shrink = left * left * left, 0.85 + 0.15 * left
    burn = STEADY_SPARK + (FRESH_SPARK - STEADY_SPARK) * exp(-8 * life)
    cooled = saturate((life - 0.72) / 0.28)
    ember = EMBER_MEAN * (1 - 0.6 * life) / 0.7
    dwindle = 0.35 + 0.65 * exp(-7 * life)
    glint = saturate(1 - abs(life - 0.7) / 0.2)
    by_kind: dict[Kind, tuple[F64 | float, ...]] = {
        Kind.SPARK: (np.maximum(TERMINAL_SPARK, burn * late_fade) * gate, late_shrink, cooled),
        Kind.EMBER: (ember * gate, late_shrink, 0.5 * life * life),
        Kind.ASH: (ASCENT_TAIL * (1 - life * life) * gate, late_shrink, cooled),
        Kind.FLASH: (exp(-life * (FLASH_LIFE_S / _FLASH_FADE_S)) * gate, 1.0, 0.0),
        Kind.SMOKE: ((0.05 + 0.07 * sin(PI * life)) * smoothstep(1.0, 0.6, life), 0.2 + 0.8 * life, 0.0),
        Kind.SEEKER: (GLYPH_HOLD, 1.0, 0.0),
        Kind.RELEASED: (GLYPH_RELEASE * exp(-3 * life) * np.maximum(late_fade, 0.3) * gate, dwindle, cooled),
        Kind.DUST: (smoothstep(0.0, 0.04, life) * (1 - life) * gate, 1.0, 0.45 * life * life),
        Kind.GLINT: ((0.12 + (GLYPH_RELEASE - 0.12) * glint * glint) * gate, 1.0, 0.0),
        Kind.CARRIER: (burn * gate, 1.0, 0.0),
    }
    runs = [np.stack([curve + 0 * life for curve in by_kind[kind]]) for kind in Kind]
    return np.concatenate(runs, axis=1).astype(np.float32)


_CURVES = _curves()
_SLOPES = np.diff(_CURVES, axis=1)


def curves_at(kind: Array, life: Array) -> F32:
    """Rows level, size factor and share of warm white, for particles at `life` in [0, 1)."""
    place = life * np.float32(_STEPS)
    step = np.minimum(np.floor(place), _STEPS - 1)
    column = (kind * (_STEPS + 1) + step).astype(np.intp)
    values: F32 = _CURVES.take(column, axis=1) + _SLOPES.take(column, axis=1) * (place - step)
    return values
