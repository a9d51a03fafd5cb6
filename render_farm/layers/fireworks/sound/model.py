"""The `sound` of a fireworks layer."""

import functools
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from render_farm.core.arrays import F32
from render_farm.core.errors import InputError
from render_farm.layers.fireworks.model.scenery import switch
from render_farm.scene.assets import Asset, AssetFile, readable_by
from render_farm.scene.fields import Model, Unit
from render_farm.scene.sound import Volume

MAX_SAMPLE_S = 10


@functools.lru_cache(64)
def sample_of(file: Asset) -> F32:
    """From its onset, so that silence at the start of a recording does not make every bang late."""
    from render_farm.sound.recording import Recording
    from render_farm.sound.track import SAMPLE_RATE

    recording, most = Recording(file.name, file.digest, file), MAX_SAMPLE_S * SAMPLE_RATE
    if recording.length_up_to(most + 1) > most:
        raise InputError(f"{file.name} lasts over {MAX_SAMPLE_S} s: a sample should be the sound of one shell")
    samples = np.hstack([np.zeros((2, 1), np.float32), *recording.blocks(0)])
    if not (levels := np.abs(samples).max(axis=0)).any():
        raise InputError(f"{file.name} is silent")
    return samples[:, max(0, int((levels > levels.max() / 100).argmax()) - SAMPLE_RATE // 1000) :]


def _as_files(value: Any) -> Any:
    if isinstance(value, bool):
        return None if value else ()
    return value if isinstance(value, list | tuple) else [value]


# None is synthesised, and no files are silent.
Samples = Annotated[
    Annotated[tuple[Annotated[AssetFile, readable_by(sample_of)], ...], Field(max_length=16)] | None,
    BeforeValidator(_as_files, json_schema_input_type=bool | str | list[str]),
]


class ShellSounds(Model):
    """Each kind of sound is `true` to synthesise it, `false` for none, or one or more files to play in its place."""

    volume: Volume = 0.0
    """In decibels."""
    width: Unit = 0.8
    """How far shells spread between the speakers. 0 is mono."""
    delay: Unit = 0.0
    """0 keeps each bang on its flash, and so on the beat. 1 delays it by its distance, as in life."""
    lift: Samples = None
    """The mortar's thump."""
    break_: Samples = Field(None, alias="break")
    """The bang."""
    crackle: Samples = None
    """Of stars that pop."""
    hiss: Samples = None
    """Of rising tails and burning stars."""


OptionalSounds = Annotated[ShellSounds | None, switch({}, None, bool | ShellSounds)]
