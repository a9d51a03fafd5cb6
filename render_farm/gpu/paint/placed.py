"""A draw list's shapes in pixels: which tiles each may touch, and which differ from those of another frame."""

import functools
from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.paint.shapes import Geometry, Shading, Shapes, compose, joined
from render_farm.gpu.paint.tiles import SIDE_PX, TileGrid, runs

MAX_SHAPES = 1_000_000
MAX_GROUP_DEPTH = 64

# Beyond these a shape is taken for a mistake, like one that is not finite: float32 could not hold its paint.
_MAX_EXTENT_PX = 1e12
_MIN_AREA_SCALE = 1e-18


def _as_bytes(records: Array) -> Array:
    """One string for each record, which NumPy compares faster than records or rows of words."""
    return records.view(f"S{records.itemsize}")


class Placed:
    """The records of some batches under a view.

    `bounds_px` and `reach` have the rows left, top, right and bottom. `reach` is in tiles, held to the frame and
    exclusive at its far sides, and is empty for a shape that paints nothing.
    """

    def __init__(self, batches: Sequence[Shapes], view: Affine, grid: TileGrid) -> None:
        shapes = joined(batches)
        self.records, self.sources, self.grid = shapes.records, shapes.sources, grid
        self._counts = np.array([len(batch) for batch in batches], np.intp)
        self.depth = int(self.records["depth"].max(initial=0))
        if len(shapes) > MAX_SHAPES:
            raise InputError(f"a layer has {len(shapes)} shapes, over the limit of {MAX_SHAPES}")
        if self.depth > MAX_GROUP_DEPTH:
            raise InputError(f"groups are nested {self.depth} deep, over the limit of {MAX_GROUP_DEPTH}")
        with np.errstate(all="ignore"):
            if view != IDENTITY:
                self.records["placement"] = compose(self.records["placement"], view)
            self.bounds_px, shows = self._measure()
        limits = np.array([[grid.across], [grid.down]] * 2)
        self.reach = np.floor(np.where(shows, self.bounds_px, -SIDE_PX) / SIDE_PX).astype(np.intp)
        self.reach[2:] += 1
        np.clip(self.reach, 0, limits, out=self.reach)
        if self.depth:
            self._shrink_groups(shows)

    @functools.cached_property
    def parents(self) -> Array:
        """For each record in a group, the record that closes that group."""
        depths = self.records["depth"]
        parents = np.zeros(len(depths), np.intp)
        for depth in range(1, self.depth + 1):
            members, outside = np.flatnonzero(depths == depth), np.flatnonzero(depths == depth - 1)
            parents[members] = outside[np.searchsorted(outside, members)]
        return parents

    def within(self, tiles: Array) -> Array:
        """The records that may touch any of the flagged tiles."""
        left, top, right, bottom = self.reach
        if tiles.all():
            return np.flatnonzero((right > left) & (bottom > top))
        sums = np.zeros((self.grid.down + 1, self.grid.across + 1), np.int32)
        np.cumsum(np.cumsum(tiles, axis=0, dtype=np.int32), axis=1, out=sums[1:, 1:])
        return np.flatnonzero(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left])

    def changes_from(self, before: "Placed") -> Array:
        """Flags every tile whose list of shapes may differ. Records are paired by batch and by place in the batch."""
        shared = min(len(self._counts), len(before._counts))
        counts = np.minimum(self._counts[:shared], before._counts[:shared])
        mine, theirs = (runs((np.cumsum(p._counts) - p._counts)[:shared], counts) for p in (self, before))
        is_same = _as_bytes(self.records).take(mine) == _as_bytes(before.records).take(theirs)
        changed = [np.delete(self.reach, mine[is_same], axis=1), np.delete(before.reach, theirs[is_same], axis=1)]
        left, top, right, bottom = np.concatenate(changed, axis=1)
        stride = self.grid.across + 1
        size = stride * (self.grid.down + 1)
        corners = np.bincount(np.concatenate([top * stride + left, bottom * stride + right]), minlength=size)
        corners -= np.bincount(np.concatenate([top * stride + right, bottom * stride + left]), minlength=size)
        return np.asarray(corners.reshape(-1, stride).cumsum(axis=0).cumsum(axis=1)[:-1, :-1] > 0)

    def _measure(self) -> tuple[Array, Array]:
        records = self.records
        placement, box = records["placement"].T.copy(), records["box"].T.copy()
        across, down = placement[0:2], placement[2:4]
        centre, half = (box[:2] + box[2:]) / 2, np.abs(box[2:] - box[:2]) / 2
        middle = across * centre[0] + down * centre[1] + placement[4:]
        # The margin is for paints that are filtered, and for polygons that stand in for curves.
        extent = (np.abs(across) * half[0] + np.abs(down) * half[1]) * (1 + 1e-6) + 1
        bounds = np.concatenate([middle - extent, middle + extent])
        shows = (np.abs(across[0] * down[1] - across[1] * down[0]) > _MIN_AREA_SCALE) & (half > 0).all(axis=0)
        shows &= (np.abs(bounds) < _MAX_EXTENT_PX).all(axis=0) & (records["opacity"] > 0)
        shows &= np.isfinite(np.vstack([records["mapping"].T, records["colour"].T, records["hole"]]).sum(axis=0))
        return bounds, shows

    def _shrink_groups(self, shows: Array) -> None:
        """A group reaches as far as its members do, and no further than its clip."""
        records, reach = self.records, self.reach
        for depth in range(self.depth, 0, -1):
            members = np.flatnonzero((records["depth"] == depth) & (reach[2:] > reach[:2]).all(axis=0))
            near, far = np.full_like(reach[:2], 1 << 30), np.zeros_like(reach[2:])
            for axis in (0, 1):
                np.minimum.at(near[axis], self.parents[members], reach[axis, members])
                np.maximum.at(far[axis], self.parents[members], reach[axis + 2, members])
            closes = (records["depth"] == depth - 1) & (records["shading"] == Shading.GROUP) & shows
            is_clip = records["geometry"] != Geometry.UNBOUNDED
            far = np.where(is_clip, np.minimum(far, reach[2:]), far)
            near = np.minimum(np.where(is_clip, np.maximum(near, reach[:2]), near), far)
            reach[:, closes] = np.concatenate([near, far])[:, closes]
