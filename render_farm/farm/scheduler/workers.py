"""What the scheduler needs of workers, wherever they are. A batch starts its processes before any heavy import."""

from __future__ import annotations

import abc
import importlib.util
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar, TypeVarTuple

from render_farm.core.errors import InputError, MachineError, RenderFarmError

if TYPE_CHECKING:
    from render_farm.core.urls import Url
    from render_farm.farm.job import Job
    from render_farm.farm.scheduler.tasks import ChunkStep, ChunkTask

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MAX_TIMEOUT_S = 7 * 24 * 3600
# What a worker process holds before it has a job: Python, the libraries and a driver.
PROCESS_BYTES = 400 << 20

_BLOCK_BYTES = 16 << 20
_CANARY_TIMEOUT_S = 300.0  # It may compile every shader, which a time-out meant for one frame does not allow for.


class WorkerLostError(MachineError):
    """A worker died, or did not answer in time."""


class TooLittleMemoryError(MachineError):
    """A worker's limit is below what the work needs. More workers like it would not help."""


@dataclass
class WorkerRecord:
    """`problem` says why it was refused or lost."""

    name: str
    adapter: str | None = None
    chunks: int = 0
    frames: int = 0
    busy_s: float = 0.0
    problem: str | None = None
    uploads: int = 0  # Pieces that it wrote to an object store itself.


class WorkerNeeds(NamedTuple):
    """What a run asks of each worker. `plugins` holds the digest of the code of each outside kind of layer.

    `memory_bytes` is what its largest job holds. `stores` has the identity of a folder in each of its buckets.
    """

    adapter: str | None
    plugins: Mapping[str, str]
    memory_bytes: float = 0
    stores: Mapping[Url, bytes] = {}
    is_own_adapter: bool = False  # Workers share the submitter's, and are trusted as far as it is.


class WorkerSlot(NamedTuple):
    """`token` names a worker's state in its process. It is `number` of those on its machine, which picks its GPU."""

    token: str
    number: int
    peer_count: int


class Worker(Protocol):
    """Runs one task at a time. Those of one `name` are threads of one process."""

    name: str

    def admit(self, needs: WorkerNeeds) -> str:
        """Gives its adapter's name, or raises if it cannot be trusted with the work."""

    def run(self, task: ChunkTask) -> Iterator[ChunkStep]: ...

    def restart(self) -> None:
        """After a fault: a fresh process, where that is in our power."""
        return

    def leave(self) -> None:
        """Frees what it holds."""
        return


class WorkerPool(Protocol):
    can_grow: bool = False
    max_attempts: int = 3

    def workers(self) -> Sequence[Worker]:
        """Those that are there now. A worker is the same object each time."""

    def close(self) -> None:
        """Ends every call that is under way."""
        return


class RemoteWorker(Worker):
    """One in another process, which has to prove itself, and is sent each job and each of its files once."""

    def __init__(self, name: str, number: int, timeout_s: float) -> None:
        self.timeout_s = timeout_s  # For each call.
        self.name, self.slot = name, WorkerSlot(os.urandom(8).hex(), number, 1)
        self._job: Job | None = None
        self._has_run = False

    @abc.abstractmethod
    def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Raises what the function raises, or WorkerLostError."""

    def admit(self, needs: WorkerNeeds) -> str:
        import importlib.metadata

        from render_farm.farm.scheduler import remote

        # Asked first in words that any release understands.
        theirs, ours = self.call(importlib.metadata.version, "render-farm"), importlib.metadata.version("render-farm")
        if theirs != ours:
            raise MachineError(f"it runs render-farm {theirs}, not {ours}")
        wanted = remote.software(()) | {f"plug-in {kind}": code for kind, code in needs.plugins.items()}
        for name, found in self.call(remote.software, tuple(needs.plugins)).items():
            if wanted.get(name, found) != found:
                raise MachineError(f"its {name} is {found}, but the submitter's is {wanted[name]}")
        self._job = None
        usual_s, self.timeout_s = self.timeout_s, max(self.timeout_s, _CANARY_TIMEOUT_S)
        try:
            adapter, inexact = self.call(remote.enter, self.slot, needs, self._has_run)
        finally:
            self.timeout_s = usual_s
        if inexact:
            raise MachineError(f"{adapter} drew the canary with other bits, in {', '.join(inexact)}")
        return adapter

    def run(self, task: ChunkTask) -> Iterator[ChunkStep]:
        from render_farm.farm.scheduler import remote
        from render_farm.farm.scheduler.frozen import freeze

        chunk, self._has_run = task.chunk, True
        frozen, files = (None, {}) if chunk.job is self._job else freeze(chunk.job)
        request, self._job = remote.TaskRequest(frozen, chunk.frames, chunk.wanted, task.thumbnail, task.writing), None
        contents: dict[str, bytes] = {}
        while isinstance(step := self.call(remote.begin, self.slot, request, contents), set):
            contents = {digest: files[digest] for digest in step & files.keys()}
            for name in step - files.keys():
                assert frozen
                self._stream(name, frozen.streamed[name])
        self._job = chunk.job
        yield step
        while not step.is_last:
            yield (step := self.call(remote.advance, self.slot))

    def _stream(self, name: str, path: Path) -> None:
        from render_farm.core.files import InputFile
        from render_farm.farm.scheduler import remote

        with InputFile(path, name.partition("-")[0]).unchanged(), path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                self.call(remote.receive, self.slot, name, block)
        self.call(remote.receive, self.slot, name, b"")

    def leave(self) -> None:
        from render_farm.farm.scheduler import remote

        self._job, self._has_run = None, False
        self.call(remote.leave, self.slot)


def check_cluster_options(address: str | None, timeout_s: float) -> None:
    if not 0 < timeout_s <= MAX_TIMEOUT_S:
        raise InputError(f"the time-out must be above 0 and at most {MAX_TIMEOUT_S} s, not {timeout_s:g}")
    if address is None:
        return
    # Without a host, Dask would start a cluster of its own, or probe the network for this machine's address.
    if not re.fullmatch(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:.]+\]):\d{1,5}", address):
        raise InputError(f"scheduler {address!r} is not an address such as tcp://127.0.0.1:8786")
    if not importlib.util.find_spec("distributed"):
        raise InputError("--scheduler needs Dask: pip install 'render-farm[cluster]'")


def describe_error(error: Exception) -> str:
    return str(error) if isinstance(error, RenderFarmError) else f"{type(error).__name__}: {error}"


def silence(timeout_s: float) -> WorkerLostError:
    return WorkerLostError(f"it did not answer in {timeout_s:g} s")
