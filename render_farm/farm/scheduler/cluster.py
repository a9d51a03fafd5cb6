"""Workers of a Dask cluster. Each call is a Dask task, pinned to its worker."""

import collections
import contextlib
import functools
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from render_farm.core.errors import MachineError
from render_farm.farm.scheduler.workers import Arguments, RemoteWorker, T, WorkerLostError, WorkerPool, silence

_CHECK_EVERY_S = 0.5


class Cluster(WorkerPool):
    """Connects out to a scheduler, and listens on nothing. Dask's own settings, TLS among them, apply."""

    can_grow = True

    def __init__(self, address: str, timeout_s: float) -> None:
        """`BatchOptions` has checked the address, and that Dask is installed."""
        import distributed

        self._address, self.timeout_s = address, timeout_s
        try:
            self.client: Any = distributed.Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise MachineError(f"cannot reach the scheduler at {address}: {error}") from None
        self._workers: dict[tuple[str, int], _DaskThread] = {}

    def workers(self) -> list[RemoteWorker]:
        """One for each thread of each Dask worker."""
        try:
            threads_by_address: dict[str, int] = self.client.nthreads()
        except Exception as error:  # Dask raises a bare Exception once its client has closed.
            raise MachineError(f"lost the scheduler at {self._address}: {error}") from None
        on_host: collections.Counter[str] = collections.Counter()
        present = {}
        for address, threads in sorted(threads_by_address.items()):
            host = address.rpartition(":")[0]
            for thread in range(threads):
                present[address, thread] = self._workers.get((address, thread)) or _DaskThread(
                    self, address, on_host[host]
                )
                on_host[host] += 1
        for worker in present.values():
            worker.slot = worker.slot._replace(peer_count=on_host[worker.name.rpartition(":")[0]])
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
    def __init__(self, cluster: Cluster, address: str, number: int) -> None:
        super().__init__(address, number)
        self._cluster, self.is_gone = cluster, threading.Event()

    def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        # Bound first, or Dask would search the arguments for tasks of its own.
        work, key = functools.partial(function, *arguments), f"render-farm-{secrets.token_hex(16)}"
        future = self._cluster.client.submit(work, key=key, workers=[self.name], allow_other_workers=False)
        due_s = time.monotonic() + self._cluster.timeout_s
        try:
            # A task whose worker has died waits for ever for it to come back, so that has to be watched for.
            while not self.is_gone.is_set():
                with contextlib.suppress(TimeoutError):
                    answer: T = future.result(_CHECK_EVERY_S)
                    return answer
                if time.monotonic() > due_s:
                    raise silence(self._cluster.timeout_s)
            raise WorkerLostError("it left the cluster")
        except CancelledError:
            raise WorkerLostError("the scheduler dropped its task") from None
        finally:
            future.release()
