"""A painting's finished pixels, kept from frame to frame."""

from collections.abc import Sequence

from render_farm.core.arrays import Array
from render_farm.drawing.outlines.affine import IDENTITY
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import Band
from render_farm.gpu.paint.brush import Brush, Stroke
from render_farm.gpu.paint.ground import Ground, Plate
from render_farm.gpu.paint.ledger import Ledger
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.tiles import Versions


class Sheet:
    """Laid out as the canvas is. Only the `lit` tiles hold pixels; the others are clear."""

    def __init__(self, brush: Brush, bands: Sequence[Band]) -> None:
        self._brush = brush
        device, grid = brush.device, brush.grid
        self.buffers = [Buffer(device, "finished paintings") for _ in bands]
        for buffer, band in zip(self.buffers, bands, strict=True):
            buffer.reserve(band.pixels["size"])
        self._ledger, self._nothing = Ledger(grid), Placed((), IDENTITY, grid)
        self.lit = grid.filled(False)
        self.is_opaque = False
        self.versions = Versions(grid)

    def paint(self, ground: Ground, placed: Placed) -> None:
        stale = self._ledger.enter(ground, placed, self._brush.look)
        shows = self._shown_by(ground) | (ground.live(self._brush.grid) > 0)
        touched = self._brush.paint(Stroke(ground, placed, stale, shows, sheet=self.buffers))
        self.lit[stale] = (shows | touched)[stale]
        self.is_opaque = ground.is_opaque
        self.versions.note_painted(stale)

    def paint_with(self, plate: Plate, ground: Ground, placed: Placed, kept: Array) -> Array:
        """Paints all of `plate` and finishes it in the same step. Gives a flag for each tile that has a shape."""
        brush, nothing = self._brush, self._nothing
        stale = self._ledger.enter(Ground(ground.rows_without(), (), ground.is_opaque), nothing, brush.look)
        shows = self._shown_by(ground)
        bare = kept | (stale & shows)
        touched = brush.paint(Stroke(ground, placed, brush.grid.filled(True), bare, plate, kept, self.buffers))
        self._ledger.enter(Ground.mix((plate, 1.0)), nothing, brush.look)
        self.lit, self.is_opaque = shows | plate.live, ground.is_opaque
        self.versions.note_painted(brush.grid.filled(True))
        return touched

    def _shown_by(self, ground: Ground) -> Array:
        """Flags the tiles that are painted even with no shape and no live input."""
        brush = self._brush
        return brush.grid.filled(ground.is_opaque or brush.look.is_moved or bool(ground.rows_without().any()))
