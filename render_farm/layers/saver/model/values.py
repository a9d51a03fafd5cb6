"""The types that the format's fields are made of."""

import math
import re
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetPydanticSchema,
    StrictBool,
    StrictStr,
    Tag,
    ValidationInfo,
)
from pydantic.alias_generators import to_camel

from render_farm.exact.colour import Rgb

Json: TypeAlias = dict[str, Any]
T = TypeVar("T")

DEFAULT_INK = "#e6e8ef"
HEX_COLOUR = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}")

# The validation context of a moment of a scene. Keys in float colour leave it colours of the form "srgb R G B".
IN_FLIGHT = "in flight"
_FLOAT_COLOUR = "srgb"

# The format leaves most lengths and angles open. This bound is ours, and keeps all geometry finite.
MAX_MAGNITUDE = 1_000_000

# The forms of a field that may be written in two ways. Pydantic puts them into an error's path.
SHORT_FORM, LONG_FORM = "<short>", "<long>"


class SpecModel(BaseModel):
    """An object of a saver document. Its members are written in camel case."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, alias_generator=to_camel, defer_build=True)


def round_half_up(x: float) -> int:
    return math.floor(x + 0.5)


def colour_bytes(colour: str) -> bytes:
    """The three sRGB-encoded channels of `#rgb` or `#rrggbb`."""
    return bytes.fromhex(colour[1:] if len(colour) == 7 else "".join(2 * digit for digit in colour[1:]))


def colour_channels(colour: str) -> Rgb:
    """sRGB-encoded, from 0 to 1."""
    form, *floats = colour.split()
    red, green, blue = map(float, floats) if floats else (byte / 255 for byte in colour_bytes(form))
    return red, green, blue


def float_colour(channels: list[float]) -> str:
    return " ".join([_FLOAT_COLOUR, *map(repr, channels)])


def is_colour(value: Any) -> bool:
    """In a moment of a scene."""
    return isinstance(value, str) and bool(HEX_COLOUR.fullmatch(value) or value.startswith(f"{_FLOAT_COLOUR} "))


def _check_colour(colour: str, info: ValidationInfo) -> str:
    if not (is_colour(colour) if info.context == IN_FLIGHT else HEX_COLOUR.fullmatch(colour)):
        raise ValueError('must be a colour, written "#rgb" or "#rrggbb"')
    return colour


def require(holds: Any, message: str) -> AfterValidator:
    def check(value: Any) -> Any:
        if not holds(value):
            raise ValueError(message)
        return value

    return AfterValidator(check)


def _drop_zero_fraction(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _without_null(source: Any, handler: Any) -> Any:
    return handler(source)["schema"]


# May be left out, but not written as null.
Maybe = Annotated[T | None, GetPydanticSchema(_without_null)]

Flag = StrictBool
Number = Annotated[float, Field(strict=True)]
Whole = Annotated[int, Field(strict=True), BeforeValidator(_drop_zero_fraction)]
Share = Annotated[Number, Field(ge=0, le=1)]
Signed = Annotated[Number, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Length = Annotated[Number, Field(gt=0, le=MAX_MAGNITUDE)]
NotNegative = Annotated[Number, Field(ge=0)]
Period = Annotated[Number, Field(ge=500)]
Name = Annotated[StrictStr, require(str.strip, "must not be blank")]
Hex = Annotated[StrictStr, AfterValidator(_check_colour)]

Range = Annotated[tuple[T, T], require(lambda pair: pair[0] <= pair[1], "must be [min, max] with min <= max")]
UnitCoordinate = Annotated[Number, Field(ge=-1, le=1)]
UnitPair = tuple[UnitCoordinate, UnitCoordinate]

Short = Annotated[T, Tag(SHORT_FORM)]
Long = Annotated[T, Tag(LONG_FORM)]
EITHER_FORM = Discriminator(
    lambda value: LONG_FORM if isinstance(value, list | tuple | dict | SpecModel) else SHORT_FORM
)


class Point(SpecModel):
    """Fractions of the viewport's width and height."""

    x: Share
    y: Share


CENTRE = Point.model_construct(x=0.5, y=0.5)
