"""Finds the frame that footage shows at a time. It is the same whichever times were asked for before."""

import contextlib
import functools
import itertools
import math
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import av
from av.container import InputContainer

from render_farm.core.errors import InputError
from render_farm.core.media import open_media
from render_farm.drawing.footage import Planes
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.layers.video.files import StreamedAsset, StreamedFile
from render_farm.layers.video.planes import UNSPECIFIED, orientation_of, planes_of

# Damage stops a decoder, and none of them takes a short cut that differs by CPU.
_DECODING = {"err_detect": "crccheck+explode", "flags": "+bitexact", "idct": "simple"}
_THREADS = 3
# These name other files, whose content no key would hold.
_PLAYLISTS = ("concat", "dash", "hls", "imf")
_PROFILED = ("PNG", "JPEG", "TIFF", "WEBP")
# Decoding on is quicker than seeking, up to about here.
_LEAST_SEEK_S = 2
# The length that a file states may be out by a rounding, or by a last frame of no stated length.
_END_SLACK_S = Fraction(1, 10)


class FootageFacts(NamedTuple):
    """What the first frame and the container say."""

    shape: tuple[float, float]  # Width and height as it is shown, in square pixels.
    orientation: Affine
    tags: dict[str, int]
    first_tick: int  # The first frame's timestamp.
    length_s: Fraction  # Of a sequence, at a frame a second.
    has_audio: bool = False
    are_pictures: bool = False  # A sequence, or one picture.


@contextlib.contextmanager
def blame(name: str, time_s: Fraction) -> Iterator[None]:
    try:
        yield
    except (InputError, av.FFmpegError) as error:
        cause = error if isinstance(error, InputError) else f"it does not decode ({error.strerror})"
        raise InputError(f"cannot show {name} at {float(time_s):.3f} s: {cause}") from None


@functools.lru_cache(64)
def facts_of(asset: StreamedAsset) -> FootageFacts:
    with blame(asset.name, Fraction(0)), _open(asset.files[0]) as container:
        stream, tags = _stream(container), _tags(container)
        if (frame := next(_decoded(container, tags), None)) is None:
            raise InputError("none of it decodes")
        planes_of(frame)
        # Reading the side data of a PNG that has a profile makes PyAV 18 free its name twice, and crash.
        turn = IDENTITY if stream.codec_context.name in ("png", "apng") else orientation_of(frame)
        width = frame.width * float(stream.sample_aspect_ratio or 1)
        shape = (width, frame.height) if turn.a else (frame.height, width)
        if asset.is_sequence or container.format.name.endswith(("_pipe", "image2")):
            return FootageFacts(shape, turn, tags, 0, Fraction(len(asset.files)), are_pictures=True)
        if frame.pts is None:
            raise InputError("it has no timestamps: put it in a container, such as MP4")
        length_s = max(_end_s(asset.files[0]) - frame.pts * _tick_s(stream), _tick_s(stream))
        return FootageFacts(shape, turn, tags, frame.pts, length_s, bool(container.streams.audio))


def _open(file: StreamedFile) -> InputContainer:
    file.check()
    container = open_media(file.path)
    if container.format.name in _PLAYLISTS:
        container.close()
        raise InputError("it is a playlist: name the footage itself")
    return container


def _stream(container: InputContainer) -> av.VideoStream:
    """Cover art is no footage."""
    for stream in container.streams.video:
        if not stream.disposition & av.stream.Disposition.attached_pic:
            if stream.codec_context is None:
                raise InputError("FFmpeg has no decoder for it")
            return stream
    raise InputError("it holds no video")


def _tick_s(stream: av.stream.Stream) -> Fraction:
    return Fraction(stream.time_base or 1)


