"""Joins segments and sound into one MP4, QuickTime or WebM file."""

import heapq
import io
import json
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.packet import PacketSideData, packet_sidedata_type_from_literal

from render_farm.core.errors import InputError, RenderFarmError
from render_farm.core.media import file_url
from render_farm.delivery.colour.mastering import Mastering
from render_farm.delivery.provenance import pictures_digest
from render_farm.delivery.settings import Target
from render_farm.delivery.timecode import Timecode
from render_farm.delivery.video.boxes import with_video_entry_boxes
from render_farm.delivery.video.segment import ALPHA_SIDE_DATA, EncodedFrames, VideoTrack, configure
from render_farm.sound.mix import Soundtrack
from render_farm.sound.track import SAMPLE_RATE

_MIN_TIMESCALE, _MAX_TIMESCALE = 10_000, 1 << 30


class Movie(NamedTuple):
    """All that goes into a file but the pictures."""

    track: VideoTrack
    mastering: Mastering | None
    soundtrack: Soundtrack | None
    target: Target
    provenance: str
    timecode: Timecode | None = None

    @property
    def light_boxes(self) -> dict[bytes, bytes]:
        return self.mastering.boxes() if self.mastering else {}


class StreamHeaders(NamedTuple):
    """A bitstream's headers as its encoder wrote them and as the file is to have them, and its light metadata."""

    written: bytes = b""
    fitted: bytes = b""
    light: bytes = b""

    def in_key_frame(self, data: bytes) -> bytes:
        if self.written and self.written in data:
            return data.replace(self.written, self.fitted + self.light, 1)
        return self.light + data


def write_movie(path: Path, movie: Movie, segments: Callable[[], Iterable[EncodedFrames]]) -> None:
    """Holds one segment in memory at a time, and may go through them twice."""
    track, first = movie.track, next(iter(segments()))
    headers, provenance = _survey(movie, first, segments())
    timescale = track.fps.numerator * math.ceil(_MIN_TIMESCALE / track.fps.numerator)
    options = _muxer_options(movie, timescale)
    with av.open(file_url(path), "w", track.codec.container.muxer, container_options=options) as container:
        container.metadata["comment"] = provenance
        if track.codec.container.has_boxes:
            with av.open(io.BytesIO(_template(movie, headers, first)), "r") as template:
                video = _copy_stream(container, template, track, headers)
        else:
            video = _new_stream(container, track)
        video.time_base = Fraction(1, timescale)
        if movie.timecode:
            container.metadata["timecode"] = str(movie.timecode)
        tracks = [_video_packets(video, track, headers, segments())]
        if movie.soundtrack:
            audio: Any = container.add_stream(track.codec.container.audio_encoder, SAMPLE_RATE, layout="stereo")
            audio.bit_rate = movie.target.audio_bits_per_s
            has_no_edit_list = track.codec.container.has_boxes and not movie.target.allows_edit_list
            tracks.append(_audio_packets(audio, movie.soundtrack, starts_at_zero=has_no_edit_list))
        container.start_encoding()
        for packet in heapq.merge(*tracks, key=lambda packet: packet.dts * packet.time_base):
            container.mux(packet)


def _survey(movie: Movie, first: EncodedFrames, segments: Iterable[EncodedFrames]) -> tuple[StreamHeaders, str]:
    """The headers, and the provenance with what only the whole clip can tell."""
    if not (bitstream := movie.track.codec.bitstream):
        return StreamHeaders(), movie.provenance
    light = bitstream.light_messages(movie.light_boxes) if bitstream.light_messages and movie.mastering else b""
    sizes: list[int] = []

    def packets() -> Iterator[bytes]:
        for segment in segments:
            if segment.headers != first.headers:
                raise RenderFarmError(f"the piece of video from frame {len(sizes)} came from an unlike encoder")
            for packet in segment.packets:
                # A byte or two for the muxer's lengths, so that the level holds for the file too.
                sizes.append(len(packet.data) + (len(light) + 8) * packet.is_key + 1)
                yield packet.data

    pictures, facts = pictures_digest(packets()), json.loads(movie.provenance)
    if movie.mastering:
        facts["light"] = {"levels": movie.mastering.light.whole_nits, "pictures": pictures}
    if not (fitted := bitstream.fitted(first.headers, sizes, movie.track.fps)):
        raise InputError("the video's bit rate is beyond the highest level of its codec: choose a lower quality")
    return StreamHeaders(first.headers, fitted, light), json.dumps(facts)


