"""The layer: its effects, the stage that they stand on and the camera."""

import math
import re
import string
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from render_farm.drawing.space import MAX_LAMPS, Room
from render_farm.drawing.text.fonts import Fonts, FontStyle
from render_farm.layers.sparks.model.effect import ParticleEffect
from render_farm.layers.sparks.model.emitter import MAX_LISTED, MAX_POOL
from render_farm.layers.sparks.model.values import (
    Amount,
    Curve,
    Direction,
    Key,
    Length,
    LinearColour,
    Path,
    Signed,
    Vector,
)
from render_farm.scene.assets import Assets
from render_farm.scene.fields import Flag, Model, Unit
from render_farm.scene.glare import GlareSettings
from render_farm.scene.layer import Effects, Layer
from render_farm.scene.text_fonts import load_fonts

PANEL_FONT = FontStyle(("monospace",), weight=500)
MAX_RUNNING_EMITTERS = 4096


class SparksCamera(Model):
    """A perspective camera that keeps y up."""

    eye: Path = ((0.0, (0.0, 3.6, 9.0)),)
    """A point, or a smooth path [[seconds, point], ...]."""
    target: Path = ((0.0, (0.0, 1.1, 0.0)),)
    """What it looks at: a point or a path."""
    field: Curve = ((0.0, math.pi / 4),)
    """The vertical field of view in radians: a number, or [[seconds, number], ...]."""
    orbit: Key | None = None
    """Seconds for the eye to circle the target, anticlockwise from above. Below zero it goes the other way."""
    aperture: Curve = ((0.0, 0.0),)
    """The lens's width in metres, which blurs sprites out of focus: a number, or [[seconds, number], ...]."""
    focus: Curve | None = None
    """The distance that is sharp, likewise. By default it is the target's."""

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not all(0.01 <= radians <= 2.8 for _, radians in self.field):
            raise ValueError("field must be from 0.01 to 2.8 radians (45 degrees is 0.785)")
        if self.focus is not None and not any(width for _, width in self.aperture):
            raise ValueError("focus does nothing without an aperture")
        if self.orbit is not None and abs(self.orbit) < 0.01:
            raise ValueError("an orbit must take at least 0.01 seconds")
        if len(self.eye) == len(self.target) == 1 and self.eye[0][1] == self.target[0][1]:
            raise ValueError("the eye is at its target")
        return self


class Sun(Model):
    """A distant light that casts shadows."""

    towards: Direction = (0.4164, 0.72, 0.5552)
    """The direction from the stage to the sun."""
    color: LinearColour = (1.5, 1.47, 1.38)
    """What a white surface that faces it shows."""
    softness: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.02
    """The width of a shadow's edge, in metres."""


class Prop(Model):
    """A solid that stands still."""

    mesh: Literal["cube", "sphere"] = "cube"
    size: tuple[Length, Length, Length]
    """Width, height and depth, in metres."""
    at: Vector = (0.0, 0.0, 0.0)
    """The centre of its base."""
    turn: Signed = 0.0
    """About y, in radians."""
    color: LinearColour = (0.2, 0.2, 0.2)
    albedo: Unit = 1.0
    """Multiplies the colour that reflects light."""
    emission: Amount = 0.0
    """Multiplies the colour that is emitted."""
    roughness: Unit = 0.5
    grid: Length | None = None
    """The side, in metres, of the cells of a dark grid on a cube's faces."""
    shadow: Flag = True
    """It casts a shadow. A floor draws faster without."""

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.grid is not None and self.mesh != "cube":
            raise ValueError("only a cube can have a grid")
        return self


class Stage(Model):
    """The set. It hides the particles behind it."""

    background: LinearColour | None = None
    """Without one, the layers beneath show between the props."""
    fog: Length | None = None
    """The distance at which solids have half faded into the background, in metres."""
    props: Annotated[tuple[Prop, ...], Field(max_length=4096)] = ()

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.fog is not None and self.background is None:
            raise ValueError("fog needs a background to fade into")
        return self


