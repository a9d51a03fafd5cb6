"""The `fireworks` layer of a TOML scene."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from render_farm.core.clip import as_written
from render_farm.core.picture import Size
from render_farm.drawing.treatment import LayerBlend
from render_farm.layers.fireworks.model.cues import CLASSIC_SHELLS, ShellCue, ShellKind
from render_farm.layers.fireworks.model.scenery import Amount, NightSky, ShoreKind, ShowCamera, Water
from render_farm.layers.fireworks.model.shell_design import ShellDesign, stock_designs
from render_farm.layers.fireworks.sound.model import OptionalSounds
from render_farm.scene.assets import Assets
from render_farm.scene.clock import LENGTH
from render_farm.scene.colours import Colour, parse_colour
from render_farm.scene.faults import fault_at
from render_farm.scene.fields import Duration, Flag, Model, Time, Unit
from render_farm.scene.glare import GlareSettings
from render_farm.scene.layer import Layer
from render_farm.scene.model import SceneOptions
from render_farm.scene.suggest import suggest

if TYPE_CHECKING:
    from render_farm.sound.track import Sound

MAX_CUED_SHELLS = 20_000
DEFAULT_EXPOSURE = 2.2

_NIGHT_AMOUNTS = ("smoke", "haze", "illuminate", "lens_glare")
_NIGHT_KEYS = (*_NIGHT_AMOUNTS, "shells", "camera", "wind", "sky", "shore", "water", "horizon")

_NAMED_RECTS = {"desktop": (0.28, 0.30, 0.72, 0.82), "mobile": (0.10, 0.22, 0.90, 0.90), "none": None}
_DEFAULT_PALETTE = tuple(map(parse_colour, ("#ff2fd6", "#a142ff", "#3d5bff", "#42cfff")))

Rect = tuple[float, float, float, float]

_UNCHANGED: Rect = (0, 0, 0, 0)  # Not a rectangle that a scene can give. None would mean "clear it".


def _named_rect(value: Any) -> Any:
    if isinstance(value, str) and value not in _NAMED_RECTS:
        raise ValueError(f"{value!r} is not [x0, y0, x1, y1] or a name: {suggest(value, _NAMED_RECTS)}")
    return _NAMED_RECTS[value] if isinstance(value, str) else value


def _ordered(rect: Rect | None) -> Rect | None:
    if rect and (rect[0] >= rect[2] or rect[1] >= rect[3]):
        raise ValueError("should be [x0, y0, x1, y1] with x0 < x1 and y0 < y1")
    return rect


_Corners = tuple[Unit, Unit, Unit, Unit]
KeepClear = Annotated[
    _Corners | None,
    BeforeValidator(_named_rect, json_schema_input_type=_Corners | Literal["desktop", "mobile", "none"]),
    AfterValidator(_ordered),
]
Exposure = Annotated[float, Field(ge=1, le=4, strict=True)]


class Change(Model):
    """New settings from a moment on. What it leaves out stays as it was."""

    at: Time
    """When, in seconds."""
    over: Duration = 0.5
    """How long the keep-clear dim takes to ease in or out."""
    ambient: Flag | None = None
    ambient_intensity: Unit | None = None
    keep_clear: KeepClear = _UNCHANGED


class FireworksLayer(Layer):
    """A fireworks show: ambient shells that schedule themselves, and cued ones."""

    paint_keys: ClassVar[tuple[str, ...]] = (
        *("exposure", "glare.strength", "glare.radius", "glare.threshold"),
        *(*_NIGHT_AMOUNTS, "sky", "water.waves", "water.reflection"),
        *(f"camera.{name}" for name in ShowCamera.model_fields),
    )
    blends: ClassVar[tuple[LayerBlend, ...]] = ("source-over", "lighter")

    kind: Literal["fireworks"]
    look: Literal["classic", "night"] = "classic"
    """`classic` is clean and graphic. `night` is as a camera would see it, in 3D at real scale."""
    palette: Annotated[tuple[Colour, ...], Field(min_length=1, max_length=16)] = _DEFAULT_PALETTE
    """The shells' hues, in any order."""
    exposure: Exposure = DEFAULT_EXPOSURE
    """Multiplies all light in HDR. SDR always uses 1."""
    quality: Literal["low", "mid", "high", "film"] = "high"
    """How many sparks there are. Their total light stays the same."""
    glare: GlareSettings | None = None
    """A soft glow around highlights, in the classic look."""
    ambient: Flag = True
    """Whether shells launch by themselves."""
    ambient_intensity: Unit = 0.35
    """The size of ambient shells."""
    ambient_pace: Annotated[float, Field(ge=0.1, le=50, strict=True)] = 1.0
    """Ambient shells come this many times as often as the usual one in 2.2 s."""
    ambient_shells: tuple[ShellKind, ...] = ()
    """Restricts ambient shells to these kinds, picked evenly. `glyph` and `shape` need points, and are left out."""
    keep_clear: KeepClear = None
    """A rectangle to keep calm, in fractions of the frame, or `desktop` or `mobile`."""
    tempo: Annotated[float, Field(ge=1, le=1000, strict=True)] | None = None
    """Beats a minute, for cues that give a `beat`."""
    first_beat: Time = 0.0
    """The time of beat 0, in seconds."""
    loop: Annotated[float, Field(ge=1, le=3600, strict=True), LENGTH] | None = None
    """The show repeats without a seam after this many seconds."""
    cues: Annotated[tuple[ShellCue, ...], Field(max_length=MAX_CUED_SHELLS)] = ()
    """Shells at chosen times."""
    changes: Annotated[tuple[Change, ...], Field(max_length=1000)] = ()
    """Settings that change during the show."""

    shells: Annotated[dict[str, ShellDesign], Field(max_length=256)] = Field(default_factory=dict)
    """Shells of your own, by name. This and the keys below are for the night look."""
    camera: ShowCamera = Field(default_factory=ShowCamera)
    lens_glare: Amount = 1.0
    """How much of all light the lens spreads; 1 is a quarter."""
    smoke: Amount = 0.0
    """How thick the smoke is that stars leave; `true` is 1."""
    haze: Amount = 0.0
    """How much the air glows round bursts; `true` is 1."""
    wind: Annotated[float, Field(ge=-20, le=20, strict=True)] | None = None
    """In metres a second, to the right. By default 3, in a direction that follows the seed."""
    illuminate: Amount = 0.0
    """How much bursts brighten the layers beneath; `true` is 1."""
    sky: NightSky = None
    """The night sky's colour at the horizon, or `true`. It covers the layers beneath."""
    shore: ShoreKind = None
    """A far shore with its lights, made from the seed; `true` is `hills`."""
    water: Water = None
    """Water from the horizon down: `true`, or a table."""
    horizon: Annotated[float, Field(ge=0.3, le=2, strict=True)] | None = None
    """How far down the frame the ground is. By default 0.8 with water, 0.94 with a shore alone, and else 1."""
    sound: OptionalSounds = None
    """`true`, or a table of settings, makes the shells heard."""

    @property
    def horizon_y(self) -> float:
        return self.horizon or (0.8 if self.water else 0.94 if self.shore else 1.0)

    @property
    def has_smoke(self) -> bool:
        return bool(self.smoke) or any(key.set.get("smoke") for key in self.keys)

    @property
    def designs(self) -> Mapping[str, ShellDesign]:
        return {**stock_designs(), **self.shells}

    @classmethod
    def with_options(cls, table: dict[str, Any], options: SceneOptions, assets: Assets) -> dict[str, Any]:
        """The first `--font` sets the text of cues that name no font file."""
        if not options.fonts or not isinstance(cues := table.get("cues"), list):
            return table
        font = {"font_file": assets.load_typed(options.fonts[0])}
        return table | {"cues": [font | cue if isinstance(cue, dict) and "text" in cue else cue for cue in cues]}

    @model_validator(mode="after")
    def _check_look(self) -> Self:
        used = self.model_fields_set | {path.partition(".")[0] for key in self.keys for path in key.set}
        if self.look == "classic" and (keys := [key for key in _NIGHT_KEYS if key in used]):
            raise ValueError(f'{keys[0]} needs look = "night"')
        if self.look == "night" and self.glare:
            raise ValueError("the night look has glare of its own: set lens_glare instead")
        if "glyph" in self.shells:
            raise ValueError("shells.glyph: that name is taken, by shells that draw text and logos")
        known = CLASSIC_SHELLS if self.look == "classic" else {*self.designs, "glyph"}
        named = [(("cues", index, "shell"), cue.shell) for index, cue in enumerate(self.cues) if cue.shell]
        for place, name in [*named, *((("ambient_shells", n), name) for n, name in enumerate(self.ambient_shells))]:
            if name not in known:
                advice = 'it needs look = "night"' if name in stock_designs() else suggest(name, known)
                raise fault_at(place, f"unknown shell {name!r}: {advice}")
        for index, cue in enumerate(self.cues if self.look == "night" else ()):
            if (self.water or self.shore) and cue.apex[1] > self.horizon_y - 0.02:
                raise fault_at(("cues", index, "apex"), f"should be above the horizon, which is at {self.horizon_y:g}")
            is_timed = cue.flight is not None or (cue.at is not None and self.burst_time_s(cue) is not None)
            if is_timed and (design := self.designs.get(cue.shell or "")) and design.launch != "shell":
                raise fault_at(("cues", index), f"a {cue.shell} does not climb, so give it one time and no flight")
        return self

    @model_validator(mode="after")
    def _check_cues(self) -> Self:
        for index, cue in enumerate(self.cues):
            if cue.beat is not None and self.tempo is None:
                raise ValueError(f"cues[{index}] gives a beat, so the layer needs a tempo (or write burst = '4b')")
            try:
                cue.check_times(self.burst_time_s(cue))
            except ValueError as error:
                raise ValueError(f"cues[{index}]: {error}") from None
        if (total := sum(cue.shell_count for cue in self.cues)) > MAX_CUED_SHELLS:
            raise ValueError(f"the cues fire {total} shells, over the limit of {MAX_CUED_SHELLS}")
        return self

    def sounds(self, size: Size) -> "Iterator[Sound]":
        if self.sound:
            from render_farm.layers.fireworks.sound.source import ShowSound
            from render_farm.sound.track import Sound

            yield Sound(ShowSound(self, size, self.sound), gain_db=self.sound.volume)

    def laps_s(self) -> Sequence[Fraction | None]:
        return [as_written(self.loop) if self.loop else None]

    def burst_time_s(self, cue: ShellCue) -> float | None:
        """When the cue's first shell is to break, if it says."""
        if cue.beat is not None and self.tempo:
            return self.first_beat + cue.beat * 60 / self.tempo
        return cue.burst
