"""Lays a finished sheet over a canvas."""

from typing import Any

import numpy as np

from render_farm.arrays import Array
from render_farm.drawing.affine import IDENTITY, Affine
from render_farm.drawing.paint.painting import Painting
from render_farm.drawing.paint.shapes import BLENDS
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.paint.brush import BLEND_CODES
from render_farm.gpu.paint.sheet import Sheet
from render_farm.gpu.paint.tiles import SIDE_PX, Grid, counted, pack_places, tile_rows

_LAYING = np.dtype(
    [("linear", "f4", 4), ("offset", "f4", 2), ("footprint", "f4"), ("gain", "f4"), ("opacity", "f4"), ("mode", "u4")]
)
_STAMP_GROUP = 64
# Keeps the filter's loop within what a software adapter runs.
_MAX_FOOTPRINT_PX = 200.0


class Overlay:
    """Touches only the tiles that the sheet has something in. A sheet that hides the canvas is simply copied."""

    def __init__(self, device: Device, grid: Grid) -> None:
        self._device, self._grid = device, grid
        self._listed = grid.filled(False)
        self._places = [Buffer(device, "lists of tiles") for _ in grid.band_tops_px]
        self._laying = Buffer(device, "layer settings", uniform=True)
        self._whole = Buffer(device, "moved pictures")
        self._stamp = Kernel(device, "paint/stamp", SIDE_PX=SIDE_PX, GROUP=_STAMP_GROUP)
        self._kernels: dict[bool, Kernel] = {}

    def encode(self, encoder: Any, sheet: Sheet, painting: Painting, canvas: Canvas) -> None:
        is_moved = painting.placement != IDENTITY
        is_plain = (painting.gain, painting.opacity, painting.blend) == (1, 1, "source-over")
        is_copy = sheet.is_opaque and is_plain and not is_moved
        self._list(self._reached_by(painting.placement) if is_moved else sheet.lit, canvas)
        if is_moved:
            self._whole.reserve(canvas.pixels.wgpu.size)
        if is_copy or is_moved:
            target = self._whole.wgpu if is_moved else canvas.pixels.wgpu
            for band, part in zip(canvas.bands, sheet.buffers, strict=True):
                encoder.copy_buffer_to_buffer(part.wgpu, 0, target, band.pixels["offset"], band.pixels["size"])
        if not is_copy:
            self._laying.write(_laying(painting))
        compute = encoder.begin_compute_pass()
        for band, part, places in zip(canvas.bands, sheet.buffers, self._places, strict=True):
            count = int(np.count_nonzero(self._listed[tile_rows(band)]))
            if not is_copy:
                texels = (self._whole if is_moved else part).wgpu
                lay = self._kernel(is_moved)
                lay.dispatch(compute, band.group, count, laying=self._laying.wgpu, places=places.wgpu, texels=texels)
            self._stamp.dispatch(compute, band.group, -(-count // _STAMP_GROUP), places=places.wgpu)
        compute.end()

    def _list(self, tiles: Array, canvas: Canvas) -> None:
        if not np.array_equal(tiles, self._listed):
            self._listed = tiles.copy()
            for places, band in zip(self._places, canvas.bands, strict=True):
                places.write(counted(pack_places(np.flatnonzero(tiles[tile_rows(band)]), self._grid.across)))

    def _reached_by(self, placement: Affine) -> Array:
        grid = self._grid
        corners = placement.apply(np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float64) * grid[:2])
        margin_px = 1 + placement.stretch
        sides = np.array([corners.min(axis=0) - margin_px, corners.max(axis=0) + margin_px + SIDE_PX]) // SIDE_PX
        (left, top), (right, bottom) = sides.clip(0, (grid.across, grid.down)).astype(np.intp)
        tiles = grid.filled(False)
        tiles[top:bottom, left:right] = True
        return tiles

    def _kernel(self, is_moved: bool) -> Kernel:
        if is_moved not in self._kernels:
            declared = {
                "Laying": _LAYING,
                "SIDE_PX": SIDE_PX,
                "HAS_PRODUCTS": True,
                "IS_MOVED": is_moved,
                **BLEND_CODES,
            }
            self._kernels[is_moved] = Kernel(self._device, "paint/quad", "paint/image", "paint/lay", **declared)
        return self._kernels[is_moved]


def _laying(painting: Painting) -> Array:
    back = painting.placement.inverse()
    footprint = min(max(back.stretch - 1e-6, 1.0), _MAX_FOOTPRINT_PX)
    place = (back[:4], (back.e - footprint / 2, back.f - footprint / 2), footprint)
    return np.array((*place, painting.gain * painting.opacity, painting.opacity, BLENDS.index(painting.blend)), _LAYING)
