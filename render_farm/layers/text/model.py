"""A layer of text."""

import dataclasses
import math
import re
from fractions import Fraction
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from render_farm.core.clip import as_written
from render_farm.drawing.text.fonts import Fonts, FontStyle, parse_font
from render_farm.scene.assets import AssetFile, Assets
from render_farm.scene.colours import Colour
from render_farm.scene.fields import Model
from render_farm.scene.layout import SMALLEST_SHARE, LaidOutLayer
from render_farm.scene.text_fonts import load_fonts
from render_farm.scene.transitions import passages_of

MAX_TEXT_LENGTH = 4000
COUNTER = "{counter}"

# Shares of the short side from which a font's cut for headlines reads better than its cut for text.
_DISPLAY_SIZE = 0.05


class Counter(Model):
    """A number that `{counter}` stands for in the text. Keys on `counter.value` make it count."""

    value: Annotated[float, Field(ge=-1e15, le=1e15, strict=True)] = 0.0
    """The number, until a key changes it."""
    decimals: Annotated[int, Field(ge=0, le=6, strict=True)] = 0
    """How many figures follow the point."""
    digits: Annotated[int, Field(ge=1, le=16, strict=True)] = 1
    """Zeros are put in front to make this many figures before the point."""
    separator: Annotated[str, Field(pattern=r"^[^\n\r]?$")] = ","
    """Between thousands. It may be empty."""
    point: Annotated[str, Field(pattern=r"^[^\n\r]$")] = "."
    """Before the decimals."""
    rounding: Literal["nearest", "up", "down"] = "nearest"
    """A countdown rounds up, so that each number stays for a whole step."""

    def formatted(self, value: float) -> str:
        scale = int("1" + "0" * self.decimals)
        # A glide's rounding error must not carry a whole number over to the next.
        exact = round(as_written(value) * scale, 6)
        rounded = {"up": math.ceil(exact), "down": math.floor(exact), "nearest": math.floor(exact + Fraction(1, 2))}
        whole, rest = divmod(abs(rounded[self.rounding]), scale)
        figures = re.sub(r"\B(?=(...)+$)", lambda _: self.separator, f"{whole:0{self.digits}}")
        decimals = f"{self.point}{rest:0{self.decimals}}" if self.decimals else ""
        return "-" * (rounded[self.rounding] < 0) + figures + decimals


class TextLayer(LaidOutLayer):
    """Shaped text that wraps and shrinks to fit."""

    paint_keys: ClassVar[tuple[str, ...]] = (
        *LaidOutLayer.paint_keys,
        "color",
        "size",
        "tracking",
        "outline",
        "outline_color",
        "counter.value",
    )

    kind: Literal["text"]
    text: Annotated[str, Field(max_length=MAX_TEXT_LENGTH, coerce_numbers_to_str=True)]
    """What it says. A line feed starts a new line."""
    font: Annotated[str, Field(max_length=200)] = "sans-serif"
    """Style words and a family list, as in CSS: `italic 700 'Brand Sans', sans-serif`."""
    fonts: tuple[AssetFile, ...] = ()
    """Font files, which `font` may name and which fill in for missing characters."""
    size: Annotated[float, Field(ge=SMALLEST_SHARE, le=4, strict=True)] = 0.1
    """The em size, as a share of the frame's short side. Text that would not fit is smaller."""
    color: Colour = (1.0, 1.0, 1.0)
    """The colour of the letters."""
    align: Literal["left", "center", "right"] | None = None
    """How lines are aligned. By default, towards the anchor."""
    max_lines: Annotated[int, Field(ge=1, le=64, strict=True)] = 1
    """Long text is broken into up to this many lines before it shrinks."""
    line_height: Annotated[float, Field(ge=0.5, le=4, strict=True)] = 1.2
    """From one baseline to the next, in ems."""
    tracking: Annotated[float, Field(ge=-0.2, le=2, strict=True)] = 0.0
    """Extra space between letters, in ems."""
    outline: Annotated[float, Field(ge=0, le=0.5, strict=True)] = 0.0
    """How far a border reaches out from the letters, in ems."""
    outline_color: Colour = (0.0, 0.0, 0.0)
    """The colour of that border."""
    counter: Counter | None = None
    """A number in tabular figures."""

    _style: FontStyle = PrivateAttr()
    _loaded_fonts: Fonts = PrivateAttr()

    @model_validator(mode="after")
    def _load_fonts(self, info: ValidationInfo) -> Self:
        assert isinstance(info.context, Assets)
        is_display = self.size >= _DISPLAY_SIZE
        self._style = dataclasses.replace(parse_font(self.font), is_display=is_display, is_tabular=bool(self.counter))
        if self.counter and COUNTER not in self.text:
            raise ValueError(f"text: write {COUNTER} where the number goes")
        if self._style.size_px is not None:
            raise ValueError("font: leave the size out, and give it as `size`")
        figures = f"-0123456789{self.counter.separator}{self.counter.point}" if self.counter else COUNTER
        lines = self.text.replace(COUNTER, figures).splitlines() or [""]
        self._loaded_fonts = load_fonts(info.context, [(line, self._style) for line in lines], self.fonts)
        return self

    @model_validator(mode="after")
    def _check_mixed_pieces(self) -> Self:
        spans_s = [passage.span_s for passage in passages_of(self) if passage.transition.by]
        if self.enter and self.exit and self.enter.by != self.exit.by and spans_s[1:] and spans_s[1][0] < spans_s[0][1]:
            raise ValueError(f"its exit by {self.exit.by} starts before its entrance by {self.enter.by} is over")
        return self

    def text_with(self, value: float | None = None) -> str:
        """What it says when its counter, if it has one, is at `value` or else at its own."""
        if not self.counter:
            return self.text
        return self.text.replace(COUNTER, self.counter.formatted(self.counter.value if value is None else value))

    @property
    def longest_text(self) -> str:
        values = [None, *(key.set.get("counter.value") for key in self.keys)]
        return max(map(self.text_with, values), key=len)

    def piece_count(self, by: str) -> int:
        words = (text := self.longest_text).split()
        counts = {
            "letter": len("".join(words)),
            "word": len(words),
            "line": max(self.max_lines, len(text.splitlines())),
        }
        return counts[by]

    @property
    def style(self) -> FontStyle:
        return dataclasses.replace(self._style, tracking_em=self.tracking)

    @property
    def loaded_fonts(self) -> Fonts:
        return self._loaded_fonts
