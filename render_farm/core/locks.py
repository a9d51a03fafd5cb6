"""Locks that keep two runs from changing one file."""

import contextlib
import errno
import logging
import os
from collections.abc import Iterator
from pathlib import Path

from render_farm.core.errors import MachineError, RenderFarmError
from render_farm.core.files import check_is_local, name_digest, real_path, write_error

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP)


class BusyError(RenderFarmError):
    """Another run is writing a file."""


@contextlib.contextmanager
def locked(path: Path, *, wait: bool = True, quietly: bool = False) -> Iterator[None]:
    """Lets one run or thread at a time change `path`, and makes its folder. A killed run's lock is freed."""
    from filelock import FileLock, Timeout

    check_is_local(path)
    target = real_path(path)
    lock_path = target.parent / f".render-farm-lock-{name_digest(os.path.normcase(target.name))}"
    lock = FileLock(lock_path, thread_local=False, fallback_to_soft=False)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if not wait:
                raise BusyError(f"another run is writing {path}") from None
            if not quietly:
                logging.getLogger(__name__).info("waiting for another run to finish %s", path)
            lock.acquire(poll_interval=0.002 if quietly else 0.05)
    except (OSError, NotImplementedError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
            raise write_error(error, path) from None
        raise MachineError(
            f"the disk of {path} has no file locks, which keep two runs apart: mount it with locks, or use another"
        ) from None
    try:
        yield
    finally:
        # Removed while it is held: a run that had opened it sees that it is gone, and makes another.
        with contextlib.suppress(OSError):
            lock_path.unlink()
        lock.release()
