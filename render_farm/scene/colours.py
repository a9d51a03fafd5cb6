"""Colours as a TOML scene writes them."""

import functools
import re
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, WithJsonSchema

from render_farm.exact.colour import DISPLAY_P3_TO_REC709, Rgb, srgb_to_linear
from render_farm.exact.maths import transform

_HEX = re.compile(r"#([0-9a-f]{3}|[0-9a-f]{6})")
_DISPLAY_P3 = re.compile(r"color\(\s*display-p3" + r"\s+(\d*\.?\d+)(%?)" * 3 + r"\s*\)")


def parse_colour(text: Any) -> Rgb:
    """Reads `#rgb`, `#rrggbb` or `color(display-p3 R G B)` as linear Rec.709."""
    if colour := isinstance(text, str) and _read_colour(text.strip().lower()):
        return colour
    raise ValueError(f'{text!r} is not a colour: write "#rrggbb", "#rgb" or "color(display-p3 R G B)" with 0 to 1')


@functools.lru_cache(maxsize=1024)
def _read_colour(written: str) -> Rgb | None:
    if match := _HEX.fullmatch(written):
        digits = match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1])
        red, green, blue = srgb_to_linear(np.array(list(bytes.fromhex(digits))) / 255).tolist()
        return red, green, blue
    if match := _DISPLAY_P3.fullmatch(written):
        encoded = np.array([float(match[i]) / (100 if match[i + 1] else 1) for i in (1, 3, 5)])
        if encoded.max() <= 1:
            red, green, blue = transform(DISPLAY_P3_TO_REC709, srgb_to_linear(encoded)).tolist()
            return red, green, blue
    return None


# Written as text, held as linear Rec.709.
Colour = Annotated[Rgb, BeforeValidator(parse_colour), WithJsonSchema({"type": "string", "format": "colour"})]
