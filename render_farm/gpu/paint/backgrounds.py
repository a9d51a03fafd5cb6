"""Turns a draw list's background into an underlay."""

import numpy as np

from render_farm.drawing.paint.painting import Background, Field
from render_farm.gpu.paint.field import FieldPainter
from render_farm.gpu.paint.rasteriser import Rasteriser
from render_farm.gpu.paint.underlay import Surface, Underlay, WeightedSurface, backdrop_rows


class Backgrounds:
    """For one picture, whose field it keeps while that stays the same."""

    def __init__(self, raster: Rasteriser) -> None:
        self._raster = raster
        self._fields: FieldPainter | None = None

    def underlay(
        self, background: Background | None, earlier: Surface | None = None, persistence: float = 0.0
    ) -> Underlay:
        """The background, laid so thinly that `persistence` of the `earlier` picture shows through."""
        raster, height_px = self._raster, self._raster.grid.height_px
        inputs: tuple[WeightedSurface, ...] = ()
        rows, kept = backdrop_rows(None if isinstance(background, Field) else background, height_px, 1 - persistence)
        if isinstance(background, Field):
            self._fields = self._fields or FieldPainter(raster.device, raster.grid)
            raster.queued.submit()  # It may read the field as it was.
            surface = self._fields.surface_of(background, raster.settings.ceiling, raster.bands)
            inputs = (WeightedSurface(surface, np.full(height_px, 1 - persistence)),)
        if earlier is None:
            return Underlay(rows, inputs, background is not None)
        is_opaque = background is not None and (earlier.is_opaque or not persistence)
        return Underlay(rows, (WeightedSurface(earlier, kept), *inputs), is_opaque)
