"""Workers that are threads of this process: enough for one job, since encoders and the device free Python's lock."""

import math
from collections.abc import Iterator, Sequence

from render_farm.core.host import core_count, spare_memory_bytes
from render_farm.core.picture import FULL_HD
from render_farm.farm.job import Job
from render_farm.farm.scheduler.tasks import ChunkStep, ChunkTask, TaskRunner
from render_farm.farm.scheduler.workers import Worker, WorkerNeeds, WorkerPool
from render_farm.gpu.device import Device

# What all the workers may hold for each video, at 1080p and below. Larger frames are work for larger machines, so it
# grows with the square of their area, up to half of the machine's memory.
_BUDGET_BYTES = 1100 << 20
_WORKER_BYTES = 8 << 20
# More would only queue for Python's lock: on 16 cores, 8 wrote 4K EXRs twice as fast as 16 did.
_MOST_PICTURE_WORKERS = 8


def worker_count(job: Job, chunk_count: int, cores: int) -> int:
    """As many as cores and memory allow, less any that would not shorten the last round of chunks."""
    if chunk_count == 1:
        return 1
    area = max(1, math.prod(job.footage.size) / math.prod(FULL_HD))
    budget = _BUDGET_BYTES * area * area * max(1, sum(output.format.is_video for output in job.outputs))
    most = max(1, min(cores, int(min(budget, spare_memory_bytes()) / worker_bytes(job))))
    if not any(output.format.is_video for output in job.outputs):
        most = min(most, _MOST_PICTURE_WORKERS)
    return math.ceil(chunk_count / math.ceil(chunk_count / most))


def worker_bytes(job: Job) -> float:
    """About what one worker holds while it runs a chunk of `job`."""
    bytes_per_pixel = sum(output.format.memory_bytes_per_pixel(job.delivery) for output in job.outputs)
    return _WORKER_BYTES + math.prod(job.footage.size) * bytes_per_pixel


def encoder_thread_count(workers: int, cores: int) -> int:
    """An encoder's threads often wait on one another, and chunks end unevenly, so it takes well over its share."""
    return min(cores, math.ceil(4 * cores / workers))


class _ThreadWorker(Worker):
    def __init__(self, name: str, device: Device, encoder_threads: int) -> None:
        self.name, self._adapter = name, device.name
        self._runner = TaskRunner(device, encoder_threads, step_s=0)

    def admit(self, needs: WorkerNeeds) -> str:
        return self._adapter

    def run(self, task: ChunkTask) -> Iterator[ChunkStep]:
        return self._runner.run(task)


class ThreadPool(WorkerPool):
    max_attempts = 1  # All share one device, so no other would fare better.

    def __init__(self, job: Job, chunk_count: int, device: Device) -> None:
        count = worker_count(job, chunk_count, cores := core_count())
        threads = encoder_thread_count(count, cores)
        self._workers = [_ThreadWorker(f"thread-{number + 1}", device, threads) for number in range(count)]

    def workers(self) -> Sequence[Worker]:
        return self._workers
