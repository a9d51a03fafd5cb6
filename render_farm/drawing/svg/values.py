"""The small languages of SVG attributes: lengths, colours, transforms and view boxes. Faults raise ValueError."""

import functools
import math
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from tinycss2 import color4

from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.paths import MAX_COORDINATE, NUMBER
from render_farm.drawing.outlines.rings import Box
from render_farm.drawing.svg.document import Element
from render_farm.exact.colour import DISPLAY_P3_TO_REC709, Rgb, linear_to_srgb, srgb_to_linear
from render_farm.exact.maths import PI, tan, transform

Word = TypeVar("Word", bound=str)

_QUANTITY = re.compile(rf"({NUMBER})([a-zA-Z%]*)")
_PX_PER_UNIT = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 16, "ex": 8}
_DEGREES_PER_UNIT = {"deg": 1, "rad": 180 / PI, "turn": 360, "grad": 0.9}
_FUNCTION = re.compile(r"(\w+)\s*\(([^()]*)\)")
_FUNCTIONS = re.compile(rf"[\s,]*+(?:{_FUNCTION.pattern}[\s,]*+)*")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,(.*))?\)", re.DOTALL)
_INHERITED = re.compile(r"--|fill|stroke|marker|(color|clip-rule|visibility|paint-order)$")


class Style(NamedTuple):
    """An element's properties with those that it inherits, and the viewport that its percentages refer to."""

    properties: Mapping[str, str]
    viewport: tuple[float, float]

    def within(self, element: Element) -> "Style":
        """The style of `element`, drawn as a child of this one."""
        properties = {name: value for name, value in self.properties.items() if _INHERITED.match(name)}
        for name, value in element.properties.items():
            if variable := _VARIABLE.fullmatch(value):
                key = variable[1].lower()
                value = element.properties.get(key) or properties.get(key) or (variable[2] or "").strip()
            if value == "inherit" and name in self.properties:
                properties[name] = self.properties[name]
            elif value not in ("", "inherit", "unset") and (name, value.lower()) != ("color", "currentcolor"):
                properties[name] = value
        return self._replace(properties=properties)

    def get(self, name: str, default: str = "none") -> str:
        return self.properties.get(name, default)

    def word(self, name: str, *allowed: Word) -> Word:
        """The first allowed word is the default."""
        value = self.get(name, allowed[0])
        for word in allowed:
            if word.lower() == value.lower():
                return word
        raise ValueError(f"{name}={value[:40]!r} cannot be drawn: only {', '.join(allowed)}")

    def length(self, name: str, axis: Literal["x", "y", "both"] = "both", default: str = "0") -> float:
        value = self.get(name, default)
        return length(default if value == "auto" else value, self.whole(axis))

    def whole(self, axis: Literal["x", "y", "both"]) -> float:
        width, height = self.viewport
        return {"x": width, "y": height, "both": math.sqrt((width * width + height * height) / 2)}[axis]

    def box(self, origin: str = "0", size: str = "100%") -> Box:
        """From `x`, `y`, `width` and `height`."""
        left, top = self.length("x", "x", origin), self.length("y", "y", origin)
        return left, top, left + self.length("width", "x", size), top + self.length("height", "y", size)

    def fraction(self, name: str, default: str = "1") -> float:
        return min(1.0, max(0.0, length(self.get(name, default), 1)))

    def colour(self, text: str) -> tuple[Rgb, float]:
        """Encoded sRGB, and alpha."""
        return _parse_colour(self.get("color", "black") if text.lower() == "currentcolor" else text)

    def fitted(self, content: Box, viewport: Box) -> Affine:
        """The map that `preserveAspectRatio` makes of one box into another."""
        text = self.get("preserveAspectRatio", "")
        (x, y, right, bottom), (to_x, to_y, to_right, to_bottom) = content, viewport
        scale_x, scale_y = (to_right - to_x) / (right - x), (to_bottom - to_y) / (bottom - y)
        if "none" not in text:
            scale_x = scale_y = (max if "slice" in text else min)(scale_x, scale_y)
        share_x, share_y = (0 if f"{axis}Min" in text else 1 if f"{axis}Max" in text else 0.5 for axis in "xY")
        to_x += share_x * (to_right - to_x - (right - x) * scale_x)
        to_y += share_y * (to_bottom - to_y - (bottom - y) * scale_y)
        return Affine(scale_x, 0, 0, scale_y, to_x - x * scale_x, to_y - y * scale_y)

    def view_box(self) -> Box | None:
        if self.get("viewBox") == "none":
            return None
        match numbers(self.get("viewBox")):
            case [x, y, width, height] if x + width > x and y + height > y:
                return x, y, x + width, y + height
        raise ValueError("viewBox should be four numbers, the last two above 0")


