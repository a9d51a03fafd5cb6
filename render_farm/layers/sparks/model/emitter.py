"""An emitter: how its particles are born, move and look."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from render_farm.layers.sparks.model.values import (
    Amount,
    Curve,
    Direction,
    Gradient,
    Length,
    Lifetimes,
    Period,
    Signed,
    Sizes,
    Span,
    Vector,
)
from render_farm.scene.fields import Duration, Flag, Model, Unit

MAX_POOL = 1 << 20

_SHAPES_OF_KEY = {
    "axis": ("cone", "hemisphere", "box", "ring"),
    "half_angle": ("cone", "box", "ring"),
    "radius": ("cone", "sphere", "hemisphere", "ring"),
    "extent": ("box",),
    "flare": ("ring",),
    "twist": ("ring",),
}
_MESHES = ("cube", "sphere")
_SPRITES = ("billboard", "stretched", "ribbon")
_DRAWS_OF_KEY = {
    "proportions": _MESHES,
    "roughness": _MESHES,
    "shadow": _MESHES,
    "align": _MESHES,
    "blend": _SPRITES,
    "opacity": _SPRITES,
    "noise": ("billboard", "stretched"),
    "stretch": ("stretched",),
    "trail": ("ribbon",),
    "points": ("ribbon",),
}


class Turbulence(Model):
    """Curl noise: eddies that stir particles without bunching them."""

    strength: Amount
    """A typical acceleration, in m/s²."""
    scale: Length = 1.0
    """The width of the largest eddies, in metres."""
    speed: Amount = 0.5
    """How often the pattern changes, per second."""


class Attractor(Model):
    """A pull towards a point."""

    strength: Signed
    """The acceleration in m/s². Below zero it repels."""
    at: Vector = (0.0, 0.0, 0.0)
    """The point, from the effect's origin."""
    core: Length = 0.25
    """Within this many metres the pull eases off to nothing."""


class Vortex(Attractor):
    """A swirl about a line through `at`, anticlockwise as seen from where the axis points."""

    axis: Direction = (0.0, 1.0, 0.0)
    """The line's direction."""
    pull: Signed = 0.0
    """An acceleration towards the line, in m/s², which keeps particles in orbit."""


class Bounce(Model):
    """A level floor."""

    height: Signed = 0.0
    """Its y, in metres."""
    restitution: Unit = 0.4
    """The share of the falling speed that is given back."""
    friction: Unit = 0.3
    """The share of the sliding speed and of the spin that each contact takes."""


