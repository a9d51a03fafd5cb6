"""How entities move. Limits that depend on the scene's units are in `rules`."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field

from render_farm.layers.saver.model.sprites import Curve
from render_farm.layers.saver.model.values import (
    CENTRE,
    LONG_FORM,
    SHORT_FORM,
    Flag,
    Length,
    Long,
    Maybe,
    Name,
    NotNegative,
    Number,
    Point,
    Range,
    Share,
    Short,
    Signed,
    SpecModel,
)


class TravelEase(SpecModel):
    type: Literal["settle", "buoyant"]
    tau: Annotated[Number, Field(ge=100, le=120_000)]


class Static(SpecModel):
    type: Literal["static"]


class Travel(SpecModel):
    """A motion along a straight line that wraps round the viewport."""

    speed: Range[NotNegative]
    ease: Maybe[TravelEase] = None


class Drift(Travel):
    type: Literal["drift"]
    angle: Signed = 0
    bidirectional: Flag = False
    bob: Signed = 0


class Rise(Travel):
    type: Literal["rise"]
    sway: Signed = 0


class Wander(Travel):
    type: Literal["wander"]
    angle: Maybe[Signed] = None
    meander: Maybe[Length] = None
    coherence: Share = 0


class BounceMotion(SpecModel):
    type: Literal["bounce"]
    speed: Range[NotNegative]


class Parent(SpecModel):
    layer: Name


def _centre_form(centre: Any) -> str:
    return LONG_FORM if isinstance(centre, Parent) or (isinstance(centre, dict) and "layer" in centre) else SHORT_FORM


class Orbit(SpecModel):
    type: Literal["orbit"]
    speed: Range[Annotated[Number, Field(ge=-180, le=180)]]
    radius: Range[Length]
    center: Annotated[Short[Point] | Long[Parent], Discriminator(_centre_form)] = CENTRE


class Warp(SpecModel):
    type: Literal["warp"]
    speed: Range[Annotated[Number, Field(ge=0, le=1.5)]]
    center: Point = CENTRE


class Route(SpecModel):
    type: Literal["path"]
    points: Annotated[list[Point], Field(min_length=2, max_length=24)]
    duration: Annotated[Number, Field(ge=2000)]
    curve: Curve = "smooth"
    closed: Flag = True
    scatter: Maybe[Length] = None


Motion = Static | Drift | Rise | Wander | BounceMotion | Orbit | Warp | Route
