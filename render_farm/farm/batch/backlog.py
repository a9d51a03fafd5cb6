"""Decides which chunk each worker runs next."""

import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from render_farm.core.files import BusyError
from render_farm.farm.batch.desk import Step, Task
from render_farm.farm.batch.workers import Worker

MAX_ATTEMPTS = 3

_LOOK_AGAIN_S = 0.5


class Order(Protocol):
    """Some chunks of one job, and where their pieces go. Its methods are called from many threads."""

    @property
    def has_failed(self) -> bool: ...

    def open(self) -> list[Task]:
        """Raises BusyError if it has to wait for another run."""

    def receive(self, task: Task, step: Step, worker: str) -> None: ...

    def note_retry(self, problem: str, frames_lost: int) -> None: ...

    def fail(self, cause: str) -> None: ...

    def close(self) -> None:
        """Called once none of its tasks is left or under way."""


@dataclass
class Ticket:
    """`failed_on` names the worker of each attempt so far."""

    order: Order
    task: Task
    failed_on: list[str] = field(default_factory=list)


class Backlog:
    """A worker stays on one order, chunk after chunk, so that it never seeks, and few orders are open at once.

    When none is left to open, it takes half of what the busiest has left.
    """

    def __init__(self, orders: Iterable[Order]) -> None:
        self._waiting = deque((0.0, order) for order in orders)
        self._unclosed = len(self._waiting)
        self._left: dict[Order, int] = {}
        self._runs: dict[Worker, deque[Ticket]] = {}
        self._retries: list[Ticket] = []
        self._workers: set[Worker] = set()
        self._changed = threading.Condition()
        self.is_over = threading.Event()
        if not self._unclosed:
            self.is_over.set()

    def join(self, worker: Worker) -> None:
        with self._changed:
            self._workers.add(worker)

    def leave(self, worker: Worker) -> None:
        """What it had left is there for the others to take."""
        with self._changed:
            self._workers.discard(worker)
            self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self.is_over.set()
            self._changed.notify_all()

    def take(self, worker: Worker) -> Ticket | None:
        """Waits for a ticket. Gives None when all is over."""
        while True:
            with self._changed:
                while not self.is_over.is_set() and not (found := self._find(worker)):
                    self._changed.wait(_LOOK_AGAIN_S)
                if self.is_over.is_set():
                    return None
            if not isinstance(found, Ticket):
                assert found
                self._open(found, worker)
            elif found.order.has_failed:
                self.finish(found)
            else:
                return found

    def finish(self, ticket: Ticket) -> None:
        with self._changed:
            self._left[ticket.order] -= 1
            if self._left[ticket.order]:
                return
            del self._left[ticket.order]
        self._close(ticket.order)

    def retry(self, ticket: Ticket) -> None:
        with self._changed:
            self._retries.append(ticket)
            self._changed.notify_all()

    def _find(self, worker: Worker) -> Ticket | Order | None:
        for index, ticket in enumerate(self._retries):
            # Back to a worker that it failed on only if there is no other.
            if worker.name not in ticket.failed_on or all(other.name in ticket.failed_on for other in self._workers):
                return self._retries.pop(index)
        if own := self._runs.get(worker):
            return own.popleft()
        if self._waiting and self._waiting[0][0] <= time.monotonic():
            return self._waiting.popleft()[1]
        longest = max(self._runs.values(), key=len, default=deque())
        own = self._runs[worker] = deque(reversed([longest.pop() for _ in range((len(longest) + 1) // 2)]))
        return own.popleft() if own else None

    def _open(self, order: Order, worker: Worker) -> None:
        try:
            tickets = deque(Ticket(order, task) for task in order.open())
        except BusyError:
            with self._changed:
                self._waiting.append((time.monotonic() + _LOOK_AGAIN_S, order))
            return
        if not tickets:
            self._close(order)
            return
        with self._changed:
            self._left[order], self._runs[worker] = len(tickets), tickets
            self._changed.notify_all()

    def _close(self, order: Order) -> None:
        order.close()
        with self._changed:
            self._unclosed -= 1
            if not self._unclosed:
                self.stop()
