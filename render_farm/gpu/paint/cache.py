"""A painting's finished pixels, kept from frame to frame."""

from collections.abc import Sequence

from render_farm.core.arrays import Array
from render_farm.drawing.outlines.affine import IDENTITY
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import Band
from render_farm.gpu.paint.damage import DamageTracker
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.rasteriser import DrawCall, Rasteriser
from render_farm.gpu.paint.tiles import Versions
from render_farm.gpu.paint.underlay import Surface, Underlay


class LayerCache:
    """Laid out as the canvas is. Only the `lit` tiles hold pixels; the others are clear."""

    def __init__(self, raster: Rasteriser, bands: Sequence[Band]) -> None:
        self._raster = raster
        device, grid = raster.device, raster.grid
        self.buffers = [Buffer(device, "finished paintings", band.pixels["size"]) for band in bands]
        self._damage, self._nothing = DamageTracker(grid), Placed((), IDENTITY, grid)
        self.lit = grid.filled(False)
        self.is_opaque = False
        self.versions = Versions(grid)

    def paint(self, underlay: Underlay, placed: Placed) -> None:
        stale = self._damage.update(underlay, placed, self._raster.settings)
        shows = self._shown_by(underlay) | (underlay.live(self._raster.grid) > 0)
        touched = self._raster.paint(DrawCall(underlay, placed, stale, shows, cache=self.buffers))
        self.lit[stale] = (shows | touched)[stale]
        self.is_opaque = underlay.is_opaque
        self.versions.note_painted(stale)

    def paint_with(self, surface: Surface, underlay: Underlay, placed: Placed, kept: Array) -> Array:
        """Paints all of `surface` and finishes it in the same step. Gives a flag for each tile that has a shape."""
        raster, nothing = self._raster, self._nothing
        stale = self._damage.update(Underlay(underlay.rows_without(), (), underlay.is_opaque), nothing, raster.settings)
        shows = self._shown_by(underlay)
        bare = kept | (stale & shows)
        touched = raster.paint(DrawCall(underlay, placed, raster.grid.filled(True), bare, surface, kept, self.buffers))
        self._damage.update(Underlay.mix((surface, 1.0)), nothing, raster.settings)
        self.lit, self.is_opaque = shows | surface.live, underlay.is_opaque
        self.versions.note_painted(raster.grid.filled(True))
        return touched

    def _shown_by(self, underlay: Underlay) -> Array:
        """Flags the tiles that are painted even with no shape and no live input."""
        raster = self._raster
        return raster.grid.filled(underlay.is_opaque or raster.settings.is_moved or bool(underlay.rows_without().any()))
