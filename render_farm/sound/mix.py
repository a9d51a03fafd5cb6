"""The one mix that goes under a clip."""

import itertools
import json
import logging
import math
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from render_farm.core.arrays import F32
from render_farm.core.errors import InputError
from render_farm.core.files import write_error
from render_farm.sound.limiter import limited
from render_farm.sound.recording import Recording
from render_farm.sound.track import SAMPLE_RATE, Sound, amplitude, between, regrouped, sample_at, silence

logger = logging.getLogger(__name__)

# Raised by any release that mixes the same sounds to other samples.
SOUND_VERSION = 1

# Platforms ask for -1 dBTP of the finished file, and a lossy encoder adds to the peaks.
CEILING_DBTP = -2.0

_LOUDNESS_TOLERANCE_LU, _MOST_PASSES = 0.05, 8
_MOST_LIMITING_DB = 12.0  # Any more makes a bang into a blur.

# By provenance. Every video of a render, and every row of a batch, would find the same gain.
_normalising_db: dict[str, float] = {}


@dataclass(frozen=True)
class Soundtrack:
    """Under a clip that starts at the scene's time `start_s`: the scene's own `sounds`, and `music` given beside it."""

    start_s: Fraction
    duration_s: Fraction
    sounds: tuple[Sound, ...] = ()
    music: tuple[Sound, ...] = ()
    loudness_lufs: float | None = None

    @property
    def sample_count(self) -> int:
        """Rounded down, so that the picture decides how long the file is."""
        return math.floor(self.duration_s * SAMPLE_RATE)

    @property
    def provenance(self) -> dict[str, Any]:
        tracks = [sound.provenance for sound in (*self.sounds, *self.music)]
        return {"version": SOUND_VERSION, "tracks": tracks, "loudness_lufs": self.loudness_lufs}

    @property
    def files(self) -> dict[Path, str]:
        """The digest of each file of music. They are read by name, when a video is joined."""
        sources = (sound.source for sound in self.music)
        return {s.file: s.digest for s in sources if isinstance(s, Recording) and isinstance(s.file, Path)}

    def with_paths(self, moved: Mapping[Path, Path]) -> Self:
        """The same, with its music read from copies."""

        def follow(source: Any) -> Any:
            return replace(source, file=moved.get(source.file, source.file))

        return replace(self, music=tuple(replace(sound, source=follow(sound.source)) for sound in self.music))

    def check(self) -> None:
        """Raises if a file cannot be read or music is never heard. Warns of damage, and of music that runs out."""
        for sound in (*self.sounds, *self.music):
            is_music, (start, stop) = sound in self.music, self._heard(sound)
            if not isinstance(recording := sound.source, Recording) or (stop <= start and not is_music):
                continue
            if stop <= start:
                raise InputError(f"the audio offset starts {recording.name} after the clip has ended")
            first, last = (sample - sample_at(sound.zero_s) for sample in (start, stop))
            length = recording.length_up_to(last)
            if is_music and length <= first:
                lasts_s, first_s = length / SAMPLE_RATE, first / SAMPLE_RATE
                raise InputError(f"{recording.name} lasts {lasts_s:.3f} s, but the clip starts {first_s:.3f} s into it")
            if is_music and length < last:
                logger.warning("%s ends %.3f s before the clip", recording.name, (last - length) / SAMPLE_RATE)

    def blocks(self) -> Iterator[F32]:
        """Arrays of shape (2, n): `sample_count` samples in all."""
        return map(np.ascontiguousarray, self._finished())

    def _finished(self) -> Iterator[F32]:
        if self.loudness_lufs is not None:
            return self._normalised(self.loudness_lufs)
        first, *others = *self.sounds, *self.music
        if not others and first.gain_db <= 0 and isinstance(first.source, Recording):
            return limited(self._summed(), 1.0, true_peak=False)  # A finished master is left as it is.
        return _under_ceiling(self._summed(), 0.0)

    def _heard(self, sound: Sound) -> tuple[int, int]:
        """The samples of the scene's time over which both the sound and the clip run."""
        start = sample_at(self.start_s)
        stop = start + self.sample_count
        first = max(start, sample_at(sound.start_s), sample_at(sound.zero_s))
        return first, stop if sound.end_s is None else min(stop, sample_at(sound.end_s))

    def _summed(self) -> Iterator[F32]:
        tracks = [regrouped(self._track(sound), SAMPLE_RATE) for sound in (*self.sounds, *self.music)]
        return (sum(others, first) for first, *others in zip(*tracks, strict=True))

    def _track(self, sound: Sound) -> Iterator[F32]:
        clip_start, (at, stop) = sample_at(self.start_s), self._heard(sound)
        clip_stop = clip_start + self.sample_count
        yield from silence((at := min(at, clip_stop)) - clip_start)
        start, end = sample_at(sound.start_s), clip_stop if sound.end_s is None else sample_at(sound.end_s)
        if sound.fade_out_s and isinstance(sound.source, Recording) and not sound.source.loops and at < stop:
            zero = sample_at(sound.zero_s)
            end = zero + sound.source.length_up_to(end - zero, warns=False)  # The file may end first.
        level = amplitude(sound.gain_db) * np.minimum(1, [[1 - sound.balance], [1 + sound.balance]])
        for block in between(sound.source.blocks(at - sample_at(sound.zero_s)), 0, stop - at) if at < stop else ():
            gain, positions = level, np.arange(at, at := at + block.shape[1])
            if sound.fade_in_s:
                gain = gain * np.clip((positions - start) / float(sound.fade_in_s * SAMPLE_RATE), 0, 1)
            if sound.fade_out_s:
                gain = gain * np.clip((end - 1 - positions) / float(sound.fade_out_s * SAMPLE_RATE), 0, 1)
            yield (block * gain).astype(np.float32)
        yield from silence(clip_stop - at)

    def _normalised(self, target_lufs: float) -> Iterator[F32]:
        key = json.dumps([self.provenance, str(self.start_s), self.sample_count])
        if key in _normalising_db:
            yield from _under_ceiling(self._summed(), _normalising_db[key])
            return
        with tempfile.TemporaryFile() as mix:
            try:
                mix.writelines(block.T.tobytes() for block in self._summed())
                mix.flush()
            except OSError as error:
                raise write_error(error, f"the mix in {tempfile.gettempdir()}") from None
            _normalising_db[key] = _gain_for(mix, target_lufs)
            yield from _under_ceiling(_replayed(mix), _normalising_db[key])


