"""An emitter: how its particles are born, move and look."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from render_farm.drawing.space import MAX_PALETTE
from render_farm.layers.sparks.model.values import (
    Amount,
    Curve,
    Direction,
    Gradient,
    Length,
    Lifetimes,
    LinearColour,
    Period,
    Signed,
    Sizes,
    Span,
    Vector,
)
from render_farm.scene.fields import Duration, Flag, Model, Time, Unit
from render_farm.scene.logos import LogoFile

MAX_POOL = 1 << 26
# Of particles that are sorted into tiles, as all but points are.
MAX_LISTED = 1 << 20
# More plain sprites than this would crowd the lists of tiles, so they are drawn as points.
_MOST_PLAIN_SPRITES = 1 << 18

_SHAPES_OF_KEY = {
    "axis": ("cone", "hemisphere", "box", "ring", "ink"),
    "half_angle": ("cone", "box", "ring", "ink"),
    "radius": ("cone", "sphere", "hemisphere", "ring"),
    "extent": ("box",),
    "sweep": ("ink",),
    "flare": ("ring",),
    "twist": ("ring",),
}
_MESHES = ("cube", "sphere")
_SOFT = ("billboard", "stretched", "ribbon")
_DRAWS_OF_KEY = {
    "proportions": (*_MESHES, "flake", "flame"),
    "roughness": _MESHES,
    "shadow": _MESHES,
    "align": _MESHES,
    "blend": _SOFT,
    "opacity": (*_SOFT, "point", "flake", "smoke", "flame"),
    "albedo": (*_MESHES, *_SOFT, "flake", "smoke"),
    "sprite": ("billboard", "flake"),
    "metal": ("flake",),
    "round": ("flake",),
    "noise": ("billboard", "stretched", "flame"),
    "stretch": ("stretched",),
    "streak": ("point",),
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
    detail: Annotated[int, Field(ge=1, le=3, strict=True)] = 1
    """Each step adds eddies a quarter as wide."""


class BirthWarp(Turbulence):
    """Curl noise that folds the places of birth into sheets and threads, as if it had long been stirring them."""

    strength: Amount
    """About how far a place is moved, in metres."""


class Settle(Model):
    """Particles fly in and land on the effect's ink."""

    at: Time
    """When the first lands, in seconds from the effect's start."""
    over: Period = 1.5
    """How long each flight takes."""
    spread: Duration = 0.5
    """From the first landing to the last."""
    sweep: tuple[Signed, Signed] = (0.0, 0.0)
    """The way that the landings cross the ink, to the right and down. By default they come in no order."""
    swirl: Annotated[float, Field(ge=-100, le=100, strict=True)] = 0.0
    """How far each flight turns about the line of sight, in radians, anticlockwise."""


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

    shape: Literal["point", "cone", "sphere", "hemisphere", "box", "ring", "ink"] = "point"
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
    sweep: tuple[Signed, Signed] | None = None
    """The way that a rate's births cross the ink, to the right and down, over its `duration`."""
    warp: BirthWarp | None = None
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
    flutter: Amount = 0.0
    """An acceleration from side to side, in m/s², as of a falling leaf."""
    settle: Settle | None = None

    draw: Literal["cube", "sphere", "billboard", "stretched", "ribbon", "point", "flake", "smoke", "flame"] = "cube"
    """The first two are solid meshes, and the rest are sprites."""
    size_curve: Curve = ((0.0, 1.0),)
    """Multiplies the size, over life from 0 to 1."""
    color: Gradient = ((0.0, (1.0, 1.0, 1.0, 1.0)),)
    """Over life. Meshes ignore its alpha."""
    palette: Annotated[tuple[LinearColour, ...], Field(max_length=MAX_PALETTE)] = ()
    """Each particle takes one of these, which multiplies `color`."""
    ink_color: Flag = True
    """Particles on the ink take its colours."""
    albedo: Unit | None = None
    """Multiplies the colour that reflects light. By default 1 for meshes, flakes and smoke, and otherwise 0."""
    emission: Curve | None = None
    """Multiplies the colour that is emitted, over life. By default 1 where the albedo is 0, and otherwise 0."""
    emission_color: Gradient | None = None
    """What is emitted, over life, where that is not `color`: as of fire in grey smoke."""
    proportions: tuple[Length, Length, Length] = (1.0, 1.0, 1.0)
    """Multiplies the width, height and depth of a mesh, and the first two of a flake or a flame."""
    sprite: LogoFile | None = None
    """An SVG or a picture that each particle shows, multiplied by its colour."""
    metal: Unit = 0.0
    """A flake is paper at 0 and foil at 1."""
    round: Unit = 0.0
    """The share of flakes that are discs."""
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
    streak: Annotated[float, Field(ge=0, le=10, strict=True)] = 0.0
    """The same for a point."""
    trail: Annotated[float, Field(gt=0, le=60, strict=True)] = 0.5
    """How many seconds of its path a ribbon shows."""
    points: Annotated[int, Field(ge=3, le=256, strict=True)] = 16
    """The points of a ribbon. Each takes a slot of the share."""

    @property
    def is_mesh(self) -> bool:
        return self.draw in _MESHES

    @property
    def uses_ink(self) -> bool:
        return self.shape == "ink" or self.settle is not None

    @property
    def is_points(self) -> bool:
        """Its light goes straight to the frame."""
        is_plain = self.draw in ("billboard", "stretched") and self.blend == "add"
        is_plain = is_plain and not (self.noise or self.albedo or self.sprite)
        return self.draw == "point" or (is_plain and self.max_particles > _MOST_PLAIN_SPRITES)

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
        if self.emission_color and self.emission is None:
            raise ValueError("emission_color needs an emission")
        if self.sweep and self.duration is None:
            raise ValueError("sweep needs a rate and a duration")
        if self.attached and self.shape == "ink":
            raise ValueError("particles that start on the ink cannot be attached")
        if not (self.ink_color or self.uses_ink):
            raise ValueError('ink_color does nothing without shape = "ink" or settle')
        if self.sprite and (idle := self.model_fields_set & {"noise", "round"}):
            raise ValueError(f"{min(idle)} does nothing to a sprite's picture")
        if self.max_particles > MAX_LISTED and not self.is_points:
            raise ValueError(f'max_particles should be less than or equal to {MAX_LISTED}, unless draw is "point"')
        for choice, uses in (("shape", _SHAPES_OF_KEY), ("draw", _DRAWS_OF_KEY)):
            for key, choices in uses.items():
                if key in self.model_fields_set and getattr(self, choice) not in choices:
                    raise ValueError(f"{key} does nothing unless {choice} is one of: {', '.join(choices)}")
        return self
