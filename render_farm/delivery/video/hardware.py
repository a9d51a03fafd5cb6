"""Encoders other than our own choice, such as a GPU's. Each must pass a short trial on the machine that runs it."""

import functools
import tempfile
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from render_farm.core.errors import InputError, RenderFarmError
from render_farm.core.media import open_media
from render_farm.delivery.codecs import Encoding, VideoCodec
from render_farm.delivery.settings import PRESETS, Target
from render_farm.delivery.video.av_frames import plane_rows
from render_farm.delivery.video.movie import Movie, write_movie
from render_farm.delivery.video.segment import FrameEncoder, VideoTrack

_QUALITIES = (("veryfast", 30), ("medium", 26), ("medium", 20), ("medium", 15), ("slow", 16), ("slower", 12))
_LAMBDA_PER_QUANTISER = 118
# Y', Cb and Cr in 8 bits: a grey, a red, a green and a blue.
_TRIAL_COLOURS = np.array([(180, 128, 128), (80, 100, 200), (140, 70, 60), (60, 200, 110)])
_TRIAL_SEGMENTS, _TRIAL_FRAMES, _MOST_CODES_OFF = 2, 3, 4


def with_encoder(codec: VideoCodec, name: str) -> VideoCodec | None:
    """`name` is FFmpeg's, such as `hevc_nvenc`, or a family's, such as `nvenc`. None if it does not make this codec."""
    if name == codec.encoder:
        return codec
    for encoder in (f"{codec.name}_{name.lower()}", name.lower()):
        try:
            if codec.has_presets and av.Codec(encoder, "w").canonical_name == codec.name:
                qualities = tuple(Encoding(preset, f"crf={quantiser}") for preset, quantiser in _QUALITIES)
                rates = tuple(f"crf={quantiser}" for quantiser in range(10, 39))
                return replace(codec, encoder=encoder, options=_options, qualities=qualities, rates=rates)
        except ValueError:
            continue
    return None


def _options(track: VideoTrack, threads: int) -> dict[str, str]:
    """A fixed quantiser, on H.264's scale, in each family's words. Without B-frames, times need no repair."""
    quantiser, effort = round(track.encoding.number("crf")), PRESETS.index(track.encoding.preset)
    qp = str(quantiser * (1 if track.codec.reorder_frames else 4))  # The others' scale runs to 255.
    by_family = {
        "nvenc": {"rc": "constqp", "qp": qp, "preset": f"p{min(7, max(1, effort))}"},
        "qsv": {"global_quality": str(quantiser), "preset": PRESETS[max(2, effort)]},
        "amf": {"rc": "cqp", "qp_i": qp, "qp_p": qp},
        "videotoolbox": {"flags": "+qscale", "global_quality": str((100 - 3 * quantiser // 2) * _LAMBDA_PER_QUANTISER)},
    }
    return {"bf": "0", "b": "0", "g": "250", **by_family.get(track.codec.encoder.rpartition("_")[2], {"qp": qp})}


@functools.cache
def admit(track: VideoTrack) -> None:
    """Raises unless the track's encoder makes segments that join, and decode with the right colours and tags."""
    if track.codec.options is not _options:
        return
    try:
        with tempfile.TemporaryDirectory() as folder:
            fault = _trial_fault(track, Path(folder, "trial"))
    except (av.FFmpegError, RenderFarmError, ValueError, LookupError, StopIteration) as error:
        fault = str(error) or "its stream has no headers"
    if fault:
        raise InputError(f"the encoder {track.codec.encoder} did not pass its trial on this machine: {fault}")


def _trial_fault(track: VideoTrack, path: Path) -> str | None:
    signal, (width, height) = track.signal, track.size
    colours = _TRIAL_COLOURS[np.arange(_TRIAL_SEGMENTS * _TRIAL_FRAMES) % len(_TRIAL_COLOURS)] << (signal.bits - 8)
    shapes = (height, width), *[(height // 2, width // 2)] * 2
    segments = []
    for run in np.split(colours, _TRIAL_SEGMENTS):
        encoder = FrameEncoder(track, 1)
        for colour in run:
            encoder.add([np.full(shape, code, np.uint16) for shape, code in zip(shapes, colour, strict=True)])
        segments.append(encoder.finish())
    write_movie(path, Movie(track, None, None, Target(), "{}"), lambda: segments)
    with open_media(path) as container:
        frames = list(container.decode(video=0))
    if len(frames) != len(colours):
        return f"{len(colours)} frames came back as {len(frames)}"
    for frame, colour in zip(frames, colours, strict=True):
        if (frame.width, frame.height, frame.format.name) != (width, height, track.pixel_format):
            return f"it made {frame.width}x{frame.height} {frame.format.name}"
        if tuple(getattr(frame, name) for name in signal.tags._fields) != signal.tags:
            return "it did not keep the colour tags"
        means = [plane_rows(frame, index, "<u2" if signal.bits > 8 else "u1").mean() for index in range(3)]
        if np.abs(means - colour).max() > _MOST_CODES_OFF << (signal.bits - 8):
            return "it changed the colours"
    return None
