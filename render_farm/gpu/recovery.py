"""Survives the loss of a device, once. Frames depend on no earlier work, so going on changes no bit."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import TypeVar

import wgpu

from render_farm.core.errors import MachineError
from render_farm.gpu.device import Device, open_device

T = TypeVar("T")


def attempts(adapter: str | None) -> Iterator[AbstractContextManager[Device]]:
    """Runs a block again on a reopened device if the first is lost in it. The block must go on from where it got to.

    for attempt in attempts(adapter):
        with attempt as device:
            ...
    """
    lost: list[Device] = []

    @contextlib.contextmanager
    def attempt() -> Iterator[Device]:
        device = open_device(adapter)
        try:
            yield device
        except wgpu.GPUOutOfMemoryError:
            raise MachineError(f"{device.name} ran out of memory: render smaller, or on another adapter") from None
        except Exception:  # wgpu's own state goes with the device, so its errors after a loss are of any kind.
            if not device.is_lost:
                raise
            if lost:
                raise MachineError(f"{device.name} was lost twice; a render that is run again will resume") from None
            logging.getLogger(__name__).warning("%s was lost: opening it again", device.name)
            lost.append(device)

    yield attempt()
    if lost:
        yield attempt()


def on_device(adapter: str | None, work: Callable[[Device], T]) -> T:
    """What `work` returns. It is called again if the device is lost under it."""
    for attempt in attempts(adapter):
        with attempt as device:
            result = work(device)
    return result
