"""An SVG file made plain and self-contained: it names no other file, and says only what resvg understands."""

import base64
import binascii
import io
import math
import re
import urllib.parse
from dataclasses import replace
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, tostring

from render_farm.core.errors import InputError
from render_farm.drawing.artwork.bitmaps import decode_image, raster_format
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.paths import NUMBER
from render_farm.drawing.svg.geometry import cut_endless_paths, parse_transform, pattern_tile
from render_farm.drawing.svg.parse import SVG_NAMESPACE, parse_svg
from render_farm.drawing.svg.styles import URL, apply_styles, declarations, style_rules
from render_farm.drawing.text.fonts import FontStyle, parse_font

MAX_SVGS_WITHIN_SVGS = 4
# Stands before a length that is in pixels of the frame, whatever the drawing's scale. XML cannot hold this character.
IN_PIXELS = "\x01"

_LENGTH = re.compile(rf"({NUMBER})(|px|pt|pc|mm|cm|in|em|ex)")
_PX_PER_UNIT = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 16, "ex": 8}
_ANIMATIONS = {"animate", "animateTransform", "animateMotion", "set"}
_IS_ANIMATED = "its animation is left out: it is drawn as it stands before that starts"
_TEXTS = {"text", "tspan", "textPath", "a"}
_NEVER_DRAWN = {"style", "script", "metadata", "title", "desc", "foreign"}


class TextRun(NamedTuple):
    text: str
    style: FontStyle
    element: Element


class SvgDocument:
    """`size` is the page's in CSS pixels, or None if the file gives none. Faults raise ValueError.

    `tile_px` is the width and height of its first pattern's tile on that page, or zeros.
    """

    def __init__(self, data: bytes, depth: int = 0) -> None:
        self.root, self._depth = parse_svg(data), depth
        self.warnings: dict[str, None] = {}
        self.texts: list[TextRun] = []
        self.font_files: dict[str, bytes] = {}
        rules = list(style_rules(self.root))
        self._inherited = apply_styles(self.root, rules)
        self._ids = {element.get("id") for element in self.root.iter()}
        for rule in (rule for rule in rules if rule.type == "at-rule"):
            self._read_at_rule(rule)
        self.size = _page_size(self.root)
        view = _view_box(self.root)
        self._px_per_unit = min(self.size[0] / view[2], self.size[1] / view[3]) if view and self.size else 1.0
        self._to_view: dict[Element, Affine] = {}
        self._make_plain(self.root, IDENTITY, is_text=False)
        self.tile_px = pattern_tile(self.root, self._to_view) * self._px_per_unit
        if self.size:
            cut_endless_paths(self.root, self._to_view, view or [0, 0, *self.size])

    def markup(self) -> str:
        """An `<svg>` element that draws the page from (0, 0), one unit to a CSS pixel, and does not cut it off."""
        width, height = self.size or (300, 150)
        attributes = {name: value for name, value in self.root.items() if name not in ("x", "y", "viewBox")}
        attributes |= {"xmlns": SVG_NAMESPACE, "width": repr(width), "height": repr(height), "overflow": "visible"}
        if view := _view_box(self.root):
            attributes["viewBox"] = " ".join(map(repr, view))
        colour = attributes.pop("background-color", attributes.pop("background", "none"))
        page = Element("svg", attributes)
        page.extend(self.root)
        ground = Element("rect", width=repr(width), height=repr(height), fill=colour)
        return tostring(ground, "unicode") + tostring(page, "unicode")

    def _read_at_rule(self, rule: Any) -> None:
        if rule.lower_at_keyword == "import":
            self._warn_of_link("a style sheet")
        elif rule.lower_at_keyword == "keyframes":
            self.warnings[_IS_ANIMATED] = None
        elif rule.lower_at_keyword == "font-face":
            face = {name: value for name, value, _ in declarations(rule.content)}
            family = face.get("font-family", "").strip("'\"").replace("/", " ")
            for address in URL.findall(face.get("src", "")):
                if (data := _embedded(address)) and data[:4] in (b"\0\1\0\0", b"OTTO", b"true", b"wOFF", b"wOF2"):
                    self.font_files[f"{len(self.font_files)}/{family}.font"] = data
                    break

    def _warn_of_link(self, what: str) -> None:
        self.warnings[f"it links to {what}, which is left out, since an SVG reads no other file: embed it"] = None

    def _make_plain(self, element: Element, to_view: Affine, is_text: bool) -> None:
        """`to_view` is from the parent's units to those of the view box."""
        style, is_text = self._inherited[element], element.tag == "text" or (is_text and element.tag in _TEXTS)
        to_view = self._to_view[element] = parse_transform(element.get("transform", "")).then(to_view)
        scale = self._px_per_unit * math.sqrt(abs(to_view.determinant))
        if is_text and (
            text := " ".join("".join([element.text or "", *(each.tail or "" for each in element)]).split())
        ):
            self.texts.append(TextRun(text, _font_style(style), element))
        if element.attrib.pop("vector-effect", "") == "non-scaling-stroke" and 0 < scale < math.inf:
            for name, default in ("stroke-width", "1"), ("stroke-dasharray", ""), ("stroke-dashoffset", ""):
                if lengths := re.findall(NUMBER, style.get(name, default)):
                    element.set(name, " ".join(f"{IN_PIXELS}{float(length) / scale!r}" for length in lengths))
        # resvg would hide an element whose filter is missing, where browsers draw it without.
        if (effect := URL.fullmatch(element.get("filter", ""))) and effect[1][1:] not in self._ids:
            del element.attrib["filter"]
        if address := element.attrib.pop("href", "").strip():
            self._link(element, address)
        self._warn_of(element)
        for child in element:
            if child.tag in _NEVER_DRAWN or (child.tag == "foreignObject" and element.tag == "switch"):
                tail = child.tail
                child.clear()
                child.tag, child.tail = "desc", tail
            else:
                self._make_plain(child, to_view, is_text)

    def _warn_of(self, element: Element) -> None:
        if element.tag in _ANIMATIONS:
            self.warnings[_IS_ANIMATED] = None
        elif element.tag in ("foreignObject", "flowRoot") and "".join(element.itertext()).strip():
            self.warnings[f"its <{element.tag}> is left out: convert that text to outlines"] = None
        elif element.get("transform-box") in ("fill-box", "stroke-box") and "transform" in element.attrib:
            self.warnings["its transform-box is passed over: give transform-origin in the page's units"] = None
        elif re.match("circle|ellipse|inset|polygon|path|rect|xywh", element.get("clip-path", "")):
            self.warnings["a clip-path that is a CSS shape is passed over: use a <clipPath>"] = None
        elif re.search("color-(dodge|burn)", element.get("style", "") + element.get("mode", "")):
            self.warnings["its color-dodge or color-burn may differ by one 8-bit step between makes of CPU"] = None

    def _link(self, element: Element, address: str) -> None:
        """resvg would open any address that is neither embedded nor an element's, so no other is handed on."""
        if address.startswith("#"):
            if address[1:] in self._ids and element.tag != "image":
                element.set("href", address)
        elif (data := _embedded(address)) is None:
            if element.tag != "a":
                self._warn_of_link(repr(address[:60]))
        elif element.tag in ("image", "feImage"):
            try:
                element.set("href", self._picture_address(data))
            except (InputError, ValueError) as error:
                self.warnings[f"a picture in it is left out: {error}"] = None

    def _picture_address(self, data: bytes) -> str:
        """Our own decoders know more formats than resvg's, and their limits and colour profiles."""
        from PIL import Image

        if raster_format(data):
            Image.fromarray(decode_image(data, "it").plain().rgba).save(file := io.BytesIO(), "PNG", compress_level=1)
            return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
        if self._depth >= MAX_SVGS_WITHIN_SVGS:
            raise ValueError(f"SVGs lie within SVGs more than {MAX_SVGS_WITHIN_SVGS} deep")
        inner = SvgDocument(data, self._depth + 1)
        self.warnings |= inner.warnings
        if inner.texts:
            self.warnings["the text of an SVG within it is left out: convert that text to outlines"] = None
        inner.root.set("xmlns", SVG_NAMESPACE)
        text = tostring(inner.root, "unicode").replace(IN_PIXELS, "")
        return f"data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}"


