"""When one clip is worth more processes: a GPU draws faster than one Python process can prepare its frames."""

import os

from render_farm.core.errors import InputError
from render_farm.core.host import core_count, spare_memory_bytes
from render_farm.farm.scheduler.workers import PROCESS_BYTES
from render_farm.gpu.device import Device

VARIABLE = "RENDER_FARM_PROCESSES"

# Until a new process has its libraries, its device and its kernels.
START_S = 2.0

_MOST_PROCESSES = 8


def asked_count() -> int | None:
    """The number of further processes that the user has fixed, if any."""
    if not (text := os.environ.get(VARIABLE)):
        return None
    if not (text.isascii() and text.isdecimal() and len(text) <= 3):
        raise InputError(f"{VARIABLE} is {text!r}, but should be a number of processes, such as 0 or 4")
    return int(text)


def room_for(device: Device, bytes_each: float) -> int:
    """How many further processes could help. None beside a software adapter, which keeps the cores busy itself."""
    if device.is_software or core_count() < 4:
        return 0
    return int(min(_MOST_PROCESSES, core_count() // 2, spare_memory_bytes() / (PROCESS_BYTES + bytes_each) - 1))
