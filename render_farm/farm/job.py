"""One render, checked and settled: its frames, its outputs, and what each file says of itself."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from render_farm.core.clip import Clip
from render_farm.core.picture import Range
from render_farm.core.version import PICTURE_VERSION, VERSION
from render_farm.delivery.colour.mastering import Mastering
from render_farm.delivery.colour.primaries import NAMED
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.formats import Format
from render_farm.delivery.sequence import Sequence
from render_farm.delivery.settings import Delivery
from render_farm.delivery.video.encoding import choose_encoding
from render_farm.delivery.video.music import Soundtrack
from render_farm.delivery.video.segment import VideoTrack
from render_farm.farm.footage import Footage, SceneFootage
from render_farm.gpu.convert.converter import LightLevels
from render_farm.scene.looping import is_loop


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

    footage: Footage
    clip: Clip
    delivery: Delivery
    outputs: tuple[Output, ...]
    soundtrack: Soundtrack | None = None
    music_digest: str | None = None

    @property
    def music_files(self) -> dict[Path, str]:
        """The digest of each. They are read by name, when a video is joined."""
        return {Path(self.soundtrack.music.path): self.music_digest} if self.soundtrack and self.music_digest else {}

    def with_music_at(self, copies: Mapping[Path, Path]) -> "Job":
        if not self.soundtrack:
            return self
        music = replace(self.soundtrack.music, path=copies[Path(self.soundtrack.music.path)])
        return replace(self, soundtrack=self.soundtrack._replace(music=music))

    @property
    def loops(self) -> bool:
        return isinstance(self.footage, SceneFootage) and is_loop(self.footage.scene, self.clip)

    def stream(self, video: Output) -> VideoTrack:
        codec = video.format.codec
        return VideoTrack(codec, video.signal, self.footage.size, self.clip.fps, choose_encoding(codec, self.delivery))

    def mastering(self, output: Output, light: LightLevels) -> Mastering | None:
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
            "encoder": self.stream(output).encoding._asdict(),
        }
        if self.loops:
            facts["loops"] = True
        if self.delivery.target:
            facts["target"] = self.delivery.target
        if music := self.delivery.music:
            times = {name: str(getattr(music, name)) for name in ("offset_s", "fade_in_s", "fade_out_s")}
            facts["music"] = {"digest": self.music_digest, **times}
        return facts
