"""Curves that take a glide's time, from 0 to 1, to its progress. Some pass 1 on the way."""

from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias

from render_farm.exact.maths import ease, exp, sin_cos

EaseName = Literal["smooth", "linear", "step", "in", "out", "in-out", "back", "bounce", "spring"]
Bezier: TypeAlias = tuple[float, float, float, float]

_SPRING_DECAY, _SPRING_RADIANS = 7.0, 15.0  # Over the whole glide. It passes its target by 23%, and swings back twice.


def _cubic(first: float, second: float, t: float) -> float:
    return t * (3 * (1 - t) * ((1 - t) * first + t * second) + t * t)


def _bezier(points: Bezier, time: float) -> float:
    """CSS's `cubic-bezier()`. x never falls, so halving finds the place."""
    x1, y1, x2, y2 = points
    low, high = 0.0, 1.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if _cubic(x1, x2, middle) < time else (low, middle)
    return _cubic(y1, y2, high)


def _bounce(time: float) -> float:
    """A dropped ball that keeps half its speed at each of three bounces. The fall is the unit of time."""
    since, half_flight = time * 2.75 + 1, 1.0
    while since > 2 * half_flight and half_flight > 0.125:
        since, half_flight = since - 2 * half_flight, half_flight / 2
    return 1 - since * (2 * half_flight - since)


def _spring(time: float) -> float:
    """A damped oscillator let go from rest, less what is left of its swing at the end."""

    def swing(time: float) -> float:
        sine, cosine = sin_cos(_SPRING_RADIANS * time)
        return float(exp(-_SPRING_DECAY * time) * (cosine + _SPRING_DECAY / _SPRING_RADIANS * sine))

    return 1 - swing(time) + time * swing(1.0)


_CURVES: Mapping[EaseName, Bezier | Callable[[float], float]] = {
    "smooth": ease,
    "linear": lambda time: time,
    "step": lambda _: 0.0,  # Switches at the end of the glide.
    # CSS's `ease-in`, `ease-out` and `ease-in-out`.
    "in": (0.42, 0.0, 1.0, 1.0),
    "out": (0.0, 0.0, 0.58, 1.0),
    "in-out": (0.42, 0.0, 0.58, 1.0),
    "back": (0.34, 1.56, 0.64, 1.0),
    "bounce": _bounce,
    "spring": _spring,
}


def eased(curve: EaseName | Bezier, time: float) -> float:
    """Exactly 0 up to time 0, and 1 from time 1."""
    if not 0 < time < 1:
        return float(time >= 1)
    shape = _CURVES[curve] if isinstance(curve, str) else curve
    return _bezier(shape, time) if isinstance(shape, tuple) else shape(time)
