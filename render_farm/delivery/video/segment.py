"""Encodes a run of frames as a closed piece of video, which joins to others without a second encode."""

import itertools
import json
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, cast

import av
import numpy as np
from av.codec.context import Flags
from av.video.codeccontext import VideoCodecContext

from render_farm.core.arrays import Array
from render_farm.core.errors import MachineError
from render_farm.core.picture import Size
from render_farm.delivery.codecs import Encoding, VideoCodec
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.deflate import deflate, inflate
from render_farm.delivery.video.av_frames import plane_rows, tag
from render_farm.delivery.video.content import Content, ContentMeter
from render_farm.gpu.convert.converter import Coded, LightLevels

ALPHA_SIDE_DATA: "av.packet.PktSideDataT" = "matroska_block_additional"

# Each change of encoder costs a key frame, so it takes a wide gap that lasts.
_UNLIKE_QP, _SETTLING_FRAMES, _MOST_CHANGES = 3, 4, 2


class VideoTrack(NamedTuple):
    """What a video track is."""

    codec: VideoCodec
    signal: Signal
    size: Size
    fps: Fraction
    encoding: Encoding

    @property
    def pixel_format(self) -> str:
        signal = self.signal
        return f"yuv{'a' * signal.has_alpha}{signal.layout}p{'10le' if signal.bits == 10 else ''}"


class Packet(NamedTuple):
    """`frame` counts from the start of the segment. `alpha` is for a codec that encodes it apart."""

    frame: int
    is_key: bool
    data: bytes
    alpha: bytes = b""


class EncodedFrames(NamedTuple):
    """Packets in decoding order, one for each frame."""

    headers: bytes
    packets: list[Packet]


class VideoSegment(NamedTuple):
    """Frames, and what was measured in them."""

    frames: EncodedFrames
    light: LightLevels
    probes: list[bytes]  # The bits that each frame changes, deflated. Flashes may straddle segments.

    def pack(self) -> bytes:
        """A line of JSON, then each frame's probes and packet."""
        headers, packets = self.frames
        parts = [part for probes, packet in zip(self.probes, packets, strict=True) for part in (probes, *packet[2:])]
        index, light = [packet[:2] for packet in packets], [str(nits) for nits in self.light]
        return b"".join([json.dumps([headers.hex(), index, light, list(map(len, parts))]).encode(), b"\n", *parts])

    @classmethod
    def unpack(cls, packed: bytes) -> "VideoSegment":
        head_end = packed.index(b"\n")
        headers, index, light, sizes = json.loads(packed[:head_end])
        starts = itertools.accumulate(sizes, initial=head_end + 1)
        parts = [packed[start:end] for start, end in itertools.pairwise(starts)]
        packets = [Packet(frame, is_key, *parts[3 * at + 1 : 3 * at + 3]) for at, (frame, is_key) in enumerate(index)]
        return cls(EncodedFrames(bytes.fromhex(headers), packets), LightLevels(*map(Fraction, light)), parts[::3])

    def each_frames_probes(self) -> Iterator[Array]:
        changes = (inflate(deflated, "<u2").reshape(3, -1) for deflated in self.probes)
        return (bits.view("<f2") for bits in itertools.accumulate(changes, np.bitwise_xor))


def configure(context: VideoCodecContext, track: VideoTrack, threads: int = 1) -> None:
    """Sets up an encoder. `threads` changes no byte."""
    context.width, context.height = track.size
    offered = [format.name for format in context.codec.video_formats or ()]
    # Hardware takes the same samples with the two chroma planes interleaved.
    interleaved = "p010le" if track.signal.bits == 10 else "nv12"
    context.pix_fmt = track.pixel_format if track.pixel_format in offered or not offered else interleaved
    context.time_base, context.framerate = 1 / track.fps, track.fps
    context.flags |= Flags.global_header
    context.sample_aspect_ratio = Fraction(1)
    tag(context, track.signal)
    siting = {"chroma_sample_location": str(track.signal.chroma_siting)} if track.signal.chroma_siting else {}
    context.options = {**track.codec.options(track, threads), **siting}


