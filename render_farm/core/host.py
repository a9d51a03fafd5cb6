"""What this machine can give to a render."""

import contextlib
import os
from pathlib import Path

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spare_memory_bytes() -> float:
    """Half of the machine's, or of a container's limit."""
    import psutil

    total = psutil.virtual_memory().total
    with contextlib.suppress(OSError, ValueError):  # With no limit, the file is missing or says "max".
        total = min(total, int(_CONTAINER_LIMIT.read_bytes()))
    return total / 2
