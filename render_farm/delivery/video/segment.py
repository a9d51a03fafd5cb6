"""Encodes a run of frames as a closed piece of video, which joins to others without a second encode."""

import itertools
import json
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, cast

import av
import numpy as np
from av.codec.context import Flags
from av.video.codeccontext import VideoCodecContext

from render_farm.core.arrays import Array
from render_farm.core.picture import Size
from render_farm.delivery.codecs import Encoding, VideoCodec
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.deflate import deflate, inflate
from render_farm.delivery.formats import VIDEO_CODECS
from render_farm.delivery.video.av_frames import plane_rows, tag
from render_farm.gpu.convert.converter import Coded, LightLevels

ENCODERS = {name: codec.encoder for name, codec in VIDEO_CODECS.items()}


class VideoTrack(NamedTuple):
    """What a video track is."""

    codec: str
    signal: Signal
    size: Size
    fps: Fraction
    encoding: Encoding

    @property
    def coding(self) -> VideoCodec:
        return VIDEO_CODECS[self.codec]

    @property
    def pixel_format(self) -> str:
        signal = self.signal
        return f"yuv{'a' * signal.has_alpha}{signal.layout}p{'10le' if signal.bits == 10 else ''}"


class Packet(NamedTuple):
    """`frame` counts from the start of the segment."""

    frame: int
    is_key: bool
    data: bytes


class VideoSegment(NamedTuple):
    """Packets in decoding order, one for each frame, and the light that was measured in them."""

    extradata: bytes
    packets: list[Packet]
    light: LightLevels
    probes: list[bytes]  # Each frame's, deflated, so that flashes which straddle segments are found at the join.

    def pack(self) -> bytes:
        """A line of JSON, then the probes and the packets."""
        parts = [*self.probes, *(packet.data for packet in self.packets)]
        index = [(packet.frame, packet.is_key) for packet in self.packets]
        head = json.dumps([self.extradata.hex(), index, [str(nits) for nits in self.light], list(map(len, parts))])
        return b"".join([head.encode(), b"\n", *parts])

    @classmethod
    def unpack(cls, packed: bytes) -> "VideoSegment":
        head_end = packed.index(b"\n")
        extradata, index, light, sizes = json.loads(packed[:head_end])
        starts = itertools.accumulate(sizes, initial=head_end + 1)
        parts = [packed[start:end] for start, end in itertools.pairwise(starts)]
        packets = [Packet(*entry, data) for entry, data in zip(index, parts[len(index) :], strict=True)]  # type: ignore
        return cls(bytes.fromhex(extradata), packets, LightLevels(*map(Fraction, light)), parts[: len(index)])

    def each_frames_probes(self) -> Iterator[Array]:
        return (inflate(deflated, "<f2").reshape(3, -1) for deflated in self.probes)


def configure(context: VideoCodecContext, stream: VideoTrack, threads: int = 1, is_filled: bool = False) -> None:
    """Sets up an encoder. `threads` changes no byte."""
    signal = stream.signal
    context.width, context.height = stream.size
    context.pix_fmt = stream.pixel_format
    context.time_base, context.framerate = 1 / stream.fps, stream.fps
    context.flags |= Flags.global_header
    context.sample_aspect_ratio = Fraction(1)
    tag(context, signal)
    preset, parameters, when_filled = stream.encoding
    if is_filled and when_filled:
        parameters += f":{when_filled}"
    siting = {"chroma_sample_location": signal.chroma_siting} if signal.chroma_siting else {}
    context.options = {**stream.coding.options(preset, parameters, stream.size, signal.has_alpha, threads), **siting}


class SegmentEncoder:
    """Takes frames in order. The encoder works on its own threads, and holds `add` back only when it is full."""

    def __init__(self, stream: VideoTrack, threads: int) -> None:
        self._context = cast(VideoCodecContext, av.CodecContext.create(stream.coding.encoder, "w"))
        self._stream, self._threads = stream, threads
        # Each of these encoders has copied or finished a frame by the time that `encode` returns, so one is enough.
        self._frame = av.VideoFrame(*stream.size, stream.pixel_format)
        tag(self._frame, stream.signal)
        dtype = "<u2" if stream.signal.bits > 8 else "u1"
        self._planes = [plane_rows(self._frame, index, dtype) for index in range(len(self._frame.planes))]
        self._count = 0
        self._packets: list[Packet] = []
        self._light = LightLevels()
        self._probes: list[bytes] = []

    def add(self, coded: Coded) -> None:
        if not self._count:  # The encoder opens with its first frame.
            is_lit = coded.planes[0][::8, ::8] > 16 << (self._stream.signal.bits - 8)
            configure(self._context, self._stream, self._threads, 2 * int(is_lit.sum()) > is_lit.size)
        for rows, plane in zip(self._planes, coded.planes, strict=True):
            rows[:] = plane
        self._light = self._light.merged(coded.light)
        self._probes.append(deflate([cast(Array, coded.probes).view(np.uint8)]))
        self._frame.pts = self._count
        self._count += 1
        self._encode(self._frame)

    def finish(self) -> VideoSegment:
        self._encode(None)
        return VideoSegment(self._context.extradata or b"", self._packets, self._light, self._probes)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._context.encode(frame):
            self._packets.append(Packet(cast(int, packet.pts), packet.is_keyframe, bytes(packet)))
