"""Joins the segments of a video into its file, and measures its light and flashes."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import cast

import av

from render_farm.core.arrays import Array
from render_farm.core.errors import MachineError, RenderFarmError
from render_farm.core.host import core_count
from render_farm.core.media import open_media
from render_farm.delivery.codecs import AnimationCodec, Encoding
from render_farm.delivery.fitting import best_that_fits
from render_farm.delivery.flashes.report import FlashReport
from render_farm.delivery.flashes.screening import Screening
from render_farm.delivery.settings import Target
from render_farm.delivery.video.movie import Movie, write_movie
from render_farm.delivery.video.segment import EncodedFrames, FrameEncoder, FrameKeeper, VideoSegment, VideoTrack
from render_farm.farm.job import Job, Output
from render_farm.gpu.convert.converter import LightLevels

# Under a limit on size, sound may take this share of it, but never so little that it is spoilt.
_SOUND_SHARE, _LEAST_SOUND_BITS_PER_S = 0.15, 64_000


def write_video(
    job: Job, output: Output, partial: Path, segments: Callable[[], Iterator[bytes]]
) -> tuple[LightLevels | None, FlashReport]:
    """Writes `output` at `partial`. `segments` gives its chunks' pieces in order, as often as it is called."""
    light, flashes = _measure(job, output, map(VideoSegment.unpack, segments()))
    mastering, provenance = job.mastering(output, light), job.provenance(output, output.frames.start)
    codec, max_bytes = output.format.codec, job.delivery.max_bytes
    encoding = cast(Encoding, job.encoding(output))

    def encoded() -> Iterator[EncodedFrames]:
        return (VideoSegment.unpack(packed).frames for packed in segments())

    def join(track: VideoTrack, frames: Callable[[], Iterable[EncodedFrames]]) -> None:
        movie = Movie(track, mastering, job.soundtrack, _target(job), provenance, job.video_timecode(output))
        _write_checked(output, partial, movie, frames)

    def encode_whole(parameters: str) -> bytes:
        frames: Iterator[list[Array]] = itertools.chain.from_iterable(map(FrameKeeper.planes_in, encoded()))
        chosen = Encoding(encoding.preset, parameters)
        if isinstance(codec, AnimationCodec):
            from render_farm.delivery.pictures import encode_animation

            return encode_animation(frames, len(output.frames), job.clip.fps, codec, chosen, provenance)
        track = cast(VideoTrack, job.track(output))._replace(encoding=chosen)
        encoder = FrameEncoder(track, core_count())
        for planes in frames:
            encoder.add(planes)
        whole = encoder.finish()
        join(track, lambda: [whole])
        return partial.read_bytes()

    if track := job.chunks_track(output):
        join(track, encoded)
    elif max_bytes is None:
        partial.write_bytes(encode_whole(encoding.parameters))
    else:
        partial.write_bytes(best_that_fits(codec.rates, encode_whole, max_bytes, output.path))
    if not flashes.passes:
        logging.getLogger(__name__).warning("%s may cause seizures: %s", output.path, flashes.summary())
    return light if mastering else None, flashes


def _write_checked(output: Output, partial: Path, movie: Movie, frames: Callable[[], Iterable[EncodedFrames]]) -> None:
    try:
        write_movie(partial, movie, frames)
        with open_media(partial) as written:
            count = written.streams.video[0].frames or sum(packet.size > 0 for packet in written.demux(video=0))
    except av.FFmpegError as error:
        raise MachineError(f"cannot write {output.path}: {error.strerror}") from None
    if count != len(output.frames):
        raise RenderFarmError(f"{output.path} came out with {count} frames, not {len(output.frames)}")


def _target(job: Job) -> Target:
    target, max_bytes = job.delivery.destination, job.delivery.max_bytes
    if max_bytes is None:
        return target
    spared = int(_SOUND_SHARE * 8 * max_bytes * job.clip.fps / len(job.clip.frames))
    return target._replace(audio_bits_per_s=min(target.audio_bits_per_s, max(spared, _LEAST_SOUND_BITS_PER_S)))


def _measure(job: Job, output: Output, segments: Iterator[VideoSegment]) -> tuple[LightLevels, FlashReport]:
    light, start_s = LightLevels(), job.clip.time_of(output.frames.start)
    screening = Screening.of_signal(output.signal, job.clip.fps, start_s)
    for segment in segments:
        light = light.merged(segment.light)
        for probes in segment.each_frames_probes():
            screening.add(probes)
    return light, screening.report(loops=job.plays_as_loop(output))
