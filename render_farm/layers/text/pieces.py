"""A paragraph as letters, words or lines that move apart. It is shaped whole first, so joins and kerning stay."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.artwork.model import Artwork, Shape, artwork_bounds, placed
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box, Rings, mapped, union
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.shapes import Shapes, compose, joined
from render_farm.drawing.text.paragraph import Paragraph
from render_farm.scene.transitions import WAYS, Pose


class TextPiece(NamedTuple):
    rings: Rings
    art: Artwork
    box: Box


@functools.lru_cache(maxsize=32)
def pieces_of(paragraph: Paragraph, by: str) -> tuple[TextPiece, ...]:
    """In the order of reading, whichever way each run of it goes. Spaces are left out."""
    return tuple(piece for piece in _pieces(paragraph, by) if piece.rings or piece.art)


def _pieces(paragraph: Paragraph, by: str) -> Iterator[TextPiece]:
    for text, (line, placement) in zip(paragraph.lines, paragraph.shaped, strict=True):
        steps = (by == "letter" or (by == "word" and character in " \t\u3000") for character in text)
        piece_of = list(itertools.accumulate(map(int, steps)))
        numbered = sorted(((piece_of[glyph.text_index], glyph) for glyph in line.glyphs), key=lambda pair: pair[0])
        for _, members in itertools.groupby(numbered, key=lambda pair: pair[0]):
            glyphs = [glyph for _, glyph in members]
            rings = mapped(union([ring for glyph in glyphs for ring in glyph.rings]), placement)
            art = placed(tuple(item for glyph in glyphs for item in glyph.art), placement)
            yield TextPiece(rings, art, artwork_bounds((Shape(rings, None), *art)))


def posed(
    batches: Sequence[Shapes], pieces: Sequence[TextPiece], poses: Sequence[Pose], placement: Affine, margin: float
) -> Shapes:
    """Each piece's batch, moved, faded and wiped. `placement` takes them to pixels; ink reaches `margin` past a box."""
    boxes = np.array([piece.box for piece in pieces]) + np.array([-margin, -margin, margin, margin])
    opacity, scale = np.array([(pose.opacity, pose.scale) for pose in poses]).T
    growth = builders.place((boxes[:, :2] + boxes[:, 2:]) / 2 * (1 - scale[:, None]), 0.0, scale, scale)
    moves = compose(compose(growth, placement), builders.place([pose.shift_px for pose in poses]))
    piece_of = np.repeat(np.arange(len(batches)), list(map(len, batches)))
    if all(pose.wiped == 1 for pose in poses):
        return joined(batches).styled(transform=moves[piece_of], opacity=opacity[piece_of])
    clips = builders.boxes(moves, np.array(list(map(_shown_part, boxes, poses))), (1.0, 1.0, 1.0))
    return builders.groups(joined(batches).styled(transform=moves[piece_of]), piece_of, opacity, clips=clips)[0]


def _shown_part(box: F64, pose: Pose) -> F64:
    way = np.array(WAYS[pose.wipe_way])
    hidden = (1 - pose.wiped) * (box[2:] - box[:2]) * way
    return np.concatenate([box[:2] - np.minimum(hidden, 0), box[2:] - np.maximum(hidden, 0)])
