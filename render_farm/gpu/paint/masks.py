"""Coverage by area. The host cuts edges at the tiles' sides; the device makes a mask for each tile that has a piece.

The tiles between those are wholly in or wholly out, and cost nothing here.
"""

from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import U32, Array
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.paint.edges import edges_of
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.table import ListTable, table_kernels
from render_farm.gpu.paint.tiles import FULL_COVERAGE, LANES, SIDE_PX, TooMuchError, run_starts, runs, texels_of

SUBPIXELS = 1024
MAX_MASKS = 60_000

_SIDE = SIDE_PX * SUBPIXELS
_SIDE_BITS = _SIDE.bit_length() - 1
_MASK_CELLS = SIDE_PX * (SIDE_PX + 1)


class TileEdges(NamedTuple):
    """Edges in pieces. Masks are in order of owner, row and column; `solid` counts the covered tiles after each."""

    pieces: U32  # Rows of start, end and mask, as `Piece` in scatter.wgsl.
    strips: U32  # As `Strip` in resolve.wgsl.
    owners: Array
    tiles: Array
    solid: Array


def cut(placed: Placed, which: Array, is_wanted_row: Array) -> TileEdges:
    """Cuts the hard shapes `which`, within the flagged rows of tiles."""
    grid = placed.grid
    ends, owners = _pieces(placed, which, is_wanted_row)
    # A piece belongs to the tile that its top left lies in. One column past the frame takes all that lies beyond.
    column, row = np.minimum(ends[:2], ends[2:]) >> _SIDE_BITS
    stride = grid.across + 1
    keys = (owners * grid.down + row) * stride + column
    mask_keys, mask_of = _ranked(keys)
    winding = np.bincount(mask_of, ends[3] - ends[1], len(mask_keys))
    # Every row of a closed ring sums to 0, so one running sum serves all rows and owners.
    winding = np.cumsum(winding).astype(np.int64) >> _SIDE_BITS
    strip_keys, columns = np.divmod(mask_keys, stride)
    mask_owners, rows = np.divmod(strip_keys, grid.down)
    is_evenodd = placed.records["is_evenodd"][mask_owners]
    solid = np.where(np.where(is_evenodd, winding & 1, winding), np.diff(columns, append=0) - 1, 0)

    shows = (columns < grid.across) & is_wanted_row[rows]
    if np.count_nonzero(shows) > MAX_MASKS:
        raise TooMuchError
    masks = np.where(shows, np.cumsum(shows) - 1, -1)[mask_of]
    corner = (column << _SIDE_BITS) + (row << (_SIDE_BITS + 16))
    pieces = texels_of(ends[0] + (ends[1] << 16) - corner, ends[2] + (ends[3] << 16) - corner, masks)
    pieces = pieces.compress((masks >= 0) & (ends[1] != ends[3]), axis=0)
    firsts = run_starts(strip_keys[shows])
    strip_ends = np.append(firsts, np.count_nonzero(shows))[1:]
    strips = texels_of(firsts, strip_ends, is_evenodd[shows][firsts])
    return TileEdges(pieces, strips, mask_owners[shows], (rows * grid.across + columns)[shows], solid[shows])


