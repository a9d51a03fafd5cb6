"""A coarse grid over a frame, whose cells hold mean linear light. Flashes are looked for in it."""

import numpy as np

from render_farm.core.arrays import F16, Array
from render_farm.core.picture import Size
from render_farm.gpu.kernel import TILE_PX

CELLS_ON_LONG_SIDE = 48
# The device adds up tiles' means in these steps of full scale. The 22x22 tiles of the largest cell fit 32 bits.
CELL_STEPS = 1 << 21


class CellGrid:
    """Nearly square cells of whole tiles: 48x27 at 1920x1080. Tile t of n lies in cell t * cells // n."""

    def __init__(self, size: Size) -> None:
        self.size = size
        tiles_across, tiles_down = (-(-side // TILE_PX) for side in size)
        share = min(1.0, CELLS_ON_LONG_SIDE / max(tiles_across, tiles_down))
        self.columns, self.rows = (max(1, round(tiles * share)) for tiles in (tiles_across, tiles_down))
        first_across = -(-np.arange(self.columns + 1) * tiles_across // self.columns)
        first_down = -(-np.arange(self.rows + 1) * tiles_down // self.rows)
        self._tile_counts = np.outer(np.diff(first_down), np.diff(first_across))
        self.x_edges_px = np.minimum(first_across * TILE_PX, size.width)
        self.y_edges_px = np.minimum(first_down * TILE_PX, size.height)
        self.areas_px = np.outer(np.diff(self.y_edges_px), np.diff(self.x_edges_px))

    def from_sums(self, sums: Array, full_scale_nits: float) -> F16:
        """Nits as (3, rows, columns), from the words that the device summed."""
        steps = sums[: 3 * self.rows * self.columns].reshape(3, self.rows, self.columns)
        nits: F16 = (steps * (full_scale_nits / CELL_STEPS) / self._tile_counts).astype(np.float16)
        return nits

    def means(self, nits: Array) -> F16:
        """The same from a frame on the host, given as (3, height, width)."""
        strips = np.stack([strip.sum(axis=1) for strip in np.split(nits, self.y_edges_px[1:-1], axis=1)], axis=1)
        means: F16 = (np.add.reduceat(strips, self.x_edges_px[:-1], axis=2) / self.areas_px).astype(np.float16)
        return means
