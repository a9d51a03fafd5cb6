"""Runs a backlog on a pool: admits the workers that can be trusted, feeds them, and retries what they drop."""

import contextlib
import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from render_farm.core.errors import InputError, MachineError
from render_farm.farm.batch import desk
from render_farm.farm.batch.backlog import MAX_ATTEMPTS, Backlog, Order, Ticket
from render_farm.farm.batch.frozen import Spool
from render_farm.farm.batch.outcome import WorkerRecord
from render_farm.farm.batch.workers import Pool, Worker, describe_error
from render_farm.pipeline.canary import CANARY_HASH

logger = logging.getLogger(__name__)

_WATCH_EVERY_S = 0.25
_FAREWELL_S = 2.0


class Dispatcher:
    """`tell` is called with an event's name and facts, from any thread."""

    def __init__(self, pool: Pool, spool: Spool, adapter: str | None, timeout_s: float, tell: Callable[..., None]):
        self._pool, self._spool, self._adapter, self._timeout_s, self._tell = pool, spool, adapter, timeout_s, tell
        self._records: dict[Worker, WorkerRecord] = {}
        self._fatal: BaseException | None = None

    @property
    def records(self) -> list[WorkerRecord]:
        return list(self._records.values())

    def run(self, orders: Sequence[Order]) -> None:
        """Returns once every order is closed. If it raises, the pool is closed and no thread is left writing."""
        backlog = Backlog(orders)
        feeders: dict[Worker, _Feeder] = {}
        try:
            self._watch(backlog, feeders)
            if self._fatal:
                raise self._fatal
        except BaseException:
            backlog.stop()
            self._pool.close()
            for feeder in feeders.values():
                feeder.join()
            raise
        # One that is still waiting for a silent worker's canary holds no order, and ends when the pool closes.
        due_s = time.monotonic() + _FAREWELL_S
        for feeder in feeders.values():
            feeder.join(max(0, due_s - time.monotonic()))

    def _watch(self, backlog: Backlog, feeders: dict[Worker, "_Feeder"]) -> None:
        had_worker_at_s, has_warned = time.monotonic(), False
        while not backlog.is_over.is_set():
            for worker in self._pool.workers():
                if worker not in feeders:
                    record = self._records.setdefault(worker, WorkerRecord(worker.name))
                    seat = desk.Seat(secrets.token_hex(8), worker.number, self._adapter, worker.encoder_threads)
                    feeders[worker] = _Feeder(worker, seat, record, backlog, self._spool, self._tell, self._give_up)
                    feeders[worker].start()
            if any(feeder.is_alive() for feeder in feeders.values()):
                had_worker_at_s, has_warned = time.monotonic(), False
            elif backlog.is_over.is_set():
                return
            elif not self._pool.can_grow or time.monotonic() - had_worker_at_s > self._timeout_s:
                problems = dict.fromkeys(record.problem for record in self.records if record.problem)
                raise MachineError(f"there is no worker to render on: {'; '.join(problems) or 'none came'}")
            elif not has_warned:
                has_warned = True
                logger.warning("there is no worker to render on: waiting up to %g s for one", self._timeout_s)
            backlog.is_over.wait(_WATCH_EVERY_S)

    def _give_up(self, error: BaseException) -> None:
        self._fatal = self._fatal or error


