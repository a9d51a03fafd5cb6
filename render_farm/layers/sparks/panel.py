"""The panel that says what each effect is costing."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.picture import Size
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.drawing.paint.shapes import Shapes
from render_farm.drawing.paint.sources import Outline
from render_farm.drawing.text.fonts import Fonts
from render_farm.drawing.text.line import measure, shape_line
from render_farm.exact.colour import Rgb, srgb_to_linear
from render_farm.exact.unicode import upper
from render_farm.layers.sparks.model.layer import PANEL_FONT, SparksLayer

# In pixels of a frame whose short side is 540.
_SHORT_SIDE = 540
_MARGIN, _LEAST_WIDTH, _PADDING, _ROW, _BORDER, _EM, _BASELINE = 16, 196, 8, 18, 1, 12, 13.4
_TOLERANCE_EM = 0.002
_CAPTION = "ONE POOL - A SHARE EACH - THE REST IS REFUSED"

# sRGB-encoded.
_FILL, _EDGE = (0.06, 0.07, 0.11), (0.34, 0.38, 0.48)
_LABEL, _VALUE, WARNING = (0.66, 0.70, 0.80), (0.95, 0.96, 1.0), (0.95, 0.72, 0.30)
_FILL_OPACITY = 0.8


class Row(NamedTuple):
    label: str
    value: str
    colour: Rgb = _VALUE


def _grouped(count: int) -> str:
    return f"{count:,}".replace(",", " ")


def panel_rows(layer: SparksLayer, counts: dict[str, Any]) -> Iterator[Row]:
    """An effect that has been refused shows its share, and one that stops shows whether it is on."""
    pool = counts["pool"]
    yield Row("LIVE", _grouped(pool["live"]))
    for effect, own in zip(layer.effects, counts["effects"], strict=True):
        label, live = upper(effect.name), _grouped(own["live"])
        if own["refused"]:
            yield Row(label, f"{live}/{_grouped(own['share'])}", WARNING if own["live"] >= own["share"] else _VALUE)
        else:
            yield Row(label, live if effect.duration is None else f"{live} {'ON' if own['emitting'] else 'OFF'}")
    yield Row("CLAMPED", _grouped(pool["refused"]), WARNING if pool["refused"] else _VALUE)
    yield Row("POOL", f"{_grouped(pool['reserved'])}/{_grouped(pool['capacity'])}")


@functools.cache
def _glyph(character: str, fonts: Fonts) -> Outline:
    return Outline.of(shape_line(character, PANEL_FONT, fonts, _TOLERANCE_EM).rings)


def _text(runs: Sequence[tuple[str, float, float, Rgb]], fonts: Fonts, advance: float) -> Shapes:
    """Each run is (text, left, top of its row, colour)."""
    glyphs = [
        (_glyph(character, fonts), (left + advance * column, top + _BASELINE), colour)
        for text, left, top, colour in runs
        for column, character in enumerate(text)
        if character != " "
    ]
    outlines, places, colours = zip(*glyphs, strict=True)
    return builders.fills(builders.place(places, 0.0, _EM, _EM), outlines, srgb_to_linear(np.array(colours)))


def draw_panel(layer: SparksLayer, counts: dict[str, Any], size: Size) -> Painting:
    rows, scale = list(panel_rows(layer, counts)), min(size) / _SHORT_SIDE
    advance = measure("0", PANEL_FONT, layer.panel_fonts) * _EM  # The font is monospaced.
    width = max(_LEAST_WIDTH, 2 * _PADDING + advance * max(len(row.label) + 1 + len(row.value) for row in rows))
    height = 2 * _PADDING + _ROW * len(rows)
    caption_width = advance * len(_CAPTION)
    caption_left = (size.width / scale - caption_width) / 2 - _MARGIN
    caption_top = size.height / scale - 2 * _MARGIN - _ROW
    runs = [(_CAPTION, caption_left, caption_top, _LABEL)]
    for number, row in enumerate(rows):
        top = _PADDING + _ROW * number
        runs.append((row.label, _PADDING, top, _LABEL))
        runs.append((row.value, width - _PADDING - advance * len(row.value), top, row.colour))

    inner_right, inner_bottom = width - _BORDER, height - _BORDER
    sides = [
        (0, 0, width, height),
        (caption_left - _PADDING, caption_top, caption_left + caption_width + _PADDING, caption_top + _ROW),
        *((0, top, width, top + _BORDER) for top in (0, inner_bottom)),
        *((left, 0, left + _BORDER, height) for left in (0, inner_right)),
    ]
    frame = builders.boxes(
        builders.place([(0, 0)] * 6),
        sides,
        srgb_to_linear(np.array([_FILL] * 2 + [_EDGE] * 4)),
        [_FILL_OPACITY] * 2 + [1] * 4,
    )
    view = Affine.translation(_MARGIN, _MARGIN).then(Affine.scaling(scale))
    return Painting(
        DrawList(None, [frame, _text(runs, layer.panel_fonts, advance)]), view=view, is_linear=True, mixes_in_light=True
    )
