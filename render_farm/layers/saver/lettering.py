"""The `text`, `emoji` and `textBlock` sprites."""

import bisect
import functools
import math
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.artwork.model import Artwork, Shape
from render_farm.drawing.artwork.shapes import artwork_shapes
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.rings import union
from render_farm.drawing.paint.builders import boxes, grouped, place
from render_farm.drawing.paint.shapes import Shapes, compose, joined
from render_farm.drawing.runs import run_members
from render_farm.drawing.text.fonts import Fonts, FontStyle, parse_font
from render_farm.drawing.text.line import TextLine, shape_line
from render_farm.exact.maths import saturate
from render_farm.layers.saver.model.sprites import EMOJI_FONT, Caret, Emoji, Reveal, Text, TextBlock
from render_farm.layers.saver.model.values import DEFAULT_INK, MAX_MAGNITUDE, round_half_up
from render_farm.layers.saver.stamps import Poses, Stamp, StampContext, copies, encoded
from render_farm.layers.saver.typesetting import BlockLine, break_lines, cluster_count, reveal_progress, shown_lines

_ALIGN_SHARES = {"left": 0.0, "center": 0.5, "right": 1.0}
_OUTLINE_ERROR_PX = 0.1


class _TextLook(NamedTuple):
    """All that decides how a string looks, in ems."""

    style: FontStyle
    fonts: Fonts
    tolerance_em: float
    colour: str

    @classmethod
    def at_size(cls, style: FontStyle, size: float, colour: str, context: StampContext) -> "_TextLook":
        # In powers of four, so that text which grows keeps its outlines.
        doublings = min(max(math.frexp(size * context.magnification)[1], 4), 12)
        return cls(style, context.fonts, math.ldexp(_OUTLINE_ERROR_PX, -doublings - doublings % 2), colour)

    def shape(self, text: str) -> TextLine:
        return shape_line(text, self.style, self.fonts, self.tolerance_em)

    def paint(self, artwork: Artwork) -> Shapes:
        """As one shape or one group, since a browser fades and blends a string as a whole."""
        shapes = artwork_shapes(artwork, encoded(self.colour))
        return grouped(shapes) if len(shapes) > 1 else shapes


class _Labels(NamedTuple):
    """The strings that a sprite shows, each about its alignment point, as runs of one batch."""

    shapes: Shapes
    firsts: Array
    counts: Array
    advances: F64


@functools.lru_cache(maxsize=4096)
def _aligned(text: str, look: _TextLook, align: str, baseline: str) -> Shapes:
    line = look.shape(text)
    shift = Affine.translation(-line.advance * _ALIGN_SHARES[align], -line.baselines[baseline])
    return look.paint(line.artwork).styled(transform=shift)


@functools.lru_cache(maxsize=256)
def _labels(strings: tuple[str, ...], look: _TextLook, align: str, baseline: str) -> _Labels:
    each = [_aligned(text, look, align, baseline) for text in strings]
    counts = np.array([len(shapes) for shapes in each])
    advances = np.array([look.shape(text).advance for text in strings])
    return _Labels(joined(each), np.cumsum(counts) - counts, counts, advances)


def labels(sprite: Text | Emoji, poses: Poses, context: StampContext) -> Stamp:
    if isinstance(sprite, Emoji):
        sprite = Text.model_construct(kind="text", variants=sprite.variants, font=EMOJI_FONT, color=DEFAULT_INK)
    viewport, style, size = context.viewport, parse_font(sprite.font), poses.size
    if style.size_px is not None:
        written = min(style.size_px, MAX_MAGNITUDE)
        scaled = round_half_up(written * viewport.short_side / viewport.reference * 100) / 100
        size = np.full(len(size), written if viewport.in_px else scaled)
    look = _TextLook.at_size(style, size.max(), sprite.color, context)
    chosen = context.entities.variant(context.time_ms)[poses.entity] % len(sprite.variants)
    shown, variant = np.unique(chosen, return_inverse=True)
    strings = _labels(tuple(sprite.variants[index] for index in shown.tolist()), look, sprite.align, sprite.baseline)
    across = size
    if sprite.max_width:
        across = np.minimum(size, sprite.max_width * viewport.unit / np.maximum(strings.advances[variant], 1e-9))
    across = np.where(context.entities.mirrored[poses.entity], -across, across)
    pose, within = run_members(strings.counts[variant])
    record = strings.firsts[variant][pose] + within
    placements = place(poses.centre, poses.rotation, across, size)
    return Stamp(strings.shapes[record].styled(transform=placements[pose], opacity=poses.opacity[pose]), pose)


