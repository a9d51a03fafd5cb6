from types import SimpleNamespace

import pytest

from render_farm.core.errors import MachineError
from render_farm.gpu import device as devices


class Weak(SimpleNamespace):
    __hash__ = object.__hash__


def weak_adapter():
    info = {"adapter_type": "DiscreteGPU", "backend_type": "Vulkan"}
    return Weak(summary="Weak GPU", info=info, limits=devices.LIMITS | {"max-storage-buffers-per-shader-stage": 4})


def test_every_device_has_only_the_limits_that_webgpu_promises(each_device):
    assert {name: each_device.wgpu.limits[name] for name in devices.LIMITS} == devices.LIMITS


def test_an_adapter_that_falls_short_is_passed_over_with_a_message(device, monkeypatch, caplog):
    adapters = [weak_adapter(), *devices.matching_adapters(None)]
    monkeypatch.setattr(devices, "matching_adapters", lambda _: adapters)
    assert devices.open_device() is device
    assert "passed over Weak GPU: its max-storage-buffers-per-shader-stage is 4, and WebGPU promises 8" in caplog.text


def test_with_no_other_adapter_that_is_an_error(monkeypatch):
    monkeypatch.setattr(devices, "matching_adapters", lambda _: [weak_adapter()])
    with pytest.raises(MachineError, match=r"no adapter could be opened \(Weak GPU: its max-storage"):
        devices.open_device()
