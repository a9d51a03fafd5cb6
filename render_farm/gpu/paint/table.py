"""Everything that the host lists for one round of painting, in one texture. `table.wgsl` reads it.

A software adapter loads from a storage texture about three times as fast as from a storage buffer, and one upload
costs the host less than a dozen.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from render_farm.arrays import Array
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import GROUP, bindings_of
from render_farm.gpu.paint.tiles import TooMuchError
from render_farm.gpu.variants import Variants

TEXEL_BYTES = 16

_WIDTH, _MAX_HEIGHT = 2048, 8192
_FORMAT = "rgba32uint"


class Part(IntEnum):
    """The lists of a table. A class of tiles has the list `TILES` plus its number."""

    ROWS = 0
    STRETCHES = 1
    SHAPES = 2
    ENTRIES = 3
    PIECES = 4
    STRIPS = 5
    TILES = 6


_MAX_PARTS = 16


class Table:
    """As with a `Buffer`, a write lands before the next submit, and replaces the one before."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._parts = Buffer(device, "lists' places", uniform=True)
        self._allocate(1)

    def write(self, lists: Mapping[int, Array]) -> None:
        """Takes an array for each `Part` in use. Every item of an array fills whole texels."""
        sizes = [items.nbytes // TEXEL_BYTES for items in lists.values()]
        height = -(-sum(sizes) // _WIDTH)
        if height > _MAX_HEIGHT:
            raise TooMuchError
        if height > self._texture.height:
            self._allocate(1 << (height - 1).bit_length())
        parts, first = np.zeros((_MAX_PARTS, 4), np.uint32), 0
        for (part, items), size in zip(lists.items(), sizes, strict=True):
            parts[part, :2] = first, len(items)
            self._texels[first : first + size] = np.ascontiguousarray(items).view(np.uint32).reshape(-1, 4)
            first += size
        self._parts.write(parts)
        self._device.wgpu.queue.write_texture(
            {"texture": self._texture},
            self._texels[: height * _WIDTH],
            {"bytes_per_row": _WIDTH * TEXEL_BYTES},
            (_WIDTH, height, 1),
        )

    def begin_pass(self, encoder: Any) -> Any:
        """A compute pass for kernels that read this table. It must have been written."""
        compute = encoder.begin_compute_pass()
        compute.set_bind_group(2, self._group)
        return compute

    def _allocate(self, height: int) -> None:
        wgpu = self._device.wgpu
        self._texels = np.zeros((height * _WIDTH, 4), np.uint32)
        self._texture = wgpu.create_texture(size=(_WIDTH, height, 1), format=_FORMAT, usage="STORAGE_BINDING|COPY_DST")
        bound = {"table": self._texture.create_view(), "parts": self._parts.wgpu}
        self._group = bindings_of(self._device, "paint/table", 2).of(bound)


def table_kernels(device: Device, *shaders: str, **declare: Any) -> Variants:
    """For shaders that define `run` for `entry.wgsl`, and have a table as bind group 2."""
    shared = {"GROUP": GROUP, "TABLE_WIDTH": _WIDTH, "MAX_PARTS": _MAX_PARTS, **{part.name: int(part) for part in Part}}
    return Variants(device, "entry", "paint/table", *shaders, **shared, **declare)
