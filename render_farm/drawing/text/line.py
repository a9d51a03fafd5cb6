"""A line of text as outlines. Lengths are in ems; the pen starts at x = 0 and the alphabetic baseline is y = 0."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import uharfbuzz as hb

from render_farm.drawing.artwork.model import Artwork, Shape, artwork_bounds, placed
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box, Rings, mapped, union
from render_farm.drawing.text.colour_glyphs import glyph_artwork
from render_farm.drawing.text.direction import embedding_levels, visual_order
from render_farm.drawing.text.fallback import FontChain, clusters, font_chain, one_line
from render_farm.drawing.text.fonts import Fonts, FontStyle
from render_farm.drawing.text.typeface import UNITS_PER_EM, Typeface, glyph_rings

# A tenth of a pixel at a size of 200 pixels.
TOLERANCE_EM = 0.0005

# Letters of these scripts touch their neighbours, so tracking would tear words apart.
_JOINING_SCRIPTS = {"Arab", "Syrc", "Mong", "Nkoo", "Deva", "Beng", "Guru"}
# How many characters HarfBuzz reads on each side of a run.
_CONTEXT_LENGTH = 5


class Glyph(NamedTuple):
    text_index: int  # Where its cluster starts in the text.
    rings: Rings
    art: Artwork


@dataclass(frozen=True, eq=False)
class TextLine:
    glyphs: tuple[Glyph, ...]  # From left to right.
    advance: float
    baselines: Mapping[str, float]  # The y of each of a canvas's `textBaseline` values.
    cap_height: float

    @functools.cached_property
    def rings(self) -> Rings:
        """All that takes the text's colour, free of overlaps."""
        return union([ring for glyph in self.glyphs for ring in glyph.rings])

    @functools.cached_property
    def art(self) -> Artwork:
        """The glyphs that have colours of their own."""
        return tuple(item for glyph in self.glyphs for item in glyph.art)

    @functools.cached_property
    def artwork(self) -> Artwork:
        """Both kinds of glyph together."""
        return (Shape(self.rings, None), *self.art) if self.rings else self.art

    @functools.cached_property
    def ink(self) -> Box:
        return artwork_bounds(self.artwork)


class _Run(NamedTuple):
    span: range
    source: Typeface
    level: int
    script: str | None


@functools.lru_cache(maxsize=4096)
def shape_line(text: str, style: FontStyle, fonts: Fonts, tolerance_em: float = TOLERANCE_EM) -> TextLine:
    """Shapes the text with kerning, ligatures and marks, in either direction or both."""
    text, chain = one_line(text), font_chain(style, fonts)
    row = list(_set(text, chain, style))
    glyphs = tuple(_outlined(glyph, tolerance_em) for glyph in row)
    return TextLine(glyphs, row[-1].pen_after if row else 0.0, chain.primary.baselines, chain.primary.cap_height)


@functools.lru_cache(maxsize=4096)
def measure(text: str, style: FontStyle, fonts: Fonts) -> float:
    """The advance that `shape_line` would give, without the cost of outlines."""
    return [0.0, *(glyph.pen_after for glyph in _set(one_line(text), font_chain(style, fonts), style))][-1]


class _SetGlyph(NamedTuple):
    source: Typeface
    number: int
    text_index: int
    x: float
    y: float
    pen_after: float


def _outlined(glyph: _SetGlyph, tolerance_em: float) -> Glyph:
    source, shift = glyph.source, Affine.translation(glyph.x, glyph.y)
    art = glyph_artwork(source, glyph.number, tolerance_em) if source.face.is_colour else None
    if art is None:
        return Glyph(glyph.text_index, mapped(glyph_rings(source, glyph.number, tolerance_em), shift), ())
    return Glyph(glyph.text_index, (), placed(art, shift))


def _set(text: str, chain: FontChain, style: FontStyle) -> Iterator[_SetGlyph]:
    runs = _runs(text, chain)
    pen, cluster = 0.0, None
    for span, source, level, script in (runs[index] for index in visual_order([run.level for run in runs])):
        gap = 0.0 if script in _JOINING_SCRIPTS else style.tracking_em
        skipped = max(0, span.start - _CONTEXT_LENGTH)
        nearby, within = text[skipped : span.stop + _CONTEXT_LENGTH], range(span.start - skipped, span.stop - skipped)
        buffer = source.shape(nearby, within, is_rtl=level % 2 == 1, ligatures=not gap, tabular=style.is_tabular)
        for info, position in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True):
            previous, cluster = cluster, skipped + info.cluster
            pen += gap * (previous not in (None, cluster))
            x, y = pen + position.x_offset / UNITS_PER_EM, -position.y_offset / UNITS_PER_EM
            pen += position.x_advance / UNITS_PER_EM
            yield _SetGlyph(source, info.codepoint, cluster, x, y, pen)


def _runs(text: str, chain: FontChain) -> list[_Run]:
    """Stretches of one font, direction and script, in the text's order."""
    levels = embedding_levels(text)
    runs: list[_Run] = []
    start = 0
    for cluster in clusters(text):
        run = _Run(range(start, start + len(cluster)), chain.choose(cluster), levels[start], _script(cluster))
        start = run.span.stop
        last = runs[-1] if runs else None
        if (
            last
            and (last.source, last.level) == (run.source, run.level)
            and len({last.script, run.script} - {None}) < 2
        ):
            runs[-1] = last._replace(span=range(last.span.start, start), script=last.script or run.script)
        else:
            runs.append(run)
    return runs


@functools.lru_cache(maxsize=4096)
def _script(cluster: str) -> str | None:
    """None for what scripts share, such as digits and punctuation."""
    buffer = hb.Buffer()
    buffer.add_codepoints(list(map(ord, cluster)))
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script
