"""A copy of a buffer in a texture, for software adapters, which load 16 bytes from there 20 times as fast."""

from typing import Any

from render_farm.gpu.buffers import TEXEL_BYTES, TEXELS_ACROSS
from render_farm.gpu.device import Device

ROW_BYTES = TEXEL_BYTES * TEXELS_ACROSS


class TextureCopy:
    """Texel n holds bytes 16 n onwards. Where it is not `is_used`, it is only there to be bound."""

    def __init__(self, device: Device, size_bytes: int, *, is_used: bool) -> None:
        self.is_used = is_used
        size = (TEXELS_ACROSS, -(-size_bytes // ROW_BYTES), 1) if is_used else (1, 1, 1)
        self._texture = device.wgpu.create_texture(size=size, format="rgba32uint", usage="STORAGE_BINDING | COPY_DST")
        self.wgpu: Any = self._texture.create_view()

    def update(self, encoder: Any, buffer: Any, start: int, end: int, *, base: int = 0) -> None:
        """Copies whole texels of these bytes, which count from `base` in the buffer. `start` must begin a row."""
        rows, rest = divmod((end - start) // TEXEL_BYTES, TEXELS_ACROSS)
        for skipped, size in (0, (TEXELS_ACROSS, rows, 1)), (rows, (rest, 1, 1)):
            if all(size):
                source = {"buffer": buffer, "offset": base + start + skipped * ROW_BYTES, "bytes_per_row": ROW_BYTES}
                target = {"texture": self._texture, "origin": (0, start // ROW_BYTES + skipped, 0)}
                encoder.copy_buffer_to_texture(source, target, size)
