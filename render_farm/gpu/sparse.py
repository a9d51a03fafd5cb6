"""Kernels that work on a few of a band's tiles: see `sparse_entry.wgsl`."""

from typing import Any

from render_farm.gpu.canvas import Band
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel, Shader


class SparseKernel:
    def __init__(self, device: Device, *shaders: Shader, **declare: Any) -> None:
        # A GPU skips code that is not taken, and needs many invocations to fill it.
        group, runs, run_tiles = (8, 4, 256) if device.is_software else (32, 1, 32)
        self._group_tiles = runs * run_tiles
        self._kernel = Kernel(device, "sparse_entry", *shaders, GROUP=group, RUNS=runs, RUN_TILES=run_tiles, **declare)

    def dispatch(self, compute_pass: Any, band: Band, **buffers: Any) -> None:
        self._kernel.dispatch(compute_pass, band.group, -(-band.tile_count // self._group_tiles), **buffers)
