"""Decides which chunk each worker runs next."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from render_farm.core.locks import BusyError

if TYPE_CHECKING:
    from render_farm.farm.scheduler.tasks import Submission
    from render_farm.farm.scheduler.workers import Worker

_LOOK_AGAIN_S = 0.5


@dataclass
class QueuedTask:
    """`failed_on` names the worker of each attempt so far."""

    submission: Submission
    index: int
    failed_on: list[str] = field(default_factory=list)


class Backlog:
    """A worker stays on one submission, chunk after chunk, so that it never seeks, and few are open at once.

    When none is left to open, it takes half of what the busiest has left.
    """

    def __init__(self, submissions: Iterable[Submission]) -> None:
        self._waiting = deque((0.0, submission) for submission in submissions)
        self._unclosed = len(self._waiting)
        self._left: dict[Submission, int] = {}
        self._runs: dict[Worker, tuple[Submission, range]] = {}
        self._retries: list[QueuedTask] = []
        self.present: set[Worker] = set()  # What one that has gone had left is there for the others to take.
        self._changed = threading.Condition()
        self.is_over = threading.Event()
        if not self._unclosed:
            self.is_over.set()

    def stop(self) -> None:
        with self._changed:
            self.is_over.set()
            self._changed.notify_all()

    def take(self, worker: Worker) -> QueuedTask | None:
        """Waits for a task. Gives None when all is over."""
        while True:
            with self._changed:
                while not self.is_over.is_set() and not (found := self._find(worker)):
                    self._changed.wait(_LOOK_AGAIN_S)
                if self.is_over.is_set():
                    return None
            if not isinstance(found, QueuedTask):
                assert found
                self._open(found, worker)
            elif found.submission.has_failed:
                self.finish(found)
            else:
                return found

    def finish(self, task: QueuedTask) -> None:
        with self._changed:
            self._left[task.submission] -= 1
            if self._left[task.submission]:
                return
            del self._left[task.submission]
        self._close(task.submission)

    def retry(self, task: QueuedTask) -> None:
        with self._changed:
            self._retries.append(task)
            self._changed.notify_all()

    def _find(self, worker: Worker) -> QueuedTask | Submission | None:
        for index, task in enumerate(self._retries):
            # Back to a worker that it failed on only if there is no other.
            if worker.name not in task.failed_on or all(other.name in task.failed_on for other in [*self.present]):
                return self._retries.pop(index)
        if worker not in self._runs:
            if self._waiting and self._waiting[0][0] <= time.monotonic():
                return self._waiting.popleft()[1]
            if not self._runs:
                return None
            busiest, (submission, run) = max(self._runs.items(), key=lambda item: len(item[1][1]))
            self._assign(busiest, submission, run[: len(run) // 2])
            self._assign(worker, submission, run[len(run) // 2 :])
        submission, run = self._runs[worker]
        self._assign(worker, submission, run[1:])
        return QueuedTask(submission, run[0])

    def _assign(self, worker: Worker, submission: Submission, run: range) -> None:
        self._runs[worker] = submission, run
        if not run:
            del self._runs[worker]

    def _open(self, submission: Submission, worker: Worker) -> None:
        try:
            count = submission.open()
        except BusyError:
            with self._changed:
                self._waiting.append((time.monotonic() + _LOOK_AGAIN_S, submission))
            return
        if not count:
            self._close(submission)
            return
        with self._changed:
            self._left[submission] = count
            self._assign(worker, submission, range(count))
            self._changed.notify_all()

    def _close(self, submission: Submission) -> None:
        submission.close()
        with self._changed:
            self._unclosed -= 1
            if not self._unclosed:
                self.stop()
