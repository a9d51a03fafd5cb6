"""A font file at one weight and slant, through HarfBuzz. Lengths are in ems, with y down."""

import functools
from pathlib import PurePath
from typing import Any, NamedTuple

import uharfbuzz as hb

from render_farm.core.errors import InputError
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.flatten import flatten
from render_farm.drawing.outlines.paths import Point, Segment, Subpath
from render_farm.drawing.outlines.rings import Rings, union
from render_farm.drawing.text.fonts import FontFile
from render_farm.drawing.text.pinned_fonts import pinned_name
from render_farm.drawing.text.web_fonts import opentype_data
from render_farm.exact import unicode

# The grid that HarfBuzz's positions and outlines are snapped to.
UNITS_PER_EM = 16384
TO_EMS = Affine.scaling(1 / UNITS_PER_EM, -1 / UNITS_PER_EM)

_SYNTHETIC_BOLD_EM = 0.02
_SYNTHETIC_SLANT = 0.2
_DISPLAY_OPTICAL_SIZE = 48


class Face(NamedTuple):
    """One design in a font file. A collection has several."""

    file: FontFile
    number: int
    family: str
    names: frozenset[str]  # What a family list may call it, case-folded.
    weights: tuple[float, float]
    is_italic: bool
    is_colour: bool


@functools.lru_cache(maxsize=128)
def _blob(file: FontFile) -> Any:
    """HarfBuzz copies the bytes, so the faces of a collection share one blob."""
    return hb.Blob(opentype_data(file))


@functools.lru_cache(maxsize=128)
def _open(file: FontFile, number: int) -> Any:
    return hb.Face(_blob(file), number)


@functools.lru_cache(maxsize=128)
def faces(file: FontFile) -> tuple[Face, ...]:
    found = tuple(_describe(file, number) for number in range(min(64, _open(file, 0).count)))
    if not found:
        raise InputError(f"{file.name} is not a TrueType, OpenType, WOFF or WOFF2 font")
    return found


def _describe(file: FontFile, number: int) -> Face:
    face, ids = _open(file, number), hb.OTNameIdPredefined
    has_outlines = not {"glyf", "CFF ", "CFF2", "CBDT", "sbix"}.isdisjoint(face.table_tags)
    is_cut_short = any(
        not len(face.reference_table(tag)) for tag in {"glyf", "CFF ", "cmap", "hmtx"} & set(face.table_tags)
    )
    if not face.glyph_count or not has_outlines or is_cut_short:
        raise InputError(f"the font {file.name} is damaged, or has no glyphs that can be drawn")
    wanted = ids.TYPOGRAPHIC_FAMILY, ids.FONT_FAMILY, ids.FULL_NAME, ids.POSTSCRIPT_NAME
    names = [name for which in wanted if (name := face.get_name(which))] + [PurePath(file.name).stem]
    font = hb.Font(face)
    weight = font.get_style_value(hb.StyleTag.WEIGHT)
    weights = next(
        ((axis.min_value, axis.max_value) for axis in face.axis_infos if axis.tag == "wght"), (weight, weight)
    )
    is_italic = bool(font.get_style_value(hb.StyleTag.ITALIC) or font.get_style_value(hb.StyleTag.SLANT_ANGLE))
    is_colour = face.has_color_png or face.has_color_layers or face.has_color_paint
    return Face(file, number, names[0], frozenset(map(unicode.casefold, names)), weights, is_italic, is_colour)


class Typeface:
    """Get one from `typeface`, which shares them."""

    def __init__(self, face: Face, weight: int, italic: bool, is_display: bool) -> None:
        self.face = face
        self.has = functools.lru_cache(maxsize=4096)(self._has)
        self.font = hb.Font(_open(face.file, face.number))
        self.font.scale = UNITS_PER_EM, UNITS_PER_EM
        self.font.set_variations(
            {"wght": weight, "ital": int(italic)} | ({"opsz": _DISPLAY_OPTICAL_SIZE} if is_display else {})
        )
        # Like a browser, make up the bold or italic that a family lacks.
        self.faked: list[str] = []
        if not face.is_colour and weight >= 600 > face.weights[1]:
            self.font.synthetic_bold = _SYNTHETIC_BOLD_EM
            self.faked.append("bold")
        if not face.is_colour and italic and not self.font.get_style_value(hb.StyleTag.ITALIC) and not face.is_italic:
            self.font.synthetic_slant = _SYNTHETIC_SLANT
            self.faked.append("italic")

    def shape(
        self, text: str, span: range, *, is_rtl: bool = False, ligatures: bool = True, tabular: bool = False
    ) -> Any:
        """HarfBuzz's buffer for part of a text, with the rest as its context. Clusters are indices into the text."""
        buffer = hb.Buffer()
        buffer.add_codepoints(list(map(ord, text)), span.start, len(span))
        buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        buffer.direction = "rtl" if is_rtl else "ltr"
        buffer.language = "und"  # Else the machine's locale would choose among glyphs.
        buffer.guess_segment_properties()
        features = {} if ligatures else {"liga": False, "clig": False}
        if tabular:
            features |= {"tnum": True, "lnum": True}
        if self.face.file.name.startswith(pinned_name("mono", italic=False)):
            features["calt"] = False  # Its programmers' ligatures would redraw `=>` and `--` in text art.
        hb.shape(self.font, buffer, features)
        return buffer

    def _has(self, cluster: str) -> bool:
        """Asks the shaper, which can compose an accented letter from its parts and needs no glyph for a joiner."""
        return all(info.codepoint for info in self.shape(cluster, range(len(cluster))).glyph_infos)

    @property
    def cap_height(self) -> float:
        height: int = self.font.get_metric_position_with_fallback(hb.OTMetricsTag.CAP_HEIGHT)
        return height / UNITS_PER_EM if height > 0 else 0.7

    @functools.cached_property
    def baselines(self) -> dict[str, float]:
        """The y of each of the canvas's baselines. The em box is split as the font's ascent and descent are."""
        extents = self.font.get_font_extents("ltr")
        ascent, descent = extents.ascender / UNITS_PER_EM, -extents.descender / UNITS_PER_EM
        top = -ascent / (ascent + descent) if ascent + descent > 0 else -0.8
        return {
            "top": top,
            "hanging": -0.8 * ascent,
            "middle": top + 0.5,
            "alphabetic": 0.0,
            "ideographic": descent,
            "bottom": top + 1,
        }


typeface = functools.lru_cache(maxsize=256)(Typeface)


@functools.lru_cache(maxsize=8192)
def glyph_rings(source: Typeface, glyph: int, tolerance_em: float) -> Rings:
    pen = _GlyphPen()
    source.font.draw_glyph_with_pen(glyph, pen)
    return union(flatten(tuple(pen.subpaths), tolerance_em).rings, "nonzero")


class _GlyphPen:
    """Takes an outline from HarfBuzz, under the method names of fontTools' pens."""

    def __init__(self) -> None:
        self.subpaths: list[Subpath] = []
        self._start: Point = (0.0, 0.0)
        self._segments: list[Segment] = []

    def moveTo(self, point: Point) -> None:
        self._start, self._segments = _snapped(point), []

    def curveTo(self, *controls: Point) -> None:
        self._segments.append(tuple(map(_snapped, controls)))

    lineTo = qCurveTo = curveTo

    def closePath(self) -> None:
        self.subpaths.append(Subpath(self._start, tuple(self._segments), closed=True))


def _snapped(point: Point) -> Point:
    return round(point[0]) / UNITS_PER_EM, -round(point[1]) / UNITS_PER_EM
