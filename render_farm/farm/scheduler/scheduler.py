"""Runs a backlog on a pool: admits the workers that can be trusted, feeds them, and retries what they drop."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from render_farm.core.errors import InputError, MachineError, RenderFarmError
from render_farm.farm.scheduler import DEFAULT_TIMEOUT_S
from render_farm.farm.scheduler.backlog import Backlog, QueuedTask
from render_farm.farm.scheduler.tasks import Submission
from render_farm.farm.scheduler.workers import (
    TooLittleMemoryError,
    Worker,
    WorkerNeeds,
    WorkerPool,
    WorkerRecord,
    describe_error,
)

logger = logging.getLogger(__name__)

_WATCH_EVERY_S = 0.25
_FAREWELL_S = 2.0


class ChunkScheduler:
    """`on_admission` is called, from any thread, whenever a worker has been admitted or refused."""

    def __init__(
        self,
        pool: WorkerPool,
        needs: WorkerNeeds,
        timeout_s: float = DEFAULT_TIMEOUT_S,
        on_admission: Callable[[WorkerRecord], None] = lambda record: None,
    ) -> None:
        self.pool, self.needs, self._timeout_s, self.on_admission = pool, needs, timeout_s, on_admission
        self.records: dict[Worker, WorkerRecord] = {}
        self.fatal: BaseException | None = None

    def run(self, submissions: Sequence[Submission]) -> None:
        """Returns once every submission is closed. If it raises, the pool is closed and no thread is left writing."""
        backlog = Backlog(submissions)
        feeders: dict[Worker, _Feeder] = {}
        try:
            self._watch(backlog, feeders)
            if self.fatal:
                raise self.fatal
        except BaseException:
            backlog.stop()
            self.pool.close()
            for feeder in feeders.values():
                feeder.join()
            raise
        # One that is still waiting for a silent worker's canary holds no task, and ends when the pool closes.
        due_s = time.monotonic() + _FAREWELL_S
        for feeder in feeders.values():
            if not self.needs.is_own_adapter or feeder.record.adapter:
                feeder.join(max(0, due_s - time.monotonic()))

    def _watch(self, backlog: Backlog, feeders: dict[Worker, "_Feeder"]) -> None:
        had_worker_at_s, has_warned = time.monotonic(), False
        while not backlog.is_over.is_set():
            for worker in self.pool.workers():
                if worker not in feeders:
                    (feeder := _Feeder(worker, self, backlog)).start()
                    feeders[worker] = feeder
            if any(feeder.is_alive() for feeder in feeders.values()):
                had_worker_at_s, has_warned = time.monotonic(), False
            elif backlog.is_over.is_set():
                return
            elif (
                not self.pool.can_grow
                or (feeders and all(feeder.is_too_small for feeder in feeders.values()))
                or time.monotonic() - had_worker_at_s > self._timeout_s
            ):
                problems = dict.fromkeys(record.problem for record in self.records.values() if record.problem)
                raise MachineError(f"there is no worker to render on: {'; '.join(problems) or 'none came'}")
            elif not has_warned:
                has_warned = True
                logger.warning("there is no worker to render on: waiting up to %g s for one", self._timeout_s)
            backlog.is_over.wait(_WATCH_EVERY_S)


class _Feeder(threading.Thread):
    """Serves one worker. What the worker made is stored by a second thread, while it goes on to make more."""

    def __init__(self, worker: Worker, scheduler: ChunkScheduler, backlog: Backlog) -> None:
        super().__init__(name=worker.name, daemon=True)
        self._worker, self._scheduler, self._backlog = worker, scheduler, backlog
        self.record = scheduler.records.setdefault(worker, WorkerRecord(worker.name))
        self.is_too_small = False
        self._writer = ThreadPoolExecutor(1)
        self._storing: Future[None] | None = None

    def run(self) -> None:
        worker, backlog = self._worker, self._backlog
        with self._writer, self._ending_the_run_on_error():
            # After any fault it has to prove itself again.
            while not backlog.is_over.is_set() and self._admit():
                backlog.present.add(worker)
                is_sound = all(map(self._run_task, iter(lambda: backlog.take(worker), None)))
                backlog.present.discard(worker)
                if is_sound:
                    with contextlib.suppress(Exception):
                        worker.leave()
                    return
                worker.restart()

    @contextlib.contextmanager
    def _ending_the_run_on_error(self) -> Iterator[None]:
        """For what no other worker could mend, such as a full disk here."""
        try:
            yield
        except BaseException as error:
            self._scheduler.fatal = self._scheduler.fatal or error
            self._backlog.stop()

    def _admit(self) -> bool:
        try:
            self.record.adapter, self.record.problem = self._worker.admit(self._scheduler.needs), None
        except Exception as error:  # Whatever a stranger's process raises.
            if self._backlog.is_over.is_set():
                return False
            self.record.problem, self.is_too_small = describe_error(error), isinstance(error, TooLittleMemoryError)
            logger.warning("worker %s gets no work: %s", self._worker.name, self.record.problem)
        self._scheduler.on_admission(self.record)
        return self.record.problem is None

    def _run_task(self, queued: QueuedTask) -> bool:
        """False if the worker was at fault."""
        submission, frames_done, attempts = queued.submission, 0, self._scheduler.pool.max_attempts
        task, is_sound = submission.task(queued.index), True
        try:
            for step in self._worker.run(task):
                frames_done += step.frame_count
                self.record.frames += step.frame_count
                self.record.busy_s += step.seconds
                self.record.uploads += len(step.stored)
                self.record.chunks += step.is_last
                self._store(submission.receive, task, step, self._worker.name)
                if submission.has_failed or self._backlog.is_over.is_set():
                    break
        except Exception as error:
            if self._backlog.is_over.is_set():
                return False
            frames, is_sound = task.chunk.frames, isinstance(error, InputError)
            problem = f"frames {frames[0]}-{frames[-1]} on {self._worker.name}: {describe_error(error)}"
            queued.failed_on.append(self._worker.name)
            if is_sound or attempts == 1:
                submission.fail(error)
            elif len(queued.failed_on) == attempts:
                submission.fail(RenderFarmError(f"gave up after {attempts} attempts, the last with {problem}"))
            else:
                self._store(submission.note_retry, problem, frames_done)
                self._store(self._backlog.retry, queued)
                return False
        if not self._backlog.is_over.is_set():
            self._store(self._backlog.finish, queued, wait=False)
        return is_sound

    def _store(self, work: Callable[..., None], *arguments: Any, wait: bool = True) -> None:
        """Queues work for the writing thread, once it has caught up, so that a slow disk holds the worker back."""

        def guarded() -> None:
            with self._ending_the_run_on_error():
                if not self._scheduler.fatal:
                    work(*arguments)

        if wait and self._storing:
            self._storing.result()
        self._storing = self._writer.submit(guarded)
