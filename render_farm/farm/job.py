"""One render, checked and settled: its frames, its outputs, and the key of each file."""

import functools
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from render_farm.clip import Clip, Number, parse_fraction
from render_farm.delivery.encoding import choose_encoding
from render_farm.delivery.formats import Format, parse_output
from render_farm.delivery.mastering import Mastering
from render_farm.delivery.music import Soundtrack
from render_farm.delivery.primaries import NAMED
from render_farm.delivery.segment import Stream
from render_farm.delivery.sequence import Sequence
from render_farm.delivery.settings import Delivery
from render_farm.delivery.signal import Signal
from render_farm.errors import InputError
from render_farm.exact.hashes import digest
from render_farm.farm.footage import Footage, SceneFootage
from render_farm.farm.manifest import checksum_of
from render_farm.gpu.convert import Light
from render_farm.picture import Range
from render_farm.scene.looping import is_loop
from render_farm.version import PICTURE_VERSION, VERSION

OutputName = str | os.PathLike[str]

_MIN_VIDEO_SIDE_PX = 16
_MAX_FPS_TERM = 1_000_000


@dataclass(frozen=True)
class Output:
    """A video, a sequence or one still. `range` is what its frames are drawn for."""

    path: Path
    format: Format
    signal: Signal
    frames: range
    range: Range
    sequence: Sequence | None

    def path_of(self, number: int) -> Path:
        return self.sequence.path_of(number) if self.sequence else self.path


@dataclass(frozen=True)
class Job:
    """Made by `plan`. It can be pickled, and says where files go without touching them."""

    footage: Footage
    clip: Clip
    delivery: Delivery
    outputs: tuple[Output, ...]
    soundtrack: Soundtrack | None = None
    music_digest: str | None = None

    @property
    def loops(self) -> bool:
        return isinstance(self.footage, SceneFootage) and is_loop(self.footage.scene, self.clip)

    def stream(self, output: Output) -> Stream:
        codec = output.format.codec
        return Stream(codec, output.signal, self.footage.size, self.clip.fps, choose_encoding(codec, self.delivery))

    def mastering(self, output: Output, light: Light) -> Mastering | None:
        is_pq = output.signal.transfer == "pq"
        return Mastering(NAMED[self.delivery.display], output.signal.peak_nits, light) if is_pq else None

    def provenance(self, output: Output, number: int) -> str:
        """All that decides the file of `output` that holds frame `number`, as JSON. The file carries it."""
        facts: dict[str, Any] = {
            "renderer": f"render-farm {VERSION}",
            "picture_version": PICTURE_VERSION,
            **self.footage.provenance,
            "format": output.format.name,
            "size": str(self.footage.size),
            "range": output.range,
            "transparent": self.footage.transparent and output.signal.has_alpha,
            "fps": str(self.clip.fps),
            **self._colour_facts(output),
        }
        if output.format.is_video:
            facts |= self._video_facts(output)
        else:
            facts |= {"frame": number, "time_s": str(self.clip.time_of(number))}
        return json.dumps(facts)

    def key(self, output: Output, number: int) -> str:
        """A digest of the provenance and of our own code."""
        stem = self._key_stems[output.path]
        return stem if output.format.is_video else digest([f"{stem} {number}".encode()])

    @functools.cached_property
    def _key_stems(self) -> dict[Path, str]:
        """A file's provenance follows from its number and that of frame 0, so it need not be written for each."""
        code = code_digest().encode()
        return {output.path: digest([code, self.provenance(output, 0).encode()]) for output in self.outputs}

    def _colour_facts(self, output: Output) -> dict[str, Any]:
        signal = output.signal
        facts: dict[str, Any] = {}
        if signal.transfer != "srgb" or signal.tone_maps:
            facts["white_nits"] = signal.white_nits
        if signal.transfer in ("pq", "hlg"):
            facts["peak_nits"] = signal.peak_nits
        if signal.transfer == "pq":
            facts["display"] = self.delivery.display
        if signal.transfer == "linear":
            facts["compression"] = self.delivery.exr_compression
        return facts

    def _video_facts(self, output: Output) -> dict[str, Any]:
        facts: dict[str, Any] = {
            "first_frame": output.frames.start,
            "frames": len(output.frames),
            "time_s": str(self.clip.time_of(output.frames.start)),
            "dither": self.delivery.dither,
        }
        if encoding := choose_encoding(output.format.codec, self.delivery):
            facts["encoder"] = encoding._asdict()
        if self.loops:
            facts["loops"] = True
        if self.delivery.target:
            facts["target"] = self.delivery.target
        if music := self.delivery.music:
            times = {name: str(getattr(music, name)) for name in ("offset_s", "fade_in_s", "fade_out_s")}
            facts["music"] = {"digest": self.music_digest, **times}
        return facts


