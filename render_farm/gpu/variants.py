"""Kernels that are compiled with only the code that a frame needs."""

from typing import Any

from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel, Shader


class Variants:
    """Takes what a Kernel takes. Calling it with the remaining constants gives that kernel, made once."""

    def __init__(self, device: Device, *shaders: Shader, **declare: Any) -> None:
        self._device, self._shaders, self._declare = device, shaders, declare
        self._kernels: dict[tuple[Any, ...], Kernel] = {}

    def __call__(self, **choices: Any) -> Kernel:
        key = tuple(choices.items())
        if key not in self._kernels:
            self._kernels[key] = Kernel(self._device, *self._shaders, **self._declare, **choices)
        return self._kernels[key]
