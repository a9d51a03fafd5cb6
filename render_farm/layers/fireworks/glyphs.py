"""What a cue's points, text or SVG become: targets for seekers, or an outline for sparks."""

import functools
from collections.abc import Callable

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.artwork.ink import Ink
from render_farm.drawing.artwork.model import Artwork, Shape, shapes
from render_farm.drawing.artwork.outline_ink import OutlineInk
from render_farm.drawing.artwork.stipple import Stipple
from render_farm.drawing.outlines.figures import polygon_outline
from render_farm.drawing.outlines.rings import union
from render_farm.exact.colour import linear_to_oklab
from render_farm.layers.fireworks.model.cues import ShellCue
from render_farm.layers.fireworks.shells import GLYPH_RADIUS, Targets
from render_farm.layers.fireworks.world import Point, World
from render_farm.scene.logos import logo_of

_MAX_LINES = 3


@functools.lru_cache(maxsize=32)
def artwork_of(cue: ShellCue, box_aspect: float) -> Artwork:
    if cue.svg:
        from render_farm.drawing.artwork.tracing import traced

        return (traced(logo_of(cue.svg, cue.on_dark)),)
    from render_farm.drawing.text.paragraph import set_paragraph

    # In a room under one em, text always has to shrink, so it is broken in whichever way leaves it largest.
    room = (0.1 * box_aspect, 0.1)
    text = set_paragraph(
        cue.text, *cue.lettering, room=room, max_lines=_MAX_LINES, line_height=1.1, align="center", tolerance_em=0.002
    )
    return (Shape(text.rings, None), *text.art)


def ink_of(cue: ShellCue, box_aspect: float) -> Ink:
    return logo_of(cue.svg, cue.on_dark) if cue.svg else OutlineInk(artwork_of(cue, box_aspect))


def shape_outlines(cue: ShellCue) -> tuple[F64, ...]:
    """With y up, and of radius 1. Empty where the cue gives nothing to draw."""
    if cue.svg or cue.text:
        rings = [
            ring * (1, -1) for ring in union([ring for shape in shapes(artwork_of(cue, 1)) for ring in shape.rings])
        ]
    else:
        rings = [np.array(cue.points).reshape(-1, 2)]
    if not rings or len(corners := np.concatenate(rings)) < 2 or not np.ptp(corners, axis=0).any():
        return ()
    return tuple(np.split(polygon_outline(corners), np.cumsum([len(ring) for ring in rings])[:-1]))


def glyph_targets(
    cue: ShellCue, apex: Point, world: World, stipple: Callable[[ShellCue, float], Stipple | None]
) -> Targets | None:
    """`stipple` gives the points of a cue's text or picture, in a box of some aspect. None where it has no light."""
    frame = np.array([world.aspect, 1.0])
    if cue.points:
        return Targets(((np.array(cue.points) + apex - cue.apex) * frame).T, None, None)
    box = np.array(cue.box) * frame if cue.box else np.array([0.8 * world.aspect, 2 * GLYPH_RADIUS * world.unit])
    if not (figure := stipple(cue, float(box[0] / box[1]))):
        return None
    low, high = np.array(figure.bounds).reshape(2, 2)
    fit = float((box / (high - low)).min()) * cue.scale
    places = ((figure.points.T - (low + high) / 2) * fit + apex * frame).T
    own_colours = None if cue.color or figure.colours_rec709 is None else linear_to_oklab(figure.colours_rec709)
    return Targets(places, own_colours, figure.spacing * fit)