def _muxer_options(movie: Movie, timescale: int) -> dict[str, str]:
    if not movie.track.codec.container.has_boxes:
        return {"fflags": "+bitexact", "cues_to_front": "1"}  # Or its identifiers would be random.
    # A clock that both tracks divide keeps the stated duration exact.
    shared_timescale = math.lcm(timescale, SAMPLE_RATE)
    options = {
        "movflags": "+faststart+write_colr",
        "movie_timescale": str(shared_timescale if shared_timescale < _MAX_TIMESCALE else timescale),
    }
    if not movie.target.allows_edit_list:
        options |= {"use_editlist": "0", "movflags": options["movflags"] + "+negative_cts_offsets"}
    return options


def _template(movie: Movie, headers: StreamHeaders, first: EncodedFrames) -> bytes:
    """A movie of one frame with every tag and box. PyAV can copy those from a file, but cannot set them."""
    track, written = movie.track, io.BytesIO()
    with av.open(written, "w", track.codec.container.muxer) as container:
        if bitstream := track.codec.bitstream:
            data = first.packets[0].data
            bare = (
                data.replace(headers.written, headers.fitted, 1) if headers.written in data else headers.fitted + data
            )
            with av.open(io.BytesIO(bare), "r", bitstream.demuxer) as source:
                video = _copy_stream(container, source, track, headers)
        else:
            video = _new_stream(container, track)
        container.mux(next(_video_packets(video, track, headers, [first])))
    return with_video_entry_boxes(written.getvalue(), movie.light_boxes)


def _new_stream(container: Any, track: VideoTrack) -> Any:
    video = container.add_stream(track.codec.encoder, track.fps)
    configure(video.codec_context, track)
    return video


def _copy_stream(container: Any, source: Any, track: VideoTrack, headers: StreamHeaders) -> Any:
    video = container.add_stream_from_template(source.streams.video[0], opaque=True)
    video.codec_context.codec_tag, video.codec_context.framerate = track.codec.tag, track.fps
    if headers.fitted:
        # Start codes here tell the muxer that the packets have them too, and must be rewritten.
        video.codec_context.extradata = headers.fitted + headers.light
    return video


def _video_packets(
    video: Any, track: VideoTrack, headers: StreamHeaders, segments: Iterable[EncodedFrames]
) -> Iterator[Any]:
    start = 0
    for segment in segments:
        for index, (frame, is_key, data, alpha) in enumerate(segment.packets):
            packet = av.Packet(headers.in_key_frame(data) if is_key else data)
            packet.stream, packet.time_base, packet.is_keyframe = video, 1 / track.fps, is_key
            # The encoders' own decoding times are garbage for one or two frames.
            packet.pts, packet.dts, packet.duration = start + frame, start + index - track.codec.reorder_frames, 1
            if alpha:
                side_data = PacketSideData(packet_sidedata_type_from_literal(ALPHA_SIDE_DATA), len(alpha))  # type: ignore
                side_data.update(alpha)
                packet.set_sidedata(side_data)
            yield packet
        start += len(segment.packets)


def _audio_packets(audio: Any, soundtrack: Soundtrack, *, starts_at_zero: bool) -> Iterator[Any]:
    """AAC starts with a packet before time 0, which the first 21 ms cannot be decoded without.

    Only an edit list can hide it. With none, it is left out if those are silent, and else played, 21 ms late as all
    the sound then is.
    """
    first_heard = math.inf

    def frames() -> Iterator[av.AudioFrame | None]:
        nonlocal first_heard
        at = 0
        for block in soundtrack.blocks():
            if first_heard > at and block.any():
                first_heard = at + int(block.any(axis=0).argmax())
            frame = av.AudioFrame.from_ndarray(block, "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), at
            at += frame.samples
            yield frame
        yield None

    delay = 0
    for packet in (packet for frame in frames() for packet in audio.encode(frame)):
        if starts_at_zero and packet.pts < 0:
            if first_heard >= -packet.pts:
                continue
            delay = max(delay, -packet.pts)
        packet.pts, packet.dts = packet.pts + delay, packet.dts + delay
        yield packet
