"""Shape layers."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from render_farm.drawing.artwork.ink import Ink
from render_farm.drawing.artwork.model import Artwork, Gradient, GradientStop, Shape
from render_farm.drawing.artwork.outline_ink import OutlineInk
from render_farm.drawing.artwork.shapes import artwork_shapes
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.flatten import Line
from render_farm.drawing.outlines.rings import Box, Rings, lengths, union
from render_farm.drawing.outlines.rounded import rounded_box
from render_farm.drawing.outlines.strokes import dashed, stroke_rings
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.exact.colour import linear_to_srgb
from render_farm.exact.maths import hypot
from render_farm.layers.shape.model import Rgba, ShapeLayer, read_path
from render_farm.layers.still import StillSystem

_WHITE = ((1.0, 1.0, 1.0, 1.0),)
_MITER_LIMIT = 4  # SVG's.
_TOLERANCE_PX = 0.02


class ShapeSystem(StillSystem[ShapeLayer]):
    def _lay_out(self) -> tuple[Box, Affine]:
        layer, (room_x, room_y) = self.layer, self.layer.room_px(self.size)
        box = read_path(layer.path)[1] if layer.path else (0.0, 0.0, room_x, room_y)
        # A path may be a level or an upright line.
        width, height = (max(side, 1e-12) for side in (box[2] - box[0], box[3] - box[1]))
        aspect = layer.aspect or width / height
        scale = Affine.scaling(min(room_x, room_y * aspect) / width, min(room_y, room_x / aspect) / height)
        return box, layer.placement(box, scale, self.size)

    def _lines_px(self) -> list[Line]:
        layer, box = self.layer, self.box_px()
        if layer.path:
            placement = self._lay_out()[1]
            return [Line(placement.apply(line.points), line.closed) for line in read_path(layer.path)[0].lines]
        radius_px = layer.radius * min(self.size)
        radii_px = (
            ((box[2] - box[0]) / 2, (box[3] - box[1]) / 2) if layer.shape == "ellipse" else (radius_px, radius_px)
        )
        return [Line(rounded_box(box, radii_px[0], radii_px[1], _TOLERANCE_PX), closed=True)]

    def _artwork(self) -> Artwork:
        layer, lines, parts = self.layer, self._lines_px(), []
        if fill := layer.fill or (None if layer.stroke else _WHITE):
            parts.append(self._painted(union([line.points for line in lines]), fill))
        if layer.stroke:
            drawn = _trimmed(lines, *sorted((layer.stroke_start, layer.stroke_end)))
            width_px = layer.stroke_width * min(self.size)
            rings = stroke_rings(drawn, width_px, layer.join, layer.cap, _MITER_LIMIT, _TOLERANCE_PX)
            parts.append(self._painted(rings, layer.stroke))
        return tuple(part for part in parts if part.rings)

    def _painted(self, rings: Rings, colours: Sequence[Rgba]) -> Shape:
        srgb = [(red, green, blue) for red, green, blue in linear_to_srgb(np.array(colours)[:, :3]).tolist()]
        if len(colours) == 1:
            return Shape(rings, srgb[0], colours[0][3])
        last, stops = len(colours) - 1, []
        for index, (*_, alpha) in enumerate(colours):
            place = self.layer.stops[index] if self.layer.stops else index / last
            # A clear stop takes the colour of each neighbour, so that no grey shows on the way to it.
            sides = (index,) if alpha else (max(index - 1, 0), min(index + 1, last))
            stops += [GradientStop(place, srgb[side], alpha) for side in sides]
        focus = (0.0, 0.0) if self.layer.gradient == "radial" else None
        return Shape(rings, Gradient(stops=tuple(stops), placement=self._gradient_frame(), spread="pad", focus=focus))

    def _gradient_frame(self) -> Affine:
        """From a ramp's own space to pixels. As in CSS, it just reaches the box's corners."""
        left, top, right, bottom = self.box_px()
        width, height = max(right - left, 1e-3), max(bottom - top, 1e-3)
        if self.layer.gradient == "radial":
            x, y = self.layer.center
            reach = float(hypot(max(x, 1 - x) * width, max(y, 1 - y) * height))
            return Affine.scaling(reach).then(Affine.translation(left + x * width, top + y * height))
        turn = Affine.rotation_degrees(self.layer.angle)
        along = Affine.translation(-0.5, 0).then(Affine.scaling(abs(width * turn.a) + abs(height * turn.b)))
        return along.then(turn).then(Affine.translation(left + width / 2, top + height / 2))

    def _compose(self) -> Drawing:
        # Keys make new artwork in every frame, which would pile up in the cache. The headroom is for Display P3.
        return [Painting(DrawList(None, [artwork_shapes.__wrapped__(self._artwork())]), headroom_stops=1)]

    def ink(self) -> tuple[Ink, Affine]:
        return OutlineInk(self._artwork()), IDENTITY


def _trimmed(lines: Sequence[Line], start: float, end: float) -> Iterator[Line]:
    """What lies between two shares of the way along the lines, taken one after another."""
    closed = (np.concatenate([line.points, line.points[:1]]) if line.closed else line.points for line in lines)
    spans = [math.fsum(lengths(np.diff(points, axis=0))) for points in closed]
    first, last = start * math.fsum(spans), end * math.fsum(spans) if end < 1 else math.inf
    for line, span in zip(lines, spans, strict=True):
        if first <= 0 and last >= span:
            yield line
        elif (length := min(last, span) - max(first, 0)) > 0:
            yield from dashed(line, (length, 2 * span), -max(first, 0))
        first, last = first - span, last - span
