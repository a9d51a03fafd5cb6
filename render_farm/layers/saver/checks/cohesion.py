"""Whether a saver layer reads as separate marks, as one mass, or as a mass with seams."""

from typing import Literal, NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.rings import area, box_ring, edges, is_inside, lengths
from render_farm.layers.saver.model import sprites
from render_farm.layers.saver.painter import LayerPainter

_SAMPLES = 24
_MOST_ENTITIES = 240
_MASS_OVERLAP = 0.35


class Cohesion(NamedTuple):
    """`overlap` is the mean share of an entity's outline that lies inside a sibling."""

    overlap: float | None
    seam_cause: str | None
    reads: Literal["marks", "mass", "seamed"]


def cohesion(painter: LayerPainter, time_ms: float) -> Cohesion:
    overlap, cause = _overlap(painter, time_ms), _seam_cause(painter)
    return Cohesion(overlap, cause, "marks" if (overlap or 0) < _MASS_OVERLAP else "seamed" if cause else "mass")


def _seam_cause(painter: LayerPainter) -> str | None:
    layer, sprite = painter.spec, painter.spec.sprite
    colours = getattr(sprite, "colors", None) or []
    weights = getattr(sprite, "color_weights", None) or [1] * len(colours)
    causes = {
        "soft": getattr(sprite, "soft", False),
        "feather": getattr(sprite, "feather", 0),
        "blend": layer.blend,
        "alpha": np.min(layer.alpha or 1) < 1,
        "pulse": layer.pulse,
        "colors": len({colour.lower() for colour, weight in zip(colours, weights, strict=False) if weight}) > 1,
    }
    return next((name for name, holds in causes.items() if holds), None)


def _regular(sides: int) -> F64:
    angles = 2 * np.pi * np.arange(sides) / sides - np.pi / 2
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def _unit_outline(sprite: sprites.Sprite) -> F64 | None:
    match sprite:
        case sprites.Circle():
            return _regular(_SAMPLES)
        case sprites.Rect():
            return box_ring((-1, -1, 1, 1))
        case sprites.Polygon() if not sprite.drawing_parts():
            return np.array(sprite.points, np.float64) if sprite.points else _regular(sprite.sides)
        case sprites.Polygon(span="box"):
            from render_farm.drawing.outlines.flatten import flatten
            from render_farm.drawing.outlines.paths import parse_path

            rings = [
                ring for part in sprite.drawing_parts() if part.fill for ring in flatten(parse_path(part.path)).rings
            ]
            return max(rings, key=lambda ring: abs(area(ring))) - np.array(sprite.origin) if rings else None
    return None


def _overlap(painter: LayerPainter, time_ms: float) -> float | None:
    entities, ring = painter.entities, _unit_outline(painter.spec.sprite)
    if ring is None or entities.count < 2:
        return None
    now = entities.at(time_ms)
    # Points as complex numbers, which turn by multiplying.
    centres, turns = now.centre @ (1, 1j), np.exp(1j * now.rotation) * np.maximum(now.size / 2, 1e-9)
    corners, aspects = ring @ (1, 1j), entities.aspect
    walked = np.cumsum([0, *lengths(edges(ring))])
    samples = np.interp(np.arange(_SAMPLES) / _SAMPLES * walked[-1], walked, [*corners, corners[0]])
    judged = np.unique(np.linspace(0, entities.count - 1, min(entities.count, _MOST_ENTITIES)).round().astype(int))
    owners = np.repeat(judged, _SAMPLES)
    unit = np.tile(samples, len(judged))
    points = centres[owners] + turns[owners] * (unit.real + 1j * unit.imag * aspects[owners])
    total, reach = len(points), np.abs(corners).max() * np.abs(turns) * np.maximum(aspects, 1)
    for sibling in range(entities.count):
        near = np.flatnonzero((np.abs(points - centres[sibling]) <= reach[sibling]) & (owners != sibling))
        if len(near):
            local = (points[near] - centres[sibling]) / turns[sibling]
            covered = near[is_inside(np.stack([local.real, local.imag / aspects[sibling]], axis=1), ring)]
            points, owners = np.delete(points, covered), np.delete(owners, covered)
    return 1 - len(points) / total
