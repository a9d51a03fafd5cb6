"""What an entity looks like."""

import re
from typing import Annotated, Literal

from pydantic import Field, StrictStr

from render_farm.layers.saver.model.values import (
    DEFAULT_INK,
    EITHER_FORM,
    Flag,
    Hex,
    Length,
    Long,
    Maybe,
    Name,
    NotNegative,
    Number,
    Period,
    Range,
    Share,
    Short,
    SpecModel,
    UnitPair,
    Whole,
    require,
)
from render_farm.scene.fields import Anchor

MAX_BLOCK_CODE_UNITS = 2000
MAX_STRING_CHARACTERS = 4000  # Our limit: the format has none.
EMOJI_FONT = "serif"

_CSS_SIZE = re.compile(r"\d(px|pt|pc|em|rem|ex|ch|vw|vh|vmin|vmax|%)", re.IGNORECASE)

Curve = Literal["smooth", "linear"]
Align = Literal["left", "center", "right"]
Role = Literal["read", "atmosphere"]
PathData = Annotated[StrictStr, Field(min_length=1, max_length=65536)]
Strings = Annotated[list[Annotated[StrictStr, Field(max_length=MAX_STRING_CHARACTERS)]], Field(min_length=1)]
GradientCoordinate = Annotated[Number, Field(ge=-2, le=2)]
GradientPair = tuple[GradientCoordinate, GradientCoordinate]


class Shaped(SpecModel):
    """A sprite that is geometry, not type. A palette without `color` is as good as one with it."""

    color: Hex = DEFAULT_INK
    colors: Maybe[Annotated[list[Hex], Field(min_length=1)]] = None
    color_weights: Maybe[Annotated[list[NotNegative], require(any, "needs a weight above 0")]] = None


class Circle(Shaped):
    kind: Literal["circle"]
    radius: Range[Length]
    soft: Flag = False


class Ring(Shaped):
    kind: Literal["ring"]
    radius: Range[Length]
    width: Maybe[Length] = None


class Streak(Shaped):
    kind: Literal["streak"]
    length: Range[Length]
    width: Maybe[Length] = None


class Rect(Shaped):
    kind: Literal["rect"]
    width: Range[Length]
    aspect: Maybe[Range[Length]] = None
    feather: Share = 0


class Bar(Shaped):
    kind: Literal["bar"]
    values: Annotated[list[NotNegative], Field(min_length=1, max_length=400)]
    length: Length
    thickness: Length
    max: Maybe[Annotated[Number, Field(gt=0)]] = None
    direction: Literal["right", "left", "up", "down"] = "right"


class PathStop(SpecModel):
    at: Share
    color: Hex
    opacity: Share = 1


class _PathGradient(SpecModel):
    units: Literal["box", "part"] = "box"
    stops: Annotated[list[PathStop], Field(min_length=2, max_length=8)]


class LinearGradientSpec(_PathGradient):
    type: Literal["linear"]
    start: GradientPair = Field(alias="from")
    end: GradientPair = Field(alias="to")


class RadialGradientSpec(_PathGradient):
    type: Literal["radial"]
    center: GradientPair
    radius: Annotated[Number, Field(gt=0, le=4)]
    focus: Maybe[GradientPair] = None


class PathStroke(SpecModel):
    color: Hex
    width: Annotated[Number, Field(gt=0, le=0.5)]
    opacity: Share = 1
    join: Literal["round", "miter", "bevel"] = "round"
    cap: Literal["round", "butt", "square"] = "round"


class PathPaint(SpecModel):
    fill: Flag = True
    fill_rule: Literal["auto", "nonzero", "evenodd"] = "auto"
    gradient: Maybe[Annotated[LinearGradientSpec | RadialGradientSpec, Field(discriminator="type")]] = None
    stroke: Maybe[PathStroke] = None


class PolygonPart(PathPaint):
    path: PathData
    color: Maybe[Hex] = None
    opacity: Share = 1


class Polygon(Shaped, PathPaint):
    kind: Literal["polygon"]
    radius: Range[Length]
    soft: Flag = False
    sides: Annotated[Whole, Field(ge=3, le=12)] = 6
    points: Maybe[Annotated[list[UnitPair], Field(min_length=3, max_length=24)]] = None
    path: Maybe[PathData] = None
    parts: Maybe[Annotated[list[PolygonPart], Field(min_length=1, max_length=256)]] = None
    span: Literal["box", "width", "height", "screen"] = "box"
    origin: UnitPair = (0, 0)

    def drawing_parts(self) -> list[PolygonPart]:
        """Back to front. A lone `path` is one part, and a plain polygon has none."""
        if self.path is None:
            return self.parts or []
        paint = {name: getattr(self, name) for name in PathPaint.model_fields}
        return [PolygonPart.model_construct(path=self.path, **paint)]


class StrokeSprite(Shaped):
    kind: Literal["stroke"]
    length: Range[Length]
    points: Annotated[list[UnitPair], Field(min_length=2, max_length=24)]
    width: Maybe[Length] = None
    curve: Curve = "smooth"
    taper: Flag = False
    orient: Flag = False


class Cycle(SpecModel):
    period: Period


class Emoji(SpecModel):
    kind: Literal["emoji"]
    variants: Strings = Field(alias="glyphs")
    cycle: Maybe[Cycle] = None


class Text(SpecModel):
    kind: Literal["text"]
    variants: Strings = Field(alias="strings")
    cycle: Maybe[Cycle] = None
    color: Hex = DEFAULT_INK
    font: StrictStr = ""
    align: Align = "center"
    baseline: Literal["top", "middle", "bottom"] = "middle"
    max_width: Maybe[Length] = None
    role: Maybe[Role] = None


class Caret(SpecModel):
    blink: Annotated[Number, Field(gt=0, le=3)] = 1.2
    color: Maybe[Hex] = None


class Reveal(SpecModel):
    progress: Share = 1
    mode: Literal["typewriter", "word", "line", "glyphFade"] = "typewriter"
    speed: Annotated[Number, Field(ge=0, le=120)] = 0
    fade: Annotated[Number, Field(gt=0, le=1)] = 0.15
    caret: Annotated[Short[Flag] | Long[Caret], EITHER_FORM] = False


class TextBlock(SpecModel):
    kind: Literal["textBlock"]
    text: Annotated[
        StrictStr,
        require(
            lambda text: 0 < len(text.encode("utf-16-le", "surrogatepass")) <= 2 * MAX_BLOCK_CODE_UNITS,
            f"must have 1 to {MAX_BLOCK_CODE_UNITS} characters",
        ),
    ]
    max_width: Annotated[Number, Field(gt=0, le=2)]
    font_size: Annotated[Number, Field(ge=0.01, le=0.2)]
    line_height: Annotated[Number, Field(ge=0.5, le=4)] = 1.4
    align: Align = "left"
    color: Hex = DEFAULT_INK
    opacity: Share = 1
    role: Maybe[Role] = None
    font: Annotated[Name, require(lambda font: not _CSS_SIZE.search(font), "must name no size: use fontSize")] = ""
    anchor: Maybe[Anchor] = None
    reveal: Maybe[Reveal] = None


Sprite = Circle | Ring | Streak | Rect | Bar | Polygon | StrokeSprite | Emoji | Text | TextBlock
