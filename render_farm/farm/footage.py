"""Where a job's frames come from."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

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


class FrameSource(ABC):
    """Frames of linear light that can be asked for in any order. It can be pickled."""

    size: Size
    paths: Collection[Path]  # The files that it is made from, which no output may replace.
    primaries: Primaries = REC709
    transparent = False
    seed = 0
    plugin_digests: Mapping[str, str] = {}  # Of the code of each outside kind of layer that draws it.
    sequence_patterns: Collection[Path] = ()  # Of the image sequences that it plays.

    @property
    @abstractmethod
    def provenance(self) -> dict[str, Any]:
        """All that decides the frames, as JSON values."""

    @abstractmethod
    def open(self, device: Device) -> DrawFrame:
        """For the use of one thread."""


class SceneFootage(FrameSource):
    """A scene, drawn for whichever range is asked for from one simulation."""

    def __init__(self, scene: Scene, picture: Picture) -> None:
        self.scene, self.picture = scene, picture
        self.size, self.transparent = picture.size, picture.transparent
        self.seed, self.paths, self.plugin_digests = scene.seed, scene.paths, scene.plugin_digests
        played: list[Any] = [asset for asset in scene.assets.values() if getattr(asset, "is_sequence", False)]
        self.sequence_patterns = [asset.files[0].path.with_name(Path(asset.name).name) for asset in played]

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
