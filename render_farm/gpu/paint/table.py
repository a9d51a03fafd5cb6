"""Everything that the host lists for one round of painting, in one texture. `table.wgsl` reads it.

One upload costs the host less than a dozen.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.gpu.buffers import MAX_BINDING_BYTES, Uniform
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.paint.tiles import TooMuchError
from render_farm.gpu.textures import TEXEL_BYTES, Texels


class TablePart(IntEnum):
    """The lists of a table. A class of tiles has the list `TILES` plus its number."""

    ROWS = 0
    STRETCHES = 1
    SHAPES = 2
    ENTRIES = 3
    PIECES = 4
    STRIPS = 5
    TILES = 6


_MAX_PARTS = 16


class ListTable:
    """As with a `Buffer`, a write lands before the next submit, and replaces the one before."""

    def __init__(self, device: Device) -> None:
        self._texels, self._parts = Texels(device, "lists"), Uniform(device)
        self.bound = {"table": self._texels, "parts": self._parts}

    def write(self, lists: Mapping[int, Array]) -> None:
        """Takes an array for each `TablePart` in use. Every item of an array fills whole texels."""
        parts, first = np.zeros((_MAX_PARTS, 4), np.uint32), 0
        for part, items in lists.items():
            parts[part, :2] = first, len(items)
            first += items.nbytes // TEXEL_BYTES
        if first * TEXEL_BYTES > MAX_BINDING_BYTES:
            raise TooMuchError
        self._parts.write(parts)
        self._texels.write(list(lists.values()))


def table_kernels(device: Device, *shaders: str, **declare: Any) -> Kernel:
    """For shaders that read a table."""
    parts = {part.name: part.value for part in TablePart}
    return Kernel(device, "paint/table", *shaders, MAX_PARTS=_MAX_PARTS, **parts, **declare)