class Emitter(Model):
    """A source of particles, with its own share of the pool."""

    burst: Annotated[int, Field(ge=0, le=0xFFFFFFFF, strict=True)] | None = None
    """Particles asked for once, on the first tick. Give this or `rate`."""
    rate: Annotated[float, Field(ge=0, le=1e12, strict=True)] | None = None
    """Particles asked for each second, until stopped."""
    max_particles: Annotated[int, Field(ge=1, le=MAX_POOL, strict=True)]
    """The share: how many slots of the pool it holds. What does not fit is refused and counted."""
    delay: Duration = 0.0
    """Seconds from the effect's start to its own."""
    duration: Period | None = None
    """Seconds for which a rate runs, if it is to stop before the effect does."""

    shape: Literal["point", "cone", "sphere", "hemisphere", "box", "ring"] = "point"
    """Where particles start, and which way they go."""
    offset: Vector = (0.0, 0.0, 0.0)
    """The shape's centre, from the effect's origin."""
    axis: Direction = (0.0, 1.0, 0.0)
    """Which way the shape points."""
    half_angle: Annotated[float, Field(ge=0, le=math.pi, strict=True)] = 0.0
    """How far directions stray, in radians."""
    radius: Amount = 0.0
    """Of a sphere, a hemisphere, a ring or a cone's base, in metres."""
    extent: Vector = (1.0, 1.0, 1.0)
    """A box's width, height and depth."""
    flare: Annotated[float, Field(ge=-math.pi, le=math.pi, strict=True)] = 0.0
    """How far a ring's particles lean outwards from its axis, in radians."""
    twist: Annotated[float, Field(ge=-math.pi, le=math.pi, strict=True)] = 0.0
    """How far that lean is turned to run round the ring, anticlockwise, in radians."""

    lifetime: Lifetimes = (1.0, 1.0)
    """Seconds, as [min, max] or one number."""
    speed: Span = (1.0, 1.0)
    """Metres a second."""
    size: Sizes = (0.1, 0.1)
    """The full width, in metres."""
    spin: Span = (0.0, 0.0)
    """Radians a second."""
    angle: Span = (0.0, 0.0)
    """The rotation at birth, in radians."""
    inherit: Signed = 0.0
    """The share of a moving effect's velocity that particles start with."""
    attached: Flag = False
    """Particles are carried along by a moving effect."""

    gravity: Vector = (0.0, 0.0, 0.0)
    """An acceleration, in m/s²."""
    drag: Amount = 0.0
    """Per second."""
    turbulence: Turbulence | None = None
    vortex: Vortex | None = None
    attractor: Attractor | None = None
    bounce: Bounce | None = None

    draw: Literal["cube", "sphere", "billboard", "stretched", "ribbon"] = "cube"
    """The first two are solid meshes; the rest are soft sprites that face the camera."""
    size_curve: Curve = ((0.0, 1.0),)
    """Multiplies the size, over life from 0 to 1."""
    color: Gradient = ((0.0, (1.0, 1.0, 1.0, 1.0)),)
    """Over life. Meshes ignore its alpha."""
    albedo: Unit | None = None
    """Multiplies the colour that reflects light. By default 1 for meshes and 0 for sprites."""
    emission: Curve | None = None
    """Multiplies the colour that is emitted, over life. By default 1 where the albedo is 0, and otherwise 0."""
    proportions: tuple[Length, Length, Length] = (1.0, 1.0, 1.0)
    """Multiplies a mesh's width, height and depth."""
    roughness: Unit = 0.9
    """Of a mesh's surface."""
    shadow: Flag = True
    """Meshes cast shadows."""
    align: Flag = False
    """A mesh stands on its position and points the way that it moves."""
    blend: Literal["add", "alpha"] = "add"
    """Sprites add light, or are sorted by depth and hide what is behind them."""
    opacity: Curve = ((0.0, 1.0),)
    """Multiplies a sprite's alpha, over life."""
    noise: Unit = 0.0
    """How ragged a sprite is: 0 is a smooth glow, 1 a torn wisp."""
    stretch: Annotated[float, Field(ge=0, le=10, strict=True)] = 0.03
    """A stretched sprite is longer by the distance that it covers in this many seconds."""
    trail: Annotated[float, Field(gt=0, le=60, strict=True)] = 0.5
    """How many seconds of its path a ribbon shows."""
    points: Annotated[int, Field(ge=3, le=256, strict=True)] = 16
    """The points of a ribbon. Each takes a slot of the share."""

    @property
    def is_mesh(self) -> bool:
        return self.draw in _MESHES

    @property
    def slots_per_particle(self) -> int:
        return self.points if self.draw == "ribbon" else 1

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if (self.burst is None) == (self.rate is None):
            raise ValueError("give either burst or rate")
        if self.rate is None and self.duration is not None:
            raise ValueError("duration needs a rate: a burst is over at once")
        if self.max_particles < self.slots_per_particle:
            raise ValueError(f"max_particles is too small for one ribbon of {self.points} points")
        if self.attached and self.bounce:
            raise ValueError("attached particles cannot bounce")
        for choice, uses in (("shape", _SHAPES_OF_KEY), ("draw", _DRAWS_OF_KEY)):
            for key, choices in uses.items():
                if key in self.model_fields_set and getattr(self, choice) not in choices:
                    raise ValueError(f"{key} does nothing unless {choice} is one of: {', '.join(choices)}")
        return self
