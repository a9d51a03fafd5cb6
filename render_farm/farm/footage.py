"""Where a job's frames come from."""

import functools
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Protocol

from render_farm.core.picture import Picture, Range, Size
from render_farm.exact.hashes import digest
from render_farm.exact.primaries import REC709, Primaries
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.model import Scene
from render_farm.scene.stack import LayerStack

# From a frame's number, its time and a range to a canvas, which holds that frame until the next call.
DrawFrame = Callable[[int, Fraction, Range], Canvas]


class FrameSource(Protocol):
    """Frames of linear light that can be asked for in any order. It can be pickled."""

    @property
    def size(self) -> Size: ...

    @property
    def primaries(self) -> Primaries: ...

    @property
    def transparent(self) -> bool: ...

    @property
    def seed(self) -> int: ...

    @property
    def provenance(self) -> dict[str, Any]:
        """All that decides the frames, as JSON values."""

    @property
    def paths(self) -> Collection[Path]:
        """The files that it is made from, which no output may replace."""

    @property
    def plugin_digests(self) -> Mapping[str, str]:
        """Of the code of each outside kind of layer that draws it."""

    def open(self, device: Device) -> DrawFrame:
        """For the use of one thread."""


@dataclass(frozen=True)
class SceneFootage:
    """A scene, drawn for whichever range is asked for from one simulation."""

    scene: Scene
    picture: Picture
    primaries = REC709

    @property
    def size(self) -> Size:
        return self.picture.size

    @property
    def transparent(self) -> bool:
        return self.picture.transparent

    @property
    def seed(self) -> int:
        return self.scene.seed

    @property
    def paths(self) -> Collection[Path]:
        return self.scene.paths

    @property
    def sequence_patterns(self) -> list[Path]:
        """Of the image sequences that the scene plays."""
        sequences: list[Any] = [asset for asset in self.scene.assets.values() if getattr(asset, "is_sequence", False)]
        return [asset.files[0].path.with_name(Path(asset.name).name) for asset in sequences]

    @property
    def plugin_digests(self) -> Mapping[str, str]:
        return self.scene.plugin_digests

    @functools.cached_property
    def provenance(self) -> dict[str, Any]:
        scene, picture = self.scene, self.picture
        facts: dict[str, Any] = {"scene_digest": scene.digest, "seed": scene.seed}
        if scene.assets:
            facts["assets_digest"] = digest([repr(scene.asset_digests).encode()])
        if picture.shutter_s:
            facts |= {"shutter_s": str(picture.shutter_s), "shutter_samples": picture.shutter_samples}
        return facts

    def open(self, device: Device) -> DrawFrame:
        stack = LayerStack(self.scene, self.size)

        @functools.cache
        def renderer(range: Range) -> FrameRenderer:
            return FrameRenderer(stack, replace(self.picture, range=range), device, depth=1)

        return lambda number, time_s, range: renderer(range).draw(time_s)
