"""Joins segments and music into one MP4 or QuickTime file."""

import heapq
import io
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import av

from render_farm.core.errors import RenderFarmError
from render_farm.delivery.colour.mastering import Mastering
from render_farm.delivery.settings import Target
from render_farm.delivery.video.boxes import with_video_entry_boxes
from render_farm.delivery.video.local_media import file_url
from render_farm.delivery.video.music import SAMPLE_RATE, Soundtrack
from render_farm.delivery.video.segment import VideoSegment, VideoTrack, configure

# How far B-frames can run ahead. The encoders' own decoding times are garbage for one or two frames.
_REORDER_FRAMES = 2
_MIN_TIMESCALE, _MAX_TIMESCALE = 10_000, 1 << 30


class Movie(NamedTuple):
    """All that goes into a file but the pictures."""

    stream: VideoTrack
    mastering: Mastering | None
    soundtrack: Soundtrack | None
    target: Target
    provenance: str


def write_movie(path: Path, movie: Movie, segments: Iterable[VideoSegment]) -> None:
    """Holds one segment in memory at a time."""
    first = next(segments := iter(segments))
    fps = movie.stream.fps
    timescale = fps.numerator * math.ceil(_MIN_TIMESCALE / fps.numerator)
    # A clock that both tracks divide keeps the stated duration exact.
    shared_timescale = math.lcm(timescale, SAMPLE_RATE)
    options = {
        "movflags": "+faststart+write_colr",
        "movie_timescale": str(shared_timescale if shared_timescale < _MAX_TIMESCALE else timescale),
    }
    if not movie.target.allows_edit_list:
        options |= {"use_editlist": "0", "movflags": options["movflags"] + "+negative_cts_offsets"}
    with (
        av.open(io.BytesIO(_template(movie, first)), "r") as template,
        av.open(file_url(path), "w", movie.stream.coding.container, container_options=options) as container,
    ):
        container.metadata["comment"] = movie.provenance
        video = _copy_stream(container, template, movie, first)
        video.time_base = Fraction(1, timescale)
        tracks = [_video_packets(video, movie, chain([first], segments), first.extradata)]
        if movie.soundtrack:
            tracks.append(_audio_packets(_add_audio(container, movie), movie.soundtrack, movie.target))
        container.start_encoding()
        for packet in heapq.merge(*tracks, key=lambda packet: packet.dts * packet.time_base):
            container.mux(packet)


def _template(movie: Movie, first: VideoSegment) -> bytes:
    """A movie of one frame with every tag and box. PyAV can copy those from a file, but cannot set them."""
    written = io.BytesIO()
    with av.open(written, "w", movie.stream.coding.container) as container:
        video: Any
        if movie.stream.coding.is_intra:
            video = container.add_stream(movie.stream.coding.encoder, movie.stream.fps)
            configure(video.codec_context, movie.stream)
        else:
            with av.open(io.BytesIO(first.extradata + first.packets[0].data), "r", movie.stream.codec) as bare:
                video = _copy_stream(container, bare, movie, first)
        container.mux(next(_video_packets(video, movie, [first], first.extradata)))
    return with_video_entry_boxes(written.getvalue(), movie.mastering.boxes() if movie.mastering else {})


def _copy_stream(container: Any, source: Any, movie: Movie, first: VideoSegment) -> Any:
    video = container.add_stream_from_template(source.streams.video[0], opaque=True)
    video.codec_context.codec_tag = movie.stream.coding.tag
    if not movie.stream.coding.is_intra:
        # Start codes here tell the muxer that the packets have them too, and must be rewritten.
        video.codec_context.extradata = first.extradata + _light_messages(movie)
    return video


def _light_messages(movie: Movie) -> bytes:
    return movie.mastering.messages(movie.stream.coding.light_syntax) if movie.mastering else b""


def _video_packets(video: Any, movie: Movie, segments: Iterable[VideoSegment], extradata: bytes) -> Iterator[Any]:
    messages, start = _light_messages(movie), 0
    delay = 0 if movie.stream.coding.is_intra else _REORDER_FRAMES
    for segment in segments:
        if segment.extradata != extradata:
            raise RenderFarmError(f"the piece of video from frame {start} came from an unlike encoder")
        for index, (frame, is_key, data) in enumerate(segment.packets):
            packet = av.Packet(messages + data if is_key else data)
            packet.stream, packet.time_base, packet.is_keyframe = video, 1 / movie.stream.fps, is_key
            packet.pts, packet.dts, packet.duration = start + frame, start + index - delay, 1
            yield packet
        start += len(segment.packets)


def _add_audio(container: Any, movie: Movie) -> Any:
    if movie.stream.coding.container == "mov":
        return container.add_stream("pcm_s24le", SAMPLE_RATE, layout="stereo")
    return container.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=movie.target.audio_bits_per_s)


def _audio_packets(audio: Any, soundtrack: Soundtrack, target: Target) -> Iterator[Any]:
    def frames() -> Iterator[av.AudioFrame | None]:
        at = 0
        for block in soundtrack.blocks():
            frame = av.AudioFrame.from_ndarray(block, "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), at
            at += frame.samples
            yield frame
        yield None

    packets = (packet for frame in frames() for packet in audio.encode(frame))
    # AAC starts with a packet before time 0. Only an edit list can hide it; played, it would make the music late.
    return (packet for packet in packets if packet.pts >= 0 or target.allows_edit_list)
