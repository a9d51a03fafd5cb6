"""How every benchmark measures and reports."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from render_farm.core.picture import Size

SCENES = Path(__file__).with_name("scenes")
# One for each system, and one of layers. They show what a user's own scene gets, so nothing may be tuned on them.
FRESH = {Path(name).stem: SCENES / name for name in ("fireworks.toml", "saver.json", "sparks.toml", "layers.toml")}


class Timing(NamedTuple):
    wall_s: float
    cpu_s: float  # Of this process, a software adapter's threads included.


@dataclass(frozen=True)
class Bench:
    """What a section's `run(bench)` is given."""

    size: Size
    sizes: tuple[Size, ...]  # For the sections that compare sizes.
    adapter: str | None
    seconds: float  # Of each clip, at 60 fps.
    repeats: int
    baselines: bool  # False on a GPU host without ffmpeg, or to save time.

    @property
    def frame_count(self) -> int:
        return max(1, round(self.seconds * 60))

    def shortened(self, share: float) -> "Bench":
        return replace(self, seconds=self.seconds * share)

    def at_each_size(self) -> Iterator["Bench"]:
        """With shorter clips as frames grow: of the default 10 s, 4 s at 640x360, 2 s at 1080p and 0.5 s above."""
        for size in self.sizes:
            yield replace(self, size=size).shortened(0.4 if size.height < 720 else 0.2 if size.height <= 1080 else 0.05)

    def command(self, *arguments: object) -> list[str]:
        adapter = ["--adapter", self.adapter] if self.adapter else []
        return [sys.executable, "-m", "render_farm", *map(str, arguments), *adapter]


def timed(work: Callable[[], object], repeats: int = 1) -> Timing:
    """The median of `repeats` runs."""
    runs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return Timing(*map(statistics.median, zip(*runs, strict=True)))


def process_s(command: list[str], repeats: int = 1, cwd: str | Path | None = None) -> float:
    """The wall time of a whole process."""
    return timed(lambda: subprocess.run(command, check=True, capture_output=True, cwd=cwd), repeats).wall_s


def report(job: str, frames: int, ours: Timing, baseline_fps: float | None = None, note: str = "") -> None:
    fps = frames / ours.wall_s
    cpu = f"{1000 * ours.cpu_s / frames:7.1f} CPU ms" if ours.cpu_s else " " * 14
    against = f"{baseline_fps:8.1f} fps baseline {fps / baseline_fps:5.2f}x" if baseline_fps else ""
    print(f"{job:44} {fps:8.1f} fps {cpu} {against}  {note}".rstrip(), flush=True)
