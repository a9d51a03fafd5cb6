"""Workers of a Dask cluster. Each call is a Dask task, pinned to its worker."""

import collections
import contextlib
import functools
import math
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any

from rich.filesize import decimal

from render_farm.core.errors import MachineError
from render_farm.farm.scheduler.workers import (
    PROCESS_BYTES,
    Arguments,
    RemoteWorker,
    T,
    TooLittleMemoryError,
    WorkerLostError,
    WorkerNeeds,
    WorkerPool,
    silence,
)

_CHECK_EVERY_S = 0.5
_LIST_EVERY_S = 2.0  # The scheduler describes each worker at length.
_PAUSE_SHARE = 0.8  # Dask's default.
_HEADROOM = 1.25  # It was paused before it had all that it wanted.


class Cluster(WorkerPool):
    """Connects out to a scheduler, and listens on nothing. Dask's own settings, TLS among them, apply."""

    can_grow = True

    def __init__(self, address: str, timeout_s: float) -> None:
        """`check_cluster_options` has checked the address, and that Dask is installed."""
        import distributed

        self._address, self.timeout_s = address, timeout_s
        try:
            self.client: Any = distributed.Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise MachineError(f"cannot reach the scheduler at {address}: {error}") from None
        self._workers: dict[tuple[str, int], _DaskThread] = {}
        self._listed_at_s = 0.0

    def workers(self) -> Sequence[RemoteWorker]:
        """One for each thread of each Dask worker."""
        if self._workers and time.monotonic() < self._listed_at_s + _LIST_EVERY_S:
            return list(self._workers.values())
        self._listed_at_s = time.monotonic()
        try:
            known: dict[str, Any] = self.client.sync(self.client.scheduler.identity, n_workers=-1)["workers"]
        except Exception as error:  # Dask raises a bare Exception once its client has closed.
            raise MachineError(f"lost the scheduler at {self._address}: {error}") from None
        on_host: collections.Counter[str] = collections.Counter()
        present = {}
        for address, facts in sorted(known.items()):
            for thread in range(facts["nthreads"]):
                worker = self._workers.get((address, thread))
                present[address, thread] = worker or _DaskThread(self, address, on_host[facts["host"]], thread)
                present[address, thread].facts = facts
                on_host[facts["host"]] += 1
        for worker in present.values():
            worker.slot = worker.slot._replace(peer_count=on_host[worker.facts["host"]])
        for key in self._workers.keys() - present.keys():
            self._workers[key].is_gone.set()
        self._workers = present
        return list(present.values())

    def close(self) -> None:
        for worker in self._workers.values():
            worker.is_gone.set()
        with contextlib.suppress(OSError):
            self.client.close()


class _DaskThread(RemoteWorker):
    def __init__(self, cluster: Cluster, address: str, number: int, thread: int) -> None:
        super().__init__(address, number, cluster.timeout_s)
        self._cluster, self.is_gone = cluster, threading.Event()
        self._thread = thread
        self.facts: dict[str, Any] = {}  # What the scheduler last said of its Dask worker.
        self._paused_at_bytes = 0

    def admit(self, needs: WorkerNeeds) -> str:
        """Only as many of a worker's threads are used as fit under the point where Dask would pause it."""
        limit = self.facts["memory_limit"]
        needed = max(PROCESS_BYTES + needs.memory_bytes * (self._thread + 1), self._paused_at_bytes * _HEADROOM)
        if limit and needed > _PAUSE_SHARE * limit:
            busy = f" with {self._thread + 1} threads at work" * bool(self._thread)
            raise TooLittleMemoryError(
                f"its memory limit is {decimal(limit)}, but{busy} this needs a --memory-limit of about "
                f"{decimal(math.ceil(needed / _PAUSE_SHARE))}, since Dask pauses a worker at {_PAUSE_SHARE:.0%}"
            )
        try:
            return super().admit(needs)
        except WorkerLostError:
            if not self._paused_at_bytes:
                raise
            return self.admit(needs)

    def _check_not_paused(self) -> None:
        """A paused worker starts no task, and nothing would free its memory."""
        from render_farm.farm.scheduler import remote

        if self.facts["status"] == "paused":
            self._paused_at_bytes = int(max(self.facts["metrics"]["memory"], _PAUSE_SHARE * self.facts["memory_limit"]))
            with contextlib.suppress(Exception):
                self._cluster.client.run(remote.leave, self.slot, workers=[self.name])
            raise WorkerLostError(f"Dask paused it, as it held {decimal(self._paused_at_bytes)} of memory")

    def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        # Bound first, or Dask would search the arguments for tasks of its own.
        work, key = functools.partial(function, *arguments), f"render-farm-{secrets.token_hex(16)}"
        future = self._cluster.client.submit(work, key=key, workers=[self.name], allow_other_workers=False)
        due_s = time.monotonic() + self.timeout_s
        try:
            # A task whose worker has died waits for ever for it to come back, so that has to be watched for.
            while not self.is_gone.is_set():
                with contextlib.suppress(TimeoutError):
                    answer: T = future.result(_CHECK_EVERY_S)
                    return answer
                if not future.done():
                    self._check_not_paused()
                if time.monotonic() > due_s:
                    raise silence(self.timeout_s)
            raise WorkerLostError("it left the cluster")
        except CancelledError:
            raise WorkerLostError("the scheduler dropped its task") from None
        finally:
            future.release()