class _Feeder(threading.Thread):
    """Serves one worker. What the worker made is stored by a second thread, while it goes on to make more."""

    def __init__(
        self,
        worker: Worker,
        seat: desk.Seat,
        record: WorkerRecord,
        backlog: Backlog,
        spool: Spool,
        tell: Callable[..., None],
        give_up: Callable[[BaseException], None],
    ) -> None:
        super().__init__(name=worker.name, daemon=True)
        self._worker, self._seat, self._record = worker, seat, record
        self._backlog, self._spool, self._tell, self._give_up = backlog, spool, tell, give_up
        self._writer = ThreadPoolExecutor(1)
        self._storing: Future[None] | None = None

    def run(self) -> None:
        with self._ending_the_run_on_error(), self._writer:
            # After any fault it has to prove itself again.
            while not self._backlog.is_over.is_set() and self._admit():
                self._backlog.join(self._worker)
                is_sound = self._serve()
                self._backlog.leave(self._worker)
                if is_sound:
                    with contextlib.suppress(Exception):
                        self._worker.call(desk.leave, self._seat)
                    return
                self._worker.restart()

    @contextlib.contextmanager
    def _ending_the_run_on_error(self) -> Iterator[None]:
        """For what no other worker could mend, such as a full disk here."""
        try:
            yield
        except BaseException as error:
            self._give_up(error)
            self._backlog.stop()

    def _admit(self) -> bool:
        try:
            self._record.adapter, self._record.problem = self._vetted_adapter(), None
        except Exception as error:  # Whatever a stranger's process raises.
            if self._backlog.is_over.is_set():
                return False
            self._record.problem = describe_error(error)
            logger.warning("worker %s gets no work: %s", self._worker.name, self._record.problem)
        self._tell("worker", name=self._worker.name, adapter=self._record.adapter, problem=self._record.problem)
        return self._record.problem is None

    def _vetted_adapter(self) -> str:
        (version, code), (our_version, our_code) = self._worker.call(desk.release), desk.release()
        if version != our_version:
            raise MachineError(f"it runs render-farm {version}, not {our_version}")
        if code != our_code:
            raise MachineError(f"its render-farm {version} is not the same as the submitter's")
        ours = desk.libraries()
        for name, theirs in self._worker.call(desk.libraries).items():
            if ours.get(name, theirs) != theirs:
                raise MachineError(f"it has {name} {theirs}, not {ours[name]}")
        adapter, canary = self._worker.call(desk.present, self._seat)
        if canary != CANARY_HASH:
            raise MachineError(f"{adapter} drew the canary frame with other bits")
        return adapter

    def _serve(self) -> bool:
        """False at the worker's first fault."""
        while ticket := self._backlog.take(self._worker):
            if not self._run_chunk(ticket):
                return False
        return True

    def _run_chunk(self, ticket: Ticket) -> bool:
        order, task, frames_done = ticket.order, ticket.task, 0
        try:
            for step in self._steps(task):
                frames_done += step.frame_count
                self._record.frames += step.frame_count
                self._record.busy_s += step.seconds
                self._record.chunks += step.is_last
                self._store(order.receive, task, step, self._worker.name)
                if order.has_failed or self._backlog.is_over.is_set():
                    break
        except InputError as error:
            order.fail(str(error))
        except Exception as error:
            self._store(self._retry, ticket, describe_error(error), frames_done)
            return False
        if not self._backlog.is_over.is_set():
            self._store(self._backlog.finish, ticket, wait=False)
        return True

    def _steps(self, task: desk.Task) -> Iterator[desk.Step]:
        contents: dict[str, bytes] = {}
        while isinstance(step := self._worker.call(desk.begin, self._seat, task, contents), set):
            contents = {digest: self._spool.get(digest) for digest in step}
        yield step
        while not step.is_last:
            yield (step := self._worker.call(desk.advance, self._seat))

    def _retry(self, ticket: Ticket, problem: str, frames_lost: int) -> None:
        if self._backlog.is_over.is_set():
            return
        frames = ticket.task.frames
        problem = f"frames {frames[0]}-{frames[-1]} on {self._worker.name}: {problem}"
        ticket.failed_on.append(self._worker.name)
        if len(ticket.failed_on) < MAX_ATTEMPTS:
            ticket.order.note_retry(problem, frames_lost)
            self._backlog.retry(ticket)
        else:
            ticket.order.fail(f"gave up after {MAX_ATTEMPTS} attempts, the last with {problem}")
            self._backlog.finish(ticket)

    def _store(self, work: Callable[..., None], *arguments: Any, wait: bool = True) -> None:
        """Queues work for the writing thread, once it has caught up, so that a slow disk holds the worker back."""

        def guarded() -> None:
            with self._ending_the_run_on_error():
                work(*arguments)

        if wait and self._storing:
            self._storing.result()
        self._storing = self._writer.submit(guarded)
