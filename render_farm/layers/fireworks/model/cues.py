"""A cue of a fireworks layer: one shell, or a group of them, at a chosen time."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr, ValidationInfo, model_validator

from render_farm.core.clip import MAX_TIME_S
from render_farm.drawing.text.fonts import FontFile, Fonts, FontStyle, parse_font
from render_farm.layers.fireworks.model.shell_design import listed
from render_farm.scene.assets import AssetFile, Assets, blame_field
from render_farm.scene.clock import LENGTH, MOMENT
from render_farm.scene.colours import Colour
from render_farm.scene.fields import Flag, Model, Seed, Unit
from render_farm.scene.logos import LogoFile
from render_farm.scene.text_fonts import load_fonts

CLASSIC_SHELLS = (
    "peony",
    "willow",
    "ring",
    "heart",
    "star",
    "shape",
    "glyph",
    "chrysanthemum",
    "palm",
    "crossette",
    "glitter",
)
ShellKind = Annotated[str, Field(min_length=1, max_length=80)]  # The layer knows which there are.

MAX_POINTS = 20_000
MAX_HANG_S = 0.14
MIN_FLIGHT_S, MAX_FLIGHT_S = 0.1, 5.0
MAX_HOLD_S = 60.0

_TRACKING_EM = 0.04  # Sparks glow past their outlines, and would close the gaps between letters.

_Number = Annotated[float, Field(strict=True)]
_Beat = Annotated[_Number, Field(ge=-60, le=MAX_TIME_S)]
_Time = Annotated[_Beat, MOMENT]
_Place = Annotated[_Number, Field(ge=-1, le=2)]
_Extent = Annotated[_Number, Field(ge=0.001, le=2)]
_Coordinate = Annotated[_Number, Field(ge=-1e9, le=1e9)]
_Count = Annotated[int, Field(ge=1, le=200, strict=True)]


class ShellCue(Model):
    """Places are fractions of the frame, from the top left. Times are in seconds."""

    at: _Time | None = None
    """When the rocket leaves."""
    burst: _Time | None = None
    """When the shell breaks. The launch is solved backwards."""
    beat: _Beat | None = None
    """When the shell breaks, in beats of the layer's tempo."""
    flight: Annotated[_Number, Field(ge=MIN_FLIGHT_S, le=MAX_FLIGHT_S), LENGTH] | None = None
    """How long the rocket climbs. By default, as long as gravity takes."""
    apex: tuple[_Place, _Place] = (0.5, 0.3)
    """Where the shell breaks."""
    start: tuple[_Place, _Place] | None = Field(default=None, alias="from")
    """Where the rocket leaves. By default, under the frame and near the apex."""
    shell: ShellKind | None = None
    """A stock shell or one of `shells`. By default a peony; a glyph with `text` or `svg`; a mixture in a finale."""
    color: Annotated[
        tuple[Colour, ...], Field(max_length=2), BeforeValidator(listed, json_schema_input_type=Colour | list[Colour])
    ] = ()
    """One colour, or two that share the sparks. By default, from the palette."""
    silver: Flag = False
    """Sparks that all strobe, and are white unless `color` is given."""
    scale: Annotated[_Number, Field(ge=0.05, le=4)] = 1.0
    """Multiplies the burst's radius, in the classic look up to 0.28 of the frame's shorter side."""
    intensity: Literal["ambient", "feature", "intro"] = "ambient"
    """A `feature` has the large radius 0.24. An `intro` has the brighter flash and the longest fuse."""
    depth: Unit = 0.0
    """Pushes the shell back: smaller, dimmer and paler."""
    seed: Seed | None = None
    """By default it follows the layer's seed and the cue's time and place."""

    salvo: _Count | None = None
    """This many shells in a row, side by side."""
    fan: _Count | None = None
    """This many shells from one mortar, on an arc."""
    finale: _Count | None = None
    """This many shells all over the sky, ever faster."""
    spread: Annotated[_Number, Field(ge=-2, le=2)] = 0.7
    """The group's width. A negative one runs from right to left."""
    over: Annotated[_Number, Field(ge=0, le=3600), LENGTH] | None = None
    """From the group's first burst to its last. By default 0, or 3 for a finale."""

    points: Annotated[tuple[tuple[_Coordinate, _Coordinate], ...], Field(max_length=MAX_POINTS)] = ()
    """A `shape`'s outline, y up and at any scale; or a `glyph`'s targets, as places."""
    text: Annotated[str, Field(max_length=200)] | None = None
    """Words for a `glyph`, broken into up to three lines where that makes them larger. With none, nothing fires."""
    font: str = "800 sans-serif"
    """The weight, style and family of `text`, as in CSS."""
    font_file: AssetFile | None = None
    """A font of your own for `text`."""
    svg: LogoFile | None = None
    """An SVG or any other picture for a `glyph`, in its own colours unless `color` is given; or a `shape`'s outline."""
    on_dark: Flag = True
    """Lightens the parts of `svg` that would be lost against the night."""
    box: tuple[_Extent, _Extent] | None = None
    """The width and height that `text` or `svg` is fitted into, about the apex."""
    release: _Time | None = None
    """When a `glyph` lets go. By default, 1.5 s after it breaks."""

    _lettering: tuple[FontStyle, Fonts] | None = PrivateAttr(default=None)

    @property
    def shell_count(self) -> int:
        is_blank = self.text is not None and not self.text.strip()
        return 0 if is_blank else self.salvo or self.fan or self.finale or 1

    @property
    def lettering(self) -> tuple[FontStyle, Fonts]:
        assert self._lettering
        return self._lettering

    @property
    def kind(self) -> ShellKind | None:
        return self.shell or ("glyph" if self.text is not None or self.svg else None)

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        self._at_most_one("burst", "beat")
        self._at_most_one("salvo", "fan", "finale")
        self._at_most_one("points", "text", "svg")
        if self.at is None and self.burst is None and self.beat is None:
            raise ValueError("needs a time: at, burst or beat")
        has_source = bool(self.points or self.text is not None or self.svg)
        if self.kind == "glyph" and not has_source:
            raise ValueError("a glyph needs points, text or svg")
        if has_source and self.kind not in ("glyph", "shape"):
            raise ValueError('points, text and svg need shell = "glyph" or "shape"')
        if self.kind == "glyph" and any(not -1 <= value <= 2 for point in self.points for value in point):
            raise ValueError("a glyph's points are fractions of the frame, from -1 to 2")
        self._only_with(self.kind == "glyph", "a glyph", "release", "box")
        self._only_with(self.text is not None, "text", "font", "font_file")
        self._only_with(bool(self.svg), "svg", "on_dark")
        self._only_with(bool(self.salvo or self.fan or self.finale), "a salvo, fan or finale", "spread", "over")
        if self.apex[1] > (self.start[1] if self.start else 1.02) - 0.02:
            raise ValueError("the apex must be above the start (y runs down, from 0 to 1)")
        if self.text is not None:
            self._lettering = self._load_lettering(self.text, info.context)
        return self

    def _load_lettering(self, text: str, assets: Any) -> tuple[FontStyle, Fonts]:
        assert isinstance(assets, Assets)
        style = replace(parse_font(self.font), tracking_em=_TRACKING_EM, is_display=True)
        files = [self.font_file] if self.font_file else []
        with blame_field():
            if file := self.font_file:
                from render_farm.drawing.text.typeface import faces

                family = faces(FontFile(file.name, file.digest, file.data))[0].family
                style = replace(style, families=(family, *style.families))
            return style, load_fonts(assets, [(line, style) for line in text.splitlines()], files)

    def check_times(self, burst_s: float | None) -> None:
        """Checks what depends on the layer's tempo."""
        if self.at is not None and burst_s is not None:
            if self.flight is not None:
                raise ValueError("the launch and the burst are both timed, so leave out flight")
            if not MIN_FLIGHT_S + MAX_HANG_S <= burst_s - self.at <= MAX_FLIGHT_S:
                raise ValueError(f"the burst must come {MIN_FLIGHT_S + MAX_HANG_S:g} to {MAX_FLIGHT_S:g} s after `at`")
        first_s = burst_s if burst_s is not None else self.at or 0.0
        if self.release is not None and not 0 < self.release - first_s <= MAX_HOLD_S:
            raise ValueError(f"release is a time in the show: it must come after the cue, within {MAX_HOLD_S:g} s")

    def _at_most_one(self, *names: str) -> None:
        if len(given := [name for name in names if name in self.model_fields_set]) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}")

    def _only_with(self, holds: bool, what: str, *names: str) -> None:
        if not holds and (given := [name for name in names if name in self.model_fields_set]):
            raise ValueError(f"{given[0]} applies only to {what}")
