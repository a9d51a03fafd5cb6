"""Joins the segments of a video into its file, and measures its light and flashes."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

import av

from render_farm.core.errors import MachineError, RenderFarmError
from render_farm.delivery.flashes.report import FlashReport
from render_farm.delivery.flashes.screening import Screening
from render_farm.delivery.video.local_media import open_local
from render_farm.delivery.video.movie import Movie, write_movie
from render_farm.delivery.video.segment import VideoSegment
from render_farm.farm.job import Job, Output
from render_farm.gpu.convert.converter import LightLevels


def write_video(
    job: Job, output: Output, partial: Path, segments: Callable[[], Iterator[bytes]]
) -> tuple[LightLevels | None, FlashReport]:
    """Writes `output` at `partial`. `segments` gives its chunks' pieces in order, as often as it is called."""
    light, flashes = _measure(job, output, map(VideoSegment.unpack, segments()))
    mastering, provenance = job.mastering(output, light), job.provenance(output, output.frames.start)
    movie = Movie(job.stream(output), mastering, job.soundtrack, job.delivery.destination, provenance)
    try:
        write_movie(partial, movie, map(VideoSegment.unpack, segments()))
        with open_local(partial) as written:
            frame_count = written.streams.video[0].frames
    except av.FFmpegError as error:
        raise MachineError(f"cannot write {output.path}: {error.strerror}") from None
    if frame_count != len(output.frames):
        raise RenderFarmError(f"{output.path} came out with {frame_count} frames, not {len(output.frames)}")
    if not flashes.passes:
        logging.getLogger(__name__).warning("%s may cause seizures: %s", output.path, flashes.summary())
    return light if mastering else None, flashes


def _measure(job: Job, output: Output, segments: Iterator[VideoSegment]) -> tuple[LightLevels, FlashReport]:
    light, start_s = LightLevels(), job.clip.time_of(output.frames.start)
    screening = Screening.of_signal(output.signal, job.clip.fps, start_s)
    for segment in segments:
        light = light.merged(segment.light)
        for probes in segment.each_frames_probes():
            screening.add(probes)
    return light, screening.report(loops=job.loops)
