"""Text layers."""

import functools
import math
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.core.picture import Range, Size
from render_farm.drawing.artwork.ink import Ink
from render_farm.drawing.artwork.model import Artwork, Shape
from render_farm.drawing.artwork.outline_ink import OutlineInk
from render_farm.drawing.artwork.shapes import artwork_shapes
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.flatten import Line
from render_farm.drawing.outlines.rings import Box, Rings, union
from render_farm.drawing.outlines.strokes import stroke_rings
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.drawing.paint.shapes import Shapes
from render_farm.drawing.paint.sources import Outline
from render_farm.drawing.text.paragraph import Align, Paragraph, set_paragraph
from render_farm.exact.colour import Rgb, linear_to_srgb
from render_farm.layers.still import StillSystem
from render_farm.layers.text.model import TextLayer
from render_farm.layers.text.pieces import pieces_of, posed
from render_farm.scene.transitions import AT_REST, Passage, Pose, passages_of

_ALIGNS: dict[float, Align] = {0.0: "left", 0.5: "center", 1.0: "right"}
_TOLERANCE_PX = 0.06
_SLIDE_EM = 0.5
_WIPE_MARGIN_EM = 0.02  # So that a clip does not thin the edges of letters.


@functools.lru_cache(maxsize=32)
def _letters(paragraph: Paragraph) -> Outline:
    return Outline.of(paragraph.rings)


def _grown(rings: Rings, reach: float) -> Outline:
    edge = stroke_rings([Line(ring, closed=True) for ring in rings], 2 * reach)
    return Outline.of(union(edge + rings))


@functools.lru_cache(maxsize=32)
def _border(paragraph: Paragraph, reach_em: float) -> Outline:
    return _grown(paragraph.rings, reach_em * paragraph.scale)


@functools.lru_cache(maxsize=32)
def _piece_fills(paragraph: Paragraph, by: str, reach_em: float, colour: Rgb) -> list[Shapes]:
    """Each piece's letters, grown by `reach_em`."""
    reach, parts = reach_em * paragraph.scale, (piece.rings for piece in pieces_of(paragraph, by))
    return [builders.fills(IDENTITY, _grown(rings, reach) if reach else Outline.of(rings), colour) for rings in parts]


class TextSystem(StillSystem[TextLayer]):
    def __init__(self, layer: TextLayer, size: Size) -> None:
        super().__init__(layer, size)
        self._longest_text = layer.longest_text
        self._passages = [passage for passage in passages_of(layer) if passage.transition.by]

    @property
    def _em_px(self) -> float:
        """A counter shrinks for its longest number, and keeps that size throughout."""
        em_px = self.layer.size * min(self.size)
        return em_px * self._set(self._longest_text, em_px).scale if self.layer.counter else em_px

    def _paragraph(self) -> Paragraph:
        return self._set(self.layer.text_with(), self._em_px)

    def _set(self, text: str, em_px: float) -> Paragraph:
        layer, (room_x, room_y) = self.layer, self.layer.room_px(self.size)
        return set_paragraph(
            text,
            layer.style,
            layer.loaded_fonts,
            room=(room_x / em_px, room_y / em_px),
            max_lines=layer.max_lines,
            line_height=layer.line_height,
            align=layer.align or _ALIGNS[layer.anchor_shares[0]],
            # A power of two, so that text of a changing size can share its glyphs.
            tolerance_em=math.ldexp(0.5, math.frexp(_TOLERANCE_PX / max(em_px, 16))[1]),
        )

    def _lay_out(self) -> tuple[Box, Affine]:
        box = self._paragraph().box
        return box, self.layer.placement(box, Affine.scaling(self._em_px), self.size)

    def _compose(self) -> Drawing:
        layer, paragraph, placement = self.layer, self._paragraph(), self._lay_out()[1]
        batches = [builders.fills(placement, _letters(paragraph), layer.color)]
        if layer.outline:
            batches.insert(0, builders.fills(placement, _border(paragraph, layer.outline), layer.outline_color))
        return _paintings(
            batches, self._art_shapes(paragraph.art).styled(transform=placement) if paragraph.art else None
        )

    def _art_shapes(self, art: Artwork) -> Shapes:
        return artwork_shapes(art, tuple(linear_to_srgb(np.clip(self.layer.color, 0, 1)).tolist()))

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        scene_s = time_s + self.layer.zero_s
        running = [passage for passage in self._passages if passage.is_running(scene_s)]
        return (running and self._in_pieces(running, scene_s)) or super().draw(time_s, range)

    def _in_pieces(self, passages: list[Passage], scene_s: Fraction) -> Drawing:
        """Nothing if every piece is at rest."""
        layer, paragraph, placement = self.layer, self._paragraph(), self._lay_out()[1]
        pieces = pieces_of(paragraph, by := passages[0].transition.by or "")
        slide_px = _SLIDE_EM * self._em_px * paragraph.scale
        each = [passage._replace(pieces=len(pieces)).poses(scene_s, min(self.size), slide_px) for passage in passages]
        poses = [functools.reduce(Pose.then, own) for own in zip(*each, strict=True)]
        if all(pose == AT_REST for pose in poses):
            return ()
        margin = (layer.outline + _WIPE_MARGIN_EM) * paragraph.scale
        move = functools.partial(posed, pieces=pieces, poses=poses, placement=placement, margin=margin)
        batches = [move(_piece_fills(paragraph, by, 0, layer.color))]
        if layer.outline:
            batches.insert(0, move(_piece_fills(paragraph, by, layer.outline, layer.outline_color)))
        return _paintings(batches, move([self._art_shapes(piece.art) for piece in pieces]) if paragraph.art else None)

    def ink(self) -> tuple[Ink, Affine]:
        paragraph = self._paragraph()
        return OutlineInk((Shape(paragraph.rings, None), *paragraph.art)), self._lay_out()[1]

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        paragraph = self._paragraph()
        return super().describe(time_s) | {
            "lines": list(paragraph.lines),
            "em_px": round(self._em_px * paragraph.scale, 2),
        }


def _paintings(letters: list[Shapes], art: Shapes | None) -> Drawing:
    # Linear light carries colours wider than sRGB; colour glyphs are designed for blending on encoded values.
    drawing = [Painting(DrawList(None, letters), is_linear=True)]
    return drawing if art is None else [*drawing, Painting(DrawList(None, [art]))]
