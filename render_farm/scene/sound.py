"""A scene's `[[sounds]]`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from render_farm.core.clip import as_written
from render_farm.scene.assets import AssetFile, blame_field
from render_farm.scene.fields import Duration, Flag, Model, SceneTime

if TYPE_CHECKING:
    from render_farm.sound.recording import Recording
    from render_farm.sound.track import Sound

MAX_SOUNDS = 256

Volume = Annotated[float, Field(ge=-96, le=24, strict=True)]


def _none_if_empty(name: Any) -> Any:
    return None if isinstance(name, str) and not name else name


class SoundFile(Model):
    """Music, a voice or an effect, from any file that FFmpeg plays."""

    file: Annotated[AssetFile | None, BeforeValidator(_none_if_empty)]
    """Empty text leaves the sound out, so that a variable can make it optional."""
    start: SceneTime = 0.0
    """When it begins."""
    end: SceneTime | None = None
    """When it stops. By default, with the file or the clip."""
    skip: Duration = 0.0
    """How far into the file it begins."""
    volume: Volume = 0.0
    """In decibels."""
    balance: Annotated[float, Field(ge=-1, le=1, strict=True)] = 0.0
    """-1 leaves only the left channel, and 1 only the right."""
    fade_in: Duration = 0.0
    """How long it takes to rise from silence."""
    fade_out: Duration = 0.0
    """How long it takes to fall silent as it stops."""
    loop: Flag = False
    """Starts the file again whenever it ends."""

    @model_validator(mode="after")
    def _check_is_heard(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError("end should be later than start")
        if recording := self._recording():
            from render_farm.sound.track import SAMPLE_RATE, sample_at

            first = 0 if self.loop else sample_at(self.skip)
            with blame_field():
                if (length := recording.length_up_to(first + 1)) <= first:
                    raise ValueError(f"{recording.name} lasts {length / SAMPLE_RATE:.3f} s, which skip leaves out")
        return self

    def sounds(self) -> Iterator["Sound"]:
        if recording := self._recording():
            from render_farm.sound.track import Sound

            start_s, end_s = as_written(self.start), None if self.end is None else as_written(self.end)
            fades_s = as_written(self.fade_in), as_written(self.fade_out)
            yield Sound(recording, start_s - as_written(self.skip), start_s, end_s, self.volume, self.balance, *fades_s)

    def _recording(self) -> "Recording | None":
        if not self.file:
            return None
        from render_farm.sound.recording import Recording

        return Recording(self.file.name, self.file.digest, self.file, loops=self.loop)
