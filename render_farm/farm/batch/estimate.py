"""How long the work that is left will take and how much disk it needs, from a sample of its chunks."""

import bisect
import itertools
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from rich.filesize import decimal

from render_farm.core.errors import MachineError
from render_farm.farm.batch.desk import Step, Task
from render_farm.farm.batch.dispatch import Dispatcher
from render_farm.farm.batch.frozen import Spool
from render_farm.farm.batch.inspection import Work
from render_farm.farm.batch.outcome import Estimate
from render_farm.farm.chunk import cuts

# Bytes a pixel that only noise comes near.
_MOST_BYTES = {"hevc": 0.5, "h264": 0.5, "prores": 8.0, "png": 8.0, "exr": 8.0}
_MIN_SAMPLES = 6
# Irrational, since evenly spaced samples could all land on one size or scene of a matrix.
_VARIANT_STRIDE, _TIME_STRIDE = 0.6180339887, 0.4142135624


def estimate(
    works: Sequence[Work], dispatcher: Dispatcher, spool: Spool, worker_count: int
) -> tuple[Estimate, str | None]:
    """Renders a few chunks and throws them away. Also says which disk is too small, if one is."""
    pixels_so_far = list(itertools.accumulate(work.frame_count * work.frame_pixels for work in works))
    chunk_count, samples = sum(work.chunk_count for work in works), []
    # One for each worker at least, so that they compete for the machine as they will in the run.
    for index in range(min(chunk_count, max(_MIN_SAMPLES, worker_count))):
        variant_share, time_share = ((0.5 + index * stride) % 1 for stride in (_VARIANT_STRIDE, _TIME_STRIDE))
        work = works[bisect.bisect(pixels_so_far, variant_share * pixels_so_far[-1])]
        samples.append(_Sample(work, time_share, spool))
    dispatcher.run(samples)
    if not (drawn := [sample for sample in samples if not sample.has_failed]):
        raise MachineError(f"no chunk could be rendered for an estimate: {samples[0].cause}")
    # Variants were drawn in proportion to their pixels, so the plain mean of their rates is the whole's.
    worker_s = pixels_so_far[-1] * fmean([sample.seconds / sample.pixels for sample in drawn])
    rates = {
        codec: fmean([sample.bytes_a_pixel(codec) for sample in drawn if sample.coded_pixels[codec]] or [most])
        for codec, most in _MOST_BYTES.items()
    }
    disks = _disks(works, rates)
    workers = min(chunk_count, max(1, sum(not record.problem for record in dispatcher.records)))
    needed, free = (sum(disk[column] for disk in disks.values()) for column in (0, 1))
    guess = Estimate(sum(work.frame_count for work in works), round(worker_s / workers, 1), workers, needed, free)
    return guess, _shortage(disks)


def surely_fits(works: Sequence[Work]) -> bool:
    return _shortage(_disks(works, _MOST_BYTES)) is None


def _disks(works: Sequence[Work], bytes_a_pixel: Mapping[str, float]) -> dict[Path, tuple[int, int]]:
    """For one folder of each disk, the bytes that are needed and those that are free."""
    needed: Counter[int] = Counter()
    folders: dict[int, Path] = {}
    for work in works:
        for (disk, folder, codec), pixels in work.new_pixels.items():
            needed[disk] += round(pixels * bytes_a_pixel[codec])
            folders.setdefault(disk, folder)
    return {folder: (needed[disk], shutil.disk_usage(folder).free) for disk, folder in folders.items()}


def _shortage(disks: Mapping[Path, tuple[int, int]]) -> str | None:
    for folder, (needed, free) in disks.items():
        if needed > free:
            return (
                f"the outputs need about {decimal(needed)}, "
                f"but the disk of {folder.absolute()} has {decimal(free)} free"
            )
    return None


class _Sample:
    """An order for the chunk that lies `share` of the way through a variant, whose pieces are only weighed."""

    def __init__(self, work: Work, share: float, spool: Spool) -> None:
        self._work, self._share, self._spool = work, share, spool
        self._codecs: list[str] = []
        self._bytes: Counter[str] = Counter()
        self.coded_pixels: Counter[str] = Counter()
        self.pixels, self.seconds = 0, 0.0
        self.has_failed, self.cause = False, ""

    def bytes_a_pixel(self, codec: str) -> float:
        return self._bytes[codec] / self.coded_pixels[codec]

    def open(self) -> list[Task]:
        job = self._spool.thaw(frozen := self._spool.job(self._work.job_name))
        drawn = max((output.frames for output in job.outputs), key=len)
        frames = next(cut for cut in cuts(job) if drawn[int(self._share * len(drawn))] in cut)
        task = Task(frozen, frames, tuple(frozenset(n for n in frames if n in o.frames) for o in job.outputs))
        self._codecs, self.pixels = [o.format.codec for o in job.outputs], task.frame_count * self._work.frame_pixels
        for codec, wanted in zip(self._codecs, task.wanted, strict=True):
            self.coded_pixels[codec] += len(wanted) * self._work.frame_pixels
        return [task]

    def receive(self, task: Task, step: Step, worker: str) -> None:
        self.seconds += step.seconds
        for piece in step.pieces:
            self._bytes[self._codecs[piece.output_index]] += len(piece.data)

    def note_retry(self, problem: str, frames_lost: int) -> None:
        self._bytes.clear()
        self.seconds = 0

    def fail(self, cause: str) -> None:
        self.has_failed, self.cause = True, cause

    def close(self) -> None:
        """Nothing was kept."""
