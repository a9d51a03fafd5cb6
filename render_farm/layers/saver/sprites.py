"""The shapes of each sprite kind. Those that need outlines or fonts are imported when a scene has one."""

import numpy as np

from render_farm.drawing.paint.builders import boxes, capsules, discs, place, rings
from render_farm.drawing.paint.shapes import Shapes
from render_farm.exact.maths import sin_cos
from render_farm.layers.saver.model import sprites
from render_farm.layers.saver.stamps import Poses, Stamp, StampContext

_THINNEST_LINE_PX = 0.5

# A bar's left, top, right and bottom: in lengths along it, and in thicknesses across it.
_BAR_SIDES = {
    "right": ((0, 0, 1, 0), (0, -0.5, 0, 0.5)),
    "left": ((-1, 0, 0, 0), (0, -0.5, 0, 0.5)),
    "down": ((0, 0, 0, 1), (-0.5, 0, 0.5, 0)),
    "up": ((0, -1, 0, 0), (-0.5, 0, 0.5, 0)),
}


def follows_heading(sprite: sprites.Sprite) -> bool:
    return isinstance(sprite, sprites.Streak) or (isinstance(sprite, sprites.StrokeSprite) and sprite.orient)


def stamp(sprite: sprites.Sprite, poses: Poses, context: StampContext) -> Stamp:
    colours = context.colours[poses.entity]
    match sprite:
        case sprites.Circle():
            shapes = discs(poses.centre, poses.size / 2, colours, poses.opacity, soft=sprite.soft)
        case sprites.Ring():
            shapes = rings(poses.centre, poses.size / 2, _line_width(sprite, context), colours, poses.opacity)
        case sprites.Streak():
            sine, cosine = sin_cos(poses.rotation)
            tails = poses.centre - np.stack([cosine * poses.size, sine * poses.size], axis=1)
            shapes = capsules(tails, poses.centre, _line_width(sprite, context), colours, poses.opacity, fade=True)
        case sprites.Rect():
            half = np.stack([poses.size, poses.size * context.entities.aspect[poses.entity]], axis=1) / 2
            placements, sides = place(poses.centre, poses.rotation), np.hstack([-half, half])
            shapes = boxes(placements, sides, colours, poses.opacity, feather=sprite.feather)
        case sprites.Bar():
            shapes = _bars(sprite, poses, context)
        case sprites.StrokeSprite():
            from render_farm.layers.saver.marks import marks

            shapes = marks(sprite, poses, context, _line_width(sprite, context))
        case sprites.Polygon():
            from render_farm.layers.saver.drawings import polygon

            return polygon(sprite, poses, context)
        case sprites.TextBlock():
            from render_farm.layers.saver.lettering import text_block

            return text_block(sprite, poses, context)
        case _:
            from render_farm.layers.saver.lettering import labels

            return labels(sprite, poses, context)
    return Stamp.one_each(shapes)


def _line_width(sprite: sprites.Ring | sprites.Streak | sprites.StrokeSprite, context: StampContext) -> float:
    return max(_THINNEST_LINE_PX, context.viewport.length(sprite.width, default=0.002, default_px=2))


def _bars(sprite: sprites.Bar, poses: Poses, context: StampContext) -> Shapes:
    full = sprite.max or max(sprite.values) or 1
    length = poses.size * (np.minimum(np.take(sprite.values, poses.entity, mode="wrap"), full) / full)
    thickness = sprite.thickness * context.viewport.unit * poses.size / context.entities.base_size[poses.entity]
    along, across = _BAR_SIDES[sprite.direction]
    sides = np.outer(length, along) + np.outer(thickness, across)
    return boxes(place(poses.centre, poses.rotation), sides, context.colours[poses.entity], poses.opacity)
