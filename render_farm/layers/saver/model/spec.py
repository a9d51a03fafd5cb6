"""A scene and its layers, field by field. Times are in ms and angles in degrees."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, StrictStr

from render_farm.layers.saver.model.motions import Motion
from render_farm.layers.saver.model.sprites import Sprite
from render_farm.layers.saver.model.values import (
    EITHER_FORM,
    Flag,
    Hex,
    Length,
    Long,
    Maybe,
    Name,
    NotNegative,
    Number,
    Period,
    Point,
    Range,
    Share,
    Short,
    Signed,
    SpecModel,
    Whole,
    require,
)

Ease = Literal["smooth", "linear", "step"]

MAX_LAYERS = 36
MAX_LAYER_ENTITIES = 400
MAX_LINKED_ENTITIES = 200
MAX_SCENE_ENTITIES = 800
DEFAULT_REFERENCE_PX = 1080
DEFAULT_BACKGROUND = {"type": "solid", "color": "#05050a"}

Columns = Annotated[Whole, Field(ge=1, le=100)]
Degrees = Annotated[Number, Field(ge=-360, le=360)]
DegreesOrRange = Annotated[Short[Degrees] | Long[Range[Degrees]], EITHER_FORM]
Scale = Annotated[Number, Field(ge=0, le=8)]
Levels = Annotated[Whole, require(lambda levels: levels in (0, *range(2, 9)), "must be 0, or 2 to 8")]
Version = Annotated[Whole, require(lambda version: version == 1, "must be 1")]
GroupName = Annotated[
    StrictStr,
    require(re.compile(r"[A-Za-z][\w-]{0,31}", re.ASCII).fullmatch, "must be a letter and up to 31 of A-Z a-z 0-9 - _"),
]


class Region(SpecModel):
    x: Range[Share] = (0, 1)
    y: Range[Share] = (0, 1)


class Position(Point):
    dx: Number = 0
    dy: Number = 0


class Jitter(SpecModel):
    x: Share = 0
    y: Share = 0


class Gap(SpecModel):
    x: Maybe[Length] = None
    y: Maybe[Length] = None


class GridLayout(SpecModel):
    type: Literal["grid"]
    columns: Maybe[Columns] = None
    jitter: Annotated[Short[Share] | Long[Jitter], EITHER_FORM] = 0


class Ordered(SpecModel):
    """A layout that puts entities, and their strings and colours, in reading order."""

    gap: Maybe[Annotated[Short[Length] | Long[Gap], EITHER_FORM]] = None


class ListLayout(Ordered):
    type: Literal["list"]


class TableLayout(Ordered):
    type: Literal["table"]
    columns: Columns


class Wave(SpecModel):
    wavelength: Length
    angle: Signed = 0


class Pulse(SpecModel):
    amp: Annotated[Number, Field(gt=0, le=0.5)]
    period: Period
    wave: Maybe[Wave] = None


class Grow(SpecModel):
    amp: Annotated[Number, Field(gt=0, le=0.8)]
    period: Period


class ClockSpec(SpecModel):
    phase: Share = 0
    rate: Annotated[Number, Field(ge=0.1, le=4)] = 1


class Life(SpecModel):
    enter: Maybe[NotNegative] = None
    exit: Maybe[NotNegative] = None
    fade: NotNegative = 1000


class Emit(SpecModel):
    every: Annotated[Number, Field(ge=1000, le=600_000)]
    life: Period
    jitter: Share = 1
    grow: tuple[Scale, Scale] = (1, 1)


class Links(SpecModel):
    mode: Literal["nearest", "chain", "random"] = "nearest"
    k: Annotated[Whole, Field(ge=1, le=8)] = 1
    max_dist: Maybe[Length] = None
    color: Maybe[Hex] = None
    alpha: Maybe[Share] = None
    width: Maybe[Length] = None
    falloff: Flag = False
    closed: Flag = False


class Trail(SpecModel):
    length: Annotated[Number, Field(gt=0, le=5000)]
    fade: Share = 1


class TransformSpec(SpecModel):
    x: Number = 0
    y: Number = 0
    scale: Scale = 1
    scale_x: Annotated[Number, Field(ge=-8, le=8)] = 1
    rotate: Annotated[Number, Field(ge=-3600, le=3600)] = 0
    origin: Literal["viewport", "anchor"] = "viewport"


class GroupSpec(SpecModel):
    opacity: Share = 1
    transform: Maybe[TransformSpec] = None


class LayerSpec(GroupSpec):
    count: Annotated[Whole, Field(ge=1, le=MAX_LAYER_ENTITIES)]
    sprite: Annotated[Sprite, Field(discriminator="kind")]
    motion: Annotated[Motion, Field(discriminator="type")]
    key: Maybe[Name] = None
    size: Maybe[Range[Length]] = None
    alpha: Maybe[Range[Share]] = None
    wrap: Flag = True
    flip: Flag = False
    blend: Maybe[Literal["lighter", "screen", "multiply"]] = None
    region: Region = Region.model_construct()
    position: Maybe[Position] = None
    layout: Maybe[Annotated[GridLayout | ListLayout | TableLayout, Field(discriminator="type")]] = None
    pulse: Maybe[Pulse] = None
    grow: Maybe[Grow] = None
    spin: DegreesOrRange = 0
    rotate: DegreesOrRange = 0
    clock: Maybe[ClockSpec] = None
    life: Maybe[Life] = None
    emit: Maybe[Emit] = None
    links: Maybe[Links] = None
    trail: Maybe[Trail] = None
    group: Maybe[StrictStr] = None


class SolidBackground(SpecModel):
    type: Literal["solid"]
    color: Hex


class StopSpec(SpecModel):
    at: Share
    color: Hex


class BandSpec(SpecModel):
    color: Hex
    height: Length


class _BackgroundDrift(SpecModel):
    period: Annotated[Number, Field(ge=10_000)]


class GradientDrift(_BackgroundDrift):
    amount: Annotated[Number, Field(gt=0, le=0.3)] = 0.15


class FieldDrift(_BackgroundDrift):
    amount: Share = 0.3


class GradientBackground(SpecModel):
    type: Literal["gradient"]
    stops: Annotated[list[StopSpec], Field(min_length=2)]
    band: Maybe[BandSpec] = None
    drift: Maybe[GradientDrift] = None


class FieldBackground(SpecModel):
    type: Literal["field"]
    scale: Annotated[Number, Field(ge=0.5, le=8)]
    bands: Annotated[list[Hex], Field(min_length=2, max_length=8)]
    octaves: Annotated[Whole, Field(ge=1, le=4)] = 2
    warp: Share = 0
    quantize: Maybe[Levels] = None
    seed: Maybe[Number] = None
    drift: Maybe[FieldDrift] = None


Background = SolidBackground | GradientBackground | FieldBackground


class FinishSpec(SpecModel):
    grain: Share = 0
    dither: Share = 0
    animate: Flag = False


class KeySpec(SpecModel):
    t: NotNegative
    path: StrictStr
    value: Any
    dur: Annotated[Number, Field(ge=0, le=30_000)] = 1000
    ease: Ease = "smooth"


class TimelineSpec(SpecModel):
    loop: Flag = False
    duration: Maybe[Annotated[Number, Field(gt=0, le=86_400_000)]] = None
    keys: Annotated[list[KeySpec], Field(min_length=1, max_length=256)]


class DocumentSpec(SpecModel):
    """What a scene and a sequence both have. `fonts` and `expect` are our additions to the format."""

    schema_version: Version
    id: Name
    label: Name
    seed: Maybe[Number] = None
    finish: Maybe[FinishSpec] = None
    fonts: list[Name] = Field(default_factory=list)  # Font files.
    expect: list[Name] = Field(default_factory=list)  # Advisory codes that `check --strict` lets pass.


class SceneSpec(DocumentSpec):
    units: Literal["viewport", "px"] = "viewport"
    reference_viewport: Annotated[Number, Field(ge=100, le=8640)] = DEFAULT_REFERENCE_PX
    motion_intensity: Literal["calm", "moderate", "energetic"] = "moderate"
    density: Literal["sparse", "normal", "dense"] = "normal"
    layers: Annotated[list[LayerSpec], Field(min_length=1, max_length=MAX_LAYERS)]
    background: Annotated[Background, Field(discriminator="type")] = SolidBackground.model_construct(
        None, **DEFAULT_BACKGROUND
    )
    ghosting: Annotated[Number, Field(ge=0, le=0.95)] = 0
    groups: dict[GroupName, GroupSpec] = Field(default_factory=dict)
    timeline: Maybe[TimelineSpec] = None


class CutSpec(SpecModel):
    type: Literal["cut"]


class _Transition(SpecModel):
    dur: Annotated[Number, Field(ge=200, le=5000)]


class FadeSpec(_Transition):
    type: Literal["fade"]


class MorphSpec(_Transition):
    type: Literal["morph"]
    text: Literal["step", "crossfade", "dip"] = "step"


class SegmentSpec(SpecModel):
    key: Name
    scene: dict[str, Any]
    duration: Maybe[Annotated[Number, Field(ge=1000)]] = None
    advance: Literal["auto", "either", "input"] = "auto"
    transition: Maybe[Annotated[CutSpec | FadeSpec | MorphSpec, Field(discriminator="type")]] = None


class SequenceSpec(DocumentSpec):
    """The envelope. Its scenes stay as they were written, and are checked one by one."""

    format: Literal["idle-sequence"]
    loop: Flag
    wrap_morph: Flag = False
    sync: Literal["mount", "epoch"] = "mount"
    bed: Maybe[dict[str, Any]] = None
    segments: Annotated[list[SegmentSpec], Field(min_length=1, max_length=24)]
