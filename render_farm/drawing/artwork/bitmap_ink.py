"""A raster picture as ink."""

import math
from collections.abc import Callable

import numpy as np
from PIL import Image

from render_farm.core.arrays import Array
from render_farm.drawing.artwork.ink import Ink
from render_farm.drawing.outlines.rings import Box

_MOST_PIXELS = 1 << 23  # As many as a 4K frame has.
_FILTER_REACH = 2


class BitmapInk(Ink):
    """Its units are the pixels of `rgba`, which is bytes of sRGB with straight alpha."""

    def __init__(self, rgba: Array) -> None:
        factor = math.ceil(math.sqrt(rgba.shape[0] * rgba.shape[1] / _MOST_PIXELS))
        self._rgba = np.asarray(Image.fromarray(rgba).reduce(factor)) if factor > 1 else rgba
        self.page = 0.0, 0.0, float(self._rgba.shape[1]), float(self._rgba.shape[0])

    def pixels(self, window: Box, width: int, height: int, px_per_unit: float | None = None) -> Array:
        """The pixels at its sides go on beyond them."""
        left, top, right, bottom = window
        taken = []
        for low, high, count in (left, right, width), (top, bottom, height):
            reach = _FILTER_REACH * max(1.0, (high - low) / count)
            taken.append(np.arange(math.floor(low - reach), math.ceil(high + reach)))
        columns, rows = taken
        part = Image.fromarray(self._rgba.take(rows, 0, mode="clip").take(columns, 1, mode="clip"))
        within = left - columns[0], top - rows[0], right - columns[0], bottom - rows[0]
        return np.asarray(part.resize((width, height), Image.Resampling.BICUBIC, within))

    def retouched(self, change: Callable[[Array, Box], Array]) -> Ink:
        """Once and for all, since enlarging would blur the edges that a change looks for."""
        return BitmapInk(change(self._rgba, self.page))
