"""A render is a list of chunks. Each seeks for itself and gives bytes, so it needs no disk and can run anywhere."""

import math
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from render_farm.core.picture import Range
from render_farm.delivery.codecs import StillCodec
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.video.segment import SegmentEncoder
from render_farm.farm.job import Job, Output
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.convert.converter import Coded, Converter
from render_farm.gpu.device import Device

# A chunk of video starts with a key frame. Players want one every two seconds at most.
_VIDEO_CHUNK_S, _VIDEO_CHUNK_FRAMES = 2, 60
_PICTURES_CHUNK_FRAMES = 10  # Also of video whose frames stand alone.


@dataclass(frozen=True)
class Chunk:
    """`wanted` holds, for each output of the job, the numbers of the frames to make. For a video: all or none."""

    job: Job
    frames: range
    wanted: tuple[frozenset[int], ...]

    @property
    def numbers(self) -> list[int]:
        """The frames that must be drawn."""
        return sorted(frozenset().union(*self.wanted))


class Piece(NamedTuple):
    """For the output at `index`: the whole file of frame `number`, or the packed segment that starts there."""

    output_index: int
    number: int
    data: bytes


class Drawn(NamedTuple):
    """A frame in each range that was wanted. The canvases hold it until the chunk goes on."""

    number: int
    canvases: dict[Range, Canvas]


def cuts(job: Job) -> list[range]:
    """Depends on the job alone, since the cuts decide a video's bytes."""
    length = _PICTURES_CHUNK_FRAMES
    if any(output.format.is_video and not job.stream(output).coding.is_intra for output in job.outputs):
        length = min(_VIDEO_CHUNK_FRAMES, math.ceil(_VIDEO_CHUNK_S * job.clip.fps))
    frames = job.clip.frames
    return [frames[start : start + length] for start in range(0, len(frames), length)]


class ChunkRenderer:
    """Runs chunks of one job on one thread, and keeps the simulation and the device's buffers from one to the next."""

    def __init__(self, job: Job, device: Device, encoder_threads: int) -> None:
        self._job, self._device, self._encoder_threads = job, device, encoder_threads
        self._shoot = job.footage.open(device)
        self._converters: dict[Signal, Converter] = {}

    def run(self, chunk: Chunk, after_frame: Callable[[], None] = lambda: None) -> Iterator[Piece]:
        """Gives each piece as soon as it is made. `after_frame` may raise, to stop the chunk."""
        for made in self.steps(chunk):
            if isinstance(made, Piece):
                yield made
            else:
                after_frame()

    def steps(self, chunk: Chunk) -> Iterator[Piece | Drawn]:
        """Gives the pieces, and each frame once it has been used, so that a caller can pause between frames."""
        job = self._job
        encoders = {
            index: SegmentEncoder(job.stream(output), self._encoder_threads)
            for index, output in enumerate(job.outputs)
            if output.format.is_video and chunk.wanted[index]
        }
        for number in chunk.numbers:
            wanting = {index: output for index, output in enumerate(job.outputs) if number in chunk.wanted[index]}
            ranges = dict.fromkeys(output.range for output in wanting.values())
            canvases = {range: self._shoot(number, job.clip.time_of(number), range) for range in ranges}
            for index, output in wanting.items():
                if index in encoders:
                    encoders[index].add(self._convert(output, canvases[output.range]))
                else:
                    yield Piece(index, number, self._picture_file(output, number, canvases[output.range]))
            yield Drawn(number, canvases)
        for index in list(encoders):
            yield Piece(index, chunk.frames.start, encoders.pop(index).finish().pack())

    def _convert(self, output: Output, canvas: Canvas) -> Coded:
        if output.signal not in self._converters:
            conversion = output.signal.conversion(self._job.footage.primaries)
            self._converters[output.signal] = Converter(
                self._device, canvas.size, conversion, probes=output.format.is_video
            )
        return self._converters[output.signal].convert(canvas)

    def _picture_file(self, output: Output, number: int, canvas: Canvas) -> bytes:
        job, signal = self._job, output.signal
        provenance = job.provenance(output, number)
        writer = cast(StillCodec, output.format.coding).writer
        write: Callable[..., bytes] = pkgutil.resolve_name(f"render_farm.delivery.{writer}")
        if not output.format.is_linear:
            coded = self._convert(output, canvas)
            return write(coded, signal, provenance, job.mastering(output, coded.light))
        if signal.primaries == job.footage.primaries:
            pixels = canvas.read()
        else:
            pixels = np.stack(self._convert(output, canvas).planes, axis=-1).view(np.float16)
        return write(pixels, signal, job.delivery.exr_compression, job.clip.fps, number, provenance)
