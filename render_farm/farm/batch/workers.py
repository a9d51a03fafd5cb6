"""What the dispatcher needs of workers, wherever they are."""

from collections.abc import Callable
from typing import Protocol, TypeVar, TypeVarTuple

from render_farm.core.errors import MachineError, RenderFarmError

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class WorkerLostError(MachineError):
    """A worker died, or did not answer in time."""


class Worker(Protocol):
    """Runs one call at a time. Those of one `name` are threads of one process."""

    name: str
    number: int  # Among those of its machine.
    encoder_threads: int

    def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Raises what the function raises, or WorkerLostError."""

    def restart(self) -> None:
        """After a fault: a fresh process, where that is in our power."""


class Pool(Protocol):
    can_grow: bool

    def workers(self) -> list[Worker]:
        """Those that are there now. A worker is the same object each time."""

    def close(self) -> None:
        """Ends every call that is under way."""


def describe_error(error: Exception) -> str:
    return str(error) if isinstance(error, RenderFarmError) else f"{type(error).__name__}: {error}"


def silence(timeout_s: float) -> WorkerLostError:
    return WorkerLostError(f"it did not answer in {timeout_s:g} s")
