"""Lists, for each tile, the shapes that touch it, in paint order."""

from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import U32, Array
from render_farm.core.errors import InputError
from render_farm.drawing.paint.shapes import Geometry
from render_farm.gpu.canvas import MAX_LOOP_TURNS
from render_farm.gpu.paint.masks import TileEdges, cut
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.styles import Needs, Styled
from render_farm.gpu.paint.tiles import NO_MASK, SIDE_PX, run_starts, runs, texels_of

# A kernel for gradients, images or groups has up to four loops within its loop over shapes, and a software adapter
# gives each a turn even for a shape that skips it.
RICH_TURNS_PER_SHAPE = 5


class Bins(NamedTuple):
    """`entries` has rows of (shape, mask, code, 0). Tile `tiles[i]` has those from `bounds[i]` to `bounds[i + 1]`."""

    entries: U32
    tiles: Array
    bounds: Array
    needs: Array
    edges: TileEdges | None


def sort_into_bins(placed: Placed, which: Array, styled: Styled, region: Array) -> Bins:
    """Bins the records `which` in the tiles that `region` flags. Shapes are numbered by their place in `which`.

    Each shape is first listed as spans: runs of tiles along a row. A tile on its edge is a span with a mask.
    """
    is_hard = placed.records["geometry"][which] != Geometry.UNBOUNDED
    spans = [_open_spans(placed, which, np.flatnonzero(~is_hard), styled.is_round)]
    edges = cut(placed, which[is_hard], np.asarray(region.any(axis=1))) if is_hard.any() else None
    if edges is not None:
        owners = np.searchsorted(which, edges.owners)
        filled = np.flatnonzero(edges.solid)
        spans.append((owners, edges.tiles, np.ones_like(owners), np.arange(len(owners))))
        spans.append((owners[filled], edges.tiles[filled] + 1, edges.solid[filled], np.full(len(filled), NO_MASK)))
    shapes, firsts, counts, masks = map(np.concatenate, zip(*spans, strict=True))
    order = np.argsort(shapes, kind="stable")
    counts = counts[order]
    tiles, spans_of = runs(firsts[order], counts), np.repeat(order, counts)
    if not region.all():
        is_wanted = region.reshape(-1)[tiles]
        tiles, spans_of = tiles[is_wanted], spans_of[is_wanted]
    if placed.depth:
        shows = _within_groups(placed, which[shapes[spans_of]], tiles)
        tiles, spans_of = tiles[shows], spans_of[shows]

    # A stable sort of 16-bit keys is a radix sort.
    order = np.argsort(tiles.astype(np.uint16 if region.size <= 1 << 16 else np.uint32), kind="stable")
    tiles, spans_of = tiles[order], spans_of[order]
    starts = run_starts(tiles)
    bounds = np.append(starts, len(tiles))
    span_needs = styled.needs[shapes] | (masks != NO_MASK) * np.uint16(Needs.MASK | Needs.OTHERS)
    needs = np.bitwise_or.reduceat(span_needs[spans_of], starts)
    _check_crowding(np.diff(bounds), needs, np.add.reduceat(styled.turns[shapes][spans_of], starts))
    entries = texels_of(shapes, masks, styled.codes[shapes]).take(spans_of, axis=0)
    return Bins(entries, tiles[starts], bounds, needs, edges if edges is not None and len(edges.tiles) else None)


def _open_spans(placed: Placed, which: Array, shapes: Array, is_round: Array) -> tuple[Array, Array, Array, Array]:
    """A span for each row of tiles of each shape with no edge: its shape, first tile, length and mask."""
    top, bottom = placed.reach[1::2, which[shapes]]
    rows, shapes = runs(top, bottom - top), np.repeat(shapes, bottom - top)
    left, right = placed.reach[::2].take(which[shapes], axis=1)
    if len(chords := np.flatnonzero(is_round[shapes])):
        bounds = placed.bounds_px.take(which[shapes[chords]], axis=1) / SIDE_PX
        middle, half = (bounds[:2] + bounds[2:]) / 2, (bounds[2:] - bounds[:2]) / 2
        nearest = np.maximum(np.abs(rows[chords] + 0.5 - middle[1]) - 0.5, 0) / half[1]
        half_chord = half[0] * np.sqrt(np.maximum(1 - nearest * nearest, 0))
        left[chords] = np.maximum(left[chords], np.floor(middle[0] - half_chord).astype(np.intp))
        right[chords] = np.minimum(right[chords], np.floor(middle[0] + half_chord).astype(np.intp) + 1)
    return shapes, rows * placed.grid.across + left, np.maximum(right - left, 0), np.full(len(rows), NO_MASK)


def _within_groups(placed: Placed, records: Array, tiles: Array) -> Array:
    """Flags the entries whose groups are all closed in the same tile. The rest are clipped away."""
    depths, count = placed.records["depth"][records], placed.grid.across * placed.grid.down
    shows = np.ones(len(tiles), bool)
    for depth in range(1, placed.depth + 1):
        members, outside = depths == depth, shows & (depths == depth - 1)
        wanted = placed.parents[records[members]] * count + tiles[members]
        shows[members] = np.isin(wanted, records[outside] * count + tiles[outside])
    return shows


def _check_crowding(counts: Array, needs: Array, inner_turns: Array) -> None:
    has_loops = needs >= Needs.RAMP
    if (counts * np.where(has_loops, RICH_TURNS_PER_SHAPE, 1) + inner_turns).max(initial=0) > MAX_LOOP_TURNS:
        raise InputError(
            f"too many shapes overlap one {SIDE_PX}x{SIDE_PX} tile (up to {counts.max()}): draw fewer, or render larger"
        )
