"""What shapes are painted on: colours that vary only by row, plus weighted surfaces of stored pixels."""

import functools
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.paint.painting import Backdrop
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import PIXEL_BYTES
from render_farm.gpu.device import Device
from render_farm.gpu.paint.tiles import SIDE_PX, TileGrid, Versions

SURFACE_STEPS = 65535


class Surface:
    """A picture in the blend space. Only its `live` tiles are stored, as in surface.wgsl; the others show `rows`."""

    def __init__(self, device: Device, grid: TileGrid) -> None:
        heights_px = np.diff([*grid.band_tops_px, grid.down * SIDE_PX]).tolist()
        row_bytes = grid.across * SIDE_PX * PIXEL_BYTES
        self.buffers = [Buffer(device, "stored pictures", height_px * row_bytes) for height_px in heights_px]
        self.live = grid.filled(False)
        self.rows: F64 = np.zeros((grid.height_px, 4))
        self.is_opaque = False
        self.versions = Versions(grid)


class WeightedSurface(NamedTuple):
    """A surface, with its weight in each row of pixels."""

    surface: Surface
    weights: F64


class Underlay(NamedTuple):
    """`rows` is premultiplied RGBA for each row of pixels. At most two inputs are added to it."""

    rows: F64
    inputs: tuple[WeightedSurface, ...]
    is_opaque: bool

    @classmethod
    def mix(cls, *shares: tuple[Surface, float]) -> "Underlay":
        """The shares add up to 1."""
        height_px = len(shares[0][0].rows)
        inputs = tuple(WeightedSurface(surface, np.full(height_px, share)) for surface, share in shares)
        return cls(np.zeros((height_px, 4)), inputs, all(surface.is_opaque for surface, _ in shares))

    def rows_without(self, live: int = 0) -> F64:
        """What is constant along each row, in a tile that is live in the inputs whose bits are set."""
        rows = self.rows
        for index, (surface, weights) in enumerate(self.inputs):
            if not live >> index & 1:
                rows = rows + surface.rows * weights[:, None]
        return rows

    def live(self, grid: TileGrid) -> Array:
        """For each tile, a bit for each input that stores it."""
        bits = np.zeros((grid.down, grid.across), np.uint8)
        for index, (surface, _) in enumerate(self.inputs):
            bits |= surface.live.view(np.uint8) << index
        return bits


@functools.lru_cache(4)
def backdrop_rows(backdrop: Backdrop | None, height_px: int, opacity: float = 1.0) -> tuple[F64, F64]:
    """The light that a backdrop adds to each row at `opacity`, and the share that it leaves of what was there."""
    rows, kept = np.zeros((height_px, 4)), np.full(height_px, 1 - opacity)
    if backdrop is None:
        return rows, kept
    stops = sorted(backdrop.stops, key=lambda stop: stop[0])
    positions, colours = np.array([at for at, _ in stops]), np.array([(*colour, 1.0) for _, colour in stops])
    places = (np.arange(height_px) + 0.5) / height_px
    after = np.searchsorted(positions, places, side="right")
    before, after = np.maximum(after - 1, 0), np.minimum(after, len(stops) - 1)
    shares = ((places - positions[before]) / np.maximum(positions[after] - positions[before], 1e-300)).clip(0, 1)
    rows = (colours[before] + (colours[after] - colours[before]) * shares[:, None]) * opacity
    if backdrop.band:
        share, colour = backdrop.band
        alpha = (np.arange(1, height_px + 1) - (1 - share) * height_px).clip(0, 1) * opacity
        rows = rows * (1 - alpha[:, None]) + np.multiply.outer(alpha, (*colour, 1.0))
        kept *= 1 - alpha
    return rows, kept
