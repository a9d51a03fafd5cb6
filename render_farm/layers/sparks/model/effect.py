"""An effect: some emitters, where they are, and when they run."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from render_farm.drawing.particles.batch import TICKS_PER_S
from render_farm.layers.sparks.model.emitter import Emitter
from render_farm.layers.sparks.model.values import (
    Curve,
    LinearColour,
    Path,
    Period,
    Vector,
    to_ticks,
)
from render_farm.scene.fields import Flag, Model, Seed, Time, Unit
from render_farm.scene.kinds import class_of
from render_farm.scene.layer import AnyLayer, Layer


def life_ticks(emitter: Emitter) -> int:
    """More ticks than any of the emitter's particles lives, with room for the rounding of a float32 age."""
    return math.ceil(emitter.lifetime[1] * TICKS_PER_S * 1.01) + 2


class Light(Model):
    """A point light that an effect carries while it runs."""

    color: LinearColour
    intensity: Curve = ((0.0, 1.0),)
    """Multiplies the colour, over the seconds since the effect started. 1 lights white to white from one metre."""
    offset: Vector = (0.0, 0.0, 0.0)
    """Its place, from the effect's origin."""
    flicker: Unit = 0.0
    """How far the intensity wavers."""


class ParticleEffect(Model):
    """Emitters that start and stop together."""

    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_ -]{0,31}$")]
    """Up to 32 ASCII letters, digits, spaces, hyphens and underscores."""
    emitters: Annotated[tuple[Emitter, ...], Field(min_length=1, max_length=64)]
    origin: Path = ((0.0, (0.0, 0.0, 0.0)),)
    """A point, or a smooth path [[seconds since the start, point], ...]."""
    salt: Seed | None = None
    """The effect's seed is the layer's XOR this. By default it is a hash of the name."""
    light: Light | None = None
    ink: AnyLayer | None = None
    """A text, svg, image or shape layer to start or settle on. It is laid out as that layer, but not drawn."""

    start: Time = 0.0
    """When it first starts."""
    duration: Period | None = None
    """Seconds from each start until it stops emitting. Its particles live on."""
    remove_after: Period | None = None
    """Seconds from each start until its particles are deleted and its share is freed."""
    every: Period | None = None
    """Seconds from one start to the next."""
    times: Annotated[int, Field(ge=1, strict=True)] | None = None
    """How many starts there are. By default they never end."""
    overlap: Flag = True
    """If false, a start is skipped while the last run has particles left."""
    reseed: Flag = True
    """If false, every run is the same."""

    @property
    def share(self) -> int:
        """The slots that one run holds."""
        return sum(emitter.max_particles for emitter in self.emitters)

    def stop_tick(self, emitter: Emitter) -> float:
        """The tick of a run from which `emitter` asks for nothing. It may be infinite."""
        own = 1 if emitter.rate is None else math.inf if emitter.duration is None else to_ticks(emitter.duration)
        limits = [to_ticks(seconds) for seconds in (self.duration, self.remove_after) if seconds]
        return min([to_ticks(emitter.delay) + own, *limits])

    @property
    def most_runs(self) -> float:
        """The most runs that can be alive at once. It may be infinite."""
        if self.every is None or not self.overlap:
            return 1
        longest = max(self.stop_tick(emitter) + life_ticks(emitter) for emitter in self.emitters)
        return min(self.times or math.inf, longest if math.isinf(longest) else longest // to_ticks(self.every) + 1)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.times is not None and self.every is None:
            raise ValueError("times needs every")
        if any(emitter.uses_ink for emitter in self.emitters) != (self.ink is not None):
            raise ValueError('ink goes with an emitter that has shape = "ink" or settle: give both or neither')
        if self.ink and not hasattr(class_of(self.ink.kind, "system"), "ink"):
            raise ValueError(f"a {self.ink.kind} layer cannot be ink")
        if self.ink and (idle := self.ink.model_fields_set & set(Layer.model_fields) - {"kind", "seed"}):
            raise ValueError(f"ink is only a picture at rest, so it takes no {min(idle)}")
        if math.isinf(self.most_runs):
            raise ValueError("an effect that repeats must stop: give it a duration")
        if any(self.stop_tick(emitter) <= to_ticks(emitter.delay) for emitter in self.emitters):
            raise ValueError("an emitter's delay outlasts its effect, so it would never start")
        return self
