"""One render, checked and settled: its frames, its outputs, and what each file says of itself."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from render_farm.core.clip import Clip
from render_farm.core.picture import Range
from render_farm.core.version import PICTURE_VERSION, VERSION
from render_farm.delivery.codecs import AnimationCodec, Encoding, VideoCodec
from render_farm.delivery.colour.mastering import Mastering
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.formats import Format
from render_farm.delivery.sequence import Sequence
from render_farm.delivery.settings import Delivery
from render_farm.delivery.timecode import Timecode, has_timecode
from render_farm.exact.primaries import NAMED
from render_farm.farm.footage import FrameSource, SceneFootage
from render_farm.gpu.convert.converter import LightLevels
from render_farm.sound.mix import Soundtrack

if TYPE_CHECKING:
    from render_farm.delivery.video.segment import VideoTrack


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
    """Made by `plan.plan`. It can be pickled, and says where files go without touching them."""

    footage: FrameSource
    clip: Clip
    delivery: Delivery
    outputs: tuple[Output, ...]
    soundtrack: Soundtrack | None = None

    @property
    def music_files(self) -> dict[Path, str]:
        """The digest of each. They are read by name, when a video is joined."""
        return self.soundtrack.files if self.soundtrack else {}

    @property
    def input_paths(self) -> list[Path]:
        return [*self.footage.paths, *self.music_files]

    def plays_as_loop(self, output: Output) -> bool:
        scene_loops = isinstance(self.footage, SceneFootage) and bool(self.footage.scene.loop_length_s(self.clip))
        return scene_loops or self.delivery.destination.loops or isinstance(output.format.codec, AnimationCodec)

    def track(self, output: Output) -> "VideoTrack | None":
        """None for a file that has no video track."""
        if not isinstance(codec := output.format.codec, VideoCodec):
            return None
        from render_farm.delivery.video.segment import VideoTrack

        return VideoTrack(codec, output.signal, self.footage.size, self.clip.fps, cast(Encoding, self.encoding(output)))

    def chunks_track(self, output: Output) -> "VideoTrack | None":
        """What chunks encode. None if they only keep the frames, for a file that is encoded whole."""
        return self.track(output) if self.delivery.max_bytes is None else None

    def encoding(self, output: Output) -> Encoding | None:
        return output.format.codec.encoding(self.delivery)

    def timecode(self, number: int) -> Timecode | None:
        """The given one, or else that of the frame's number in files, if the frame rate has any."""
        fps, given = self.clip.fps, self.delivery.timecode
        if given is not None:
            return Timecode.parse(given, fps).later(number)
        return Timecode((self.delivery.first_frame or 0) + number, round(fps)) if has_timecode(fps) else None

    def video_timecode(self, output: Output) -> Timecode | None:
        """Only where it was asked for. A first frame's number is for the formats that editors take."""
        codec, delivery = output.format.codec, self.delivery
        is_numbered = delivery.first_frame is not None and isinstance(codec, VideoCodec) and codec.is_intra
        is_wanted = output.format.has_timecode and (delivery.timecode is not None or is_numbered)
        return self.timecode(output.frames.start) if is_wanted else None

    @property
    def passes(self) -> dict[str, FrameSource]:
        """Each top-level layer over nothing, without the scene's effects, named by its place and its kind."""
        if not (self.delivery.passes and isinstance(footage := self.footage, SceneFootage)):
            return {}
        scene, picture = footage.scene, replace(footage.picture, transparent=True)
        return {
            f"layer{index}_{re.sub(r'[^A-Za-z0-9]', '_', layer.kind)}": SceneFootage(
                replace(scene, layers=(layer,), layers_by_aspect={}, finish=None), picture
            )
            for index, layer in enumerate(scene.layers_for(footage.size))
        }

    def mastering(self, output: Output, light: LightLevels) -> Mastering | None:
        is_pq = output.signal.transfer == "pq"
        return Mastering(NAMED[self.delivery.display], output.signal.peak_nits, light) if is_pq else None

    def provenance(self, output: Output, number: int) -> str:
        """All that decides the file of `output` that holds frame `number`, as JSON. The file carries it, so it
        holds none of the user's names or paths.
        """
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
        if encoding := self.encoding(output):
            facts["encoder"] = encoding._asdict() | {"by_content": dict(encoding.by_content)}
            if self.delivery.max_bytes is not None:
                facts["max_bytes"] = self.delivery.max_bytes
        if output.format.is_video:
            facts |= self._video_facts(output)
        else:
            facts |= {"frame": number, "time_s": str(self.clip.time_of(number))}
        if output.format.is_linear:
            facts |= {name: value for name in ("timecode", "passes") if (value := getattr(self.delivery, name))}
        if self.delivery.first_frame and (output.sequence or output.format.is_linear):
            facts["numbered_from"] = self.delivery.first_frame
        return json.dumps(facts)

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
            "dither": output.signal.dither_seed is not None,
        }
        if track := self.track(output):
            facts["codec"] = track.codec.encoder
        if timecode := self.video_timecode(output):
            facts["timecode"] = str(timecode)
        if self.plays_as_loop(output):
            facts["loops"] = True
        if self.delivery.target:
            facts["target"] = self.delivery.target
        if self.soundtrack and output.format.has_sound:
            facts["music"] = self.soundtrack.provenance
        return facts
