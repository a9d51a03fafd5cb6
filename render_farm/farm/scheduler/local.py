"""The workers of one job on this machine. Threads are mostly enough: encoders and the device free Python's lock."""

import math
import statistics
import time
from collections.abc import Iterator, Sequence

from render_farm.core.host import core_count, spare_memory_bytes
from render_farm.core.picture import FULL_HD
from render_farm.farm import spreading
from render_farm.farm.footage import SceneFootage
from render_farm.farm.job import Job
from render_farm.farm.scheduler.processes import ProcessPool
from render_farm.farm.scheduler.tasks import ChunkStep, ChunkTask, TaskRunner
from render_farm.farm.scheduler.workers import Worker, WorkerNeeds, WorkerPool
from render_farm.gpu.device import Device

# What all the workers may hold for each video, at 1080p and below. Larger frames are work for larger machines, so it
# grows with the square of their area, up to half of the machine's memory.
_BUDGET_BYTES = 1100 << 20
_WORKER_BYTES = 8 << 20
# More would only queue for Python's lock: on 16 cores, 8 wrote 4K EXRs twice as fast as 16 did.
_MOST_PICTURE_WORKERS = 8
_LEAST_FRAMES_TO_SPREAD, _FRAMES_TIMED, _FURTHEST_TIMED_FRAME = 240, 5, 300
_ENCODING_S_PER_PIXEL = 25e-9  # Of one core, for the quicker formats.
_WORTH_SPREADING = 0.85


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
    bytes_per_pixel = sum(output.format.codec.held_bytes_per_pixel(job.delivery) for output in job.outputs)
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


class LocalPool(WorkerPool):
    """Threads, or else one thread and some processes, if preparing the frames would keep the threads in a queue."""

    def __init__(self, job: Job, chunk_count: int, frame_count: int, device: Device) -> None:
        count = worker_count(job, chunk_count, cores := core_count())
        helpers = spreading.asked_count()
        if helpers is None:
            helpers = _helper_count(job, count, frame_count, device)
        helpers = min(helpers, chunk_count - 1)
        self._processes = ProcessPool(preloaded=["render_farm.farm.scheduler.remote"])
        self._processes.resize(helpers)
        self.max_attempts = WorkerPool.max_attempts if helpers else 1  # Threads share a device, so none fares better.
        threads = encoder_thread_count(helpers + 1 if helpers else count, cores)
        self._threads = [_ThreadWorker(f"thread-{n + 1}", device, threads) for n in range(1 if helpers else count)]

    def workers(self) -> Sequence[Worker]:
        return [*self._threads, *self._processes.workers()]

    def close(self) -> None:
        self._processes.close()


def _helper_count(job: Job, thread_count: int, frame_count: int, device: Device) -> int:
    if thread_count < 2 or frame_count < _LEAST_FRAMES_TO_SPREAD or not isinstance(job.footage, SceneFootage):
        return 0
    if (helpers := min(thread_count - 1, spreading.room_for(device, worker_bytes(job)))) < 1:
        return 0
    host_s = frame_count * _host_s_a_frame(job, device)
    encoding_s = frame_count * math.prod(job.footage.size) * len(job.outputs) * _ENCODING_S_PER_PIXEL / core_count()
    spread_s = spreading.START_S + max(host_s / (helpers + 1), encoding_s)
    return helpers if spread_s < _WORTH_SPREADING * max(host_s, encoding_s) else 0


def _host_s_a_frame(job: Job, device: Device) -> float:
    """In one thread, a little way into the clip. The kernels that this compiles serve the render too."""
    draw, frames = job.footage.open(device), job.clip.frames
    ranges = dict.fromkeys(output.range for output in job.outputs if len(output.frames) > 1)
    costs_s = []
    for number in frames[min(len(frames) // 3, _FURTHEST_TIMED_FRAME) :][:_FRAMES_TIMED]:
        started_s = time.thread_time()
        canvases = [draw(number, job.clip.time_of(number), range) for range in ranges]
        costs_s.append(time.thread_time() - started_s)
        for canvas in canvases:
            canvas.read()
    return statistics.median(costs_s[1:])
