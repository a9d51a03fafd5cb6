"""A logo, a picture or a text as something to sample: as a raster of any size, or as evenly spread points."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.drawing.outlines.rings import Box
from render_farm.exact.colour import srgb_to_linear
from render_farm.exact.hashes import uniform3

LINEAR_OF_BYTE = srgb_to_linear(np.arange(256) / 255)

_FAINTEST_ALPHA = 8  # Of 255. Exporters leave all but clear backdrops, which are no part of the mark.
_EDGE_STEP = 40  # Of 255, from one texel to the next.
_GOLDEN_STEP = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio.


class Ink(ABC):
    """A picture in units of its own, with y down. `page` is the whole of it, margins included."""

    page: Box
    has_colours = True  # Plain text has none, and is white.
    has_gradients = False  # Whether it may have some that are finer than its bytes.

    @abstractmethod
    def pixels(self, window: Box, width: int, height: int, px_per_unit: float | None = None) -> Array:
        """The part in `window`, as (height, width, 4) bytes: sRGB with straight alpha. They must not be changed.

        `px_per_unit` says how large it is shown, for what is measured in the frame's pixels.
        """

    def retouched(self, change: Callable[[Array, Box], Array]) -> "Ink":
        """The same ink, with `change(pixels, window)` in place of its pixels."""
        return _Retouched(self, change)

    @functools.cached_property
    def overview(self) -> Array:
        """The page at a fixed size, for judging what it shows."""
        return self.pixels(self.page, *raster_size(self.page, 1 << 19))

    @functools.cached_property
    def extent(self) -> Box:
        """Round all that it draws on its page, however faintly. All zeros if that is nothing."""
        return _seen(self.overview, self.page, 1, margin=2)

    @functools.cached_property
    def box(self) -> Box:
        """Tight round what can be seen. All zeros if nothing can."""
        if not any(box := self.extent):
            return box
        if _area(box) > _area(self.page) / 4:
            return _seen(self.overview, self.page, _FAINTEST_ALPHA)
        return _seen(self.pixels(box, *raster_size(box, 1 << 19)), box, _FAINTEST_ALPHA)


class _Retouched(Ink):
    def __init__(self, source: Ink, change: Callable[[Array, Box], Array]) -> None:
        self._source, self._change, self.page = source, change, source.page
        self.has_gradients = source.has_gradients
        self.overview = change(source.overview, source.page)

    def pixels(self, window: Box, width: int, height: int, px_per_unit: float | None = None) -> Array:
        return self._change(self._source.pixels(window, width, height, px_per_unit), window)


def raster_size(box: Box, texels: int) -> tuple[int, int]:
    """A width and a height of about the box's shape, with about that many texels."""
    aspect = min(max((box[2] - box[0]) / (box[3] - box[1]), 1 / 64), 64)
    return round(math.sqrt(texels * aspect)), round(math.sqrt(texels / aspect))


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _seen(rgba: Array, window: Box, faintest: int, margin: int = 0) -> Box:
    alpha = rgba[..., 3]
    is_seen = alpha >= max(1, min(faintest, int(alpha.max())))
    if not is_seen.any():
        return 0.0, 0.0, 0.0, 0.0
    ends = []
    for axis in 0, 1:
        seen, count = np.flatnonzero(is_seen.any(axis=axis)), is_seen.shape[1 - axis]
        shares = max(int(seen[0]) - margin, 0) / count, min(int(seen[-1]) + 1 + margin, count) / count
        ends.append([window[axis] * (1 - share) + window[axis + 2] * share for share in shares])
    (left, right), (top, bottom) = ends
    return left, top, right, bottom


def ink_raster(ink: Ink, width: int, height: int) -> F32:
    """The ink's `box` as (height, width, 4): premultiplied RGBA in linear Rec.709."""
    if not any(ink.box):
        return np.zeros((height, width, 4), np.float32)
    rgba = ink.pixels(ink.box, width, height)
    alpha = rgba[..., 3:] / np.float32(255)
    return np.concatenate([LINEAR_OF_BYTE.astype(np.float32)[rgba[..., :3]] * alpha, alpha], axis=2, dtype=np.float32)


class InkPoints(NamedTuple):
    places: F64  # (2, n), in the ink's units.
    colours_rec709: F64  # (3, n), linear.
    is_edge: Array  # (n,): on an outline, or where two colours meet.
    spacing: float  # Between neighbours, in the ink's units.


