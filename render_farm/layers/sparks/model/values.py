"""The values that sparks are described with: vectors, ranges, curves, gradients and paths.

Each has limits that keep float32 arithmetic finite.
"""

from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from render_farm.core.clip import MAX_TIME_S
from render_farm.drawing.particles.batch import MAX_LIFETIME_S, TICKS_PER_S
from render_farm.scene.clock import LENGTH
from render_farm.scene.colours import parse_colour

MAX_STOPS = 1024
SHORTEST_DIRECTION = 1e-9

Signed = Annotated[float, Field(ge=-1e4, le=1e4, strict=True)]
Amount = Annotated[float, Field(ge=0, le=1e4, strict=True)]
Length = Annotated[float, Field(ge=1e-3, le=1e4, strict=True)]
Period = Annotated[float, Field(ge=0.01, le=MAX_TIME_S, strict=True), LENGTH]
Key = Annotated[float, Field(ge=-MAX_TIME_S, le=MAX_TIME_S, strict=True)]
_PathKey = Annotated[Key, LENGTH]
Vector = tuple[Signed, Signed, Signed]


def to_ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_S)


def _not_zero(vector: Vector) -> Vector:
    if max(map(abs, vector)) < SHORTEST_DIRECTION:
        raise ValueError("a direction cannot be zero")
    return vector


Direction = Annotated[Vector, AfterValidator(_not_zero)]


def _as_pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _in_order(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError(f"the minimum, {span[0]}, is above the maximum, {span[1]}")
    return span


def _written_as(*forms: str) -> WithJsonSchema:
    return WithJsonSchema({"type": list(forms)})


_NUMBER_OR_ARRAY = _written_as("number", "array")
_Lifetime = Annotated[float, Field(ge=1e-6, le=MAX_LIFETIME_S, strict=True), LENGTH]

# Written as [min, max], or as one number for both.
Span = Annotated[tuple[Signed, Signed], BeforeValidator(_as_pair), AfterValidator(_in_order), _NUMBER_OR_ARRAY]
Sizes = Annotated[tuple[Amount, Amount], BeforeValidator(_as_pair), AfterValidator(_in_order), _NUMBER_OR_ARRAY]
Lifetimes = Annotated[
    tuple[_Lifetime, _Lifetime], BeforeValidator(_as_pair), AfterValidator(_in_order), _NUMBER_OR_ARRAY
]


def _as_rgb(value: Any) -> Any:
    return parse_colour(value) if isinstance(value, str) else value


def _as_rgba(value: Any) -> Any:
    channels = _as_rgb(value)
    return (*channels, 1.0) if isinstance(channels, list | tuple) and len(channels) == 3 else channels


# Colours outside Rec.709 have channels a little below zero.
_Channel = Annotated[float, Field(ge=-0.25, le=1e4, strict=True)]
_Rgba = Annotated[
    tuple[_Channel, _Channel, _Channel, Annotated[float, Field(ge=0, le=1, strict=True)]], BeforeValidator(_as_rgba)
]

# Written as any colour is, or as linear Rec.709 [R, G, B], which may be above 1.
LinearColour = Annotated[tuple[_Channel, _Channel, _Channel], BeforeValidator(_as_rgb), _written_as("string", "array")]


def _as_stops(value: Any) -> Any:
    is_stops = isinstance(value, list | tuple) and all(isinstance(stop, list | tuple) for stop in value)
    return value if is_stops else ((0.0, value),)


def _keys_in_order(stops: tuple[Any, ...]) -> tuple[Any, ...]:
    if not 1 <= len(stops) <= MAX_STOPS:
        raise ValueError(f"should have from 1 to {MAX_STOPS} stops, not {len(stops)}")
    for before, after in pairwise(stops):
        if after[0] < before[0]:
            raise ValueError(f"the key {after[0]} comes after {before[0]}: keys cannot decrease")
    return stops


# Written as [[key, value], ...], or as one value that holds throughout.
Curve = Annotated[
    tuple[tuple[Key, Amount], ...], BeforeValidator(_as_stops), AfterValidator(_keys_in_order), _NUMBER_OR_ARRAY
]
Gradient = Annotated[
    tuple[tuple[Key, _Rgba], ...],
    BeforeValidator(_as_stops),
    AfterValidator(_keys_in_order),
    _written_as("string", "array"),
]
Path = Annotated[
    tuple[tuple[_PathKey, Vector], ...],
    BeforeValidator(_as_stops),
    AfterValidator(_keys_in_order),
    _written_as("array"),
]
