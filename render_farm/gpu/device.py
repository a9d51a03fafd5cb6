"""An open adapter, with its compiled kernels."""

import contextlib
import functools
import logging
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import wgpu

from render_farm.core.errors import MachineError
from render_farm.gpu.adapters import matching_adapters

T = TypeVar("T")

_MAPPABLE_STORAGE = "mappable-primary-buffers"

# WebGPU's defaults. Every device is held to them, so a kernel that runs on one runs on all.
LIMITS = {
    "max-bind-groups": 4,
    "max-compute-invocations-per-workgroup": 256,
    "max-compute-workgroup-size-x": 256,
    "max-compute-workgroup-storage-size": 16384,
    "max-compute-workgroups-per-dimension": 65535,
    "max-storage-buffer-binding-size": 128 << 20,
    "max-storage-buffers-per-shader-stage": 8,
    "max-storage-textures-per-shader-stage": 4,
    "max-texture-dimension-2d": 8192,
    "max-uniform-buffer-binding-size": 65536,
    "max-uniform-buffers-per-shader-stage": 12,
}

_devices: dict[Any, "Device"] = {}
_opening = threading.Lock()


class Device:
    """Shared by every render of a process. Threads hold `lock` while they call wgpu."""

    def __init__(self, adapter: Any) -> None:
        self.name: str = adapter.summary
        self.is_software: bool = adapter.info["adapter_type"] == "CPU"
        self._is_opengl: bool = adapter.info["backend_type"] == "OpenGL"
        # A software adapter's buffers are host memory already, so results are read where they lie.
        self.maps_storage = self.is_software and _MAPPABLE_STORAGE in adapter.features
        if short := [name for name, least in LIMITS.items() if adapter.limits[name] < least]:
            raise MachineError(f"its {short[0]} is {adapter.limits[short[0]]}, and WebGPU promises {LIMITS[short[0]]}")
        features = [_MAPPABLE_STORAGE] if self.maps_storage else []
        self.wgpu = adapter.request_device_sync(required_features=features, required_limits=LIMITS)
        self.lock = threading.RLock()
        self._shared: dict[Hashable, Any] = {}
        self.deferred: list[Callable[[], None]] = []  # Submits that should not hold up a result which the host awaits.

    @property
    def is_lost(self) -> bool:
        """As after a driver reset. wgpu has no way to ask but to try, so this makes an empty layout.

        That waits for nothing that the driver is doing. It must succeed while all is well, as each refusal leaks.
        """
        try:
            with self.lock:
                self.wgpu.create_bind_group_layout(entries=[])
        except wgpu.GPUError as error:
            return "lost" in str(error)
        return False

    def check(self) -> None:
        if self.is_lost:
            raise RuntimeError("the device was lost")

    def submit(self, commands: Sequence[Any]) -> None:
        with self.lock:
            self.check()  # wgpu aborts the process on a submit to a lost device.
            self.wgpu.queue.submit(commands)

    def submit_deferred(self) -> None:
        with self.lock:
            while self.deferred:
                self.deferred.pop(0)()

    def wait(self, promise: Any) -> None:
        """Other threads may queue work meanwhile, except on OpenGL, which aborts when two want its context."""
        with self.lock if self._is_opengl else contextlib.nullcontext():
            # A promise made before a loss is never kept, and wgpu's own wait has no time-out.
            while not promise._thread_event.wait(1.0):
                self.check()
            promise.sync_wait()

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` returns, made once for this device: a kernel, a layout, a table."""
        with self.lock:
            if key not in self._shared:
                self._shared[key] = make()
            made: T = self._shared[key]
            return made


def open_device(wanted: str | None = None) -> Device:
    """Opens the fastest adapter whose summary holds `wanted`. An adapter can be listed and still fail to open."""
    failures = []
    for adapter in matching_adapters(wanted):
        try:
            device = _open(adapter)
        except (RuntimeError, wgpu.GPUError, MachineError) as error:
            failures.append(f"{adapter.summary}: {' '.join(str(error).split())}")
            continue
        for failure in failures:
            _warn_of(failure)
        return device
    raise MachineError(f"no adapter could be opened ({'; '.join(failures)})")


@functools.cache
def _warn_of(failure: str) -> None:
    logging.getLogger(__name__).warning("passed over %s", failure)


def _open(adapter: Any) -> Device:
    with _opening:
        if adapter not in _devices:
            _devices[adapter] = Device(adapter)
            logging.getLogger(__name__).info("adapter: %s", adapter.summary)
        elif _devices[adapter].is_lost:
            _devices[adapter] = Device(adapter)
        return _devices[adapter]
