"""Text of several lines, broken and shrunk to fit a box. Lengths are in ems of the size that was asked for."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import regex

from render_farm.core.arrays import F64
from render_farm.drawing.artwork.model import Artwork, OpacityGroup, Shape, placed
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box, Rings, mapped, union
from render_farm.drawing.text.fonts import Fonts, FontStyle
from render_farm.drawing.text.line import TextLine, measure, shape_line

Align: TypeAlias = Literal["left", "center", "right"]

_SHARES: dict[Align, float] = {"left": 0.0, "center": 0.5, "right": 1.0}
# A line may end after spaces or a hyphen, and beside an ideograph, but not between punctuation and what it clings to.
_WORD = regex.compile(
    r"\X*?(?: +|(?<=\w-)(?=\pL)|(?<=[\p{Han}\p{Hiragana}\p{Katakana}\u3001\u3002\uFF0C])(?=[\pL\p{Ps}])(?!\u30FC)|$)"
)
_SEARCH_STEPS = 14


@dataclass(frozen=True, eq=False)
class Paragraph:
    rings: Rings  # What takes the text's colour.
    art: Artwork
    box: Box  # From the capitals of the first line to the baseline of the last, and as wide as the ink.
    scale: float  # Below 1 where the text was shrunk. The rest is already scaled.
    lines: tuple[str, ...]
    shaped: tuple[tuple[TextLine, Affine], ...]  # Each line's glyphs, and where they go.


@functools.lru_cache(maxsize=32)
def set_paragraph(
    text: str,
    style: FontStyle,
    fonts: Fonts,
    *,
    room: tuple[float, float],
    max_lines: int,
    line_height: float,
    align: Align,
    tolerance_em: float,
) -> Paragraph:
    """Sets the text as large as fits the room, up to full size. Its own line breaks hold whatever `max_lines` is."""
    lines = _break_lines(text, lambda part: measure(part, style, fonts), room, max_lines, line_height)
    full = _at_full_size(tuple(lines), style, fonts, line_height, align, tolerance_em)
    left, top, right, bottom = full.box
    scale = min(room[0] / max(right - left, 1e-9), room[1] / (bottom - top))
    if scale >= 1:
        return full
    shrink = Affine.scaling(scale)
    box = left * scale, top * scale, right * scale, bottom * scale
    shaped = tuple((line, shift.then(shrink)) for line, shift in full.shaped)
    return Paragraph(mapped(full.rings, shrink), placed(full.art, shrink), box, scale, full.lines, shaped)


@functools.lru_cache(maxsize=32)
def _at_full_size(
    lines: tuple[str, ...], style: FontStyle, fonts: Fonts, line_height: float, align: Align, tolerance_em: float
) -> Paragraph:
    rings: list[F64] = []
    art: list[Shape | OpacityGroup] = []
    shaped = []
    left = right = top = 0.0
    for number, text in enumerate(lines):
        # Keyed tracking makes new lines in every frame, which would pile up in `shape_line`'s far larger cache.
        line = shape_line.__wrapped__(text, style, fonts, tolerance_em)
        ink_left, ink_right = (0.0, line.advance) if style.is_tabular else line.ink[::2]
        shift = Affine.translation(-ink_left - _SHARES[align] * (ink_right - ink_left), number * line_height)
        shaped.append((line, shift))
        rings += mapped(line.rings, shift)
        art += placed(line.art, shift)
        left, right, top = min(left, ink_left + shift.e), max(right, ink_right + shift.e), -line.cap_height
    box = left, top, right, (len(lines) - 1) * line_height
    return Paragraph(union(rings), tuple(art), box, 1.0, lines, tuple(shaped))


def _break_lines(
    text: str, width_of: Callable[[str], float], room: tuple[float, float], max_lines: int, line_height: float
) -> list[str]:
    """Of the ways to break the text, the one with the fewest lines that needs the least shrinking."""
    paragraphs = text.splitlines() or [""]
    words = [
        [(word, width_of(word.rstrip()), width_of(word)) for word in _WORD.findall(part) if word] for part in paragraphs
    ]

    def filled(width: float) -> list[tuple[str, float]]:
        lines: list[tuple[str, float]] = []
        for paragraph in words:
            line, pen, reach = "", 0.0, 0.0
            for word, bare, spaced in paragraph:
                if line and pen + bare > width:
                    lines.append((line, reach))
                    line, pen = "", 0.0
                line, pen, reach = line + word, pen + spaced, pen + bare
            lines.append((line, reach))
        return lines

    def evenest(count: int) -> list[tuple[str, float]]:
        narrow, wide = 0.0, 1 + max(reach for _, reach in filled(float("inf")))
        for _ in range(_SEARCH_STEPS):
            middle = (narrow + wide) / 2
            narrow, wide = (narrow, middle) if len(filled(middle)) <= count else (middle, wide)
        return filled(wide)

    def scale(lines: list[tuple[str, float]]) -> float:
        return min(1.0, room[0] / max(1e-9, *(reach for _, reach in lines)), room[1] / (len(lines) * line_height))

    best = filled(float("inf"))
    for count in range(len(paragraphs) + 1, max_lines + 1):
        if scale(best) >= min(1.0, room[1] / (count * line_height)):
            break
        best = max(best, evenest(count), key=scale)
    return [line.strip(" ") for line, _ in best]