def _end_s(file: StreamedFile) -> Fraction:
    """Where the video ends, on the container's clock. A file that is cut off still has the end that it should have."""
    with _open(file) as container:
        stream = _stream(container)
        ends_s, stated_s = {stream.index: Fraction(0)}, Fraction(container.duration or 0, av.time_base)
        is_counted = _is_counted(container)
        if stream.duration and container.format.name.startswith("mov"):
            # It has an index, so only its last frames need be read.
            ends_s[stream.index] = ((stream.start_time or 0) + stream.duration) * _tick_s(stream)
            stated_s = Fraction(0)
            with contextlib.suppress(av.FFmpegError):
                container.seek((stream.start_time or 0) + stream.duration, stream=stream)
        with contextlib.suppress(av.FFmpegError):
            for packet in _packets(container, *container.streams):
                tick = packet.dts if packet.pts is None or is_counted else packet.pts
                if tick is not None and not packet.is_discard:
                    end_s = (tick + (packet.duration or 0)) * _tick_s(packet.stream)
                    ends_s[packet.stream.index] = max(end_s, ends_s.get(packet.stream.index, end_s))
        # MPEG's streams state no length: FFmpeg estimates one.
        is_cut = stated_s > max(ends_s.values()) + _END_SLACK_S and not container.format.name.startswith("mpeg")
        return stated_s if is_cut else ends_s[stream.index]


def _tags(container: InputContainer) -> dict[str, int]:
    """The container's, which count where a frame has none. They must be read before a decoder overwrites them."""
    decoder = _stream(container).codec_context
    return {name: getattr(decoder, name) for name in ("colorspace", "color_primaries", "color_trc")}


def _is_counted(container: InputContainer) -> bool:
    """These store no time at which to show most frames. They are read from the start, and frames take times in turn."""
    decoder = _stream(container).codec_context
    return container.format.name == "mpeg" or (container.format.name == "avi" and decoder.name in ("h264", "hevc"))


def _packets(container: InputContainer, *streams: av.stream.Stream) -> "Iterator[av.Packet[Any]]":
    """A program stream stamps only some frames, and FFmpeg's guesses at the others can be out."""
    video, tick = _stream(container).index, 0
    for packet in container.demux(*streams):
        if container.format.name == "mpeg" and packet.stream.index == video:
            packet.dts, tick = tick, tick + (packet.duration or 0)
        yield packet


def _decoded(container: InputContainer, tags: dict[str, int]) -> Iterator[av.VideoFrame]:
    """From the next keyframe on, less the frames that lean on an earlier one."""
    stream = _stream(container)
    decoder, order = stream.codec_context, deque[int | None]()
    decoder.options, decoder.thread_type, decoder.thread_count = dict(_DECODING), "AUTO", _THREADS
    if any(name.lower() == "alpha_mode" and value == "1" for name, value in stream.metadata.items()):
        # FFmpeg's own decoders of VP8 and VP9 pass over WebM's alpha.
        decoder = av.CodecContext.create("libvpx" if decoder.name == "vp8" else "libvpx-vp9", "r")
    packets = itertools.dropwhile(lambda packet: packet.size and not packet.is_keyframe, _packets(container, stream))
    first_tick, is_counted = None, _is_counted(container)
    for index, packet in enumerate(packets):
        if index == 0:
            first_tick = packet.pts
        if is_counted:
            order.append(packet.dts)
        # What came before the damage can still be shown.
        for frame in decoder.decode(None if packet.is_corrupt or not packet.size else packet):
            if frame.is_corrupt:
                raise InputError("it is damaged there")
            if is_counted:
                frame.pts, first_tick = order.popleft(), None
            for name, code in tags.items():
                if getattr(frame, name) == UNSPECIFIED:
                    setattr(frame, name, code)
            if frame.pts is None or first_tick is None or frame.pts >= first_tick:
                yield frame
        if packet.is_corrupt:
            raise InputError("it is cut off or damaged there")


