"""Artwork as evenly spread points: a row just inside each edge, which keeps it legible, and a lattice within."""

import math
from typing import NamedTuple

import numpy as np

from render_farm.arrays import F64, Array
from render_farm.drawing.artwork.model import Artwork, Shape, colours_at, shapes
from render_farm.drawing.outlines.figures import walk_outlines
from render_farm.drawing.outlines.rings import Box, Rings, area, bounds, edges, is_inside, lengths, union
from render_farm.exact.colour import srgb_to_linear
from render_farm.exact.hashes import uniform3

_MAX_POINTS = 5000
_MIN_POINTS_ACROSS = 34
_POINTS_ACROSS_A_STROKE = 3.2
_MAX_LATTICE = 400_000
_ROW_PITCH = math.sqrt(3) / 2
_INSET = 0.4  # In spacings.


class Stipple(NamedTuple):
    points: F64  # (2, n), in the artwork's units.
    spacing: float  # Between neighbours.
    colours_rec709: F64 | None  # (3, n), linear. None for text.
    bounds: Box


def stippled(artwork: Artwork) -> Stipple | None:
    """None if it has no light to show. Text takes no colours of its own."""
    painted = [shape for shape in shapes(artwork) if shape.opacity > 0.05]
    ink = union([ring for shape in painted for ring in shape.rings])
    if not ink:
        return None
    box = bounds(ink)
    spacing = _spacing(painted, ink, box)
    rim = _rim(ink, spacing)
    points = np.concatenate([rim, _lattice(ink, box, spacing, rim)])
    if all(shape.paint is None for shape in painted):
        return Stipple(points.T, spacing, None, box)
    colours = _composited(painted, points)
    shows = colours.max(axis=0) > 0.02
    return Stipple(points[shows].T, spacing, colours[:, shows], box) if shows.any() else None


def _perimeter(rings: Rings) -> float:
    return math.fsum(length for ring in rings for length in lengths(edges(ring)).tolist())


def _spacing(painted: list[Shape], ink: Rings, box: Box) -> float:
    ink_area, width, height = abs(math.fsum(map(area, ink))), box[2] - box[0], box[3] - box[1]
    # Edges between colours count too, so that detail inside a solid badge gets its points.
    stroke = 2 * ink_area / _perimeter(tuple(ring for shape in painted for ring in shape.rings))
    wanted = min(stroke / _POINTS_ACROSS_A_STROKE, max(width, height) / _MIN_POINTS_ACROSS)
    affordable = max(math.sqrt(ink_area / (_ROW_PITCH * _MAX_POINTS)), _perimeter(ink) / _MAX_POINTS)
    return max(wanted, affordable, math.sqrt(width * height / _MAX_LATTICE))


def _rim(ink: Rings, spacing: float) -> F64:
    rows = []
    for ring in ink:
        count = max(1, round(_perimeter((ring,)) / spacing))
        points = walk_outlines([ring], count).T
        along = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
        inward = along[:, ::-1] * (-1, 1) / np.maximum(lengths(along), 1e-30)[:, None]
        inset = points + inward * (_INSET * spacing)
        # A hairline has no inside to move into.
        rows.append(np.where(_covers(ink, inset)[:, None], inset, points))
    return np.concatenate(rows)


def _lattice(ink: Rings, box: Box, spacing: float, rim: F64) -> F64:
    rows = np.arange(int((box[3] - box[1]) / (spacing * _ROW_PITCH)) + 1)[:, None]
    columns = np.arange(int((box[2] - box[0]) / spacing) + 1)
    x, y = np.broadcast_arrays(box[0] + (columns + 0.5 * (rows % 2)) * spacing, box[1] + rows * (spacing * _ROW_PITCH))
    points = np.stack([x.ravel(), y.ravel()], axis=1)
    # A perfect lattice looks printed, and beats against the pixel grid.
    points += (uniform3(0, np.arange(len(points)), 0)[:2].T - 0.5) * (0.45 * spacing)
    points = points[_covers(ink, points)]
    is_clear = np.concatenate(
        [lengths(part[:, None] - rim).min(axis=1) > 0.68 * spacing for part in np.array_split(points, 32)]
    )
    clear: F64 = points[is_clear]
    return clear


def _covers(rings: Rings, points: F64) -> Array:
    covered = np.zeros(len(points), bool)
    for ring in rings:
        near = np.flatnonzero(((points >= ring.min(axis=0)) & (points <= ring.max(axis=0))).all(axis=1))
        for part in np.array_split(near, len(near) * len(ring) // 1_000_000 + 1) if near.size else ():
            covered[part] ^= is_inside(points[part], ring)
    return covered


def _composited(painted: list[Shape], points: F64) -> F64:
    """The colours over black, as (3, n) in linear light."""
    encoded = np.zeros((len(points), 3))
    for shape in painted:
        inside = np.flatnonzero(_covers(shape.rings, points))
        rgba = colours_at(shape, points[inside])
        encoded[inside] += (rgba[:, :3] - encoded[inside]) * rgba[:, 3:]
    return srgb_to_linear(encoded.T)
