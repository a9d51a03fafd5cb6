"""A layer of text."""

import dataclasses
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from render_farm.drawing.text.fonts import Fonts, FontStyle, parse_font
from render_farm.scene.assets import AssetFile, Assets
from render_farm.scene.colours import Colour
from render_farm.scene.layout import SMALLEST_SHARE, LaidOutLayer
from render_farm.scene.model import SceneOptions
from render_farm.scene.text_fonts import load_fonts

MAX_TEXT_LENGTH = 4000

# Shares of the short side from which a font's cut for headlines reads better than its cut for text.
_DISPLAY_SIZE = 0.05


class TextLayer(LaidOutLayer):
    """Shaped text that wraps and shrinks to fit."""

    paint_keys: ClassVar[tuple[str, ...]] = (
        *LaidOutLayer.paint_keys,
        "color",
        "size",
        "tracking",
        "outline",
        "outline_color",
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

    _style: FontStyle = PrivateAttr()
    _loaded_fonts: Fonts = PrivateAttr()

    @classmethod
    def with_options(cls, table: dict[str, Any], options: SceneOptions, assets: Assets) -> dict[str, Any]:
        listed = table.get("fonts", [])
        return table | {"fonts": [*assets.fonts, *listed]} if isinstance(listed, list) else table

    @model_validator(mode="after")
    def _load_fonts(self, info: ValidationInfo) -> Self:
        assert isinstance(info.context, Assets)
        self._style = dataclasses.replace(parse_font(self.font), is_display=self.size >= _DISPLAY_SIZE)
        if self._style.size_px is not None:
            raise ValueError("font: leave the size out, and give it as `size`")
        lines = self.text.splitlines() or [""]
        self._loaded_fonts = load_fonts(info.context, [(line, self._style) for line in lines], self.fonts)
        return self

    @property
    def style(self) -> FontStyle:
        return dataclasses.replace(self._style, tracking_em=self.tracking)

    @property
    def loaded_fonts(self) -> Fonts:
        return self._loaded_fonts
