"""Images on the device, each shrunk to about the size at which it is shown."""

from collections.abc import Sequence

import numpy as np

from render_farm.arrays import F16, F32, Array
from render_farm.drawing.paint.sources import Image
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.device import Device

# Images that are not in use stay until there are this many texels, since emoji come and go.
_SPARE_TEXELS = 1 << 21


class TexelPool:
    """Float16 copies of images, one after another in `buffer`."""

    def __init__(self, device: Device) -> None:
        self.buffer = Buffer(device, "images")
        self._copies: dict[tuple[int, int, int], F16] = {}
        self._places: dict[tuple[int, int, int], tuple[int, int, int]] = {}

    def hold(self, wanted: Sequence[tuple[Image, int, int]]) -> Array:
        """Takes (image, halvings across, halvings down), and gives for each its first texel, width and height."""
        images = {(image.key, across, down): image for image, across, down in wanted}
        if not images.keys() <= self._places.keys():
            if sum(copy.size for copy in self._copies.values()) > 4 * _SPARE_TEXELS:
                self._copies = {name: copy for name, copy in self._copies.items() if name in images}
            for name, image in images.items():
                if name not in self._copies:
                    self._copies[name] = _shrunk(image.rgba, *name[1:])
            self._places = {}
            self.buffer.write(np.concatenate([copy.reshape(-1) for copy in self._copies.values()]))
            first = 0
            for name, copy in self._copies.items():
                self._places[name] = (first, copy.shape[1], copy.shape[0])
                first += copy.size // 4
        return np.array([self._places[image.key, across, down] for image, across, down in wanted])


def _shrunk(rgba: F32, across: int, down: int) -> F16:
    for axis in [0] * down + [1] * across:
        rgba = _halved(rgba.swapaxes(0, axis)).swapaxes(0, axis)
    return np.ascontiguousarray(np.nan_to_num(rgba).clip(-65504, 65504), np.float16)


def _halved(rows: F32) -> F32:
    """Means over equal spans. Of an odd number of rows each new one takes parts of three."""
    if len(rows) == 1:
        return rows
    if len(rows) % 2 == 0:
        return np.asarray((rows[::2] + rows[1::2]) * np.float32(0.5))
    count = len(rows) // 2
    later = np.arange(1, count + 1, dtype=np.float32)[:, None, None]
    return np.asarray((rows[:-1:2] * later[::-1] + rows[1::2] * count + rows[2::2] * later) / len(rows))
