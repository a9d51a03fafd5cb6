"""The `fireworks` layer of a TOML scene."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from render_farm.core.clip import as_written
from render_farm.drawing.treatment import LayerBlend
from render_farm.layers.fireworks.model.cues import ShellCue, ShellKind
from render_farm.scene.assets import Assets
from render_farm.scene.colours import Colour, parse_colour
from render_farm.scene.fields import Flag, Layer, Model, Time, Unit, suggest
from render_farm.scene.glare import GlareSettings
from render_farm.scene.model import SceneOptions

MAX_CUED_SHELLS = 20_000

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
    over: Time = 0.5
    """How long the keep-clear dim takes to ease in or out."""
    ambient: Flag | None = None
    ambient_intensity: Unit | None = None
    keep_clear: KeepClear = _UNCHANGED


class FireworksLayer(Layer):
    """A fireworks show: ambient shells that schedule themselves, and cued ones."""

    paint_keys: ClassVar[tuple[str, ...]] = ("exposure", "glare.strength", "glare.radius", "glare.threshold")
    blends: ClassVar[tuple[LayerBlend, ...]] = ("source-over", "lighter")

    kind: Literal["fireworks"]
    palette: Annotated[tuple[Colour, ...], Field(min_length=1, max_length=16)] = _DEFAULT_PALETTE
    """The shells' hues, in any order."""
    exposure: Exposure = 2.2
    """Multiplies all light in HDR. SDR always uses 1."""
    quality: Literal["low", "mid", "high", "film"] = "high"
    """The particle budget. `film` adds fine sparks shed by every star."""
    glare: GlareSettings | None = None
    """A soft glow around highlights."""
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
    loop: Annotated[float, Field(ge=1, le=3600, strict=True)] | None = None
    """The show repeats without a seam after this many seconds."""
    cues: Annotated[tuple[ShellCue, ...], Field(max_length=MAX_CUED_SHELLS)] = ()
    """Shells at chosen times."""
    changes: Annotated[tuple[Change, ...], Field(max_length=1000)] = ()
    """ShowSettings that change during the show."""

    @classmethod
    def with_options(cls, table: dict[str, Any], options: SceneOptions, assets: Assets) -> dict[str, Any]:
        """The first `--font` sets the text of cues that name no font file."""
        if not options.fonts or not isinstance(cues := table.get("cues"), list):
            return table
        font = {"font_file": assets.load_typed(options.fonts[0])}
        return table | {"cues": [font | cue if isinstance(cue, dict) and "text" in cue else cue for cue in cues]}

    @model_validator(mode="after")
    def _check_cues(self) -> Self:
        for index, cue in enumerate(self.cues):
            if cue.beat is not None and self.tempo is None:
                raise ValueError(f"cues[{index}] gives a beat, so the layer needs a tempo")
            try:
                cue.check_times(self.burst_time_s(cue))
            except ValueError as error:
                raise ValueError(f"cues[{index}]: {error}") from None
        if (total := sum(cue.shell_count for cue in self.cues)) > MAX_CUED_SHELLS:
            raise ValueError(f"the cues fire {total} shells, over the limit of {MAX_CUED_SHELLS}")
        return self

    def laps_s(self) -> Sequence[Fraction | None]:
        return [as_written(self.loop) if self.loop else None]

    def burst_time_s(self, cue: ShellCue) -> float | None:
        """When the cue's first shell is to break, if it says."""
        if cue.beat is not None and self.tempo:
            return self.first_beat + cue.beat * 60 / self.tempo
        return cue.burst
