"""Lets one run at a time write an output. The system frees the locks of a run that is killed."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from render_farm.core.errors import RenderFarmError
from render_farm.core.files import write_error
from render_farm.farm.job import Job
from render_farm.farm.manifest import lock_path


class BusyError(RenderFarmError):
    """Another run is writing an output."""


@contextlib.contextmanager
def claim(job: Job, *, wait: bool) -> Iterator[None]:
    """Makes the folders. Locks go by an output's first file, so excerpts of one sequence can run side by side."""
    firsts = {output.path_of(output.frames.start): output.path for output in job.outputs}
    with contextlib.ExitStack() as held:
        # In one order, or two runs could each wait for the other.
        for first in sorted(firsts, key=Path.resolve):
            lock = FileLock(lock_path(first), thread_local=False)
            try:
                first.parent.mkdir(parents=True, exist_ok=True)
                _acquire(lock, firsts[first], wait)
            except OSError as error:
                raise write_error(error, firsts[first]) from None
            held.callback(_release, lock)
        yield


def _acquire(lock: FileLock, output: Path, wait: bool) -> None:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if not wait:
            raise BusyError(f"another run is writing {output}") from None
        logging.getLogger(__name__).info("waiting for another run to finish %s", output)
        lock.acquire()


def _release(lock: FileLock) -> None:
    # Removed while it is held: a run that had opened it sees that it is gone, and makes another.
    with contextlib.suppress(OSError):
        Path(lock.lock_file).unlink()
    lock.release()