class SparksLayer(Layer):
    """3D particle effects on a lit stage."""

    blends: ClassVar = ("source-over", "lighter")
    paint_keys: ClassVar = (
        "glare.strength",
        "glare.radius",
        "glare.threshold",
        "sun.color",
        "sun.softness",
        "sun.towards",
        "stage.background",
        "stage.fog",
        "ambient",
        "burn",
    )
    item_keys: ClassVar = (
        *(f"effects.N.emitters.N.{name}" for name in ("color", "palette", "emission", "emission_color", "opacity")),
        *("effects.N.light.color", "stage.props.N.color", "stage.props.N.emission"),
    )

    kind: Literal["sparks"]
    effects: Annotated[tuple[ParticleEffect, ...], Field(max_length=1024)] = ()
    picture_effects: Effects = ()
    """What other layers call `effects`."""
    pool: Annotated[int, Field(ge=1, le=MAX_POOL, strict=True)] | None = None
    """The slots that all effects draw their shares from. By default there are enough."""
    camera: SparksCamera = Field(default_factory=SparksCamera)
    sun: Sun = Field(default_factory=Sun)
    ambient: LinearColour = (0.12, 0.13, 0.17)
    """Light from all sides."""
    stage: Stage = Field(default_factory=Stage)
    """Without one, the layer lies over any other."""
    burn: Annotated[float, Field(ge=0, le=16, strict=True)] = 0.0
    """How fast bright sprites run to white, as on film. With `glare`, it acts after that, on all of the layer."""
    glare: GlareSettings | None = None
    panel: Flag = False
    """Shows what each effect is costing."""

    _panel_fonts: Fonts = PrivateAttr(default_factory=Fonts)

    @property
    def panel_fonts(self) -> Fonts:
        return self._panel_fonts

    @model_validator(mode="after")
    def _load_fonts(self, info: ValidationInfo) -> Self:
        if self.panel:
            assert isinstance(info.context, Assets)
            self._panel_fonts = load_fonts(info.context, [(f"{string.ascii_uppercase}{string.digits}/_-", PANEL_FONT)])
        return self

    @model_validator(mode="after")
    def _check_keyed_fog(self) -> Self:
        keyed = {path for key in self.keys for path in key.set}
        if "stage.fog" in keyed and "stage.background" not in keyed and self.stage.background is None:
            raise ValueError("a key sets stage.fog, which needs a background to fade into")
        return self

    @model_validator(mode="after")
    def _check_keyed_items(self) -> Self:
        for path, value in (
            item for key in self.keys for item in key.set.items() if ".N." in re.sub(r"\d+", "N", item[0])
        ):
            if path.startswith("picture_effects"):
                continue
            held: Any = self
            for name in path.split("."):
                held = (held[int(name) :] or (None,))[0] if name.isdigit() else getattr(held, name, None)
            if held is None or held == ():
                raise ValueError(f"a key sets {path}, which the layer does not have")
            if isinstance(held, tuple) and len(held) != len(value):
                raise ValueError(
                    f"a key gives {path} {len(value)} items, and can only glide to as many as it has: {len(held)}"
                )
        return self

    @property
    def room(self) -> Room:
        """What a renderer checks its adapter for, before the first frame."""
        from render_farm.layers.sparks.emissions import device_bytes

        size_bytes = sum(int(effect.most_runs) * sum(map(device_bytes, effect.emitters)) for effect in self.effects)
        particles = min(self.most_reserved, self.pool or self.most_reserved)
        return Room(particles, size_bytes * particles // max(self.most_reserved, 1))

    @property
    def default_pool(self) -> int:
        """Ranges that come and go leave gaps, so it has room to spare."""
        spare = 2 if any(effect.every or effect.start for effect in self.effects) else 1
        return min(max(self.most_reserved * spare, 1), MAX_LISTED if self.most_reserved <= MAX_LISTED else MAX_POOL)

    @property
    def most_reserved(self) -> int:
        """The most slots that the effects can hold at once."""
        return sum(int(effect.most_runs) * effect.share for effect in self.effects)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        names = [effect.name for effect in self.effects]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two effects are named {twice[0]!r}")
        if sum(effect.most_runs * len(effect.emitters) for effect in self.effects) > MAX_RUNNING_EMITTERS:
            raise ValueError(f"over {MAX_RUNNING_EMITTERS} emitters could run at once: repeat effects less often")
        if sum(effect.most_runs for effect in self.effects if effect.light) > MAX_LAMPS:
            raise ValueError(f"over {MAX_LAMPS} lights could shine at once: repeat effects less often")
        listed = sum(
            int(effect.most_runs) * emitter.max_particles
            for effect in self.effects
            for emitter in effect.emitters
            if not emitter.is_points
        )
        for slots, limit, holders in (
            (self.most_reserved, MAX_POOL, "effects"),
            (listed, MAX_LISTED, "meshes and sprites"),
        ):
            if min(slots, self.pool or slots) > limit:
                raise ValueError(
                    f"the {holders} could hold {slots} slots at once, over the limit of {limit}: "
                    "lower max_particles, or set pool to let them compete"
                )
        return self
