"""The grid of tiles that a painting is cut into, and the sizes that host and shaders agree on."""

from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import U32, Array
from render_farm.drawing.runs import ranges
from render_farm.gpu.canvas import Band, Canvas

SIDE_PX = 16
LANES = 32  # Invocations to a tile.
FULL_COVERAGE = 1 << 15
NO_MASK = 0xFFFFFFFF

# Bounds the host's memory. A frame that needs more is painted a few rows of tiles at a time.
MAX_ITEMS = 1 << 21


class TooMuchError(Exception):
    """The rows of tiles asked for hold more than can be painted in one go."""


class TileGrid(NamedTuple):
    """A frame's size in pixels and in tiles, and the pixel rows at which its bands start."""

    width_px: int
    height_px: int
    across: int
    down: int
    band_tops_px: tuple[int, ...]

    @classmethod
    def of(cls, canvas: Canvas) -> "TileGrid":
        width, height = canvas.size
        tops = tuple(band.top_px for band in canvas.bands)
        return cls(width, height, -(-width // SIDE_PX), -(-height // SIDE_PX), tops)

    def filled(self, value: bool) -> Array:
        """A flag for each tile."""
        return np.full((self.down, self.across), value)


class Versions:
    """`latest` rises whenever a surface is painted, and `by_tile` has the one at which each tile last was."""

    def __init__(self, grid: TileGrid) -> None:
        self.latest = 0
        self.by_tile = np.zeros((grid.down, grid.across), np.uint32)

    def note_painted(self, tiles: Array) -> None:
        self.latest += bool(tiles.any())
        self.by_tile[tiles] = self.latest


def tile_rows(band: Band) -> slice:
    return slice(band.top_px // SIDE_PX, -(-(band.top_px + band.height_px) // SIDE_PX))


def texels_of(*columns: Array | int) -> U32:
    """A list for the table: up to four words for each item. The first column is an array."""
    texels = np.zeros((np.size(columns[0]), 4), np.uint32)
    for index, column in enumerate(columns):
        texels[:, index] = column
    return texels


def runs(starts: Array | int, counts: Array) -> Any:
    """`ranges`, if they are few enough to hold at once."""
    if counts.sum() > MAX_ITEMS:
        raise TooMuchError
    return ranges(starts, counts)


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys begins."""
    is_new = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    return np.flatnonzero(is_new)