def ink_points(ink: Ink, count: int, edge_weight: float = 0.0, seed: int = 0) -> InkPoints:
    """`count` points spread by the ink's alpha, or none if it shows nothing. The first so many are evenly spread too.

    Points are `1 + edge_weight` times as dense within half a spacing of an edge.
    """
    if not any(ink.box) or not count:
        return InkPoints(np.empty((2, 0)), np.empty((3, 0)), np.empty(0, bool), 0.0)
    left, top, right, bottom = ink.box
    width, height = raster_size(ink.box, min(max(16 * count, 1 << 18), 1 << 21))
    rgba = ink.pixels(ink.box, width, height)
    alpha = np.where(rgba[..., 3] >= min(_FAINTEST_ALPHA, int(rgba[..., 3].max())), rgba[..., 3], 0)
    texels_each = int(alpha.sum(dtype=np.int64)) / 255 / count
    is_edge = grown(colour_edges(rgba), min(int(math.sqrt(texels_each) / 2), 32))

    # Equal steps along a space-filling curve give every stroke its share, however thin it is.
    rows, columns = np.nonzero(alpha)
    order = np.argsort(_hilbert_index(columns, rows, max(width, height).bit_length()), kind="stable")
    rows, columns = rows[order], columns[order]
    reached = np.cumsum(alpha[rows, columns] * np.where(is_edge[rows, columns], round(16 + 16 * edge_weight), 16))
    index = np.arange(count, dtype=np.uint64)
    shares = ((index + np.uint64(seed & 0xFFFFFFFF)) * np.uint64(_GOLDEN_STEP) >> np.uint64(12)) / (1 << 52)
    chosen = np.searchsorted(reached[:-1], (shares * reached[-1]).astype(np.int64), "right")
    rows, columns = rows[chosen], columns[chosen]

    texel = np.array([[(right - left) / width], [(bottom - top) / height]])
    places = (uniform3(seed, index, 0)[:2] + np.stack([columns, rows])) * texel + np.array([[left], [top]])
    spacing = math.sqrt(texels_each * texel[0, 0] * texel[1, 0])
    # Translucent ink mixes on encoded values, so over black it is dimmer than its fewer points alone would make it.
    veil = grown(alpha, 2)[rows, columns].astype(np.uint16)
    colours = LINEAR_OF_BYTE[(rgba[rows, columns, :3].T * veil + 127) // 255] * (255 / veil)
    return InkPoints(places, colours, is_edge[rows, columns], spacing)


def colour_edges(rgba: Array) -> Array:
    """The texels that differ clearly from the next one across or down. All round the raster is clear."""
    wide = rgba.astype(np.uint16)
    wide[..., :3] = wide[..., :3] * wide[..., 3:] // 255
    seen = np.pad(wide.view(np.int16), ((1, 1), (1, 1), (0, 0)))
    steps = np.maximum(np.abs(seen[1:-1, 2:] - seen[1:-1, :-2]), np.abs(seen[2:, 1:-1] - seen[:-2, 1:-1]))
    return np.asarray(largest_channel(steps) >= _EDGE_STEP)


def largest_channel(texels: Array) -> Array:
    """Many times faster than `max` along so short an axis."""
    return np.asarray(functools.reduce(np.maximum, np.moveaxis(texels, -1, 0)))


def grown(values: Array, reach: int) -> Array:
    """The largest value within `reach` texels, across and down."""
    for _ in range(reach):
        padded = np.pad(values, 1)
        across = np.maximum(np.maximum(padded[:, :-2], padded[:, 2:]), padded[:, 1:-1])
        values = np.maximum(np.maximum(across[:-2], across[2:]), across[1:-1])
    return values


def _hilbert_index(columns: Array, rows: Array, bits: int) -> Array:
    x, y, index = columns.astype(np.int32), rows.astype(np.int32), np.zeros(len(rows), np.int32)
    for bit in reversed(range(bits)):
        is_right, is_low = x >> bit & 1, y >> bit & 1
        index = index << 2 | (3 * is_right ^ is_low)
        # Within its quadrant the curve is turned: mirrored on the right, and with its axes swapped at the top.
        swapped, mirror = (x ^ y) & (is_low - 1), -is_right & (is_low - 1)
        x, y = x ^ swapped ^ mirror, y ^ swapped ^ mirror
    return index
