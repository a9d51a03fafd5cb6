"""Timed renders of one scene, and its encoders alone."""

import itertools
import math
import shutil
import tempfile
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from render_farm.core.clip import Clip
from render_farm.core.host import core_count
from render_farm.core.picture import Picture
from render_farm.delivery.png import encode_png
from render_farm.delivery.settings import Delivery
from render_farm.delivery.video.segment import SegmentEncoder
from render_farm.farm.chunk import cuts
from render_farm.farm.footage import SceneFootage
from render_farm.farm.plan import plan
from render_farm.farm.render import render
from render_farm.gpu.convert.converter import Coded, Converter
from render_farm.gpu.device import open_device
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.model import Scene
from render_farm.scene.stack import LayerStack
from scripts.bench.timing import Bench, Timing, timed

_SAMPLED_CHUNKS = 3


class Trial:
    """One scene's renders, each into a folder of its own so that nothing is kept from the one before."""

    def __init__(self, scene: Scene, bench: Bench) -> None:
        self.scene, self.bench = scene, bench
        self._scratch = Path(tempfile.mkdtemp())
        weakref.finalize(self, shutil.rmtree, self._scratch)
        self.clip = Clip(range(bench.frame_count))

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def render(self, *names: str, delivery: Delivery | None = None) -> tuple[Timing, Path]:
        folder = self.folder()
        outputs = [f"{prefix}{colon}{folder / name}" for prefix, colon, name in (n.rpartition(":") for n in names)]
        picture, adapter = Picture(self.bench.size), self.bench.adapter
        return timed(lambda: render(self.scene, outputs, picture, self.clip, delivery, adapter=adapter)), folder

    def warm_up(self, name: str) -> None:
        """Compiles the shaders."""
        Trial(self.scene, self.bench.shortened(0)).render(name)

    def job(self, name: str, dither: bool = True):
        return plan(SceneFootage(self.scene, Picture(self.bench.size)), self.clip, [name], Delivery(dither=dither))

    def coded(self, name: str, frames: range, dither: bool = True):
        """What the encoder of the output `name` is given."""
        (output,), size, device = self.job(name, dither).outputs, self.bench.size, open_device(self.bench.adapter)
        renderer = FrameRenderer(LayerStack(self.scene, size), Picture(size, output.range), device, depth=1)
        converter = Converter(device, size, output.signal.conversion(), probes=output.format.is_video)
        for number in frames:
            yield converter.convert(renderer.draw(self.clip.time_of(number)))

    def encoders_alone_fps(self, name: str, tries=(3, 6, 9), rounds: int = 2) -> float:
        """The best that encoders reach on all cores with frames that are ready in memory, from a few of the chunks."""
        job, cores = self.job(name), core_count()
        (output,), chunks = job.outputs, cuts(job)
        sampled = list(chunks)[len(chunks) // (2 * _SAMPLED_CHUNKS) :: max(1, len(chunks) // _SAMPLED_CHUNKS)]
        ready = [
            [coded._replace(planes=tuple(map(np.copy, coded.planes))) for coded in self.coded(name, frames)]
            for frames in sampled[:_SAMPLED_CHUNKS]
        ]

        def encode_chunk(frames: list[Coded], threads: int) -> None:
            if output.format.is_video:
                encoder = SegmentEncoder(job.track(output), threads)
                for coded in frames:
                    encoder.add(coded)
                encoder.finish()
            else:
                for coded in frames:
                    encode_png(coded, output.signal, "", None)

        def fps(side_by_side: int) -> float:
            work = ready * math.ceil(side_by_side * rounds / len(ready))
            threads = itertools.repeat(min(cores, 2 * cores // side_by_side))
            with ThreadPoolExecutor(side_by_side) as pool:
                return sum(map(len, work)) / timed(lambda: list(pool.map(encode_chunk, work, threads))).wall_s

        return max(map(fps, {min(cores, count) for count in tries}))
