"""Text layers."""

import functools
import math
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.drawing.artwork.shapes import artwork_shapes
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.flatten import Line
from render_farm.drawing.outlines.rings import Box, union
from render_farm.drawing.outlines.strokes import stroke_rings
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.drawing.paint.sources import Outline
from render_farm.drawing.text.paragraph import Align, Paragraph, set_paragraph
from render_farm.exact.colour import linear_to_srgb
from render_farm.layers.still import StillSystem
from render_farm.layers.text.model import TextLayer

_ALIGNS: dict[float, Align] = {0.0: "left", 0.5: "center", 1.0: "right"}
_TOLERANCE_PX = 0.06


@functools.lru_cache(maxsize=32)
def _letters(paragraph: Paragraph) -> Outline:
    return Outline.of(paragraph.rings)


@functools.lru_cache(maxsize=32)
def _border(paragraph: Paragraph, reach_em: float) -> Outline:
    """The letters, grown on every side."""
    edge = stroke_rings([Line(ring, closed=True) for ring in paragraph.rings], 2 * reach_em * paragraph.scale)
    return Outline.of(union(edge + paragraph.rings))


class TextSystem(StillSystem[TextLayer]):
    @property
    def _em_px(self) -> float:
        return self.layer.size * min(self.size)

    def _paragraph(self) -> Paragraph:
        layer, (room_x, room_y) = self.layer, self.layer.room_px(self.size)
        return set_paragraph(
            layer.text,
            layer.style,
            layer.loaded_fonts,
            room=(room_x / self._em_px, room_y / self._em_px),
            max_lines=layer.max_lines,
            line_height=layer.line_height,
            align=layer.align or _ALIGNS[layer.anchor_shares[0]],
            # A power of two, so that text of a changing size can share its glyphs.
            tolerance_em=math.ldexp(0.5, math.frexp(_TOLERANCE_PX / max(self._em_px, 16))[1]),
        )

    def _lay_out(self) -> tuple[Box, Affine]:
        box = self._paragraph().box
        return box, self.layer.placement(box, Affine.scaling(self._em_px), self.size)

    def _compose(self) -> Drawing:
        layer, paragraph, placement = self.layer, self._paragraph(), self._lay_out()[1]
        batches = [builders.fills(placement, _letters(paragraph), layer.color)]
        if layer.outline:
            batches.insert(0, builders.fills(placement, _border(paragraph, layer.outline), layer.outline_color))
        # Linear light carries colours wider than sRGB; colour glyphs are designed for blending on encoded values.
        drawing = [Painting(DrawList(None, batches), is_linear=True)]
        if paragraph.art:
            ink = tuple(linear_to_srgb(np.clip(layer.color, 0, 1)).tolist())
            drawing.append(Painting(DrawList(None, [artwork_shapes(paragraph.art, ink).styled(transform=placement)])))
        return drawing

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        paragraph = self._paragraph()
        return super().describe(time_s) | {
            "lines": list(paragraph.lines),
            "em_px": round(self._em_px * paragraph.scale, 2),
        }