class _Block(NamedTuple):
    """A text block's layout, in ems from the top left of its box."""

    lines: tuple[BlockLine, ...]
    look: _TextLook
    align: str
    width: float
    pitch: float

    def line_origin(self, row: int) -> Affine:
        return Affine.translation(self.width * _ALIGN_SHARES[self.align], row * self.pitch)


def text_block(sprite: TextBlock, poses: Poses, context: StampContext) -> Stamp:
    size = sprite.font_size * context.viewport.short_side
    width = sprite.max_width * context.viewport.short_side / size
    look = _TextLook.at_size(parse_font(sprite.font), size, sprite.color, context)
    block = _Block(break_lines(sprite.text, sprite.font, width), look, sprite.align, width, sprite.line_height)
    reveal = sprite.reveal or Reveal()
    progress = reveal_progress(reveal, block.lines, context.time_ms)
    shown = shown_lines(block.lines, reveal.mode, progress)
    is_fading = reveal.mode == "glyphFade" and progress < 1
    template = _faded_glyphs(block, progress, max(reveal.fade, 0.01)) if is_fading else _set_lines(block, tuple(shown))
    if reveal.caret:
        caret = Caret() if reveal.caret is True else reveal.caret
        template = joined([template, _caret(block, shown or [""], caret, size, context.time_ms)])
    placements = compose(_anchoring(block, sprite.anchor), place(poses.centre, poses.rotation, size, size))
    return copies(template, placements, poses.opacity * sprite.opacity)


def _anchoring(block: _Block, anchor: str | None) -> Affine:
    if anchor is None:
        return IDENTITY
    widest = max(line.width_em for line in block.lines)
    across = 0 if anchor.endswith("left") else 1 if anchor.endswith("right") else 0.5
    down = 0 if anchor.startswith("top") else 1 if anchor.startswith("bottom") else 0.5
    left = (block.width - widest) * _ALIGN_SHARES[block.align]
    return Affine.translation(-left - across * widest, -down * len(block.lines) * block.pitch)


@functools.lru_cache(maxsize=64)
def _set_lines(block: _Block, shown: tuple[str, ...]) -> Shapes:
    rows = (_aligned(text, block.look, block.align, "top") for text in shown)
    return joined([shapes.styled(transform=block.line_origin(row)) for row, shapes in enumerate(rows)])


@functools.lru_cache(maxsize=64)
def _set_glyphs(block: _Block) -> Stamp:
    """Each glyph in its place in the whole text, with the number of its cluster."""
    batches, clusters, before = [], [], 0
    for row, broken in enumerate(block.lines):
        line = block.look.shape(broken.text)
        shift = Affine.translation(-line.advance * _ALIGN_SHARES[block.align], -line.baselines["top"])
        for glyph in line.glyphs:
            shapes = block.look.paint((Shape(union(glyph.rings), None),) if glyph.rings else glyph.art)
            batches.append(shapes.styled(transform=shift.then(block.line_origin(row))))
            clusters += [before + bisect.bisect_right(broken.cluster_ends, glyph.text_index)] * len(shapes)
        before += len(broken.cluster_ends)
    return Stamp(joined(batches), np.array(clusters, np.intp))


def _faded_glyphs(block: _Block, progress: float, fade: float) -> Shapes:
    glyphs, cluster = _set_glyphs(block)
    start = (1 - fade) * cluster / max(1, cluster_count(block.lines))
    return glyphs.styled(opacity=saturate((progress - start) / fade))


def _caret(block: _Block, shown: list[str], caret: Caret, size: float, time_ms: float) -> Shapes:
    left = (1 - _ALIGN_SHARES[block.align]) * block.look.shape(shown[-1]).advance + 0.06
    is_lit = math.floor(2 * caret.blink * time_ms / 1000) % 2 == 0
    sides = (left, 0, left + max(1 / size, 0.08), 1)
    return boxes(block.line_origin(len(shown) - 1), sides, encoded(caret.color or block.look.colour), float(is_lit))
