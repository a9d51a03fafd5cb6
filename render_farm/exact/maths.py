"""Elementary functions from `+ - * /`, `sqrt` and exact bit operations, which IEEE 754 fixes for every CPU.

Each takes a float or an array, works in float64 and is good to a few units in the last place.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from render_farm.core.arrays import F64, Array

Real = TypeVar("Real", float, F64)

PI = math.pi
TAU = math.tau
LN2 = 0.6931471805599453

# Constants in parts, the leading ones short enough that a whole multiple of them is exact (Cody and Waite).
_HALF_PI_PARTS = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21)
_LN2_PARTS = (0.6931471803691238, 1.9082149292705877e-10)

_SIN_SERIES = [(1 - 2 * (k % 2)) / math.factorial(2 * k + 1) for k in range(9)]
_COS_SERIES = [(1 - 2 * (k % 2)) / math.factorial(2 * k) for k in range(9)]
_EXP_SERIES = [1 / math.factorial(k) for k in range(14)]
_ATANH_SERIES = [1 / (2 * k + 1) for k in range(11)]
_ATAN_SERIES = [(1 - 2 * (k % 2)) / (2 * k + 1) for k in range(12)]


def _polynomial(x: Any, coefficients: Sequence[float]) -> Any:
    total = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    return total + coefficients[0]


def _wide(x: Any) -> Any:
    return np.asarray(x, np.float64)[()]


def sin_cos(radians: Real) -> tuple[Real, Real]:
    """Sine and cosine together. Full accuracy holds up to about a million radians."""
    rest = _wide(radians)
    quarters = np.rint(rest * (2 / PI))
    for part in _HALF_PI_PARTS:
        rest = rest - quarters * part
    square = rest * rest
    sine, cosine = rest * _polynomial(square, _SIN_SERIES), _polynomial(square, _COS_SERIES)
    quadrant = quarters - 4 * np.floor(quarters * 0.25)
    turn_cos, turn_sin = abs(quadrant - 2) - 1, 1 - abs(quadrant - 1)
    return sine * turn_cos + cosine * turn_sin, cosine * turn_cos - sine * turn_sin


def sin(radians: Real) -> Real:
    return sin_cos(radians)[0]


def cos(radians: Real) -> Real:
    return sin_cos(radians)[1]


def tan(radians: Real) -> Real:
    sine, cosine = sin_cos(radians)
    return sine / cosine


def exp(x: Real) -> Real:
    """e to the power x, with x held to +-700 so that the result is a normal number."""
    held = np.minimum(np.maximum(_wide(x), -700.0), 700.0)
    doublings = np.rint(held * (1 / LN2))
    rest = held - doublings * _LN2_PARTS[0] - doublings * _LN2_PARTS[1]
    result: Real = np.ldexp(_polynomial(rest, _EXP_SERIES), doublings.astype(np.int32))
    return result


def exp2(x: Real) -> Real:
    """2 to the power x; exact for whole x."""
    whole = np.rint(_wide(x))
    result: Real = np.ldexp(exp((x - whole) * LN2), whole.astype(np.int32))
    return result


def log(x: Real) -> Real:
    """The natural logarithm of x > 0."""
    mantissa, exponent = np.frexp(_wide(x))
    is_low = mantissa < 0.7071067811865476
    mantissa, exponent = mantissa + mantissa * is_low, exponent - is_low
    ratio = (mantissa - 1) / (mantissa + 1)
    series = 2 * ratio * _polynomial(ratio * ratio, _ATANH_SERIES)
    result: Real = exponent * _LN2_PARTS[0] + (series + exponent * _LN2_PARTS[1])
    return result


def power(base: Real, exponent: float | F64) -> Real:
    """`base` to a power, for base >= 0. A base of 0 gives 0."""
    wide = _wide(base)
    result: Real = exp(exponent * log(wide + (wide == 0))) * (wide != 0)
    return result


def cbrt(x: Real) -> Real:
    result: Real = np.copysign(power(abs(_wide(x)), 1 / 3), x)
    return result


def hypot(x: Real, y: Real) -> Real:
    result: Real = np.sqrt(x * x + y * y)
    return result


def atan2(y: Real, x: Real) -> Real:
    """The angle of (x, y), from -pi to pi. The origin gives 0."""
    rise, run = abs(_wide(y)), abs(_wide(x))
    larger = np.maximum(rise, run)
    slope = np.minimum(rise, run) / (larger + (larger == 0))
    for _ in range(2):  # Halving the angle twice makes the series short.
        slope = slope / (1 + np.sqrt(1 + slope * slope))
    angle = 4 * slope * _polynomial(slope * slope, _ATAN_SERIES)
    angle = np.where(rise > run, PI / 2 - angle, angle)
    result: Real = np.copysign(np.where(x < 0, PI - angle, angle), y)
    return result


def acos(x: Real) -> Real:
    return atan2(np.sqrt((1 - x) * (1 + x)), x)


def saturate(x: Real) -> Real:
    """x held to 0..1."""
    result: Real = np.minimum(np.maximum(x, 0.0), 1.0)
    return result


def ease(t: Real) -> Real:
    """Takes 0..1 onto itself, flat at both ends. It keeps the precision of `t`."""
    return t * t * (3 - 2 * t)


def smoothstep(start: float | F64, end: float | F64, x: Real) -> Real:
    """0 at `start`, 1 at `end` and flat at both. `end` may be the smaller."""
    t: Any = saturate(_wide((x - start) / (end - start)))
    result: Real = ease(t)
    return result


def transform(matrix: Sequence[Sequence[float]] | Array, columns: Sequence[Any] | Array) -> Array:
    """`matrix @ columns`, summed in a fixed order. The vectors' components run along the first axis.

    Float32 vectors stay float32.
    """
    vectors = np.asarray(columns)
    weights = np.asarray(matrix, np.float32 if vectors.dtype == np.float32 else None)
    weights = weights.reshape(weights.shape + (1,) * (vectors.ndim - 1))
    total: Array = weights[:, 0] * vectors[0]
    for index in range(1, len(vectors)):
        total += weights[:, index] * vectors[index]
    return total
