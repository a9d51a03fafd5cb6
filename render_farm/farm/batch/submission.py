"""One variant on its way to disk."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from render_farm.core.errors import MachineError
from render_farm.core.files import write_error, write_whole
from render_farm.core.locks import BusyError
from render_farm.farm.batch.events import BatchEvents
from render_farm.farm.batch.inspection import PendingWork
from render_farm.farm.batch.results import VariantResult
from render_farm.farm.batch.spool import Spool
from render_farm.farm.claim import claim
from render_farm.farm.folder import Folder
from render_farm.farm.scheduler.gathered_warnings import gathered_warnings
from render_farm.farm.scheduler.tasks import ChunkStep, ChunkTask, Submission
from render_farm.farm.scheduler.workers import describe_error
from render_farm.farm.store import Store


class BatchContext(NamedTuple):
    """What the variants of a run share."""

    spool: Spool
    folders: Callable[[Path], Folder]
    events: BatchEvents


class VariantSubmission(Submission):
    """Holds its job, and the locks on its outputs, only while it is open. A disk that fails us raises MachineError."""

    def __init__(self, work: PendingWork, outcome: VariantResult, context: BatchContext) -> None:
        self._work, self._outcome, self._context = work, outcome, context
        self._store: Store | None = None
        self._claim = contextlib.ExitStack()
        self._frames_left = work.frame_count
        self._counting = threading.Lock()

    def open(self) -> int:
        work, context = self._work, self._context
        with self._blaming_the_variant():
            job = context.spool.job(work.job_name)
            if not work.writing.shard:  # Shards' pieces are named by their content, and they may share a disk.
                self._claim.enter_context(claim(job, wait=False))
            # Surveyed again, since the preflight may have been hours ago.
            self._store = Store(job, work.writing, context.folders)
            return len(self._store.pending)
        return 0

    def task(self, index: int) -> ChunkTask:
        assert self._store
        chunk = self._store.chunk(self._store.pending[index])
        return ChunkTask(chunk, self._work.thumbnail_frame if self._outcome.thumbnail else None, self._store.options)

    def receive(self, task: ChunkTask, step: ChunkStep, worker: str) -> None:
        outcome = self._outcome
        assert self._store
        with self._blaming_the_variant():
            for piece in step.all_pieces:
                self._store.keep(piece, task.chunk.frames)
            if step.thumbnail and outcome.thumbnail:
                write_whole(outcome.thumbnail, step.thumbnail)
        self._context.events.warn(outcome, step.warnings)
        with self._counting:
            outcome.worker_s += step.seconds
            outcome.frames_drawn += step.frame_count
            outcome.workers += {worker} - set(outcome.workers)
        self._advance(step.frame_count)

    def note_retry(self, problem: str, frames_lost: int) -> None:
        self._context.events.retry(self._outcome, problem)
        self._advance(-frames_lost)

    def fail(self, error: Exception) -> None:
        self.has_failed = True
        self._outcome.fail(describe_error(error))

    def close(self) -> None:
        outcome = self._outcome
        if self._store and not self.has_failed:
            with self._blaming_the_variant(), gathered_warnings() as warnings:
                outcome.results = self._store.finish()
                outcome.status = "rendered" if any(result.written for result in outcome.results) else "kept"
                outcome.warnings += warnings
        self.release()
        self._advance(self._frames_left)
        self._context.events.variant(outcome)

    def release(self) -> None:
        self._store = None
        self._claim.close()

    def _advance(self, frame_count: int) -> None:
        with self._counting:
            self._frames_left -= frame_count
        self._context.events.advance(frame_count)

    @contextlib.contextmanager
    def _blaming_the_variant(self) -> Iterator[None]:
        try:
            yield
        except BusyError as error:
            self._context.events.wait(str(error))
            raise
        except Exception as error:  # Even a fault of ours costs only the variant that meets it.
            fault = write_error(error, error.filename) if isinstance(error, OSError) else error
            self.fail(fault)
            if isinstance(fault, MachineError):
                raise fault from None
