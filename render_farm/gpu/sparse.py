"""Kernels that work on a few of a band's tiles: see `sparse_entry.wgsl`."""

from typing import Any

from render_farm.gpu.canvas import Band
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel


class SparseKernel:
    def __init__(self, device: Device, *shaders: str, **declare: Any) -> None:
        # A GPU skips code that is not taken, and needs many invocations to fill it.
        self._group, self._tiles_each = (8, 30) if device.is_software else (32, 1)
        sizes = {"GROUP": self._group, "TILES_EACH": self._tiles_each}
        self._kernel = Kernel(device, "sparse_entry", *shaders, **sizes, **declare)

    def dispatch(self, compute_pass: Any, band: Band, **buffers: Any) -> None:
        groups = -(-band.tile_count // (self._group * self._tiles_each))
        self._kernel.dispatch(compute_pass, band.group, groups, **buffers)
