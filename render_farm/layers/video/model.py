"""A layer that plays footage or an image sequence."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Field,
    PlainSerializer,
    PlainValidator,
    PrivateAttr,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from render_farm.core.clip import MAX_TIME_S, as_written
from render_farm.core.picture import Size
from render_farm.layers.video.files import StreamedAsset, find_footage
from render_farm.scene.assets import blame_field
from render_farm.scene.fields import Flag, Unit
from render_farm.scene.layout import FittedLayer

if TYPE_CHECKING:
    from render_farm.layers.video.readers import FootageFacts
    from render_farm.sound.track import Sound

_SEQUENCE_FPS = 24


def _find(name: Any, info: ValidationInfo) -> StreamedAsset:
    if not isinstance(name, str):
        raise ValueError("should be a file's path")
    with blame_field():
        return find_footage(name, info.context)  # type: ignore[arg-type]


FootageFile = Annotated[
    StreamedAsset,
    PlainValidator(_find),
    PlainSerializer(lambda asset: asset.name, return_type=str),
    WithJsonSchema({"type": "string", "format": "path"}),
]
FileTime = Annotated[float, Field(ge=0, le=MAX_TIME_S, strict=True)]


class VideoLayer(FittedLayer):
    """Footage or an image sequence. After its end, its last frame stays."""

    paint_keys: ClassVar[tuple[str, ...]] = (*FittedLayer.paint_keys, "radius")

    kind: Literal["video"]
    file: FootageFile
    """A movie, or a sequence such as `shot/####.png`."""
    area: Literal["frame", "action", "title", "social"] | tuple[Unit, Unit, Unit, Unit] = "frame"
    """A safe area, or insets from the left, top, right and bottom as shares of the frame."""
    radius: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.0
    """Rounds its corners, as a share of the frame's short side."""
    trim: tuple[FileTime, FileTime] | FileTime = 0.0
    """Where in the file it starts, or `[from, to]`, in the file's own seconds."""
    loop: Flag = False
    """Plays the trimmed part again and again."""
    speed: Annotated[float, Field(ge=0.01, le=100, strict=True)] = 1.0
    """2 is twice as fast. Its sound changes pitch with it."""
    fps: Annotated[float, Field(ge=0.001, le=1000, strict=True)] | None = None
    """The frame rate of a sequence: by default 24. A movie has its own."""
    sound: Flag = True
    """Its own sound joins the mix."""
    volume: Annotated[float, Field(ge=-96, le=24, strict=True)] = 0.0
    """The gain of that sound, in dB."""

    _facts: "FootageFacts" = PrivateAttr()

    @model_validator(mode="after")
    def _probe(self) -> Self:
        from render_farm.layers.video.readers import facts_of

        with blame_field():
            self._facts = facts_of(self.file)
        if self.fps and not self._facts.are_pictures:
            raise ValueError("fps is for sequences: a movie has its own rate, which `speed` changes")
        if isinstance(self.trim, tuple) and self.trim[0] >= self.trim[1]:
            raise ValueError("trim should end later than it starts")
        first_s, last_s = self.played_s
        if first_s >= last_s:
            raise ValueError(f"trim starts at {float(first_s):g} s, but {self.file.name} ends at {float(last_s):.3f} s")
        return self

    @property
    def facts(self) -> "FootageFacts":
        return self._facts

    @property
    def sequence_fps(self) -> Fraction:
        return as_written(self.fps or _SEQUENCE_FPS)

    @property
    def played_s(self) -> tuple[Fraction, Fraction]:
        """The part of the file that is played."""
        length_s = self._facts.length_s / (self.sequence_fps if self._facts.are_pictures else 1)
        if isinstance(self.trim, tuple):
            return as_written(self.trim[0]), min(as_written(self.trim[1]), length_s)
        return as_written(self.trim), length_s

    def laps_s(self) -> Sequence[Fraction | None]:
        first_s, last_s = self.played_s
        return ((last_s - first_s) / as_written(self.speed) if self.loop else None,)

    def sounds(self, size: Size) -> "Iterable[Sound]":
        from render_farm.sound.recording import Recording
        from render_farm.sound.track import Sound

        if not (self.sound and self._facts.has_audio):
            return ()
        file, speed = self.file, as_written(self.speed)
        recording = Recording(file.name, file.digest, file.files[0].path, speed, *self.played_s, loops=self.loop)
        return [Sound(recording, gain_db=self.volume)]
