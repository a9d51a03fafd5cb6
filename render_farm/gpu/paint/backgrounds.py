"""Turns a coat's background into a ground."""

import numpy as np

from render_farm.drawing.paint.painting import Background, Field
from render_farm.gpu.paint.brush import Brush
from render_farm.gpu.paint.field import FieldPainter
from render_farm.gpu.paint.ground import Ground, Input, Plate, backdrop_rows


class Backgrounds:
    """For one picture, whose field it keeps while that stays the same."""

    def __init__(self, brush: Brush) -> None:
        self._brush = brush
        self._fields: FieldPainter | None = None

    def ground(self, background: Background | None, earlier: Plate | None = None, persistence: float = 0.0) -> Ground:
        """The background, laid so thinly that `persistence` of the `earlier` picture shows through."""
        brush, height_px = self._brush, self._brush.grid.height_px
        inputs: tuple[Input, ...] = ()
        rows, kept = backdrop_rows(None if isinstance(background, Field) else background, height_px, 1 - persistence)
        if isinstance(background, Field):
            self._fields = self._fields or FieldPainter(brush.device, brush.grid)
            brush.queued.submit()  # It may read the field as it was.
            plate = self._fields.plate_of(background, brush.look.ceiling, brush.bands)
            inputs = (Input(plate, np.full(height_px, 1 - persistence)),)
        if earlier is None:
            return Ground(rows, inputs, background is not None)
        is_opaque = background is not None and (earlier.is_opaque or not persistence)
        return Ground(rows, (Input(earlier, kept), *inputs), is_opaque)
