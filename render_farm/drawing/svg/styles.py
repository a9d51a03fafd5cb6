"""CSS, of which resvg knows only part, worked out into plain attributes."""

import functools
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import numpy as np
import tinycss2
from tinycss2 import color4

from render_farm.drawing.outlines.paths import NUMBER
from render_farm.exact.colour import DISPLAY_P3_TO_REC709, linear_to_srgb, oklab_to_linear, srgb_to_linear
from render_farm.exact.maths import PI, sin_cos, transform

MAX_DECLARATIONS = 2_000_000

URL = re.compile(r"""url\(\s*["']?(.*?)["']?\s*\)\s*""", re.DOTALL | re.IGNORECASE | re.ASCII)
INHERITED = re.compile(r"--|font-(family|weight|style)$|stroke-(width|dasharray|dashoffset)$")

_PROPERTY = re.compile(
    r"--|(fill|stroke|stop|flood|clip|mask|marker|font|text|color|transform|background)(-|$)|[a-z]+-(spacing|rendering|baseline)$"
    r"|(opacity|display|visibility|overflow|filter|direction|isolation|mix-blend-mode|paint-order|lighting-color"
    r"|vector-effect|writing-mode|baseline-shift|unicode-bidi|d|[cr]?[xy]|r|width|height)$"
)
_ONLY_IN_STYLE = ("mix-blend-mode", "isolation", "font-kerning")
_COLOURS = {"fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "background", "background-color"}
_KEYWORDS = {"none": "none", "inherit": "inherit", "currentcolor": "currentColor"}
_VARIABLE = re.compile(r"var\(\s*(--[^\s,()]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_FONT = re.compile(r"(.*?)([0-9.]+[a-z%]+)(?:\s*/\s*\S+)?\s+(.+)")
_QUANTITY = re.compile(rf"({NUMBER})(px|deg|rad|turn|grad)")
_RARE_LENGTH = re.compile(rf"({NUMBER})(rem|Q)")
_UNITS = {"px": 1.0, "deg": 1.0, "rad": 180 / PI, "turn": 360.0, "grad": 0.9}
_ONE_AXIS = re.compile(r"(translate|scale)([XY])\(([^()]*)\)")
_MEDIA = re.compile(r"(only )?(all|screen)|(screen and )?\(prefers-color-scheme: ?light\)")
_REM = "root font size"
_LONGEST_VALUE = 1 << 16  # Of one with variables, which could otherwise double at each level.

Declaration = tuple[str, str, bool]  # A name, a value and whether it is `!important`.


def declarations(source: Any) -> list[Declaration]:
    found = tinycss2.parse_blocks_contents(source, skip_comments=True) if source else []
    return [
        (each.lower_name, tinycss2.serialize(each.value).strip(), each.important)
        for each in found
        if each.type == "declaration"
    ]


def style_rules(root: Element) -> Iterator[Any]:
    """Those of every `<style>` that hold on a screen."""

    def within(rules: list[Any]) -> Iterator[Any]:
        for rule in rules:
            if rule.type == "at-rule" and _MEDIA.fullmatch(tinycss2.serialize(rule.prelude).strip()):
                yield from within(tinycss2.parse_rule_list(rule.content or [], skip_comments=True))
            elif rule.type in ("at-rule", "qualified-rule"):
                yield rule

    for style in root.iter("style"):
        if style.get("type", "") in ("", "text/css"):
            yield from within(tinycss2.parse_stylesheet(style.text or "", skip_comments=True))


def apply_styles(root: Element, rules: list[Any]) -> dict[Element, dict[str, str]]:
    """Runs the cascade, and leaves its results as attributes. Gives each element's values that are `INHERITED`."""
    matcher = cssselect2.Matcher()
    for rule in (rule for rule in rules if rule.type == "qualified-rule"):
        try:
            selectors, block = cssselect2.compile_selector_list(rule.prelude), declarations(rule.content)
        except cssselect2.SelectorError:
            continue
        for selector in selectors:
            matcher.add_selector(selector, block)
    # Selectors must see the attributes as they were written.
    matched, count = [], 0
    for each in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        found = [line for *_, pseudo, block in matcher.match(each) if not pseudo for line in block]
        matched.append((each.etree_element, each.parent and each.parent.etree_element, found))
        if (count := count + len(found)) > MAX_DECLARATIONS:
            raise ValueError(f"<style> sets more than {MAX_DECLARATIONS:,} properties on its elements")
    inherited: dict[Element, dict[str, str]] = {}
    for element, parent, found in matched:
        found = sorted(found + declarations(element.attrib.pop("style", "")), key=lambda line: line[2])
        inherited[element] = _apply(element, [line[:2] for line in found], inherited.get(parent, {}))
    return inherited


def _apply(element: Element, styled: list[tuple[str, str]], inherited: dict[str, str]) -> dict[str, str]:
    written = [(name, element.attrib.pop(name)) for name in list(element.attrib) if _PROPERTY.match(name)]
    known, values = dict(inherited), dict[str, str]()

    def resolved(value: str) -> str:
        if "var(" not in value:
            return value.strip()
        return _VARIABLE.sub(lambda use: known.get(use[1].lower(), use[2] or ""), value[:_LONGEST_VALUE]).strip()

    for name, value in styled:
        if name.startswith("--"):
            known[name] = resolved(value)[:_LONGEST_VALUE]
    for is_css, lines in (False, written), (True, styled):
        for name, value in lines:
            is_misplaced = (
                name in (*_ONLY_IN_STYLE, "font", "marker")
                if not is_css
                else element.tag == "svg" and name in ("width", "height")
            )
            if _PROPERTY.match(name) and not name.startswith("--") and not is_misplaced:
                values |= _plain(name, resolved(value), is_css)
    if _REM not in known:
        size = re.fullmatch(rf"({NUMBER})(px)?", values.get("font-size", ""))
        known[_REM] = size[1] if size else "16"
    px_per_unit = {"rem": float(known[_REM]), "Q": 96 / 101.6}
    for name, value in values.items():
        length = _RARE_LENGTH.fullmatch(value)
        element.set(name, repr(float(length[1]) * px_per_unit[length[2]]) if length else value)
    if styles := [f"{name}:{element.attrib.pop(name)}" for name in _ONLY_IN_STYLE if name in values]:
        element.set("style", ";".join(styles))
    return known | {name: value for name, value in values.items() if INHERITED.match(name) and value != "inherit"}


def _plain(name: str, value: str, is_css: bool) -> dict[str, str]:
    """The attributes that say the same. None for a value that a browser would pass over."""
    if not value:
        return {}
    if name in _COLOURS:
        if server := URL.match(value):
            return {name: f"url({server[1]}) {_colour(value[server.end() :]) or ''}".strip()}
        return {name: colour} if (colour := _colour(value)) else {}
    if name == "marker":
        return {f"marker-{place}": value for place in ("start", "mid", "end")}
    if name == "font":
        if not (font := _FONT.fullmatch(value)):
            return {}
        words = font[1].split()
        weight = next((word for word in words if word == "bold" or word[0] in "123456789"), "normal")
        slant = "italic" if {"italic", "oblique"} & set(words) else "normal"
        return {"font-style": slant, "font-weight": weight, "font-size": font[2], "font-family": font[3]}
    if name == "transform" and is_css:
        value = _QUANTITY.sub(lambda quantity: repr(float(quantity[1]) * _UNITS[quantity[2]]), value)
        value = _ONE_AXIS.sub(_on_both_axes, value)
    return {name: re.sub(r"""^path\(\s*["']|["']\s*\)$""", "", value) if name == "d" and is_css else value}


def _on_both_axes(step: re.Match[str]) -> str:
    other = int(step[1] == "scale")
    return f"{step[1]}({step[3]} {other})" if step[2] == "X" else f"{step[1]}({other} {step[3]})"


@functools.lru_cache(maxsize=1024)
def _colour(text: str) -> str | None:
    """Clipped to sRGB."""
    if (word := text.lower()) in _KEYWORDS or word in ("context-fill", "context-stroke"):
        return _KEYWORDS.get(word, word)
    if not isinstance(parsed := color4.parse_color(text), color4.Color):
        return None
    if parsed.space == "hsl":
        hue, *shares = (value or 0.0 for value in parsed.coordinates)
        parsed = color4.Color("hsl", (hue, *np.clip(shares, 0, 100)), parsed.alpha)
    parsed = parsed.to("srgb") if parsed.space in ("hsl", "hwb") else parsed
    channels = np.nan_to_num([value or 0.0 for value in parsed.coordinates]).clip(-1e3, 1e3)
    if parsed.space == "oklch":
        channels[2:0:-1] = channels[1] * np.array(sin_cos(channels[2] * PI / 180))
    if parsed.space in ("oklab", "oklch"):
        channels = linear_to_srgb(oklab_to_linear(channels))
    elif parsed.space == "display-p3":
        channels = linear_to_srgb(transform(DISPLAY_P3_TO_REC709, srgb_to_linear(channels)))
    elif parsed.space == "srgb-linear":
        channels = linear_to_srgb(channels)
    elif parsed.space != "srgb":
        raise ValueError(f"the colour {text[:40]} cannot be drawn: give it in sRGB, Display P3 or Oklab")
    return "#" + bytes(int(channel * 255 + 0.5) for channel in [*channels.clip(0, 1), parsed.alpha]).hex()
