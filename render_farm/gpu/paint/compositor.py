"""Lays a layer cache over a canvas."""

from collections.abc import Hashable

import numpy as np

from render_farm.core.arrays import Array
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.paint.painting import Painting
from render_farm.drawing.paint.shapes import BLENDS
from render_farm.gpu.buffers import Buffer, Uniform
from render_farm.gpu.canvas import TILE_PX, Band, Canvas, Laid
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.paint.cache import LayerCache
from render_farm.gpu.paint.laying import (
    TileList,
    band_tiles,
    mixing_constants,
    mixing_kernels,
    pixel_spans,
    stamp_tiles,
    survey,
)
from render_farm.gpu.paint.tiles import SIDE_PX, TileGrid
from render_farm.gpu.still_layers import FRAMES_BEFORE_SURVEY

_LAYING = np.dtype(
    [
        ("linear", "f4", 4),
        ("offset", "f4", 2),
        ("footprint", "f4", 2),
        ("gain", "f4"),
        ("opacity", "f4"),
        ("mode", "u4"),
    ]
)
_SHOWS, _LETS_THROUGH = 1, 2
# Keeps the filter's loop within what a software adapter runs.
_MAX_FOOTPRINT_PX = 200.0


class _Plan:
    """How a cache goes onto one band: as ranges of bytes where it hides whole rows of tiles, else tile by tile."""

    def __init__(self, device: Device) -> None:
        self.drawn, self.copied, self.blended = TileList(device), TileList(device), TileList(device)
        self.ranges: list[list[int]] = []

    def set(self, shows: Array, hides: Array, band: Band) -> None:
        is_hidden_row = np.asarray(hides.all(axis=1))
        self.drawn.set(np.flatnonzero(shows))
        self.copied.set(np.flatnonzero(hides & ~is_hidden_row[:, None]))
        self.blended.set(np.flatnonzero(shows & ~hides))
        rows_px = np.flatnonzero(np.diff(is_hidden_row, prepend=False, append=False)) * TILE_PX
        self.ranges = (
            (rows_px.clip(0, band.height_px) * (band.pixels["size"] // band.height_px)).reshape(-1, 2).tolist()
        )


class Compositor:
    """Touches only the tiles that the cache has something in, and blends only where the canvas shows through."""

    def __init__(self, device: Device, grid: TileGrid) -> None:
        self._device, self._grid = device, grid
        self._plans = [_Plan(device) for _ in grid.band_tops_px]
        self._planned: Hashable = None
        self._still_frames = 0
        self._version, self._tile_versions = 0, _on_canvas(grid.filled(False), grid)
        self._laying, self._whole = Uniform(device), Buffer(device, "moved pictures")
        self._lay = mixing_kernels(device, "paint/image", "paint/rows", "paint/lay", Laying=_LAYING)

    def encode(self, commands: Commands, cache: LayerCache, painting: Painting, canvas: Canvas) -> None:
        is_moved = painting.placement != IDENTITY
        in_light = painting.mixes_in_light or painting.blend == "lighter"
        self._plan(cache, painting, canvas)
        self._laying.write(laying := _laying(painting, in_light))
        if self._version != cache.versions.latest:
            self._version, self._tile_versions = cache.versions.latest, _on_canvas(cache.versions.by_tile, self._grid)
        # Any part of a moved cache may land in any tile, so repainting it changes the key.
        key = (self, laying.tobytes(), in_light, cache.versions.latest if is_moved else None)
        canvas.laid.append(Laid(key, self._tile_versions))
        if is_moved:
            self._whole.reserve(canvas.pixels.wgpu.size)
        for band, part, plan in zip(canvas.bands, cache.buffers, self._plans, strict=True):
            offset, copy = band.pixels["offset"], commands.encoder.copy_buffer_to_buffer
            if is_moved:
                copy(part.wgpu, 0, self._whole.wgpu, offset, band.pixels["size"])
            for start, end in plan.ranges:
                copy(part.wgpu, start, canvas.pixels.wgpu, offset + start, end - start)
        mixing = mixing_constants(canvas, painting.blend)
        for band, part, plan in zip(canvas.bands, cache.buffers, self._plans, strict=True):
            bound = {"laying": self._laying, "texels": self._whole if is_moved else part}
            for tiles, is_copy in ((plan.copied, True), (plan.blended, False)):
                lay = self._lay(IS_COPY=is_copy, IS_MOVED=is_moved, IN_LIGHT=in_light or is_copy, **mixing)
                lay.dispatch(commands, band, tiles.rows, tiles=tiles, **bound)
        stamp_tiles(commands, canvas, [*zip(canvas.bands, (plan.drawn for plan in self._plans), strict=True)])

    def _plan(self, cache: LayerCache, painting: Painting, canvas: Canvas) -> None:
        is_moved = painting.placement != IDENTITY
        is_plain = (painting.gain, painting.opacity, painting.blend) == (1, 1, "source-over") and not is_moved
        planned = (None if cache.is_opaque else cache.versions.latest, painting.placement, is_plain)
        self._still_frames = self._still_frames + 1 if planned == self._planned else 0
        self._planned = planned
        if self._still_frames == 0:
            tiles = _on_canvas(self._reached_by(painting.placement) if is_moved else cache.lit, self._grid)
            for band, plan in zip(canvas.bands, self._plans, strict=True):
                shows = band_tiles(tiles, band)
                plan.set(shows, shows & (is_plain and cache.is_opaque), band)
        elif self._still_frames == FRAMES_BEFORE_SURVEY and not (is_moved or cache.is_opaque):
            for band, part, plan in zip(canvas.bands, cache.buffers, self._plans, strict=True):
                kernel = Kernel(self._device, "paint/survey", SHOWS=_SHOWS, LETS_THROUGH=_LETS_THROUGH)
                findings = survey(self._device, kernel, band, band.tile_count, tiles=plan.drawn, cache=part)
                findings = findings.reshape(band.tiles_down, band.tiles_across)
                plan.set(findings & _SHOWS > 0, (findings == _SHOWS) & is_plain, band)

    def _reached_by(self, placement: Affine) -> Array:
        grid = self._grid
        corners = placement.apply(np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float64) * grid[:2])
        margin_px = 1 + placement.stretch
        sides = np.array([corners.min(axis=0) - margin_px, corners.max(axis=0) + margin_px + SIDE_PX]) // SIDE_PX
        (left, top), (right, bottom) = sides.clip(0, (grid.across, grid.down)).astype(np.intp)
        tiles = grid.filled(False)
        tiles[top:bottom, left:right] = True
        return tiles


def _on_canvas(tiles: Array, grid: TileGrid) -> Array:
    """A value for each of the painter's tiles, as one for each of the canvas's."""
    split = tiles.repeat(SIDE_PX // TILE_PX, axis=1).repeat(SIDE_PX // TILE_PX, axis=0)
    return split[: -(-grid.height_px // TILE_PX), : -(-grid.width_px // TILE_PX)]


def _laying(painting: Painting, in_light: bool) -> Array:
    back = painting.placement.inverse()
    footprint = (pixel_spans(back) - 1e-6).clip(1, _MAX_FOOTPRINT_PX)
    place = (back[:4], np.subtract(back[4:], footprint / 2), footprint)
    gain = painting.gain * painting.opacity if in_light else painting.gain
    return np.array((*place, gain, painting.opacity, BLENDS.index(painting.blend)), _LAYING)
