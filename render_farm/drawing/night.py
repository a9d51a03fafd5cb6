"""Burning stars in a night sky, as a few thousand paths from which the device works out all of their sparks.

Places are in metres: x to the right, y up from the ground, and z away from the viewer. Colours are linear Rec.2020.
A point's light is its sum over the pixels that it touches, in a frame whose shorter side has `REFERENCE_PX` pixels.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.core.picture import Size
from render_farm.drawing.glow import Ceiling
from render_farm.drawing.layer import DrawnLayer
from render_farm.drawing.perspective import Perspective
from render_farm.drawing.treatment import Treatment
from render_farm.exact.colour import Rgb
from render_farm.exact.maths import sin_cos

REFERENCE_PX = 1080
FRAME_M = 300.0  # What the frame's shorter side spans at z = 0, through a camera at rest.
VIEWER_M = 520.0  # From that camera to z = 0. Light is as given at this distance.
EYE_M = 6.0  # Its height.
SHORE_M = 1900.0  # The z of the far shore, which is a flat backdrop.


def _record(*fields: Any) -> np.dtype[Any]:
    return np.dtype([(field, "f4") if isinstance(field, str) else field for field in fields])


def _vector(name: str) -> tuple[str, str, int]:
    return name, "f4", 3


# A star coasts under linear drag from `birth_s` on its batch's clock.
STAR = _record(_vector("origin_m"), "birth_s", _vector("velocity"), "life_s", _vector("light"), "drag")

# A batch is a run of stars with `parts` things to draw for each. Wind and gravity take hold `hold_s` into a life.
_BATCH = (*((name, "u4") for name in ("first_star", "stars", "parts", "seed")), "clock_s", "hold_s", "gravity")

# The stars themselves. Their light turns to `second` and then `third` at those shares of their lives.
HEADS = _record(
    *_BATCH,
    "radius_m",
    *(_vector("second"), "second_at"),
    *(_vector("third"), "third_at"),
    *("ignite_s", "fade_s", "flame_s", "flame_share"),
    *("flicker", "flicker_hz", "strobe_hz", "strobe_from_s"),
)

# Sparks `first_spark` onwards of the 1 / `step` that each star sheds over `span_s`; at first 1 / `spacing` times as
# often as on average. Their light cools from `hot` to `cold`, times the star's own if it is `tinted`.
TAILS = _record(
    *_BATCH,
    ("first_spark", "u4"),
    *(_vector("hot"), "step"),
    *(_vector("cold"), "span_s"),
    *("life_s", "spacing", "scatter", "drag"),
    *("glitter", "unevenness", "tinted", "ignite_s"),
)

# Puffs left along the paths of every `stride`th star.
SMOKE = _record(*_BATCH, ("stride", "u4"), "amount", "life_s", "radius_m", "ignite_s")

# Some stars as one soft light, for what they shine on.
LAMP = _record(_vector("place_m"), "radius_m", _vector("light"), "unused")

_NO_STARS = np.zeros(0, STAR)


class Shore(NamedTuple):
    """Rows of hills' height, far roofs' height, near roofs' height and the walls' shade, for columns about x = 0."""

    columns: F32
    column_m: float
    top_m: float
    glow: float  # Of its streets, on its walls and on the sky above it.


class Waves(NamedTuple):
    roughness: float = 1.0
    reflectance: float = 1.0


@dataclass(frozen=True)
class Night(DrawnLayer):
    """`stars` and `shore` are compared by identity, so keep them from frame to frame."""

    pass_name: ClassVar[str] = "night"

    view: Perspective
    stars: Array
    heads: Array
    points: Array  # HEADS with no size.
    sparks: Array
    dust: Array  # TAILS so faint that each spark may land on one pixel.
    smoke: Array
    lamps: Array
    time_s: float = 0.0
    loop_s: float | None = None  # Air and water repeat after this long.
    wind: tuple[float, float, float] = (0.0, 0.0, 0.0)
    exposure: float = 1.0
    glare: float = 1.0
    smoke_density: float = 0.0
    haze: float = 0.0
    illumination: float = 0.0  # How much the lamps brighten what lies beneath.
    sky: Rgb | None = None  # At the horizon.
    shore: Shore | None = None
    water: Waves | None = None
    is_sdr: bool = False
    ceiling: Ceiling | None = None
    ceiling_dim: float = 1.0  # What is left of the light inside the ceiling's rectangle.
    opacity: float = 1.0
    only_adds: bool = False

    @property
    def has_air(self) -> bool:
        """Whether the lamps have anything to light."""
        return bool(self.smoke_density or self.haze or self.illumination or self.shore)

    def treated(self, treatment: Treatment) -> Self:
        return replace(
            self,
            view=self.view.moved(treatment.transform),
            exposure=self.exposure * treatment.gain,
            opacity=self.opacity * treatment.opacity,
            only_adds=self.only_adds or treatment.blend == "lighter",
            ceiling=self.ceiling and self.ceiling.moved(treatment.transform),
        )


def water_over(size: Size, horizon: float, waves: Waves, time_s: float, loop_s: float | None = None) -> Night:
    """Water alone, from `horizon` (a share of the frame's height) down, which mirrors what the canvas holds above."""
    heads, tails = np.zeros(0, HEADS), np.zeros(0, TAILS)
    view = level_view(size, horizon - EYE_M / (VIEWER_M + SHORE_M) * VIEWER_M / FRAME_M * min(size) / size.height)
    lists = (heads, heads, tails, tails, np.zeros(0, SMOKE), np.zeros(0, LAMP))
    return Night(view, _NO_STARS, *lists, time_s=time_s, loop_s=loop_s, water=waves)


def level_view(
    size: Size, horizon: float, offset_m: tuple[float, float, float] = (0, 0, 0), orbit_rad: float = 0
) -> Perspective:
    """The lens shifts and does not tilt, so that the horizon stays level and towers upright."""
    focal_px = min(size) * VIEWER_M / FRAME_M
    sine, cosine = map(float, sin_cos(orbit_rad)) if orbit_rad else (0.0, 1.0)
    right_m, eye_y, away_m = offset_m[0], EYE_M + offset_m[1], VIEWER_M - offset_m[2]
    depth = np.array([-sine, 0, cosine, away_m])
    across = focal_px * np.array([cosine, 0, sine, -right_m]) + size.width / 2 * depth
    down = focal_px * np.array([0, -1, 0, eye_y]) + horizon * size.height * depth
    eye = (right_m * cosine + away_m * sine, eye_y, right_m * sine - away_m * cosine)
    return Perspective(np.stack([across, down, depth]), focal_px, eye)


def records(layout: np.dtype[Any], count: int, **fields: F64 | Any) -> Array:
    """Records with these fields, which broadcast. Vectors run along the last axis."""
    made = np.zeros(count, layout)
    for name, values in fields.items():
        made[name] = values
    return made
