"""Device buffers that are kept from frame to frame."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import wgpu

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.gpu.device import LIMITS, Device

MAX_BINDING_BYTES = LIMITS["max-storage-buffer-binding-size"]

_Usage = wgpu.BufferUsage
_STORAGE = _Usage.STORAGE | _Usage.COPY_DST | _Usage.COPY_SRC


def check_size(holds: str, size_bytes: int) -> None:
    if size_bytes > MAX_BINDING_BYTES:
        raise InputError(
            f"a frame's {holds} need {size_bytes >> 20} MiB on the device, over the limit of "
            f"{MAX_BINDING_BYTES >> 20} MiB: draw less, or render smaller"
        )


def part(buffer: Any, offset: int, size_bytes: int) -> dict[str, Any]:
    """Some bytes of a wgpu buffer, as a binding."""
    return {"buffer": buffer, "offset": offset, "size": size_bytes}


class Buffer:
    """A storage buffer that starts as zeros and grows on demand. Growing loses its content.

    Writes land before the next submit, so one buffer cannot serve two dispatches of a frame with different data.
    """

    _usage = _STORAGE | _Usage.INDIRECT

    def __init__(self, device: Device, holds: str = "settings", size_bytes: int = 0) -> None:
        self._device, self._holds = device, holds
        self.wgpu: Any = device.wgpu.create_buffer(size=256, usage=self._usage)
        self.reserve(size_bytes)

    def reserve(self, size_bytes: int) -> None:
        check_size(self._holds, size_bytes)
        if size_bytes > self.wgpu.size:
            self.wgpu = self._device.wgpu.create_buffer(size=1 << (size_bytes - 1).bit_length(), usage=self._usage)

    def write(self, data: Array) -> None:
        if data.size:
            self.reserve(data.nbytes)
            self._device.wgpu.queue.write_buffer(self.wgpu, 0, np.ascontiguousarray(data).reshape(-1).view(np.uint8))

    def read(self, word_count: int) -> Array:
        """A copy of its first words, once the device has done all that was submitted."""
        return np.frombuffer(self._device.wgpu.queue.read_buffer(self.wgpu, 0, 4 * word_count), np.uint32)


class Uniform(Buffer):
    """It is sent only what differs from the last write."""

    _usage, _written = _Usage.UNIFORM | _Usage.COPY_DST, b""

    def write(self, data: Array) -> None:
        if (written := data.tobytes()) != self._written:
            super().write(data)
            self._written = written


class ReadableBuffer:
    """A storage buffer whose content the host reads without a copy of its own."""

    def __init__(self, device: Device, size_bytes: int) -> None:
        self._device = device
        create = device.wgpu.create_buffer
        if device.maps_storage:
            self.wgpu = self._mappable = create(size=size_bytes, usage=_STORAGE | _Usage.MAP_READ)
        else:
            self.wgpu = create(size=size_bytes, usage=_STORAGE)
            self._mappable = create(size=size_bytes, usage=_Usage.MAP_READ | _Usage.COPY_DST)
        self.is_fetched = False

    def release(self) -> None:
        """Hands the buffer back to the device, before it is used there. Arrays from `read` must not be used again."""
        self.is_fetched = False
        if self._mappable.map_state == "mapped":
            self._mappable.unmap()

    def fetch(self, commands: Sequence[Any] = ()) -> None:
        """Submits `commands`, and starts the content that they leave on its way to the host."""
        if self._mappable is not self.wgpu:
            encoder = self._device.wgpu.create_command_encoder()
            encoder.copy_buffer_to_buffer(self.wgpu, 0, self._mappable, 0, self.wgpu.size)
            commands = [*commands, encoder.finish()]
        self._device.submit(commands)
        self.is_fetched = True

    def read(self) -> Array:
        """Waits for the device and gives the bytes, which stay valid until `release`."""
        with self._device.lock:
            if not self.is_fetched:
                self.fetch()
            # A plain READ would submit once more to flush `write_buffer` calls, and so wait for whatever has been
            # queued since. The fetch's own submit has flushed them.
            mapping = self._mappable.map_async("READ_NOSYNC") if self._mappable.map_state == "unmapped" else None
        if mapping:
            self._device.wait(mapping)
        with self._device.lock:
            self._device.check()  # wgpu aborts the process when asked for the memory of a lost device.
            mapped = np.frombuffer(self._mappable.read_mapped(copy=False), np.uint8)
        # The array and its views keep the buffer alive, or they would outlive their memory.
        return np.asarray(SimpleNamespace(__array_interface__=mapped.__array_interface__, owner=self._mappable))