def _ranked(keys: Array) -> tuple[Array, Array]:
    """`np.unique` with its inverse. Plain numbers sort much faster than indices, so each key carries its index."""
    bits = len(keys).bit_length()  # At most 23, beside a key's 39.
    tagged = np.sort(keys << bits | np.arange(len(keys)))
    ordered, ranks = tagged >> bits, np.empty(len(keys), np.intp)
    is_first = np.ones(len(keys), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    ranks[tagged & ((1 << bits) - 1)] = np.cumsum(is_first) - 1
    return ordered[is_first], ranks


def _pieces(placed: Placed, which: Array, is_wanted_row: Array) -> tuple[Array, Array]:
    """Edges in subpixels, each within one tile. What lies left or right of the frame is pressed flat against it."""
    ends_px, owners = edges_of(placed, which)
    ends_px *= SUBPIXELS
    ends = np.rint(ends_px, out=ends_px).astype(np.int64)
    rows = np.flatnonzero(is_wanted_row)
    first_row, last_row, across = int(rows[0]), int(rows[-1]), placed.grid.across
    x0, y0, x1, y1 = ends >> _SIDE_BITS
    is_whole = (x0 == x1) & (y0 == y1) & (x0 >= 0) & (x0 < across) & (y0 >= first_row) & (y0 <= last_row)
    long = np.flatnonzero(~is_whole)
    y0, y1 = y0[long], y1[long]
    top, bottom = np.maximum(np.minimum(y0, y1), first_row), np.minimum(np.maximum(y0, y1), last_row)
    by_row, parents = _split(ends.take(long, axis=1), 1, top, bottom)
    long = long[parents]
    columns = (by_row[::2] >> _SIDE_BITS).clip(-1, across)
    by_tile, parents = _split(by_row, 0, columns.min(axis=0), columns.max(axis=0), unbounded_at=(-1, across))
    np.clip(by_tile[::2], 0, across * _SIDE, out=by_tile[::2])
    # A piece that lies along the line between two rows of tiles cuts neither.
    cuts = (by_tile[1] != by_tile[3]) | (by_tile[1] & (_SIDE - 1) != 0)
    ends = np.concatenate([ends.compress(is_whole, axis=1), by_tile.compress(cuts, axis=1)], axis=1)
    return ends, np.concatenate([owners[is_whole], owners[long[parents[cuts]]]])


def _split(
    ends: Array, axis: int, first: Array, last: Array, unbounded_at: tuple[int, int] | None = None
) -> tuple[Array, Array]:
    """The part of each edge in each of its slabs of tiles along `axis`, and the edge that each part came from."""
    counts = np.maximum(last - first + 1, 0)
    slabs, parents = runs(first, counts), np.repeat(np.arange(len(counts)), counts)
    parts = ends.take(parents, axis=1)
    along, other = parts[axis::2], parts[1 - axis :: 2]
    low, high = slabs << _SIDE_BITS, (slabs + 1) << _SIDE_BITS
    if unbounded_at:
        low[slabs == unbounded_at[0]], high[slabs == unbounded_at[1]] = -(1 << 62), 1 << 62
    held = np.minimum(np.maximum(along, low), high)
    length = along[1] - along[0]
    moved = other[0] + np.rint((held - along[0]) / np.where(length, length, 1) * (other[1] - other[0])).astype(np.int64)
    other[:], along[:] = np.where(held == along, other, moved), held
    return parts, parents


class MaskMaker:
    """Keeps the buffers that masks are made in."""

    def __init__(self, device: Device) -> None:
        self._cells, self.masks = Buffer(device, "coverage sums"), Buffer(device, "coverage masks")
        sizes = {"SIDE_PX": SIDE_PX, "SUBPIXELS": SUBPIXELS, "MASK_CELLS": _MASK_CELLS}
        self._scatter = table_kernels(device, "paint/scatter", **sizes)
        self._resolve = table_kernels(device, "paint/resolve", LANES=LANES, FULL_COVERAGE=FULL_COVERAGE, **sizes)

    def encode(self, commands: Commands, band: Band, edges: TileEdges, table: ListTable) -> None:
        """The table holds the pieces and the strips."""
        cell_bytes = len(edges.tiles) * _MASK_CELLS * 4
        self._cells.reserve(cell_bytes)
        self.masks.reserve(len(edges.tiles) * SIDE_PX * SIDE_PX * 2)
        commands.encoder.clear_buffer(self._cells.wgpu, 0, cell_bytes)
        bound = {"cells": self._cells, "masks": self.masks, **table.bound}
        self._scatter.dispatch(commands, band, len(edges.pieces), **bound)
        self._resolve.dispatch(commands, band, len(edges.strips) * SIDE_PX, **bound)
