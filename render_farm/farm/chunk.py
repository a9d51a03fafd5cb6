"""A render is a list of chunks. Each seeks for itself and gives bytes, so it needs no disk and can run anywhere."""

import functools
import math
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from render_farm.core.arrays import F16
from render_farm.core.picture import Range
from render_farm.delivery.codecs import Encoding, StillCodec
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.fitting import best_that_fits
from render_farm.farm.job import Job, Output
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.convert.converter import Coded, Converter
from render_farm.gpu.device import Device

if TYPE_CHECKING:
    from render_farm.delivery.video.segment import SegmentEncoder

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


class _Cuts(Sequence[range]):
    """Worked out when asked for, since a day of frames has half a million."""

    def __init__(self, frames: range, length: int) -> None:
        self._starts, self._stop = frames[::length], frames.stop

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: int) -> range:  # type: ignore[override]
        return range(start := self._starts[index], min(start + self._starts.step, self._stop))


def cuts(job: Job) -> Sequence[range]:
    """Depends on the job alone, since the cuts decide a video's bytes."""
    length = _PICTURES_CHUNK_FRAMES
    if any((track := job.chunks_track(output)) and not track.codec.is_intra for output in job.outputs):
        length = min(_VIDEO_CHUNK_FRAMES, math.ceil(_VIDEO_CHUNK_S * job.clip.fps))
    return _Cuts(job.clip.frames, length)


def delivered_bytes(job: Job, output: Output, piece: bytes) -> int:
    """About what a piece adds to its file. For one that is encoded whole, no more than this."""
    if not output.format.is_video:
        return len(piece)
    from render_farm.delivery.video.segment import VideoSegment

    packets = VideoSegment.unpack(piece).frames.packets
    size, max_bytes = sum(len(packet.data) + len(packet.alpha) for packet in packets), job.delivery.max_bytes
    return size if max_bytes is None else min(size, max_bytes * len(packets) // len(output.frames))


class ChunkRenderer:
    """Runs chunks of one job on one thread, and keeps the simulation and the device's buffers from one to the next."""

    def __init__(self, job: Job, device: Device, encoder_threads: int) -> None:
        self._job, self._device, self._encoder_threads = job, device, encoder_threads
        self._shoot = job.footage.open(device)
        self._passes = {name: footage.open(device) for name, footage in job.passes.items()}
        self._converters: dict[tuple[Signal, bool], Converter] = {}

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
            index: self._segment_encoder(output)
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

    def _segment_encoder(self, output: Output) -> "SegmentEncoder":
        from render_farm.delivery.video.segment import SegmentEncoder

        if (track := self._job.chunks_track(output)) and self._job.delivery.encoder:
            from render_farm.delivery.video.hardware import admit

            admit(track)  # This may be another machine than the one that made the plan.
        return SegmentEncoder(track, self._encoder_threads)

    def _convert(self, output: Output, canvas: Canvas) -> Coded:
        if (key := (output.signal, output.format.is_video)) not in self._converters:
            conversion = output.signal.conversion(self._job.footage.primaries)
            self._converters[key] = Converter(self._device, canvas.size, conversion, probes=output.format.is_video)
        return self._converters[key].convert(canvas)

    def _picture_file(self, output: Output, number: int, canvas: Canvas) -> bytes:
        job, signal, codec = self._job, output.signal, cast(StillCodec, output.format.codec)
        provenance, delivery = job.provenance(output, number), job.delivery
        write: Callable[..., bytes] = pkgutil.resolve_name(f"render_farm.delivery.{codec.writer}")
        if output.format.is_linear:
            time_s, counted = job.clip.time_of(number), (delivery.first_frame or 0) + number
            layers = {
                name: self._linear(output, draw(number, time_s, output.range)) for name, draw in self._passes.items()
            }
            pixels = self._linear(output, canvas)
            return write(
                pixels,
                signal,
                delivery.exr_compression,
                job.clip.fps,
                counted,
                provenance,
                job.timecode(number),
                layers,
            )
        coded = self._convert(output, canvas)
        encode = functools.partial(write, coded, signal, provenance, job.mastering(output, coded.light))
        if delivery.max_bytes is None or not codec.rates:
            return encode(job.encoding(output))
        return best_that_fits(
            codec.rates, lambda rate: encode(Encoding("", rate)), delivery.max_bytes, output.path_of(number)
        )

    def _linear(self, output: Output, canvas: Canvas) -> F16:
        if output.signal.primaries == self._job.footage.primaries:
            return canvas.read()
        return np.stack(self._convert(output, canvas).planes, axis=-1).view(np.float16)
