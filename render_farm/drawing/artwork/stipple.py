"""Artwork as evenly spread points: a row just inside each edge, which keeps it legible, and a lattice within."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.artwork.model import Artwork, Shape, colours_at, rings_of, shapes, silhouette
from render_farm.drawing.outlines.figures import walk_outlines
from render_farm.drawing.outlines.rings import Box, Rings, area, bounds, edges, is_inside, lengths, level_pairs
from render_farm.exact.colour import srgb_to_linear
from render_farm.exact.hashes import uniform3

_MAX_POINTS = 5000
_MIN_POINTS_ACROSS = 34
_POINTS_ACROSS_A_STROKE = 3.2
_MAX_LATTICE = 400_000
_ROW_PITCH = math.sqrt(3) / 2
_INSET = 0.4  # From the edge to the rim, in spacings.
_RIM_CLEARANCE = 0.68  # From the rim to the lattice.


class Stipple(NamedTuple):
    points: F64  # (2, n), in the artwork's units.
    spacing: float  # Between neighbours.
    colours_rec709: F64 | None  # (3, n), linear. None for text.
    bounds: Box


def stippled(artwork: Artwork, edge_length: float = 0.0) -> Stipple | None:
    """None if it has no light to show. Text takes no colours of its own. `edge_length` counts edges in paints."""
    painted = [shape for shape in shapes(artwork) if shape.opacity > 0.05]
    ink = silhouette(painted)
    if not ink:
        return None
    box = bounds(ink)
    spacing = _spacing(max(_perimeter(rings_of(painted)), edge_length), ink, box)
    rim = _rim(ink, spacing)
    points = np.concatenate([rim, _lattice(ink, box, spacing, rim)])
    if all(shape.paint is None for shape in painted):
        return Stipple(points.T, spacing, None, box)
    colours = _composited(painted, points)
    shows = colours.max(axis=0) > 0.02
    return Stipple(points[shows].T, spacing, colours[:, shows], box) if shows.any() else None


def _perimeter(rings: Sequence[F64]) -> float:
    return math.fsum(length for ring in rings for length in lengths(edges(ring)).tolist())


def _spacing(edge_length: float, ink: Rings, box: Box) -> float:
    ink_area, width, height = abs(math.fsum(map(area, ink))), box[2] - box[0], box[3] - box[1]
    # Edges between colours count too, so that detail inside a solid badge gets its points.
    stroke = 2 * ink_area / edge_length
    wanted = min(stroke / _POINTS_ACROSS_A_STROKE, max(width, height) / _MIN_POINTS_ACROSS)
    affordable = max(math.sqrt(ink_area / (_ROW_PITCH * _MAX_POINTS)), _perimeter(ink) / _MAX_POINTS)
    return max(wanted, affordable, math.sqrt(width * height / _MAX_LATTICE))


def _rim(ink: Rings, spacing: float) -> F64:
    on_edge, along = [], []
    for ring in ink:
        row = walk_outlines([ring], max(1, round(_perimeter((ring,)) / spacing))).T
        on_edge.append(row)
        along.append(np.roll(row, -1, axis=0) - np.roll(row, 1, axis=0))
    points, tangents = np.concatenate(on_edge), np.concatenate(along)
    inward = tangents[:, ::-1] * (-1, 1) / np.maximum(lengths(tangents), 1e-30)[:, None]
    inset = points + inward * (_INSET * spacing)
    # A hairline has no inside to move into.
    return np.where(is_inside(inset, *ink)[:, None], inset, points)


def _lattice(ink: Rings, box: Box, spacing: float, rim: F64) -> F64:
    rows = np.arange(int((box[3] - box[1]) / (spacing * _ROW_PITCH)) + 1)[:, None]
    columns = np.arange(int((box[2] - box[0]) / spacing) + 1)
    x, y = np.broadcast_arrays(box[0] + (columns + 0.5 * (rows % 2)) * spacing, box[1] + rows * (spacing * _ROW_PITCH))
    points = np.stack([x.ravel(), y.ravel()], axis=1)
    # A perfect lattice looks printed, and beats against the pixel grid.
    points += (uniform3(0, np.arange(len(points)), 0)[:2].T - 0.5) * (0.45 * spacing)
    points = points[is_inside(points, *ink)]
    is_clear = np.ones(len(points), bool)
    for point, neighbour in level_pairs(points[:, 1], rim[:, 1] - spacing, rim[:, 1] + spacing):
        is_clear[point[lengths(points[point] - rim[neighbour]) <= _RIM_CLEARANCE * spacing]] = False
    return points[is_clear]


def _composited(painted: list[Shape], points: F64) -> F64:
    """The colours over black, as (3, n) in linear light."""
    encoded = np.zeros((len(points), 3))
    for shape in painted:
        inside = np.flatnonzero(is_inside(points, *shape.rings))
        rgba = colours_at(shape, points[inside])
        encoded[inside] += (rgba[:, :3] - encoded[inside]) * rgba[:, 3:]
    return srgb_to_linear(encoded.T)
