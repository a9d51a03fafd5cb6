"""What this machine can give to a render."""

import contextlib
import gc
import os
import threading

_CONTAINER_LIMIT = "/sys/fs/cgroup/memory.max"
_START_UP_S = 1.0


def start_quickly() -> None:
    """For a process of our own, before its imports. They make many objects and next to no garbage."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Nothing here calls BLAS, which starts a thread on each core.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # It would search every installed package.
    gc.disable()
    (later := threading.Timer(_START_UP_S, gc.enable)).daemon = True
    later.start()


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spare_memory_bytes() -> float:
    """Half of the machine's, or of a container's limit."""
    import psutil

    total = psutil.virtual_memory().total
    with contextlib.suppress(OSError, ValueError), open(_CONTAINER_LIMIT) as limit:  # noqa: PTH123 (slow to import)
        total = min(total, int(limit.read()))  # With no limit, the file is missing or says "max".
    return total / 2