@functools.lru_cache(maxsize=1024)
def _parse_colour(text: str) -> tuple[Rgb, float]:
    parsed = color4.parse_color(text)
    if not isinstance(parsed, color4.Color) or parsed.space not in ("srgb", "hsl", "hwb", "display-p3"):
        raise ValueError(f"{text[:40]!r} is not an sRGB or Display P3 colour")
    is_wide = parsed.space == "display-p3"
    channels = np.clip([value or 0.0 for value in (parsed if is_wide else parsed.to("srgb")).coordinates], 0, 1)
    if is_wide:
        channels = linear_to_srgb(transform(DISPLAY_P3_TO_REC709, srgb_to_linear(channels))).clip(0, 1)
    red, green, blue = channels.tolist()
    return (red, green, blue), float(parsed.alpha)


def _number(text: str) -> float:
    if abs(float(text)) > MAX_COORDINATE:
        raise ValueError(f"the number {text[:40]} is too large")
    return float(text)


def numbers(text: str) -> list[float]:
    return [_number(number) for number in re.findall(NUMBER, text)]


def length(text: str, whole: float) -> float:
    """In user units. `whole` is what 100% stands for."""
    match = _QUANTITY.fullmatch(text)
    if not match or match[2].lower() not in (*_PX_PER_UNIT, "%"):
        raise ValueError(f"{text[:40]!r} is not a length")
    return _number(match[1]) * whole / 100 if match[2] == "%" else _number(match[1]) * _PX_PER_UNIT[match[2].lower()]


def parse_transform(text: str) -> Affine:
    if text == "none":
        return IDENTITY
    if not _FUNCTIONS.fullmatch(text) or "%" in text:
        raise ValueError(f"the transform {text[:60]!r} cannot be read")
    total = IDENTITY
    for name, arguments in _FUNCTION.findall(text):
        values = [
            _number(number) * (_PX_PER_UNIT | _DEGREES_PER_UNIT).get(unit, 1)
            for number, unit in _QUANTITY.findall(arguments)
        ]
        total = _step(name, values).then(total)
    return total


def _step(name: str, values: list[float]) -> Affine:
    match name, values:
        case "matrix", [_, _, _, _, _, _]:
            return Affine(*values)
        case "translate" | "translateX", [x]:
            return Affine.translation(x, 0)
        case "translateY", [y]:
            return Affine.translation(0, y)
        case "translate", [x, y]:
            return Affine.translation(x, y)
        case "scale", [_] | [_, _]:
            return Affine.scaling(*values)
        case "rotate", [degrees]:
            return Affine.rotation_degrees(degrees)
        case "rotate", [degrees, x, y]:
            return Affine.translation(-x, -y).then(_step(name, [degrees])).then(Affine.translation(x, y))
        case "skewX" | "skewY", [degrees] if degrees % 180 != 90:
            slope = float(tan(degrees % 180 * PI / 180))
            return Affine(c=slope) if name == "skewX" else Affine(b=slope)
    raise ValueError(f"the transform {name[:40]}() with {len(values)} numbers cannot be drawn")
