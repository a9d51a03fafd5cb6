"""How every benchmark measures and reports."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from render_farm.picture import Size


@dataclass(frozen=True)
class Bench:
    """What a section's `run(bench)` is given."""

    size: Size
    adapter: str | None
    seconds: float  # Of each clip, at 60 fps.
    repeats: int
    baselines: bool  # False on a GPU host without ffmpeg, or to save time.

    @property
    def frame_count(self) -> int:
        return round(self.seconds * 60)


class Timing(NamedTuple):
    wall_s: float
    cpu_s: float  # Of this process, a software adapter's threads included.


def timed(work: Callable[[], object], repeats: int = 1) -> Timing:
    """The median of `repeats` runs."""
    runs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return Timing(*map(statistics.median, zip(*runs, strict=True)))


def report(job: str, frames: int, ours: Timing, baseline_fps: float | None = None, note: str = "") -> None:
    fps = frames / ours.wall_s
    against = f"{baseline_fps:8.1f} fps baseline {fps / baseline_fps:5.2f}x" if baseline_fps else ""
    print(f"{job:44} {fps:8.1f} fps {1000 * ours.cpu_s / frames:7.1f} CPU ms {against}  {note}".rstrip(), flush=True)
