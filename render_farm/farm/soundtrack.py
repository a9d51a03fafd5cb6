"""Settles the sound of a render: the scene's own, and the music that is given beside it."""

import functools
from fractions import Fraction
from pathlib import Path

from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.core.files import checksum_of, stamp_of
from render_farm.core.urls import fetched, path_or_url
from render_farm.delivery.settings import Delivery, Music
from render_farm.farm.footage import FrameSource, SceneFootage
from render_farm.sound.mix import Soundtrack
from render_farm.sound.recording import Recording
from render_farm.sound.track import Sound


def plan_soundtrack(footage: FrameSource, clip: Clip, delivery: Delivery, *, is_heard: bool) -> Soundtrack | None:
    """`is_heard` says that some output can hold sound."""
    if not is_heard:
        if delivery.tracks or delivery.loudness_lufs is not None:
            given = "music" if delivery.tracks else "a loudness"
            raise InputError(f"{given} was given, but no output is a video that can hold sound")
        return None
    start_s, duration_s = clip.time_of(clip.frames.start), len(clip.frames) / clip.fps
    sounds = (
        tuple(footage.scene.sounds_for(footage.size)) if isinstance(footage, SceneFootage) and not delivery.mute else ()
    )
    music = tuple(_as_sound(track, start_s) for track in delivery.tracks)
    if not sounds and not music:
        if delivery.loudness_lufs is not None:
            raise InputError("a loudness was given, but there is no sound: add music, or sounds to the scene")
        return None
    soundtrack = Soundtrack(start_s, duration_s, sounds, music, delivery.loudness_lufs)
    soundtrack.check()
    return soundtrack


def _as_sound(music: Music, clip_start_s: Fraction) -> Sound:
    named, zero_s = path_or_url(music.path), -Fraction(music.offset_s)
    path = fetched(named)
    recording = Recording(str(named), _checksum(path.absolute(), stamp_of(path)), path)
    fades_s = Fraction(music.fade_in_s), Fraction(music.fade_out_s)
    return Sound(recording, zero_s, max(zero_s, clip_start_s), None, float(music.gain_db), 0.0, *fades_s)


@functools.lru_cache(64)  # A batch names the same music in every row.
def _checksum(path: Path, stamp: tuple[int, ...]) -> str:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"cannot read the audio of {path}: it is not a file")
        return checksum_of(path)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the audio of {path}: {getattr(error, 'strerror', error)}") from None
