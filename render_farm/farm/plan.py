"""Checks what a render is asked for, and settles it into a Job."""

import logging
import math
import os
from collections.abc import Callable, Iterable
from dataclasses import replace

from render_farm.core.clip import Clip, Number, parse_fraction
from render_farm.core.errors import InputError
from render_farm.core.picture import Range
from render_farm.delivery.codecs import AnimationCodec, VideoCodec
from render_farm.delivery.formats import parse_output
from render_farm.delivery.sequence import Sequence
from render_farm.delivery.settings import Delivery
from render_farm.farm.footage import FrameSource
from render_farm.farm.job import Job, Output
from render_farm.farm.soundtrack import plan_soundtrack

OutputName = str | os.PathLike[str]

Outputs = OutputName | Iterable[OutputName]
_MIN_VIDEO_SIDE_PX = 16
_MAX_ANIMATION_PIXELS = 500_000_000  # All are held in memory at once.
_MAX_FPS_TERM = 1_000_000


def plan(
    footage: FrameSource,
    clip: Clip,
    names: Outputs,
    delivery: Delivery,
    *,
    range: Range | None = None,
    poster_at: Number | None = None,
) -> Job:
    """Checks all that can be checked without the outputs' folders or a device.

    Each output is drawn for its own range unless `range` is given. A still with no frame number in its name shows
    the frame nearest to `poster_at`, by default the middle one.
    """
    if max(clip.fps.as_integer_ratio()) > _MAX_FPS_TERM:
        raise InputError(f"frame rate {clip.fps} is too fine for a file to state: round it, or give a ratio")
    poster = frame_nearest(clip, poster_at, "poster time")
    outputs = tuple(_settle(name, footage, clip, delivery, range, poster) for name in as_list(names))
    if not outputs:
        raise InputError("give at least one output")
    videos = [output for output in outputs if output.format.is_video]
    for video in videos:
        _check_video(video, footage, clip, delivery)
    if poster_at is not None and all(output.format.is_video or output.sequence for output in outputs):
        raise InputError("a poster's time was given, but no output is a single still")
    _check_nothing_is_ignored(Job(footage, clip, delivery, outputs))
    is_heard = any(output.format.has_sound for output in outputs)
    return Job(footage, clip, delivery, outputs, plan_soundtrack(footage, clip, delivery, is_heard=is_heard))