def _embedded(address: str) -> bytes | None:
    """What a `data:` address holds."""
    header, _, payload = address.partition(",")
    if not header.startswith("data:"):
        return None
    data = urllib.parse.unquote_to_bytes(payload)
    try:
        return base64.b64decode(data + b"==") if header.endswith("base64") else data
    except binascii.Error:
        return b""


def _font_style(style: dict[str, str]) -> FontStyle:
    font = parse_font(f"{style.get('font-style', '')} {style.get('font-weight', '')}")
    families = (family.strip().strip("'\"") for family in style.get("font-family", "serif").split(","))
    return replace(font, families=tuple(filter(None, families)))


def _view_box(root: Element) -> list[float] | None:
    view = list(map(float, re.findall(NUMBER, root.get("viewBox", ""))))
    return view if len(view) == 4 and min(view[2:]) > 0 else None


def _page_size(root: Element) -> tuple[float, float] | None:
    """A side that is missing, or a percentage, follows from the view box."""
    lengths = (_LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height"))
    width, height = (max(float(length[1]), 0) * _PX_PER_UNIT[length[2]] if length else 0 for length in lengths)
    if view := _view_box(root):
        width = width or (height * view[2] / view[3] if height else view[2])
        height = height or width * view[3] / view[2]
    elif not (width and height):
        return None
    if not (1e-6 < width < 1e9 and 1e-6 < height < 1e9):
        raise ValueError(f"its page of {width:g} by {height:g} pixels is too small or too large")
    return width, height