@functools.cache
def code_digest() -> str:
    """Of this package's source and of the versions of the libraries that write files."""
    package = Path(__file__).parents[1]
    sources = sorted(path for pattern in ("*.py", "*.wgsl") for path in package.rglob(pattern))
    return digest([*(path.read_bytes() for path in sources), *(version(name).encode() for name in ("av", "OpenEXR"))])


def check_soundtrack(soundtrack: Soundtrack) -> str:
    """Gives the digest of its music."""
    soundtrack.check()
    return checksum_of(soundtrack.music.path)


def plan(
    footage: Footage,
    clip: Clip,
    names: Iterable[OutputName],
    delivery: Delivery,
    *,
    range: Range | None = None,
    poster_at: Number | None = None,
    check_music: Callable[[Soundtrack], str] = check_soundtrack,
) -> Job:
    """Checks all that can be checked without the outputs' folders or a device.

    Each output is drawn for its own range unless `range` is given. A still with no frame number in its name shows
    the frame nearest to `poster_at`, by default the middle one.
    """
    if max(clip.fps.as_integer_ratio()) > _MAX_FPS_TERM:
        raise InputError(f"frame rate {clip.fps} is too fine for a file to state: round it, or give a ratio")
    poster = frame_nearest(clip, poster_at, "poster time")
    outputs = tuple(_settle(name, footage, clip, delivery, range, poster) for name in names)
    if not outputs:
        raise InputError("give at least one output")
    _check_distinct(outputs)
    videos = [output for output in outputs if output.format.is_video]
    for video in videos:
        _check_video(video, footage, clip, delivery)
    if poster_at is not None and all(output.format.is_video or output.sequence for output in outputs):
        raise InputError("a poster's time was given, but no output is a single still")
    if not (music := delivery.music):
        return Job(footage, clip, delivery, outputs)
    if not videos:
        raise InputError("music was given, but no output is a video")
    if any(Path(music.path).resolve() == output.path.resolve() for output in outputs):
        raise InputError(f"{music.path} is both the music and an output")
    soundtrack = Soundtrack(music, clip.time_of(clip.frames.start), len(clip.frames) / clip.fps)
    return Job(footage, clip, delivery, outputs, soundtrack, check_music(soundtrack))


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
    name: OutputName, footage: Footage, clip: Clip, delivery: Delivery, drawn_for: Range | None, poster: int
) -> Output:
    format, path = parse_output(name, delivery.destination.mp4_format)
    sequence = Sequence.parse(path)
    if sequence and format.is_video:
        raise InputError(f"{path} is one video, so its name cannot hold a frame number")
    drawn_for = drawn_for or format.range
    signal = replace(
        format.signal,
        has_alpha=format.signal.has_alpha and (footage.transparent or format.codec == "exr"),
        peak_nits=float(delivery.peak_nits),
        white_nits=delivery.reference_white_nits,
        tone_maps=(drawn_for, format.range) == ("hdr", "sdr"),
        dither_seed=footage.seed if format.is_video and delivery.dither else None,
    )
    frames = clip.frames if sequence or format.is_video else range(poster, poster + 1)
    return Output(path, format, signal, frames, drawn_for, sequence)


def _check_distinct(outputs: tuple[Output, ...]) -> None:
    for index, output in enumerate(outputs):
        names = {output.path_of(output.frames[end]).name for end in (0, -1)}
        for other in outputs[:index] + outputs[index + 1 :]:
            if other.sequence:
                clashes = any(other.sequence.number_of(name) is not None for name in names)
            else:
                clashes = other.path.name in names
            if clashes and os.path.realpath(other.path.parent) == os.path.realpath(output.path.parent):
                raise InputError(f"outputs {output.path} and {other.path} would write the same file")


def _check_video(output: Output, footage: Footage, clip: Clip, delivery: Delivery) -> None:
    size, fps, target = footage.size, clip.fps, delivery.destination
    if output.signal.layout == "420" and (size.width % 2 or size.height % 2):
        raise InputError(f"{output.path}: {output.format.name} video needs an even width and height, not {size}")
    if min(size) < _MIN_VIDEO_SIDE_PX:
        raise InputError(f"{output.path}: video needs at least {_MIN_VIDEO_SIDE_PX} pixels a side, not {size}")
    if target.max_width_px and size.width > target.max_width_px:
        raise InputError(f"target {delivery.target} takes video up to {target.max_width_px} pixels wide, not {size}")
    if target.fps_limits and not target.fps_limits[0] <= fps <= target.fps_limits[1]:
        slowest, fastest = target.fps_limits
        raise InputError(f"target {delivery.target} takes {slowest} to {fastest} fps, not {float(fps):g}")
