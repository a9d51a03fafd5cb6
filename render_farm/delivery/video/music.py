"""Decodes the stretch of a music file that a clip covers, as 48 kHz stereo."""

import itertools
import logging
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np

from render_farm.core.arrays import F32
from render_farm.core.errors import InputError
from render_farm.delivery.settings import Music
from render_farm.delivery.video.local_media import open_local

SAMPLE_RATE = 48_000


class Soundtrack(NamedTuple):
    """`music` under a clip that starts at the scene's time `start_s`."""

    music: Music
    start_s: Fraction
    duration_s: Fraction

    @property
    def sample_count(self) -> int:
        """Rounded down, so that the picture decides how long the file is."""
        return math.floor(self.duration_s * SAMPLE_RATE)

    def check(self) -> None:
        """Raises if the music cannot be read or is never heard, and warns if it runs out."""
        path, end = self.music.path, self._first_sample + self.sample_count
        if end <= 0:
            raise InputError(f"the audio offset starts {path} after the clip has ended")
        length = 0
        for block in self._decode():
            length += block.shape[1]
            if length >= end:
                return
        if length <= max(0, self._first_sample):
            start_s = self._first_sample / SAMPLE_RATE
            raise InputError(f"{path} lasts {length / SAMPLE_RATE:.3f} s, but the clip starts {start_s:.3f} s into it")
        short_s = (end - length) / SAMPLE_RATE
        logging.getLogger(__name__).warning("%s ends %.3f s before the clip: the rest is silent", path, short_s)

    def blocks(self) -> Iterator[F32]:
        """Arrays of shape (2, n) with the fades applied: `sample_count` samples in all."""
        at, count = -self._first_sample, self.sample_count
        heard_from = max(0, at)
        silence = np.zeros((2, SAMPLE_RATE // 10), np.float32)
        whole_silences, rest = divmod(heard_from, silence.shape[1])
        lead_in = itertools.chain(itertools.repeat(silence, whole_silences), [silence[:, :rest]])
        at -= heard_from
        for block in itertools.chain(lead_in, self._decode(), itertools.repeat(silence)):
            if at >= count:
                return
            wanted = block[:, max(0, -at) : count - at]
            if wanted.size:
                yield self._faded(wanted, max(0, at), heard_from)
            at += block.shape[1]

    @property
    def _first_sample(self) -> int:
        return round((self.music.offset_s + self.start_s) * SAMPLE_RATE)

    def _faded(self, block: F32, at: int, heard_from: int) -> F32:
        positions = np.arange(at, at + block.shape[1])
        gain = np.ones(len(positions))
        if self.music.fade_in_s:
            gain *= np.clip((positions - heard_from) / float(self.music.fade_in_s * SAMPLE_RATE), 0, 1)
        if self.music.fade_out_s:
            gain *= np.clip((self.sample_count - 1 - positions) / float(self.music.fade_out_s * SAMPLE_RATE), 0, 1)
        return np.ascontiguousarray(np.nan_to_num(block) * gain, np.float32)

    def _decode(self) -> Iterator[F32]:
        path = self.music.path
        try:
            with open_local(path) as container:
                if not container.streams.audio:
                    raise InputError(f"{path} holds no audio")
                # The limit scales a surround mix down, where its channels' sum would clip.
                resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE, options={"rematrix_maxval": "1"})
                for frame in itertools.chain(container.decode(container.streams.audio[0]), [None]):
                    for resampled in resampler.resample(frame):
                        yield np.asarray(resampled.to_ndarray(), np.float32)
        except av.FFmpegError as error:
            raise InputError(f"cannot read the audio of {path}: {error.strerror}") from None
        except ValueError:
            raise InputError(f"the audio of {path} changes its format midway: convert it first") from None
