"""A shell of the night look, as data: layers of stars, each with its colours, burn time, tail and count."""

import functools
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, SerializeAsAny, model_validator

from render_farm.exact.colour import Rgb
from render_farm.scene.colours import Colour, parse_colour
from render_farm.scene.fields import Flag, Model, Unit

MAX_STARS_IN_SHELL = 20_000

CueColour = Literal["first", "second", "either"]

_Number = Annotated[float, Field(strict=True)]
_Brightness = Annotated[_Number, Field(ge=0, le=100)]


def _star_colour(written: Any) -> CueColour | Rgb:
    return written if written in ("first", "second", "either") else parse_colour(written)


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


StarColour = Annotated[
    CueColour | Rgb, PlainValidator(_star_colour, json_schema_input_type=CueColour | Colour), SerializeAsAny()
]


class Tail(Model):
    """The sparks that a star sheds."""

    length: Annotated[_Number, Field(ge=0.05, le=5)] = 0.8
    """How long a usual spark glows, in seconds."""
    brightness: _Brightness = 1.0
    kelvin: Annotated[_Number, Field(ge=1200, le=6500)] = 2500.0
    """How hot a spark starts: 2000 is charcoal, 2500 gold and 5000 silver."""
    glitter: Unit = 0.0
    """The share of the larger sparks that smoulder, and then flash once."""
    scatter: Annotated[_Number, Field(ge=0, le=100)] = 5.0
    """How fast sparks leave their star, in metres a second. More makes a tail bushier."""
    drag: Annotated[_Number, Field(ge=0.3, le=20)] = 5.5
    """How soon the air stops a spark. Less makes it fall faster."""
    tinted: Flag = False
    """Sparks take their star's first colour, and not that of their heat."""


class StarLayer(Model):
    """Stars that are made alike and thrown together."""

    count: Annotated[int, Field(ge=1, le=5000, strict=True)] = 200
    """How many; with `split`, for each star that splits."""
    pattern: Literal["sphere", "ring", "heart", "star", "outline", "cone", "fan", "line"] = "sphere"
    """An `outline` is the cue's. A `cone` or a flat `fan` points along the flight; a `line` is level."""
    angle: Annotated[_Number, Field(ge=0, le=360)] = 30.0
    """The whole opening of a `cone` or `fan`, in degrees."""
    reach: Annotated[_Number, Field(ge=0, le=4)] = 1.0
    """How far they fly, as a share of the shell's radius, or from the ground of the way to the apex."""
    scatter: Unit = 0.07
    """How much their speeds differ. At 1 they fill the pattern."""
    drag: Annotated[_Number, Field(ge=0.3, le=20)] = 1.9
    """How soon the air stops them, per second. They then fall at 9.8 / `drag` metres a second."""
    burn: Annotated[_Number, Field(ge=0.03, le=12)] = 2.2
    """How long a usual star burns, in seconds."""
    over: Annotated[_Number, Field(ge=0, le=60)] = 0.0
    """They leave one after another, over this many seconds."""
    split: Flag = False
    """They start where the stars of the layer before burn out."""
    colors: Annotated[
        tuple[StarColour, ...],
        Field(min_length=1, max_length=3),
        BeforeValidator(listed, json_schema_input_type=Colour | list[Colour]),
    ] = ("either",)
    """Up to three in turn. `first` and `second` are the cue's; `either` gives each half one; black is a dark pause."""
    brightness: _Brightness = 1.0
    size: Annotated[_Number, Field(ge=0.1, le=4)] = 1.0
    strobe: Annotated[_Number, Field(ge=0, le=30)] = 0.0
    """Blinks a second, each star in its own time."""
    tail: Tail | None = None


class ShellDesign(Model):
    """A shell of your own, for the night look."""

    radius: Annotated[_Number, Field(ge=1, le=300)] = 65.0
    """In metres. The frame's shorter side spans 300."""
    launch: Literal["shell", "ground", "wire"] = "shell"
    """A `shell` climbs and breaks. From the `ground`, stars are fired at the apex. On a `wire`, they start there."""
    color: Colour | None = None
    """Its colour where a cue gives none. By default, from the palette."""
    stars: Annotated[tuple[StarLayer, ...], Field(min_length=1, max_length=8)]

    @property
    def counts(self) -> list[int]:
        """The stars in each layer."""
        counts: list[int] = []
        for layer in self.stars:
            counts.append(layer.count * (counts[-1] if layer.split else 1))
        return counts

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.stars[0].split:
            raise ValueError("the first layer of stars has no layer before it to split from")
        if (total := sum(self.counts)) > MAX_STARS_IN_SHELL:
            raise ValueError(f"it has {total} stars, over the limit of {MAX_STARS_IN_SHELL}")
        for index, layer in enumerate(self.stars):
            if "angle" in layer.model_fields_set and layer.pattern not in ("cone", "fan"):
                raise ValueError(f"stars[{index}]: angle applies only to a cone or a fan")
        return self


@functools.cache
def stock_designs() -> Mapping[str, ShellDesign]:
    tables = tomllib.loads((files(__package__) / "shells.toml").read_text("utf-8"))
    return {name: ShellDesign.model_validate(table) for name, table in tables.items()}
