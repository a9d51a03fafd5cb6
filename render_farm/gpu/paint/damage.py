"""Remembers what a surface was last painted with, so that only the tiles that differ are painted again."""

from collections.abc import Hashable

import numpy as np

from render_farm.core.arrays import Array
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.tiles import SIDE_PX, TileGrid
from render_farm.gpu.paint.underlay import Underlay


class DamageTracker:
    """For one surface or cache."""

    def __init__(self, grid: TileGrid) -> None:
        self._grid = grid
        self._settings: Hashable = None
        self._rows = np.zeros((grid.height_px, 4), np.float32)
        self._inputs: Hashable = None
        self._versions: list[int] = []
        self._live = grid.filled(False)
        self._placed: Placed | None = None

    def update(self, underlay: Underlay, placed: Placed, settings: Hashable) -> Array:
        """Notes what the surface is to show. Flags the tiles in which it may show anything else now."""
        grid = self._grid
        settings = (settings, underlay.is_opaque)
        rows, live = underlay.rows_without().astype(np.float32), underlay.live(grid) > 0
        inputs = tuple((surface, weights.tobytes()) for surface, weights in underlay.inputs)
        if self._placed is None or settings != self._settings:
            stale = grid.filled(True)
        else:
            has_shapes = len(placed.records) or len(self._placed.records)
            stale = placed.changes_from(self._placed) if has_shapes else grid.filled(False)
            stale[np.flatnonzero(rows != self._rows) // (4 * SIDE_PX)] = True
            if inputs != self._inputs:
                stale |= live | self._live
            else:
                for (surface, _), version in zip(underlay.inputs, self._versions, strict=True):
                    stale |= (surface.versions.by_tile > version) & (live | self._live)
        self._versions = [surface.versions.latest for surface, _ in underlay.inputs]
        self._settings, self._rows, self._inputs, self._live, self._placed = settings, rows, inputs, live, placed
        return stale
