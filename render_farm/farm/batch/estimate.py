"""How long the work that is left will take and how much disk it needs, from a sample of its chunks."""

import bisect
import itertools
import shutil
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from rich.filesize import decimal

from render_farm.core.errors import MachineError
from render_farm.delivery.formats import Format
from render_farm.farm.batch.inspection import PendingWork
from render_farm.farm.batch.results import Estimate
from render_farm.farm.batch.spool import Spool
from render_farm.farm.chunk import Chunk, cuts, delivered_bytes
from render_farm.farm.scheduler.scheduler import ChunkScheduler
from render_farm.farm.scheduler.tasks import ChunkStep, ChunkTask, Submission
from render_farm.farm.scheduler.workers import describe_error

_MIN_SAMPLES = 6
# Irrational, since evenly spaced samples could all land on one size or scene of a matrix.
_VARIANT_STRIDE, _TIME_STRIDE = 0.6180339887, 0.4142135624


def estimate(works: Sequence[PendingWork], scheduler: ChunkScheduler, spool: Spool) -> tuple[Estimate, str | None]:
    """Renders a few chunks and throws them away. Also says which disk is too small, if one is."""
    pixels_so_far = list(itertools.accumulate(work.frame_count * work.frame_pixels for work in works))
    chunk_count, samples = sum(work.chunk_count for work in works), []
    # One for each worker at least, so that they compete for the machine as they will in the run.
    for index in range(min(chunk_count, max(_MIN_SAMPLES, len(scheduler.pool.workers())))):
        variant_share, time_share = ((0.5 + index * stride) % 1 for stride in (_VARIANT_STRIDE, _TIME_STRIDE))
        work = works[bisect.bisect(pixels_so_far, variant_share * pixels_so_far[-1])]
        samples.append(_SampleChunk(work, time_share, spool))
    scheduler.run(samples)
    if not (drawn := [sample for sample in samples if not sample.has_failed]):
        raise MachineError(f"no chunk could be rendered for an estimate: {samples[0].cause}")
    # Variants were drawn in proportion to their pixels, so the plain mean of their rates is the whole's.
    worker_s = pixels_so_far[-1] * fmean([sample.seconds / sample.pixels for sample in drawn])
    formats = {format for sample in drawn for format in sample.rates}
    rates = {format: fmean(sample.rates[format] for sample in drawn if format in sample.rates) for format in formats}
    disks = _disks(works, rates)
    workers = min(chunk_count, max(1, sum(not record.problem for record in scheduler.records.values())))
    needed = sum(needed for needed, _ in disks.values())
    free = sum(free for _, free in disks.values() if free is not None) or None
    guess = Estimate(sum(work.frame_count for work in works), round(worker_s / workers, 1), workers, needed, free)
    return guess, _shortage(disks)


def surely_fits(works: Sequence[PendingWork]) -> bool:
    return _shortage(_disks(works, {})) is None


def _disks(works: Sequence[PendingWork], bytes_a_pixel: Mapping[str, float]) -> dict[Path, tuple[int, int | None]]:
    """For one folder of each disk, the bytes that are needed and those that are free."""
    needed: Counter[int | None] = Counter()
    folders: dict[int | None, Path] = {}
    for work in works:
        for (disk, folder, format), pixels in work.new_pixels.items():
            needed[disk] += round(pixels * bytes_a_pixel.get(_label(format), format.codec.most_bytes_per_pixel))
            folders.setdefault(disk, folder)
    return {
        folder: (needed[disk], None if disk is None else shutil.disk_usage(folder).free)
        for disk, folder in folders.items()
    }


def _shortage(disks: Mapping[Path, tuple[int, int | None]]) -> str | None:
    for folder, (needed, free) in disks.items():
        if free is not None and needed > free:
            return (
                f"the outputs need about {decimal(needed)}, "
                f"but the disk of {folder.absolute()} has {decimal(free)} free"
            )
    return None


def _label(format: Format) -> str:
    return format.name + format.extension


class _SampleChunk(Submission):
    """The chunk that lies `share` of the way through a variant, whose pieces are only weighed."""

    def __init__(self, work: PendingWork, share: float, spool: Spool) -> None:
        self._work, self._share, self._spool = work, share, spool
        self.rates: dict[str, float] = defaultdict(float)  # Bytes a pixel, by format.
        self.pixels, self.seconds, self.cause = 0, 0.0, ""

    def open(self) -> int:
        return 1

    def task(self, index: int) -> ChunkTask:
        job = self._spool.job(self._work.job_name)
        drawn = max((output.frames for output in job.outputs), key=len)
        frames = next(cut for cut in cuts(job) if drawn[int(self._share * len(drawn))] in cut)
        return ChunkTask(Chunk(job, frames, tuple(frozenset(n for n in frames if n in o.frames) for o in job.outputs)))

    def receive(self, task: ChunkTask, step: ChunkStep, worker: str) -> None:
        chunk, outputs = task.chunk, task.chunk.job.outputs
        self.seconds += step.seconds
        self.pixels += step.frame_count * self._work.frame_pixels
        for piece in step.pieces:
            format = outputs[piece.output_index].format
            frames = sum(len(wanted) for o, wanted in zip(outputs, chunk.wanted, strict=True) if o.format == format)
            size = delivered_bytes(chunk.job, outputs[piece.output_index], piece.data)
            self.rates[_label(format)] += size / (frames * self._work.frame_pixels)

    def note_retry(self, problem: str, frames_lost: int) -> None:
        self.rates, self.pixels, self.seconds = defaultdict(float), 0, 0.0

    def fail(self, error: Exception) -> None:
        self.has_failed, self.cause = True, describe_error(error)
