"""Things in three dimensions, seen through a perspective camera. Metres and radians; y is up; colour is linear."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.drawing.glare import Glare
from render_farm.drawing.layer import DrawnLayer
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.particles.batch import LARGE_BATCH, ParticleBatch
from render_farm.drawing.treatment import UNTREATED, Treatment
from render_farm.exact.colour import Rgb
from render_farm.exact.vectors import cross, unit

Vector = tuple[float, float, float]

RAMP_STEPS = 256
MAX_LAMPS = 64
MAX_PALETTE = 16
IMAGE_SIDE = 256


@dataclass(frozen=True, eq=False)
class Style:
    """What the instances of a batch share. It is compared by identity, so keep it from frame to frame."""

    form: Literal["cube", "sphere", "billboard", "stretched", "ribbon", "point", "flake", "smoke", "flame"]
    ramp: F32  # (RAMP_STEPS + 1, 8) over life: the RGB that reflects light, the RGB emitted, opacity, size.
    proportions: Vector = (1.0, 1.0, 1.0)
    tumble: float = 0.0  # A mesh turns about x by this share of its angle, then about y by all of it.
    is_aligned: bool = False  # A mesh stands on its position, with its y axis along `reach`.
    roughness: float = 0.9
    grid_m: float = 0.0  # The side of the cells of a grid on a cube's faces, or 0.
    casts_shadow: bool = True
    is_additive: bool = True  # A sprite only adds light. Otherwise it also hides what is behind it.
    noise: float = 0.0  # How ragged a sprite is, from 0 to 1.
    metal: float = 0.0  # How much of a mirror a flake is.
    round: float = 0.0  # The share of flakes that are discs.
    palette: Sequence[Rgb] = ()  # Each particle's colours are multiplied by one of these.
    image: F32 | None = None  # What a flake or a billboard shows: (IMAGE_SIDE, IMAGE_SIDE, 4), premultiplied.

    @property
    def is_mesh(self) -> bool:
        return self.form in ("cube", "sphere")

    @cached_property
    def reflects(self) -> bool:
        return bool(self.ramp[:, :3].any())

    @cached_property
    def emits(self) -> bool:
        return bool(self.ramp[:, 3:6].any())

    @cached_property
    def widest(self) -> float:
        """The longest side that an instance of size 1 ever has."""
        return float(self.ramp[:, 7].max()) * max(self.proportions)


@dataclass(frozen=True)
class Instances:
    """A batch of meshes or sprites. Each field has one column for each, or one value for all."""

    style: Style
    position: Array  # (3, n)
    size: Array | float = 1.0  # The full width, before the ramp's.
    angle: Array | float = 0.0
    life: Array | float = 0.0  # From 0 to 1: the place on the ramp.
    reach: Array | float = 0.0  # (3, n). A stretched sprite or a piece of ribbon spans position +- reach.
    variant: Array | float = 0.0  # From 0 to 1: picks a ragged sprite's pattern.
    fade: Array | float = 1.0  # (2, n). Narrows and dims a ribbon, at position - reach and at position + reach.

    @property
    def count(self) -> int:
        return int(self.position.shape[1])

    @property
    def is_large(self) -> bool:
        return self.count > LARGE_BATCH


# Only `ParticleBatch` can be points.
Batch = Instances | ParticleBatch


class Room(NamedTuple):
    """The most particles that a layer may come to hold, and the bytes that they take on the device."""

    particles: int
    size_bytes: int


def square_to(direction: F64) -> tuple[F64, F64]:
    """Right and down, as seen looking along `direction` with y up, or with -z up when it is vertical."""
    is_vertical = abs(direction[0]) + abs(direction[2]) < 1e-9
    right = unit(cross(direction, np.array([0.0, 0.0, -1.0] if is_vertical else [0.0, 1.0, 0.0])))
    return right, cross(direction, right)


class View(NamedTuple):
    eye: Vector
    target: Vector
    field_radians: float  # Vertical.
    aperture_m: float = 0.0  # The width of the lens, which blurs sprites and points that are out of focus.
    focus_m: float = 1.0

    @property
    def axes(self) -> tuple[F64, F64, F64]:
        """Right, down and forward."""
        sight = np.subtract(self.target, self.eye)
        forward = unit(sight if np.abs(sight).max() > 1e-9 else (0, 0, -1))
        return *square_to(forward), forward


class Lamp(NamedTuple):
    """A point light. It casts no shadows."""

    position: Vector
    colour: Rgb  # What a white surface that faces it from one metre shows.


class StageLighting(NamedTuple):
    towards_sun: Vector  # Of unit length.
    sun: Rgb
    ambient: Rgb
    lamps: Sequence[Lamp] = ()
    shadow_softness_m: float = 0.0  # The width of a shadow's edge, which is never under two pixels.


@dataclass(frozen=True)
class Space(DrawnLayer):
    """Props and particles alike are `batches`. With no `background`, the layer lies over what is beneath."""

    pass_name = "space"

    view: View
    lighting: StageLighting
    batches: Sequence[Batch]
    background: Rgb | None = None
    fog_m: float | None = None  # The distance at which a mesh has half faded into the background.
    burn: float = 0.0  # Takes each channel c of the sprites' light to c * (1 + burn * peak) / (1 + burn * c).
    has_knee: bool = False  # For SDR: rolls this layer's own light off below white.
    transform: Affine = IDENTITY  # Moves the camera's picture, which has no edges.

    def treated(self, treatment: Treatment) -> DrawnLayer:
        if treatment.transform.stretch < 1e-4:
            return replace(self, batches=(), background=None)
        moved = replace(self, transform=self.transform.then(treatment.transform))
        rest = treatment._replace(transform=IDENTITY)
        if rest == UNTREATED:
            return moved
        # Solids and sprites must fade as one picture, which a glare of no strength draws apart.
        return Glare(0.0, 0.0, has_knee=self.has_knee, source=[replace(moved, has_knee=False)]).treated(rest)
