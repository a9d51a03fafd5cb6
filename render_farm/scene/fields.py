"""The building blocks of every scene model."""

import difflib
import re
from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from render_farm.exact.colour import DISPLAY_P3_TO_REC709, Rgb, srgb_to_linear
from render_farm.exact.maths import transform


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else all of them."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"


class Model(BaseModel):
    """A table of a TOML scene. An unknown key is an error, and a field's docstring is its description."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}: {suggest(key, known)}")
        return table


Seed = Annotated[int, Field(ge=0, le=0xFFFFFFFF, strict=True)]
Unit = Annotated[float, Field(ge=0, le=1, strict=True)]


class Layer(Model):
    """What every kind of layer has."""

    kind: str
    seed: Seed | None = None
    """The layer's own seed. By default it follows the scene's."""


_HEX = re.compile(r"#([0-9a-f]{3}|[0-9a-f]{6})")
_DISPLAY_P3 = re.compile(r"color\(\s*display-p3" + r"\s+(\d*\.?\d+)(%?)" * 3 + r"\s*\)")


def parse_colour(text: Any) -> Rgb:
    """Reads `#rgb`, `#rrggbb` or `color(display-p3 R G B)` as linear Rec.709."""
    written = text.strip().lower() if isinstance(text, str) else ""
    if match := _HEX.fullmatch(written):
        digits = match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1])
        red, green, blue = srgb_to_linear(np.array(list(bytes.fromhex(digits))) / 255).tolist()
        return red, green, blue
    if match := _DISPLAY_P3.fullmatch(written):
        encoded = np.array([float(match[i]) / (100 if match[i + 1] else 1) for i in (1, 3, 5)])
        if encoded.max() <= 1:
            red, green, blue = transform(DISPLAY_P3_TO_REC709, srgb_to_linear(encoded)).tolist()
            return red, green, blue
    raise ValueError(f'{text!r} is not a colour: write "#rrggbb", "#rgb" or "color(display-p3 R G B)" with 0 to 1')


# Written as text, held as linear Rec.709.
Colour = Annotated[Rgb, BeforeValidator(parse_colour), WithJsonSchema({"type": "string"})]
