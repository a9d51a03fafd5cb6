"""What a job file may say of each render. The names are those of `render-farm render`'s options."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, WrapValidator

from render_farm.core.clip import Clip, Number
from render_farm.core.picture import Picture, Range, Size
from render_farm.core.urls import is_url, path_or_url
from render_farm.delivery.settings import Delivery, music_of, parse_bytes
from render_farm.scene.fields import Model
from render_farm.scene.model import SceneOptions


def _as_written(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def as_sequence(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


# A number or a ratio, which is read later as the command line reads it.
Written = Annotated[str, BeforeValidator(_as_written)]
PerTrack = Annotated[tuple[Written, ...], BeforeValidator(as_sequence)]
Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Real = Annotated[float, BeforeValidator(_not_a_flag)]
InputPath = Annotated[Path, WrapValidator(lambda named, check: path_or_url(named) if is_url(named) else check(named))]


class RenderSettings(Model):
    """`None` leaves a choice to the scene, the target or the format."""

    seed: Whole | None = None
    size: str | None = None
    fps: Written | None = None
    duration: Written | None = None
    frames: Written | None = None
    at: Written | None = None
    range: Range | None = None
    transparent: bool = False
    shutter: Written = "0"
    shutter_samples: Whole = Picture.shutter_samples
    poster_at: Written | None = None
    thumbnail_at: Written | None = None

    viewport: str | None = None
    headroom: Real | None = None
    fonts: tuple[InputPath, ...] = ()
    field_blocks: bool = False

    target: str | None = None
    quality: str | None = None
    crf: Real | None = None
    preset: str | None = None
    peak: Real = Delivery.peak_nits
    white: Real | None = None
    display: str = Delivery.display
    dither: bool = True
    exr_compression: str = Delivery.exr_compression
    max_size: Written | None = None
    encoder: str | None = None
    first_frame: Whole | None = None
    timecode: str | None = None
    passes: bool = False
    audio: Annotated[tuple[InputPath, ...], BeforeValidator(as_sequence)] = ()
    audio_offset: PerTrack = ()
    audio_gain: PerTrack = ()
    fade_in: PerTrack = ()
    fade_out: PerTrack = ()
    loudness: Real | None = None
    mute: bool = False

    @property
    def is_excerpt(self) -> bool:
        return self.frames is not None or self.at is not None

    def scene_options(self, overrides: tuple[str, ...], folder: Path) -> SceneOptions:
        viewport = Size.parse(self.viewport) if self.viewport else None
        return SceneOptions(self.seed, overrides, viewport, self.headroom, self.fonts, self.field_blocks, folder)

    def delivery(self, folder: Path) -> Delivery:
        written = {name: getattr(self, name) for name in ("audio_offset", "fade_in", "fade_out", "audio_gain")}
        return Delivery(
            peak_nits=self.peak,
            white_nits=self.white,
            max_bytes=None if self.max_size is None else parse_bytes(self.max_size),
            music=music_of([folder / path_or_url(path) for path in self.audio], written),
            loudness_lufs=self.loudness,
            **{name: value for name, value in self if name in Delivery.__dataclass_fields__},
        )

    def picture(self, delivery: Delivery) -> Picture:
        size = delivery.destination.size if self.size is None else Size.parse(self.size)
        picture = Picture(size, transparent=self.transparent, shutter_samples=self.shutter_samples)
        return picture.with_shutter(self.shutter, self._fps(delivery))

    def clip(self, usual_duration_s: Number, delivery: Delivery) -> Clip:
        fps = self._fps(delivery)
        return Clip.select(usual_duration_s, fps=fps, duration=self.duration, frames=self.frames, at=self.at)

    def _fps(self, delivery: Delivery) -> str:
        return str(delivery.destination.fps) if self.fps is None else self.fps
