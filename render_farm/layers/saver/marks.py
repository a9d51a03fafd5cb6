"""The `stroke` sprite: a freehand mark whose width does not follow its size."""

import functools
import math

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.flatten import Line
from render_farm.drawing.outlines.strokes import stroke_rings
from render_farm.drawing.paint.builders import fills, place, polygons
from render_farm.drawing.paint.shapes import Shapes
from render_farm.drawing.paint.sources import Outline
from render_farm.exact.maths import PI, sin, sin_cos
from render_farm.layers.saver.curves import along
from render_farm.layers.saver.model.sprites import StrokeSprite
from render_farm.layers.saver.stamps import Poses, StampContext
from render_farm.layers.saver.strips import mitres

Controls = tuple[tuple[float, float], ...]

_CAP_CHORDS = 6
_WIDTH_ERROR_PX = 0.1


def marks(sprite: StrokeSprite, poses: Poses, context: StampContext, width: float) -> Shapes:
    controls, smooth = tuple(sprite.points), sprite.curve == "smooth" and len(sprite.points) > 2
    radius, colours = poses.size / 2, context.colours[poses.entity]
    if sprite.taper:
        spine, offsets = _tapered(controls, smooth, width)
        outlines = radius[:, None, None] * spine + offsets
        shapes = polygons(outlines, np.full(len(radius), len(spine)), colours, poses.opacity)
        return shapes.styled(transform=place(poses.centre, poses.rotation))
    # Marks of nearly one size share an outline, so that those that grow or echo are not stroked anew in every frame.
    bits = max(1, math.frexp(width * context.magnification / _WIDTH_ERROR_PX)[1])
    mantissa, exponent = np.frexp(width / np.maximum(radius, 1e-3))
    ratios, which = np.unique(np.ldexp(np.rint(np.ldexp(mantissa, bits)), exponent - bits), return_inverse=True)
    stroked = [_stroked(controls, smooth, ratio) for ratio in ratios.tolist()]
    return fills(place(poses.centre, poses.rotation, radius, radius), stroked, colours, poses.opacity, which=which)


def _samples(controls: Controls, smooth: bool) -> F64:
    spans = len(controls) - 1
    count = max(24, 6 * spans + 1)
    parameter = np.arange(count) * spans / (count - 1)
    span = np.minimum(parameter.astype(np.intp), spans - 1)
    return along(np.array(controls, np.float64).T, span, parameter - span, smooth=smooth, closed=False).T


@functools.lru_cache(maxsize=4096)
def _stroked(controls: Controls, smooth: bool, width: float) -> Outline:
    return Outline.of(stroke_rings([Line(_samples(controls, smooth), closed=False)], width))


@functools.lru_cache(maxsize=256)
def _tapered(controls: Controls, smooth: bool, width: float) -> tuple[F64, F64]:
    """The outline's points in two parts: one that scales with the mark, and one in pixels."""
    spine = _samples(controls, smooth)
    last = len(spine) - 1
    half_width = np.maximum(0.5, width * np.maximum(0.15, sin(PI * np.arange(last + 1) / last))) / 2
    side = mitres(spine, np.array([last])) * half_width[:, None]
    sine, cosine = sin_cos(PI * np.arange(1, _CAP_CHORDS)[:, None] / _CAP_CHORDS)

    def cap(start: F64) -> F64:
        turned: F64 = start * cosine + start[::-1] * np.array([1.0, -1.0]) * sine
        return turned

    forward, held = np.arange(last + 1), np.zeros(_CAP_CHORDS - 1, np.intp)
    order = np.concatenate([forward, held + last, forward[::-1], held])
    return spine[order], np.concatenate([side, cap(side[-1]), -side[::-1], cap(-side[0])])