def frame_nearest(clip: Clip, time_s: Number | None, what: str) -> int:
    """The middle frame if no time is given."""
    if time_s is None:
        return clip.frames[len(clip.frames) // 2]
    number = round((parse_fraction(time_s, what) - clip.offset_s) * clip.fps)
    if number not in clip.frames:
        first_s, last_s = (float(clip.time_of(clip.frames[end])) for end in (0, -1))
        raise InputError(f"{what} {time_s} is outside the clip, which runs from {first_s:g} to {last_s:g} s")
    return number


def _settle(
    name: OutputName, footage: FrameSource, clip: Clip, delivery: Delivery, drawn_for: Range | None, poster: int
) -> Output:
    format, path = parse_output(name, delivery.destination.mp4_format)
    if delivery.encoder and isinstance(format.codec, VideoCodec):
        from render_farm.delivery.video.hardware import with_encoder

        format = format._replace(codec=with_encoder(format.codec, delivery.encoder) or format.codec)
    sequence = Sequence.parse(path, delivery.first_frame or 0)
    if sequence and format.is_video:
        raise InputError(f"{path} is one video, so its name cannot hold a frame number")
    drawn_for = drawn_for or format.range
    signal = replace(
        format.signal,
        has_alpha=format.signal.has_alpha and (footage.transparent or format.is_linear),
        peak_nits=float(delivery.peak_nits),
        white_nits=delivery.reference_white_nits,
        tone_maps=(drawn_for, format.range) == ("hdr", "sdr"),
        dither_seed=footage.seed if format.layout != "rgb" and delivery.dither else None,
    )
    frames = clip.frames if sequence or format.is_video else range(poster, poster + 1)
    return Output(path, format, signal, frames, drawn_for, sequence)


def _check_nothing_is_ignored(job: Job) -> None:
    """Each output takes what applies to it, and a setting that none takes is refused."""
    delivery, default = job.delivery, Delivery()
    needs_peak = delivery.reference_white_nits > default.peak_nits
    takers: dict[str, tuple[str, Callable[[Output], object]]] = {
        "quality": ("--quality", lambda output: output.format.codec.qualities),
        "crf": ("--crf", lambda output: output.format.codec.has_presets),
        "preset": ("--preset", lambda output: output.format.codec.has_presets),
        "max_bytes": ("--max-size", lambda output: output.format.codec.rates),
        # A white above the default peak is allowed only with a higher one, whatever the outputs.
        "peak_nits": ("--peak", lambda output: output.signal.transfer in ("pq", "hlg") or needs_peak),
        "display": ("--display", lambda output: output.signal.transfer == "pq"),
        "dither": ("--no-dither", lambda output: output.format.layout != "rgb"),
        "exr_compression": ("--exr-compression", lambda output: output.format.is_linear),
        "passes": ("--passes", lambda output: output.format.is_linear and job.passes),
        "timecode": ("--timecode", lambda output: output.format.has_timecode and job.timecode(0)),
        "first_frame": ("--first-frame", lambda output: _takes_first_frame(job, output)),
        "encoder": (f"--encoder {delivery.encoder}", lambda output: _takes_encoder(job, output)),
    }
    for name, (option, takes) in takers.items():
        if getattr(delivery, name) != getattr(default, name) and not list(filter(takes, job.outputs)):
            formats = ", ".join(dict.fromkeys(output.path.name for output in job.outputs))
            raise InputError(f"{option} was given, but it applies to none of the outputs ({formats})")


def _takes_first_frame(job: Job, output: Output) -> bool:
    sets_timecode = job.delivery.timecode is None and job.video_timecode(output)
    return bool(output.sequence or output.format.is_linear or sets_timecode)


def _takes_encoder(job: Job, output: Output) -> bool:
    from render_farm.delivery.video.hardware import admit, with_encoder

    if not (track := job.track(output)) or not with_encoder(track.codec, job.delivery.encoder or ""):
        return False
    admit(track)
    return True


def _check_video(output: Output, footage: FrameSource, clip: Clip, delivery: Delivery) -> None:
    size, fps, target = footage.size, clip.fps, delivery.destination
    if output.signal.layout == "420" and (size.width % 2 or size.height % 2):
        raise InputError(f"{output.path}: {output.format.name} video needs an even width and height, not {size}")
    if isinstance(codec := output.format.codec, AnimationCodec):
        step = codec.frame_step(fps)
        if math.prod(size) * (count := len(clip.frames[::step])) > _MAX_ANIMATION_PIXELS:
            raise InputError(
                f"{output.path}: {count} frames of {size} are over the limit of {_MAX_ANIMATION_PIXELS:,} pixels for "
                "an animated picture: lower the size or the frame rate, as --target web does, or use .webm"
            )
        if step > 1 and len(clip.frames) > 1:
            logging.getLogger(__name__).warning(
                "%s plays at most %d fps, so it has one frame in %d: see --fps", output.path, codec.most_fps, step
            )
    elif min(size) < _MIN_VIDEO_SIDE_PX:
        raise InputError(f"{output.path}: video needs at least {_MIN_VIDEO_SIDE_PX} pixels a side, not {size}")
    if isinstance(codec, VideoCodec) and fps > codec.most_fps:
        raise InputError(
            f"{output.path}: {output.format.name} video takes up to {codec.most_fps} fps, not {float(fps):g}"
        )
    if target.max_width_px and size.width > target.max_width_px:
        raise InputError(f"target {delivery.target} takes video up to {target.max_width_px} pixels wide, not {size}")
    if target.fps_limits and not target.fps_limits[0] <= fps <= target.fps_limits[1]:
        slowest, fastest = target.fps_limits
        raise InputError(f"target {delivery.target} takes {slowest} to {fastest} fps, not {float(fps):g}")


def as_list(outputs: Outputs) -> list[OutputName]:
    return [outputs] if isinstance(outputs, str | os.PathLike) else list(outputs)
