"""Where a raster is clear or of one colour. A software adapter fills such a region far faster than it filters it."""

from collections.abc import Iterator

import numpy as np

from render_farm.core.arrays import Array
from render_farm.drawing.artwork.ink import grown
from render_farm.drawing.artwork.regions import corners_only, mask_rings
from render_farm.drawing.paint.sources import Outline
from render_farm.exact.colour import Rgb

_CELL = 8  # Texels a side.
_MOST_COLOURS = 8
_LEAST_CELLS = 64  # Of a colour that is worth a shape.
_MOST_DETAIL = 0.6  # Of all cells.


def flat_regions(rgba: Array, with_colours: bool) -> Iterator[tuple[Outline, Rgb | None]]:
    """In paint order, over the unit square: regions with an opaque sRGB colour, then what needs the raster itself.

    That overlaps the others by a cell, so no seam shows. Nothing comes if too little would be saved.
    """
    height, width, _ = rgba.shape
    words = np.ascontiguousarray(rgba).view("<u4")[..., 0] * (rgba[..., 3] > 0)
    words = np.pad(words, ((0, -height % _CELL + 1), (0, -width % _CELL + 1)), "edge")
    cells = words[:-1:_CELL, :-1:_CELL]
    changes = (words[:-1, :-1] != words[1:, :-1]) | (words[:-1, :-1] != words[:-1, 1:])
    is_busy = changes.reshape(len(cells), _CELL, -1).any(axis=1).reshape(*cells.shape, _CELL).any(axis=2)
    colours, counts = np.unique(cells[~is_busy & (cells >> 24 == 255) & with_colours], return_counts=True)
    is_common = counts >= _LEAST_CELLS
    colours = colours[is_common][np.argsort(-counts[is_common], kind="stable")][:_MOST_COLOURS]
    is_busy |= (cells != 0) & ~np.isin(cells, colours)
    # Ink that reaches a side ends there, at an edge that only one shape may draw.
    is_busy[[0, -1]] |= cells[[0, -1]] != 0
    is_busy[:, [0, -1]] |= cells[:, [0, -1]] != 0
    is_near = grown(is_busy, 1)
    if (is_detail := grown(is_near, 1)).mean() > _MOST_DETAIL:
        return

    def outline(mask: Array) -> Outline:
        return Outline.of(np.minimum(corners_only(ring) * _CELL / (width, height), 1) for ring in mask_rings(mask))

    for word in colours.tolist():
        yield (
            outline((cells == word) & ~is_near),
            ((word & 255) / 255, (word >> 8 & 255) / 255, (word >> 16 & 255) / 255),
        )
    yield outline(is_detail), None
