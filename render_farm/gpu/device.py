"""An open adapter, with its compiled kernels."""

import functools
import logging
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import wgpu

from render_farm.arrays import Array
from render_farm.errors import MachineError
from render_farm.gpu.adapters import matching_adapters

T = TypeVar("T")

_MAPPABLE_STORAGE = "mappable-primary-buffers"


class Device:
    """Shared by every render of a process. Threads hold `lock` while they call wgpu."""

    def __init__(self, adapter: Any) -> None:
        self.name: str = adapter.summary
        self.is_software: bool = adapter.info["adapter_type"] == "CPU"
        # A software adapter's buffers are host memory already, so results are read where they lie.
        self.maps_storage = self.is_software and _MAPPABLE_STORAGE in adapter.features
        self.wgpu = adapter.request_device_sync(required_features=[_MAPPABLE_STORAGE] if self.maps_storage else [])
        self.lock = threading.RLock()
        self._shared: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` returns, made once for this device: a kernel, a layout, a table."""
        with self.lock:
            if key not in self._shared:
                self._shared[key] = make()
            made: T = self._shared[key]
            return made

    def table(self, make: Callable[[], Array]) -> Any:
        """A read-only storage buffer that holds `make()`, uploaded once."""
        usage = wgpu.BufferUsage.STORAGE
        return self.shared(make, lambda: self.wgpu.create_buffer_with_data(data=make(), usage=usage))


def open_device(wanted: str | None = None) -> Device:
    """Opens the fastest adapter whose summary holds `wanted`. An adapter can be listed and still fail to open."""
    failures = []
    for adapter in matching_adapters(wanted):
        try:
            return _open(adapter)
        except (RuntimeError, wgpu.GPUError) as error:
            failures.append(f"{adapter.summary}: {' '.join(str(error).split())}")
    raise MachineError(f"no adapter could be opened ({'; '.join(failures)})")


@functools.cache
def _open(adapter: Any) -> Device:
    device = Device(adapter)
    logging.getLogger(__name__).info("adapter: %s", device.name)
    return device
