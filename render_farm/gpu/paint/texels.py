"""Images on the device, each shrunk to about the size at which it is shown."""

import functools
from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import F16, F32, F64, Array
from render_farm.drawing.paint.sources import Image
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.device import Device

# Images that are not in use stay until there are this many texels, since emoji come and go.
_SPARE_TEXELS = 1 << 21
# A copy with more is shrunk in finer steps than halves, so that a photograph which fills a 4K frame fits a binding.
_LARGE_TEXELS = 1 << 23
_MOST_TEXELS = 1 << 24  # What a binding holds.
_STRIP_TEXELS = 1 << 18


def copy_sizes(full_sizes: Array, shares: F64) -> Array:
    """The width and height of the copy to draw from, when a pixel spans `shares` of an image's width and height.

    A pixel then spans at most two texels each way.
    """
    halvings = (np.frexp(np.minimum(shares, 2.0) * full_sizes)[1] - 1).clip(0)
    sizes = -(-full_sizes >> halvings)
    for _ in range(2):
        has_slack = (sizes.prod(axis=1, keepdims=True) > _LARGE_TEXELS) & (shares * sizes * 3 >= 4)
        sizes = np.where(has_slack, -(-sizes * 3 // 4), sizes)
    while (is_too_large := sizes.prod(axis=1, keepdims=True) > _MOST_TEXELS).any():
        sizes = np.where(is_too_large, sizes * 7 // 8, sizes)
    return np.asarray(sizes)


class TexelPool:
    """Float16 copies of images, one after another in `buffer`."""

    def __init__(self, device: Device) -> None:
        self.buffer = Buffer(device, "images")
        self._copies: dict[tuple[int, int, int], F16] = {}
        self._firsts: dict[tuple[int, int, int], int] = {}

    def hold(self, wanted: Sequence[tuple[Image, int, int]]) -> Array:
        """Takes (image, width, height), and gives the first texel of each copy."""
        images = {(image.key, width, height): image for image, width, height in wanted}
        if missing := [name for name in images if name not in self._copies]:
            if sum(width * height for _, width, height in [*self._copies, *missing]) > _SPARE_TEXELS:
                self._copies = {name: copy for name, copy in self._copies.items() if name in images}
            self._copies |= {name: _shrunk(images[name], *name[1:]) for name in missing}
            flat = [copy.reshape(-1) for copy in self._copies.values()]
            self.buffer.write(np.concatenate(flat) if len(flat) > 1 else flat[0])
            counts = np.array([width * height for _, width, height in self._copies])
            self._firsts = dict(zip(self._copies, (np.cumsum(counts) - counts).tolist(), strict=True))
        return np.array([self._firsts[image.key, width, height] for image, width, height in wanted])


def _shrunk(image: Image, width: int, height: int) -> F16:
    """Down and then across, each in strips, so that few floats are held at once."""
    rows, columns, _ = image.rgba.shape
    is_as_stored = (width, height) == (columns, rows) and type(image) is Image
    if is_as_stored and image.rgba.dtype == np.uint8:
        return _looked_up(image.rgba)
    shortened, copy = image.rgba, np.empty((height, width, 4), np.float16)
    if not is_as_stored:
        shortened = np.empty((height, columns, 4), np.float32)
        for strip in _strips(columns, rows):
            shortened[:, strip] = _shrunk_along(image.premultiplied(strip), 0, height)
    for strip in _strips(height, columns):
        copy[strip] = np.nan_to_num(_shrunk_along(shortened[strip], 1, width)).clip(-65504, 65504)
    return copy


def _looked_up(rgba: Array) -> F16:
    """What `_shrunk` would give for bytes at their own size, many times faster."""
    copy = np.empty(rgba.shape, np.float16)
    for strip in _strips(*rgba.shape[:2]):
        pairs = rgba[strip].astype(np.uint16)
        pairs[..., 3] = 255
        pairs |= rgba[strip, :, 3:].astype(np.uint16) << 8
        _premultiplied_bytes().take(pairs, out=copy[strip], mode="wrap")
    return copy


@functools.cache
def _premultiplied_bytes() -> F16:
    """By alpha and then by value."""
    levels = np.arange(256, dtype=np.float32) / 255
    return (levels[:, None] * levels).astype(np.float16).reshape(-1)


def _strips(count: int, texels_in_each: int) -> list[slice]:
    step = max(1, _STRIP_TEXELS // texels_in_each)
    return [slice(first, first + step) for first in range(0, count, step)]


def _shrunk_along(rgba: F32, axis: int, count: int) -> F32:
    while (length := rgba.shape[axis]) > count:
        rgba = _box_filtered(rgba, axis, max(count, -(-length // 2)))
    return rgba


def _box_filtered(rgba: F32, axis: int, count: int) -> F32:
    """Means over `count` equal spans. None is longer than two texels, so none touches more than three."""
    length = rgba.shape[axis]
    starts = np.arange(count) * length
    total = np.zeros((), np.float32)
    for tap in range(3):
        texels = starts // count + tap
        shared = np.minimum((texels + 1) * count, starts + length) - np.maximum(texels * count, starts)
        if shared.max() > 0:
            weights = (shared.clip(0) / length).astype(np.float32).reshape(-1, *[1] * (2 - axis))
            total = total + rgba.take(texels, axis, mode="clip") * weights
    return total