class MovieReader:
    """Holds the frame that is shown and the one after it, whose time says how long the first lasts."""

    def __init__(self, asset: StreamedAsset, facts: FootageFacts) -> None:
        self._asset, self._facts = asset, facts
        self._container: InputContainer | None = None
        self._shown: av.VideoFrame | None = None
        self._next: av.VideoFrame | Exception | None = None
        self._planes: Planes | None = None
        # A shutter goes over the same moments for each range, which would otherwise seek back in every frame.
        self._recent = deque[tuple[range, Planes]](maxlen=3)

    def at(self, time_s: Fraction) -> Planes:
        """The last frame that starts by then, counted from the first."""
        with blame(self._asset.name, time_s):
            try:
                return self._find(time_s)
            except BaseException:
                self._shown = None
                raise

    def _find(self, time_s: Fraction) -> Planes:
        self._container = self._container or _open(self._asset.files[0])
        tick_s = _tick_s(_stream(self._container))
        # Timestamps are rounded to ticks, which in Matroska are milliseconds.
        tick = self._facts.first_tick + math.floor((time_s + min(tick_s / 2, Fraction(1, 1000))) / tick_s)
        if recent := next((planes for ticks, planes in self._recent if tick in ticks), None):
            return recent
        if self._shown is None or tick < _tick_of(self._shown) or self._is_far(tick, tick_s):
            self._seek(tick, tick_s)
        try:
            self._decode_to(tick, tick_s)
        except (InputError, av.FFmpegError):
            # The damage may lie before the keyframe that this frame needs.
            self._asset.files[0].check()
            self._seek(tick, tick_s)
            self._decode_to(tick, tick_s)
        if self._planes is None:
            self._asset.files[0].check()
            assert self._shown is not None
            self._planes = planes_of(self._shown)
            if isinstance(self._next, av.VideoFrame):
                self._recent.append((range(_tick_of(self._shown), _tick_of(self._next)), self._planes))
        return self._planes

    def _is_far(self, tick: int, tick_s: Fraction) -> bool:
        if self._container is None or _is_counted(self._container):
            return False
        return isinstance(self._next, av.VideoFrame) and (tick - _tick_of(self._next)) * tick_s > _LEAST_SEEK_S

    def _decode_to(self, tick: int, tick_s: Fraction) -> None:
        while isinstance(self._next, av.VideoFrame) and _tick_of(self._next) <= tick:
            self._advance()
        assert self._shown is not None
        end = _tick_of(self._shown) + max(self._shown.duration, 1)
        if isinstance(self._next, Exception) and tick >= end:
            raise self._next
        stops_s = (end - self._facts.first_tick) * tick_s
        if self._next is None and tick >= end and stops_s < self._facts.length_s - _END_SLACK_S:
            raise InputError(f"it is cut off at {float(stops_s):.3f} s, of {float(self._facts.length_s):.3f} s")

    def _advance(self) -> None:
        assert not isinstance(self._next, Exception)
        self._shown, self._planes = self._next, None
        try:
            self._next = next(self._frames, None)
        except (InputError, av.FFmpegError) as error:
            self._next = error

    def _seek(self, tick: int, tick_s: Fraction) -> None:
        """Some containers land late, so it tries further and further back, and at last from the start."""
        for back_s in itertools.chain([0], (1 << power for power in itertools.count())):
            target = tick - math.ceil(back_s / tick_s)
            assert self._container is not None
            self._container.close()
            self._container = _open(self._asset.files[0])  # Some decoders keep a picture through a seek.
            if not (is_start := target <= self._facts.first_tick or _is_counted(self._container)):
                try:
                    self._container.seek(target, stream=_stream(self._container))
                except av.FFmpegError:
                    continue
            self._frames, self._next = _decoded(self._container, self._facts.tags), None
            self._advance()
            if isinstance(self._next, av.VideoFrame) and _tick_of(self._next) <= tick:
                return self._advance()
            if is_start:
                raise InputError("none of it decodes")


def _tick_of(frame: av.VideoFrame) -> int:
    if frame.pts is None:
        raise InputError("a frame has no timestamp")
    return frame.pts


class SequenceReader:
    def __init__(self, asset: StreamedAsset, fps: Fraction) -> None:
        self._asset, self._fps = asset, fps
        self._read = functools.lru_cache(1)(_read_picture)

    def at(self, time_s: Fraction) -> Planes:
        file = self._asset.files[math.floor(time_s * self._fps)]
        with blame(str(file.path), time_s):
            return self._read(file)


def _read_picture(file: StreamedFile) -> Planes:
    with _open(file) as container:
        for frame in _decoded(container, _tags(container)):
            file.check()
            return planes_of(frame, _profile_of(file))
    raise InputError("it does not decode")


def _profile_of(file: StreamedFile) -> bytes | None:
    from PIL import Image

    with contextlib.suppress(OSError, ValueError, SyntaxError), Image.open(file.path, formats=_PROFILED) as header:
        return header.info.get("icc_profile")
    return None
