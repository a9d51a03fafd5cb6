"""What surrounds a show in the night look, and the camera that sees it."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from render_farm.scene.colours import Colour
from render_farm.scene.fields import Model


def switch(on: Any, off: Any, written: Any) -> BeforeValidator:
    """Lets `true` and `false` stand for a usual value and for none."""
    return BeforeValidator(
        lambda value: on if value is True else off if value is False else value, json_schema_input_type=written
    )


_Amount = Annotated[float, Field(ge=0, le=8, strict=True)]
Amount = Annotated[_Amount, switch(1.0, 0.0, _Amount | bool)]
ShoreKind = Annotated[Literal["city", "hills"] | None, switch("hills", None, Literal["city", "hills"] | bool)]
NightSky = Annotated[Colour | None, switch("#12172a", None, Colour | bool)]
_Metres = Annotated[float, Field(ge=-400, le=400, strict=True)]
_Shift = Annotated[float, Field(ge=-1, le=1, strict=True)]


class ShowCamera(Model):
    """Moves from rest, where it stands 520 m from the show and 6 m up. Cues' places are those seen from rest."""

    x: _Metres = 0.0
    """To the right, in metres."""
    y: Annotated[float, Field(ge=-4, le=200, strict=True)] = 0.0
    """Up."""
    z: _Metres = 0.0
    """Towards the show."""
    orbit: Annotated[float, Field(ge=-25, le=25, strict=True)] = 0.0
    """Round the show to the right, in degrees."""
    pan: _Shift = 0.0
    """Looks to the right, by this share of the frame."""
    tilt: _Shift = 0.0
    """Looks up, by this share of the frame."""
    zoom: Annotated[float, Field(ge=0.5, le=8, strict=True)] = 1.0
    """About the frame's centre."""


class WaterSurface(Model):
    """Water from the horizon down, which mirrors the show."""

    waves: Annotated[float, Field(ge=0, le=2, strict=True)] = 1.0
    """From 0, a dead calm."""
    reflection: Annotated[float, Field(ge=0, le=2, strict=True)] = 1.0
    """Multiplies the light that it gives back."""


Water = Annotated[WaterSurface | None, switch({}, None, WaterSurface | bool)]
