"""Which way the stars of a layer fly. Directions are (3, n), and about 1 long."""

import math

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.figures import heart_outline, star_outline, walk_outlines
from render_farm.exact.maths import PI, TAU, cos, sin_cos
from render_farm.layers.fireworks.model.shell_design import StarLayer

_GOLDEN_ANGLE_RAD = PI * (3 - math.sqrt(5))


def norm(vectors: F64) -> F64:
    length: F64 = np.sqrt(vectors[0] * vectors[0] + vectors[1] * vectors[1] + vectors[2] * vectors[2])
    return length


def about(axis: F64, local: F64) -> F64:
    """Turns `local` so that its y runs along `axis`, and its x stays in the picture's plane."""
    x, y, z = up = (axis + np.array([[0], [1e-9], [0]])) / np.maximum(norm(axis), 1e-9)
    flat = np.maximum(np.sqrt(x * x + y * y), 1e-9)
    right = np.stack([y, -x, 0 * z]) / flat
    away = np.stack([-x * z, -y * z, flat * flat]) / flat
    turned: F64 = right * local[0] + up * local[1] + away * local[2]
    return turned


def _cap(heights: F64, turns_rad: F64) -> F64:
    sine, cosine = sin_cos(turns_rad)
    girth = np.sqrt(np.maximum(1 - heights * heights, 0))
    return np.stack([cosine * girth, heights, sine * girth])


def directions(layer: StarLayer, place: F64, luck: F64, turn: F64, outlines: tuple[F64, ...]) -> F64:
    """About the y axis. `place` numbers each star in its burst; `luck` is three numbers for it, and `turn` one."""
    share = (place + 0.5) / layer.count
    half_rad = layer.angle * PI / 360
    figure = {"heart": (heart_outline(),), "star": (star_outline(),), "outline": outlines}.get(layer.pattern)
    if figure:
        x, y = walk_outlines(figure, layer.count)[:, place.astype(np.intp)]
        return np.stack([x, y, 0 * x])
    if layer.pattern == "ring":
        ring: F64 = _cap(0 * share, (share + turn) * TAU) + (luck - 0.5) * (1.5 * layer.scatter)
        return ring
    if layer.pattern == "fan":
        sine, cosine = sin_cos((2 * place / (layer.count - 1) - 1) * half_rad if layer.count > 1 else 0 * place)
        fan: F64 = np.stack([sine, cosine, 0 * sine]) + (luck - 0.5) * 0.025
        return fan
    if layer.pattern == "cone":
        return _cap(1 - luck[0] * (1 - cos(half_rad)), luck[1] * TAU)
    # Stars are packed evenly in a shell, but never leave it quite so.
    packed = _cap(1 - 2 * share, place * _GOLDEN_ANGLE_RAD + turn * TAU)
    jostled = packed + (luck - 0.5) * min(3.4 / math.sqrt(layer.count), 0.7)
    unit: F64 = jostled / norm(jostled)
    return unit
