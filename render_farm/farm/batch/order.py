"""One variant on its way to disk."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from render_farm.core.errors import MachineError
from render_farm.core.files import BusyError, write_error, write_whole
from render_farm.farm.batch.desk import Step, Task
from render_farm.farm.batch.events import Events
from render_farm.farm.batch.frozen import Spool
from render_farm.farm.batch.gathered_warnings import gathered_warnings
from render_farm.farm.batch.inspection import Work
from render_farm.farm.batch.outcome import Outcome
from render_farm.farm.batch.workers import describe_error
from render_farm.farm.claim import claim
from render_farm.farm.folder import Folder
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.store import Store


class Shared(NamedTuple):
    """What the orders of a run share."""

    spool: Spool
    folders: Callable[[Path], Folder]
    events: Events
    rules: ReplaceRules


class RenderOrder:
    """Holds its job, and the locks on its outputs, only while it is open. A disk that fails us raises MachineError."""

    def __init__(self, work: Work, outcome: Outcome, shared: Shared) -> None:
        self._work, self._outcome, self._shared = work, outcome, shared
        self._store: Store | None = None
        self._claim = contextlib.ExitStack()
        self._frames_left = work.frame_count
        self._counting = threading.Lock()

    @property
    def has_failed(self) -> bool:
        return self._outcome.status == "failed"

    def open(self) -> list[Task]:
        work, shared = self._work, self._shared
        with self._blaming_the_variant():
            job = shared.spool.thaw(frozen := shared.spool.job(work.job_name))
            self._claim.enter_context(claim(job, wait=False))
            # Surveyed again, since the preflight may have been hours ago.
            self._store = Store(job, shared.rules, shared.folders)
            chunks = map(self._store.chunk, self._store.pending)
            return [Task(frozen, chunk.frames, chunk.wanted, work.thumbnail_frame) for chunk in chunks]
        return []

    def receive(self, task: Task, step: Step, worker: str) -> None:
        outcome = self._outcome
        assert self._store
        with self._blaming_the_variant():
            for piece in step.pieces:
                self._store.keep(piece, task.frames)
            if step.thumbnail and outcome.thumbnail:
                write_whole(outcome.thumbnail, step.thumbnail)
        self._shared.events.warn(outcome, step.warnings)
        with self._counting:
            outcome.worker_s += step.seconds
            outcome.frames_drawn += step.frame_count
            outcome.workers += {worker} - set(outcome.workers)
        self._advance(step.frame_count)

    def note_retry(self, problem: str, frames_lost: int) -> None:
        self._shared.events.retry(self._outcome, problem)
        self._advance(-frames_lost)

    def fail(self, cause: str) -> None:
        self._outcome.fail(cause)

    def close(self) -> None:
        outcome = self._outcome
        if self._store and not self.has_failed:
            with self._blaming_the_variant(), gathered_warnings() as warnings:
                outcome.results = self._store.finish()
                outcome.status = "rendered" if any(result.written for result in outcome.results) else "kept"
                outcome.warnings += warnings
        self.release()
        self._advance(self._frames_left)
        self._shared.events.variant(outcome)

    def release(self) -> None:
        self._store = None
        self._claim.close()

    def _advance(self, frame_count: int) -> None:
        with self._counting:
            self._frames_left -= frame_count
        self._shared.events.advance(frame_count)

    @contextlib.contextmanager
    def _blaming_the_variant(self) -> Iterator[None]:
        try:
            yield
        except BusyError as error:
            self._shared.events.wait(str(error))
            raise
        except Exception as error:  # Even a fault of ours costs only the variant that meets it.
            fault = write_error(error, error.filename) if isinstance(error, OSError) else error
            self._outcome.fail(describe_error(fault))
            if isinstance(fault, MachineError):
                raise fault from None
