"""Runs a job's chunks side by side on this machine.

Threads are enough: the encoders and the device do their work outside Python's lock.
"""

import math
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait

from render_farm.core.clip import Progress
from render_farm.core.host import core_count, spare_memory_bytes
from render_farm.core.picture import FULL_HD
from render_farm.farm.chunk import Chunk, ChunkRenderer, Piece
from render_farm.farm.job import Job
from render_farm.gpu.device import Device

# What all the workers may hold for each video, at 1080p and below. Larger frames are work for larger machines, so it
# grows with the square of their area, up to half of the machine's memory.
_BUDGET_BYTES = 1100 << 20
_WORKER_BYTES = 8 << 20
# More would only queue for Python's lock: on 16 cores, 8 wrote 4K EXRs twice as fast as 16 did.
_MOST_PICTURE_WORKERS = 8


def worker_count(job: Job, chunk_count: int, cores: int) -> int:
    """As many as cores and memory allow, less any that would not shorten the last round of chunks."""
    area = max(1, math.prod(job.footage.size) / math.prod(FULL_HD))
    budget = _BUDGET_BYTES * area * area * max(1, sum(output.format.is_video for output in job.outputs))
    most = max(1, min(cores, int(min(budget, spare_memory_bytes()) / studio_bytes(job))))
    if not any(output.format.is_video for output in job.outputs):
        most = min(most, _MOST_PICTURE_WORKERS)
    return math.ceil(chunk_count / math.ceil(chunk_count / most))


def studio_bytes(job: Job) -> float:
    """About what one worker holds while it runs a chunk of `job`."""
    bytes_per_pixel = sum(output.format.memory_bytes_per_pixel(job.delivery) for output in job.outputs)
    return _WORKER_BYTES + math.prod(job.footage.size) * bytes_per_pixel


def encoder_thread_count(workers: int, cores: int) -> int:
    """An encoder's threads often wait on one another, and chunks end unevenly, so it takes well over its share."""
    return min(cores, math.ceil(4 * cores / workers))


class _Shares:
    """Deals each worker a run of neighbouring chunks, so that it seldom seeks. One that runs out helps the slowest."""

    def __init__(self, chunks: Sequence[Chunk], workers: int) -> None:
        count = len(chunks)
        self._runs = [deque(chunks[count * i // workers : count * (i + 1) // workers]) for i in range(workers)]
        self._lock = threading.Lock()

    def take(self, worker: int) -> Chunk | None:
        with self._lock:
            if self._runs[worker]:
                return self._runs[worker].popleft()
            longest = max(self._runs, key=len)
            return longest.pop() if longest else None


def run_chunks(
    chunks: Sequence[Chunk], device: Device, keep: Callable[[Piece, range], None], progress: Progress | None = None
) -> None:
    """Runs chunks of one job. An error or an interrupt stops every worker at the end of its frame."""
    job, cores = chunks[0].job, core_count()
    workers = worker_count(job, len(chunks), cores)
    shares, stop, counting = _Shares(chunks, workers), threading.Event(), threading.Lock()
    done, total = 0, sum(len(chunk.numbers) for chunk in chunks)

    def after_frame() -> None:
        nonlocal done
        if stop.is_set():
            raise CancelledError
        with counting:
            done += 1
            if progress:
                progress(done, total)

    def work(worker: int) -> None:
        studio = ChunkRenderer(job, device, encoder_thread_count(workers, cores))
        while chunk := shares.take(worker):
            for piece in studio.run(chunk, after_frame):
                keep(piece, chunk.frames)

    with ThreadPoolExecutor(workers) as pool:
        try:
            running = [pool.submit(work, worker) for worker in range(workers)]
            for finished in wait(running, return_when=FIRST_EXCEPTION).done:
                finished.result()
        finally:
            stop.set()
