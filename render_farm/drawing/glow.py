"""Additive light: soft dots, and streaks that join into unbroken trails."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.drawing.layer import DrawnLayer
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.rings import bounds, box_ring
from render_farm.drawing.treatment import Treatment
from render_farm.exact.maths import hypot, transform

# A splat narrower than this would flicker as it crossed pixel centres, so it is widened and dimmed to match.
_MIN_RADIUS_PX = 1.9


class Splats(NamedTuple):
    """Each field has one column for each splat, in float32.

    With u along the axis and v across it, both in radii, a splat adds `colour * profile(q) * along(u)`. The profile
    falls from 1 at q = 0 to 0 at q = 1. A dot has q = v^2 + (u / half_length)^2 and `along` = 1. A streak has
    q = v^2, and `along` fades over one radius about each end, so that streaks laid end to end sum to a smooth line.
    """

    centre_px: F32  # (2, n)
    axis: F32  # (2, n), of unit length
    radius_px: F32
    half_length: F32  # In radii.
    is_dot: F32  # 1 or 0.
    taper: F32  # A streak's colour runs from 1 - taper to 1 + taper times its mean.
    colour_rec2020: F32  # (3, n), linear and not negative.


def _direction(vector: Array) -> tuple[F32, F32]:
    """Unit vectors, and the lengths. A vector of no length points along x."""
    length = hypot(vector[0], vector[1])
    is_point = length < 1e-6
    axis = vector / (length + is_point)
    axis[0] += is_point
    return axis, length


def _widened(radius_px: Array) -> F32:
    square, floor = radius_px * radius_px, np.float32(_MIN_RADIUS_PX * _MIN_RADIUS_PX)
    widened: F32 = np.sqrt(np.sqrt(square * square + floor * floor))
    return widened


def dots(centre_px: F32, radius_px: F32, stretch_px: F32, colour_rec2020: F32) -> Splats:
    """Round glows of `colour_rec2020` at their centres, lengthened by the vectors `stretch_px`."""
    axis, extra_px = _direction(stretch_px)
    across_px, along_px = _widened(radius_px), _widened(radius_px + extra_px)
    kept = radius_px * (radius_px + extra_px) / (across_px * along_px)
    ones = np.ones_like(across_px)
    return Splats(centre_px, axis, across_px, along_px / across_px, ones, ones - 1, colour_rec2020 * kept)


def trails(points_px: F32, gains: F32, radius_px: F32, colour_rec2020: F32) -> Splats:
    """Lines through `points_px` (2, points, n), whose brightness runs through `gains` (points, n)."""
    starts, ends = points_px[:, :-1], points_px[:, 1:]
    axis, length_px = _direction(ends - starts)
    across_px = _widened(radius_px)
    total = gains[:-1] + gains[1:]
    colour = (colour_rec2020 * (0.5 * radius_px / across_px))[:, None] * total
    taper = (gains[1:] - gains[:-1]) / np.maximum(total, np.float32(1e-12))
    return Splats(
        ((starts + ends) * 0.5).reshape(2, -1),
        axis.reshape(2, -1),
        np.tile(across_px, len(total)),
        (length_px * (0.5 / across_px)).reshape(-1),
        np.zeros(total.size, np.float32),
        taper.reshape(-1),
        colour.reshape(3, -1),
    )


def joined(*groups: Splats) -> Splats:
    return Splats._make(np.concatenate(fields, axis=-1) for fields in zip(*groups, strict=True))


class Ceiling(NamedTuple):
    """Holds max(R, G, B) to `level` inside a rectangle, and lets go over `feather_px` around it."""

    rect_px: tuple[float, float, float, float]
    level: float
    feather_px: float

    def moved(self, move: Affine) -> "Ceiling":
        return self._replace(rect_px=bounds([move.apply(box_ring(self.rect_px))]))


@dataclass(frozen=True)
class Glow(DrawnLayer):
    """Light added to what lies beneath. It covers nothing, so alpha stays as it was."""

    pass_name = "glow"

    splats: Splats
    has_knee: bool = False  # For SDR: rolls this layer's own light off below white.
    ceiling: Ceiling | None = None

    def treated(self, treatment: Treatment) -> Self:
        move, splats, ceiling = treatment.transform, self.splats, self.ceiling
        splats = splats._replace(colour_rec2020=splats.colour_rec2020 * np.float32(treatment.opacity * treatment.gain))
        if move != IDENTITY:
            turn = ((move.a, move.c), (move.b, move.d))
            splats = splats._replace(
                centre_px=transform(turn, splats.centre_px) + np.array([[move.e], [move.f]], np.float32),
                axis=_direction(transform(turn, splats.axis))[0],
                radius_px=splats.radius_px * np.float32(max(move.stretch, 1e-3)),
            )
            ceiling = ceiling and ceiling.moved(move)
        return replace(self, splats=splats, ceiling=ceiling)
