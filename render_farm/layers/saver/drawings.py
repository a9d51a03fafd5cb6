"""The `polygon` sprite: plain polygons, and path drawings in parts."""

import functools
import itertools

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.flatten import FINE, Line, flatten
from render_farm.drawing.outlines.paths import parse_path
from render_farm.drawing.outlines.rings import bounds, mapped, union
from render_farm.drawing.outlines.strokes import Cap, Join, stroke_rings
from render_farm.drawing.paint.builders import fills, grouped, place
from render_farm.drawing.paint.shapes import Shapes, compose, joined
from render_farm.drawing.paint.sources import LinearGradient, Outline, Paint, RadialGradient, Ramp, Soft
from render_farm.exact.colour import Rgb
from render_farm.exact.maths import PI, TAU, sin_cos
from render_farm.layers.saver.fills import FillRule, fill_point_count, fill_rings, line_point_count
from render_farm.layers.saver.model import sprites
from render_farm.layers.saver.model.values import IN_FLIGHT
from render_farm.layers.saver.stamps import Poses, Stamp, StampContext, copies, encoded, interleaved

# From this cost up, a browser paints a drawing into a bitmap, so that it fades and blends as a whole.
_WHOLE_DRAWING_COST = 128
# Keeps finite the stretch of a drawing that spans the viewport.
_SMALLEST_RADIUS_PX = 1e-9


def polygon(sprite: sprites.Polygon, poses: Poses, context: StampContext) -> Stamp:
    if sprite.path or sprite.parts:
        return _drawings(sprite, poses, context)
    outline, radius = _plain_outline(tuple(sprite.points or ()), sprite.sides), poses.size / 2
    placements, paint = place(poses.centre, poses.rotation, radius, radius), Soft() if sprite.soft else None
    return Stamp.one_each(fills(placements, outline, context.colours[poses.entity], poses.opacity, paint=paint))


@functools.lru_cache(maxsize=256)
def _plain_outline(points: tuple[tuple[float, float], ...], sides: int) -> Outline:
    if points:
        return Outline.of(union([np.array(points, np.float64)]))
    sine, cosine = sin_cos(TAU * np.arange(sides) / sides - PI / 2)
    return Outline.of([np.stack([cosine, sine], axis=1)])


def _drawings(sprite: sprites.Polygon, poses: Poses, context: StampContext) -> Stamp:
    radius = np.maximum(poses.size / 2, _SMALLEST_RADIUS_PX)
    scale_x = np.where(sprite.span in ("width", "screen"), context.viewport.width / 2, radius)
    scale_y = np.where(sprite.span in ("height", "screen"), context.viewport.height / 2, radius)
    origin = Affine.translation(-sprite.origin[0], -sprite.origin[1])
    placements = compose(origin, place(poses.centre, poses.rotation, scale_x, scale_y))
    # Copies look alike unless their colour differs, or their stretch does and there are strokes to keep even.
    is_stroked = any(part.stroke for part in sprite.drawing_parts())
    stretch = [scale_x / radius, scale_y / radius] if is_stroked else np.ones((2, len(radius)))
    alike: dict[tuple[float, ...], list[int]] = {}
    for pose, look in enumerate(np.column_stack([context.colours[poses.entity], *stretch]).tolist()):
        alike.setdefault(tuple(look), []).append(pose)
    tolerance = _tolerance(max(scale_x.max(), scale_y.max()) * context.magnification)
    written = sprite.model_dump_json(by_alias=True, exclude_unset=True)
    stamps = []
    for (red, green, blue, *axes), members in alike.items():
        which: Array = np.array(members)
        template = _template(written, (red, green, blue), Affine.scaling(*axes), tolerance)
        shapes, copy = copies(template, placements[which], poses.opacity[which])
        stamps.append(Stamp(shapes, which[copy]))
    return interleaved(stamps)


def _tolerance(radius_px: float) -> float:
    """About a tenth of a pixel, in few enough steps that a drawing which grows keeps its outlines."""
    return next((FINE * step for step in (16, 4, 1) if FINE * step * radius_px <= 0.15), FINE / 4)


@functools.lru_cache(maxsize=512)
def _template(written: str, colour: Rgb, stretch: Affine, tolerance: float) -> Shapes:
    """A drawing in its unit box. It is named by its sprite's JSON, since a sprite cannot be hashed."""
    sprite = sprites.Polygon.model_validate_json(written, context=IN_FLIGHT)
    primitives = []
    for part in sprite.drawing_parts():
        if part.fill:
            paint = _gradient(part) or (Soft() if sprite.soft and not sprite.parts else None)
            outline = _filled(part.path, part.fill_rule, tolerance)
            own_colour = encoded(part.color) if part.color else colour
            primitives.append(fills(IDENTITY, outline, own_colour, part.opacity, paint=paint))
        if stroke := part.stroke:
            outline = _stroked(part.path, stroke.width, stroke.join, stroke.cap, stretch, tolerance)
            primitives.append(fills(IDENTITY, outline, encoded(stroke.color), part.opacity * stroke.opacity))
    # Counting stops as soon as it can, since a morph has new paths to flatten in every frame.
    costs = itertools.accumulate(map(_cost, sprite.drawing_parts()))
    is_whole = len(primitives) > 1 and any(cost >= _WHOLE_DRAWING_COST for cost in costs)
    return grouped(joined(primitives)) if is_whole else joined(primitives)


def _cost(part: sprites.PolygonPart) -> int:
    path = parse_path(part.path)
    filling = fill_point_count(path, part.fill_rule) * (2 if part.gradient else 1) if part.fill else 0
    return filling + (3 * line_point_count(path) if part.stroke else 0)


@functools.lru_cache(maxsize=1024)
def _filled(data: str, rule: FillRule, tolerance: float) -> Outline:
    return Outline.of(fill_rings(parse_path(data), rule, tolerance))


@functools.lru_cache(maxsize=1024)
def _stroked(data: str, width: float, join: Join, cap: Cap, stretch: Affine, tolerance: float) -> Outline:
    lines = [Line(stretch.apply(points), closed) for points, closed in flatten(parse_path(data), tolerance).lines]
    return Outline.of(mapped(stroke_rings(lines, width, join, cap, tolerance=tolerance), stretch.inverse()))


def _gradient(part: sprites.PolygonPart) -> Paint | None:
    if (gradient := part.gradient) is None:
        return None
    ramp = Ramp([stop.at for stop in gradient.stops], [(*encoded(stop.color), stop.opacity) for stop in gradient.stops])
    space = IDENTITY
    if gradient.units == "part":
        left, top, right, bottom = bounds(flatten(parse_path(part.path)).rings)
        half: F64 = np.maximum([(right - left) / 2, (bottom - top) / 2], 1e-6)
        space = Affine.scaling(*half.tolist()).then(Affine.translation((left + right) / 2, (top + bottom) / 2))
    if isinstance(gradient, sprites.LinearGradientSpec):
        return LinearGradient(ramp, gradient.start, gradient.end, transform=space)
    return RadialGradient(ramp, gradient.center, gradient.radius, gradient.focus, transform=space)
