"""Storage textures, from which a software adapter loads up to 20 times as fast as from a buffer."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.gpu.buffers import check_size
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device

TEXEL_BYTES, TEXELS_ACROSS = 16, 2048
ROW_BYTES = TEXEL_BYTES * TEXELS_ACROSS


class Texture:
    """It starts as one clear texel, so that it can always be bound."""

    def __init__(self, device: Device, format: str = "rgba32uint") -> None:
        self._device, self._format, self.size = device, format, (0, 0)
        self.resize(1, 1)

    def resize(self, width: int, height: int) -> None:
        """Another size loses its content."""
        if self.size != (width, height):
            self.size, create = (width, height), self._device.wgpu.create_texture
            self._texture = create(size=(width, height, 1), format=self._format, usage="STORAGE_BINDING | COPY_DST")
            self.wgpu: Any = self._texture.create_view()

    def write_rows(self, rows: Array) -> None:
        layout, extent = {"bytes_per_row": rows.strides[0]}, (self.size[0], len(rows), 1)
        self._device.wgpu.queue.write_texture({"texture": self._texture}, rows, layout, extent)


def look_up_table(device: Device, make: Callable[[], Array]) -> Texture:
    """Of `make()`, uploaded once: rows of floats, or of four words."""

    def upload() -> Texture:
        table = Texture(device, "r32float" if (rows := make()).ndim == 2 else "rgba32uint")
        table.resize(rows.shape[1], len(rows))
        table.write_rows(rows)
        return table

    return device.shared((make, "texture"), upload)


class Texels(Texture):
    """Lists that the host writes, which shaders read with `texel_place`. It grows as a `Buffer` does."""

    def __init__(self, device: Device, holds: str) -> None:
        super().__init__(device)
        self._holds, self._rows = holds, np.zeros((0, 4 * TEXELS_ACROSS), np.uint32)

    def write(self, lists: Sequence[Array]) -> None:
        """One after another. Each fills whole texels."""
        words = [np.ascontiguousarray(items).reshape(-1).view(np.uint32) for items in lists]
        count = sum(map(len, words))
        check_size(self._holds, 4 * count)
        height = max(1, -(-4 * count // ROW_BYTES))
        if height > len(self._rows):
            self._rows = np.zeros((1 << (height - 1).bit_length(), 4 * TEXELS_ACROSS), np.uint32)
            self.resize(TEXELS_ACROSS, len(self._rows))
        np.concatenate(words, out=self._rows.reshape(-1)[:count])
        self.write_rows(self._rows[:height])


class TextureCopy(Texture):
    """Texel n holds bytes 16 n onwards of a `part` of a buffer."""

    def update(self, commands: Commands, source: dict[str, Any], start: int = 0, end: int | None = None) -> None:
        """Copies the whole texels among these of its bytes, by default all. `start` must begin a row."""
        self.resize(TEXELS_ACROSS, -(-source["size"] // ROW_BYTES))
        rows, rest = divmod(((source["size"] if end is None else end) - start) // TEXEL_BYTES, TEXELS_ACROSS)
        for at, size in (start, (TEXELS_ACROSS, rows, 1)), (start + rows * ROW_BYTES, (rest, 1, 1)):
            if all(size):
                data = {"buffer": source["buffer"], "offset": source["offset"] + at, "bytes_per_row": ROW_BYTES}
                target = {"texture": self._texture, "origin": (0, at // ROW_BYTES, 0)}
                commands.encoder.copy_buffer_to_texture(data, target, size)