class FrameEncoder:
    """Takes frames in order. The encoder works on its own threads, and holds `add` back only when it is full.

    Where the settings depend on the content, the first frame waits for the second. If the content then turns into
    something far finer or coarser, as after a fade or a cut, a new encoder takes over with a key frame.
    """

    def __init__(self, track: VideoTrack, threads: int) -> None:
        self._track, self._threads = track, threads
        self._meter = ContentMeter(track.signal.bits) if track.encoding.by_content else None
        self._context: VideoCodecContext | None = None
        self._frame = av.VideoFrame(*track.size, track.pixel_format)
        tag(self._frame, track.signal)
        self._content: Content = "sparks"
        self._count = self._unlike_frames = self._changes = 0
        self._extradata = b""
        self._packets: list[Packet] = []

    def add(self, planes: Sequence[Array]) -> None:
        signal, content = self._track.signal, self._meter and self._meter.add(planes[0])
        if self._meter and self._count == 1:
            self._content = content or self._content
            self._encode(self._frame)
        elif content:
            self._follow(content)
        if signal.has_alpha and signal.layout == "420":
            planes = (planes[0], *_subsampled(planes[1:3], planes[3]), planes[3])
        self._frame.make_writable()  # Which copies nothing unless the encoder still holds the last frame.
        for index, plane in enumerate(planes):
            plane_rows(self._frame, index, "<u2" if signal.bits > 8 else "u1")[:] = plane
        self._frame.pts = self._count
        self._count += 1
        if self._count > 1 or not self._meter:
            self._encode(self._frame)

    def finish(self) -> EncodedFrames:
        if not self._context:
            self._encode(self._frame)
        self._encode(None)
        bitstream = self._track.codec.bitstream
        headers = bitstream.headers_of(self._extradata, self._packets[0].data) if bitstream else b""
        return EncodedFrames(headers, self._packets)

    def _follow(self, content: Content) -> None:
        by_content = self._track.encoding.for_content
        is_unlike = abs(by_content(content).number("qp") - by_content(self._content).number("qp")) >= _UNLIKE_QP
        self._unlike_frames = self._unlike_frames + 1 if is_unlike else 0
        if self._unlike_frames == _SETTLING_FRAMES and self._changes < _MOST_CHANGES:
            self._encode(None)
            self._context, self._content, self._unlike_frames, self._changes = None, content, 0, self._changes + 1

    def _encode(self, frame: av.VideoFrame | None) -> None:
        track = self._track
        if not self._context:
            self._context = cast(VideoCodecContext, av.CodecContext.create(track.codec.encoder, "w"))
            configure(self._context, track._replace(encoding=track.encoding.for_content(self._content)), self._threads)
        try:
            packets = self._context.encode(frame)
        except av.FFmpegError as error:
            raise MachineError(f"the encoder {track.codec.encoder} failed: {error.strerror}") from None
        self._extradata = self._context.extradata or b""
        for packet in packets:
            alpha = bytes(packet.get_sidedata(ALPHA_SIDE_DATA)) if packet.has_sidedata(ALPHA_SIDE_DATA) else b""
            self._packets.append(Packet(cast(int, packet.pts), packet.is_keyframe, bytes(packet), alpha))


def _subsampled(chroma: Sequence[Array], alpha: Array) -> list[Array]:
    """4:2:0, sited on the left. Colour counts by its alpha, or the clear pixels beside an edge would turn it grey."""

    def filtered(plane: Array) -> Array:
        rows = plane[0::2] + plane[1::2]
        sums: Array = 2 * rows[:, 0::2] + rows[:, 1::2]
        sums[:, 0] += rows[:, 0]
        sums[:, 1:] += rows[:, 1:-1:2]
        return sums

    weights = alpha.astype(np.uint32) * 16 + 1
    total = filtered(weights)
    return [(filtered(plane * weights) + total // 2) // total for plane in chroma]


class FrameKeeper:
    """Keeps frames without loss, for a file that can be encoded only once all of them are known."""

    def __init__(self) -> None:
        self._shapes: list[tuple[int, ...]] = []
        self._packets: list[Packet] = []

    def add(self, planes: Sequence[Array]) -> None:
        self._shapes = [plane.shape for plane in planes]
        steps = (np.diff(plane, axis=1, prepend=np.uint16(0)).astype("<u2", copy=False) for plane in planes)
        self._packets.append(Packet(len(self._packets), True, deflate(step.view(np.uint8) for step in steps)))

    def finish(self) -> EncodedFrames:
        return EncodedFrames(json.dumps(self._shapes).encode(), self._packets)

    @staticmethod
    def planes_in(kept: EncodedFrames) -> Iterator[list[Array]]:
        shapes = json.loads(kept.headers)
        ends = list(itertools.accumulate(rows * columns for rows, columns in shapes[:-1]))
        for packet in kept.packets:
            steps = zip(np.split(inflate(packet.data, "<u2"), ends), shapes, strict=True)
            yield [step.reshape(shape).cumsum(axis=1, dtype=np.uint16) for step, shape in steps]


class SegmentEncoder:
    """With no track, the frames are only kept."""

    def __init__(self, track: VideoTrack | None, threads: int) -> None:
        self._encoder = FrameEncoder(track, threads) if track else FrameKeeper()
        self._light = LightLevels()
        self._probes: list[bytes] = []
        self._last_bits: Array = np.zeros(1, np.uint16)

    def add(self, coded: Coded) -> None:
        # First, since prores_ks takes twice as long when it follows ISA-L on a thread (seen on an AMD EPYC).
        self._encoder.add(coded.planes)
        self._light = self._light.merged(coded.light)
        bits = cast(Array, coded.probes).view(np.uint16)
        self._probes.append(deflate([(bits ^ self._last_bits).view(np.uint8)]))
        self._last_bits = bits

    def finish(self) -> VideoSegment:
        return VideoSegment(self._encoder.finish(), self._light, self._probes)
