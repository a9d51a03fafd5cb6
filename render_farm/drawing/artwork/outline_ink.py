"""Text, or any other outlines, as ink."""

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.artwork.ink import Ink
from render_farm.drawing.artwork.model import Artwork, artwork_bounds, colours_at, shapes
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box, Rings, edges, level_pairs, mapped

_SCAN_LINES = 4  # To a row of texels.
_STEPS = 64  # Across a texel.


class OutlineInk(Ink):
    def __init__(self, artwork: Artwork) -> None:
        self._shapes = [shape for shape in shapes(artwork) if shape.rings]
        self.page = self.box = artwork_bounds(artwork)
        self.has_colours = any(shape.paint is not None for shape in self._shapes)

    def pixels(self, window: Box, width: int, height: int, px_per_unit: float | None = None) -> Array:
        from_texels = Affine.scaling(1 / width, 1 / height).then(Affine.onto(window))
        colour, alpha = np.zeros((height, width, 3)), np.zeros((height, width, 1))
        for shape in self._shapes:
            rows, columns, coverage = _covered(mapped(shape.rings, from_texels.inverse()), width, height)
            own = colours_at(shape, from_texels.apply(np.stack([columns, rows], axis=1) + 0.5))
            share = own[:, 3:] * coverage[:, None]
            colour[rows, columns] += (own[:, :3] - colour[rows, columns]) * share
            alpha[rows, columns] += (1 - alpha[rows, columns]) * share
        straight = np.concatenate([colour / np.maximum(alpha, 1e-9), alpha], axis=2)
        return np.asarray(np.rint(straight.clip(0, 1) * 255), np.uint8)


def _covered(rings: Rings, width: int, height: int) -> tuple[Array, Array, F64]:
    """The row, column and coverage of each texel that rings free of overlaps touch."""
    starts, steps = np.concatenate(rings), np.concatenate([edges(ring) for ring in rings])
    ends = np.concatenate([np.roll(ring[:, 1], -1) for ring in rings])
    top, bottom = np.clip([starts[:, 1].min(), starts[:, 1].max() + 1], 0, height).astype(int)
    lines = (np.arange(top * _SCAN_LINES, bottom * _SCAN_LINES) + 0.5) / _SCAN_LINES
    changes = np.zeros((bottom - top, width + 2), np.int64)
    for line, edge in level_pairs(lines, np.minimum(starts[:, 1], ends), np.maximum(starts[:, 1], ends)):
        x = starts[edge, 0] + (lines[line] - starts[edge, 1]) / (ends[edge] - starts[edge, 1]) * steps[edge, 0]
        column, into = np.divmod(np.rint(x.clip(0, width) * _STEPS).astype(np.int64), _STEPS)
        sign = np.where(steps[edge, 1] < 0, 1, -1)
        np.add.at(changes, (line // _SCAN_LINES, column), sign * (_STEPS - into))
        np.add.at(changes, (line // _SCAN_LINES, column + 1), sign * into)
    sums = np.abs(np.cumsum(changes[:, :width], axis=1))
    rows, columns = np.nonzero(sums)
    return rows + top, columns, np.minimum(sums[rows, columns] / (_SCAN_LINES * _STEPS), 1.0)
