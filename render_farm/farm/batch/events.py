"""What a batch says while it runs."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from render_farm.core.clip import Progress
from render_farm.core.urls import without_secrets
from render_farm.farm.batch.results import VariantResult
from render_farm.farm.scheduler.workers import WorkerRecord

# Called with a dictionary of JSON values, from any thread but never from two at once.
Listener = Callable[[dict[str, Any]], None]

logger = logging.getLogger(__name__)

_PROGRESS_EVERY_S = 1.0
_MAX_LOGGED_WARNINGS = 20


class BatchEvents:
    def __init__(self, listener: Listener | None, progress: Progress | None, folder: Path) -> None:
        self._listener, self._progress, self._folder = listener, progress, folder
        self._lock = threading.RLock()
        self._started_s = self._progress_due_s = time.monotonic()
        self._frames_done = self._frame_count = 0
        self._warned: set[str] = set()
        self._has_waited = False

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._started_s

    def tell(self, event: str, **facts: Any) -> None:
        with self._lock:
            if self._listener:
                self._listener({"event": event, "elapsed_s": round(self.elapsed_s, 3), **facts})

    def planned(self, counts: dict[Any, int], frame_count: int) -> None:
        self._frame_count = frame_count
        self.tell("planned", counts=counts, frames=frame_count)

    def advance(self, frame_count: int) -> None:
        if not frame_count:
            return
        with self._lock:
            self._frames_done += frame_count
            if self._progress:
                self._progress(self._frames_done, self._frame_count)
            if time.monotonic() >= self._progress_due_s or self._frames_done == self._frame_count:
                self._progress_due_s = time.monotonic() + _PROGRESS_EVERY_S
                self.tell("progress", frames_done=self._frames_done, frames=self._frame_count)

    def worker(self, record: WorkerRecord) -> None:
        self.tell("worker", name=record.name, adapter=record.adapter, problem=record.problem)

    def variant(self, outcome: VariantResult) -> None:
        if self._listener:
            self.tell("variant", **outcome.as_json(self._folder))

    def retry(self, outcome: VariantResult, problem: str) -> None:
        outcome.retries.append(problem)
        logger.warning("variant %d will be tried again: %s", outcome.number, problem)
        self.tell("retry", variant=outcome.number, problem=problem)

    def wait(self, reason: str) -> None:
        with self._lock:
            if not self._has_waited:
                self._has_waited = True
                logger.info("%s: what it holds is left until later", reason)

    def warn(self, outcome: VariantResult, warnings: Iterable[str]) -> None:
        """All go in the report. The log gets each once, since hundreds of variants may share one."""
        with self._lock:
            for warning in map(without_secrets, warnings):
                if warning not in outcome.warnings:
                    outcome.warnings.append(warning)
                if warning not in self._warned and len(self._warned) < _MAX_LOGGED_WARNINGS:
                    self._warned.add(warning)
                    logger.warning("variant %d: %s", outcome.number, warning)
