"""Decodes whatever FFmpeg plays to stereo at SAMPLE_RATE, and keeps it in time through damage."""

import contextlib
import io
import itertools
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from render_farm.core.arrays import F32
from render_farm.core.errors import InputError
from render_farm.core.media import open_media
from render_farm.sound.track import SAMPLE_RATE, regrouped, silence

# Gets the time in the file, and the length, of each stretch that could not be decoded.
OnDamage = Callable[[float, float], None]

MIN_RATE, MAX_RATE = 1000, 768_000

# These have no timestamps, so what is lost can only be told from its size.
_BARE_FORMATS = ("mp3", "aac", "ac3", "eac3")
_TAG = re.compile(rb"ID3[\2-\4]\0|APETAGEX|LYRICSBEGIN|\A\0*TAG")
# Containers round their timestamps, and Vorbis's wander by a block.
_JITTER_S = 0.03
# FFmpeg's integer resampler gives the same bits on every CPU, which its float one does not. This leaves it 18 dB.
_FULL_SCALE = np.float32(1 << 28)
_LOUDEST = 7.0


def decode(name: str, file: Path | bytes, speed: Fraction, on_damage: OnDamage) -> Iterator[F32]:
    """Time 0 is the first frame of the file's video, if it has one, and else its first sample."""
    try:
        with _opened(file) as container:
            if not container.streams.audio:
                raise InputError(f"{name} holds no audio")
            is_silent = True
            for (rate, _, _), run in itertools.groupby(_timed_frames(container, file, on_damage), _format_of):
                if not MIN_RATE <= rate <= MAX_RATE:
                    raise InputError(f"{name} has {rate:,} samples a second, outside {MIN_RATE:,} to {MAX_RATE:,}")
                is_silent = False
                yield from _resampled(regrouped(_as_stereo(run, rate), 1 << 14), round(rate * speed))
            if is_silent:
                raise InputError(f"cannot read the audio of {name}: none of it decodes")
    except av.FFmpegError as error:
        raise InputError(f"cannot read the audio of {name}: {error.strerror}") from None


def _opened(file: Path | bytes) -> Any:
    if (container := open_media(file)).format.name != "aac":
        return container
    container.close()
    return open_media(file, fflags="+noparse+nofillin")  # Its parser would hide the bytes that were skipped.


def _format_of(timed: tuple[float, Any]) -> tuple[int, str, str]:
    return timed[1].sample_rate, timed[1].layout.name, timed[1].format.name


def _timed_frames(container: Any, file: Path | bytes, on_damage: OnDamage) -> Iterator[tuple[float, Any]]:
    """Each frame, after the seconds of silence that keep it in its place. Less than none cuts its start."""
    stream, is_bare = container.streams.audio[0], container.format.name in _BARE_FORMATS
    if stream.codec_context is None:
        return
    video_start_s = due_s = _video_start_s(container)
    played_s = drift_s = 0.0
    first_pos, good_end, has_failed = 0, None, False
    for packet in _packets(container, stream):
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError:
            has_failed = True
            continue
        for frame in frames:
            gap_s = 0.0
            if is_bare:
                if packet and good_end and frame is frames[0]:
                    gap_s = _lost_s(file, good_end, packet, frame, played_s / (good_end - first_pos))
            elif frame.time is not None:
                # A step back is a joined file's fresh start.
                drift_s += frame.time - due_s if due_s is not None and frame.time > due_s - 1 else 0
                if drift_s > _JITTER_S or not played_s or (has_failed and drift_s > 0):
                    gap_s, drift_s = drift_s, 0.0
                drift_s = max(drift_s, -_JITTER_S)
                due_s = frame.time
            due_s = None if due_s is None else due_s + frame.samples / frame.sample_rate
            # A recording with video may pause its sound.
            if gap_s > 0 and (has_failed or video_start_s is None):
                on_damage(played_s, gap_s)
            yield gap_s, frame
            played_s += gap_s + frame.samples / frame.sample_rate
            has_failed = False
        if frames and packet and packet.pos is not None:
            first_pos = first_pos if good_end else packet.pos
            good_end = packet.pos + packet.size


def _packets(container: Any, stream: Any) -> Iterator[Any]:
    """Then None, which drains the decoder. A file that is cut short plays as far as it goes."""
    with contextlib.suppress(av.InvalidDataError, av.EOFError):
        yield from (packet for packet in container.demux(stream) if packet.size)
    yield None


def _video_start_s(container: Any) -> float | None:
    for video in container.streams.video:
        if not video.disposition & av.stream.Disposition.attached_pic:
            return float((video.start_time or 0) * video.time_base)
    return None


def _lost_s(file: Path | bytes, start: int, packet: Any, frame: Any, s_per_byte: float) -> float:
    """The time that was in the bytes between two good packets. Tags, as between joined files, hold none."""
    data = bytes(packet)
    if packet.pos is None or (count := packet.pos - start + len(data) - len(data.lstrip(b"\0"))) <= 0:
        return 0.0
    with file.open("rb") if isinstance(file, Path) else io.BytesIO(file) as opened:
        opened.seek(start)
        if _TAG.search(opened.read(min(count + 16, 1 << 20))):
            return 0.0
    frame_s: float = frame.samples / frame.sample_rate
    return float(round(count * s_per_byte / frame_s) * frame_s)


def _as_stereo(run: Iterator[tuple[float, Any]], rate: int) -> Iterator[F32]:
    # Left to itself FFmpeg would scale a surround mix down by 7.7 dB, in case all its channels peak at once.
    mixer = av.AudioResampler("fltp", "stereo", rate, options={"rematrix_maxval": "100"})
    cut = 0
    for gap_s, frame in run:
        yield from silence(gap := round(gap_s * rate))
        cut += max(0, -gap)
        frame.pts = None
        for mixed in mixer.resample(frame):
            yield np.asarray(mixed.to_ndarray(), np.float32)[:, cut:]
            cut = max(0, cut - mixed.samples)


def _resampled(blocks: Iterator[F32], rate: int) -> Iterator[F32]:
    bounded = (np.nan_to_num(block).clip(-_LOUDEST, _LOUDEST) for block in blocks)
    if rate == SAMPLE_RATE:
        yield from bounded
        return
    resampler = av.AudioResampler("s32p", "stereo", SAMPLE_RATE, options={"internal_sample_fmt": "s32p"})
    for block in itertools.chain(bounded, [None]):
        frame = None
        if block is not None:
            frame = av.AudioFrame.from_ndarray(np.rint(block * _FULL_SCALE).astype(np.int32), "s32p", "stereo")
            frame.sample_rate = rate
        for resampled in resampler.resample(frame):
            yield resampled.to_ndarray().astype(np.float32) / _FULL_SCALE