def _replayed(mix: IO[bytes]) -> Iterator[F32]:
    mix.seek(0)
    while data := mix.read(8 * SAMPLE_RATE):
        yield np.frombuffer(data, np.float32).reshape(-1, 2).T.copy()


def _under_ceiling(blocks: Iterator[F32], gain_db: float) -> Iterator[F32]:
    gain = np.float32(amplitude(gain_db))
    return limited((block * gain for block in blocks), amplitude(CEILING_DBTP), true_peak=True)


def _gain_for(mix: IO[bytes], target_lufs: float) -> float:
    """The limiter takes some loudness back, so the gain is sought by secants.

    It is rounded to a hundredth of a decibel, far above the last bits in which two CPUs' measures could differ.
    """
    from render_farm.sound.loudness import integrated_lufs

    if (measured_lufs := integrated_lufs(_replayed(mix))) is None:
        logger.warning("the sound is silent, so it cannot be brought to %g LUFS", target_lufs)
        return 0.0
    gain_db, last = round(target_lufs - measured_lufs, 2), (0.0, measured_lufs)
    most_db = gain_db + _MOST_LIMITING_DB
    for passes in itertools.count(1):
        lufs = integrated_lufs(_under_ceiling(_replayed(mix), gain_db)) or target_lufs
        if abs(miss_lu := target_lufs - lufs) <= _LOUDNESS_TOLERANCE_LU or gain_db >= most_db or passes == _MOST_PASSES:
            break
        slope = 1.0 if passes == 1 else min(max((lufs - last[1]) / (gain_db - last[0]), 0.1), 1.0)
        gain_db, last = min(round(gain_db + miss_lu / slope, 2), most_db), (gain_db, lufs)
    if abs(miss_lu) > 0.5:
        logger.warning("the sound reaches %.1f LUFS, not %g: its peaks are too far above the rest", lufs, target_lufs)
    return gain_db
