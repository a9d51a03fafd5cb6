"""Whether an adapter can hold a layer's particles."""

import contextlib
from typing import Any

import wgpu

from render_farm.core.errors import InputError
from render_farm.core.host import spare_memory_bytes
from render_farm.drawing.space import Room
from render_farm.gpu.buffers import MAX_BINDING_BYTES
from render_farm.gpu.device import Device


def check_room(device: Device, room: Room) -> None:
    if room.size_bytes <= MAX_BINDING_BYTES:
        return
    held_bytes = spare_memory_bytes()
    if not device.is_software:
        held_bytes = device.shared(room, lambda: _reservable_bytes(device, room.size_bytes))
    if held_bytes < room.size_bytes:
        raise InputError(
            f"a layer may hold {room.particles:,} particles, and {device.name} has the memory for "
            f"{int(room.particles * held_bytes / room.size_bytes):,} of them: lower max_particles"
        )


def _reservable_bytes(device: Device, wanted_bytes: int) -> int:
    """WebGPU tells nothing of a GPU's memory, so this tries. One page is left over for the frame."""
    pages: list[Any] = []
    with contextlib.suppress(wgpu.GPUOutOfMemoryError):
        while (len(pages) - 1) * MAX_BINDING_BYTES < wanted_bytes:
            pages.append(device.wgpu.create_buffer(size=MAX_BINDING_BYTES, usage="STORAGE"))
    for page in pages:
        page.destroy()
    return max(len(pages) - 1, 0) * MAX_BINDING_BYTES
