"""Things in three dimensions, seen through a perspective camera. Metres and radians; y is up; colour is linear."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from render_farm.core.arrays import F32, Array
from render_farm.drawing.glare import Glare
from render_farm.drawing.layer import DrawnLayer
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.treatment import UNTREATED, Treatment
from render_farm.exact.colour import Rgb

Vector = tuple[float, float, float]

RAMP_STEPS = 256
MAX_LAMPS = 64


@dataclass(frozen=True, eq=False)
class Style:
    """What the instances of a batch share. It is compared by identity, so keep it from frame to frame."""

    form: Literal["cube", "sphere", "billboard", "stretched", "ribbon"]
    ramp: F32  # (RAMP_STEPS + 1, 8) over life: the RGB that reflects light, the RGB emitted, opacity, size.
    proportions: Vector = (1.0, 1.0, 1.0)
    tumble: float = 0.0  # A mesh turns about x by this share of its angle, then about y by all of it.
    is_aligned: bool = False  # A mesh stands on its position, with its y axis along `reach`.
    roughness: float = 0.9
    grid_m: float = 0.0  # The side of the cells of a grid on a cube's faces, or 0.
    casts_shadow: bool = True
    is_additive: bool = True  # A sprite only adds light. Otherwise it also hides what is behind it.
    noise: float = 0.0  # How ragged a sprite is, from 0 to 1.

    @property
    def is_mesh(self) -> bool:
        return self.form in ("cube", "sphere")

    @cached_property
    def reflects(self) -> bool:
        return bool(self.ramp[:, :3].any())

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
        """Where many thousands of instances pile up, an even sample of a large batch is drawn in its stead."""
        return self.count > 1024


class View(NamedTuple):
    eye: Vector
    target: Vector
    field_radians: float  # Vertical.


class Lamp(NamedTuple):
    """A point light. It casts no shadows."""

    position: Vector
    colour: Rgb  # What a white surface that faces it from one metre shows.


class Lighting(NamedTuple):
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
    lighting: Lighting
    batches: Sequence[Instances]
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
