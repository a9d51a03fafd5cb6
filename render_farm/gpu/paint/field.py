"""Paints a noise field onto a plate."""

from collections.abc import Sequence

import numpy as np

from render_farm.arrays import F64
from render_farm.drawing.paint.painting import Field
from render_farm.drawing.paint.sources import Ramp
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import Band
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import GROUP, Kernel, groups_for
from render_farm.gpu.paint.ground import PLATE_STEPS, Plate
from render_farm.gpu.paint.styles import stretches_of
from render_farm.gpu.paint.tiles import LANES, SIDE_PX, Grid, tile_rows
from render_farm.gpu.variants import Variants

_FIELD = np.dtype(
    [
        ("origin", "f4", 2),
        ("pitch", "f4", 2),
        ("cells_per_px", "f4", 2),
        ("grid", "u4", 2),
        ("first_row", "u4"),
        ("tiles_across", "u4"),
        ("seed", "u4"),
        ("push", "f4"),
        ("last", "f4"),
        ("plate_steps", "f4"),
    ]
)

# Summing octaves narrows the range of values, and these widen it again.
_CONTRASTS = (1.45, 1.8, 1.95, 2.0)
_VALUE_SHADERS = ("paint/lattice", "paint/field_value")
_COLOUR_SHADERS = ("quad", "paint/ramp", "paint/plate", "paint/field_colour")

_SAMPLES_PER_CELL = 8
# About how much narrower a unit of warp can make the noise's features.
_WARP_SQUEEZE = 6


class FieldPainter:
    """Keeps the last field that it painted."""

    def __init__(self, device: Device, grid: Grid) -> None:
        self._device, self._grid = device, grid
        self._plate = Plate(device, grid)
        self._plate.live[:], self._plate.is_opaque = True, True
        self._settings = Buffer(device, "field settings", uniform=True)
        self._values, self._palette = Buffer(device, "field values"), Buffer(device, "field colours")
        self._painted: tuple[Field, float] | None = None
        self._value = Variants(device, *_VALUE_SHADERS, Field=_FIELD, GROUP=GROUP)
        self._colour = Variants(device, *_COLOUR_SHADERS, Field=_FIELD, SIDE_PX=SIDE_PX, LANES=LANES)

    def plate_of(self, field: Field, ceiling: float, bands: Sequence[Band]) -> Plate:
        if (field, ceiling) != self._painted:
            self._painted = field, ceiling
            self._plate.version += 1
            palette = _palette(field)
            self._palette.write(stretches_of(Ramp(np.arange(len(palette)), palette)))
            for band, buffer in zip(bands, self._plate.buffers, strict=True):
                self._paint(field, len(palette), ceiling, band, buffer)
        return self._plate

    def _paint(self, field: Field, colours: int, ceiling: float, band: Band, plate: Buffer) -> None:
        size_px = np.array(self._grid[:2])
        step_px = 1 if field.cells else sample_step_px(field, min(self._grid[:2]))
        cells = np.array(field.cells or size_px / step_px)
        pitch = size_px / cells * (field.scale / size_px.min())
        origin = field.offset + (pitch / 2 if field.cells else np.zeros(2))
        across, down = field.cells or (self._grid.across * SIDE_PX // step_px + 1, band.height_px // step_px + 2)
        place = (
            origin,
            pitch,
            # A hair less, since a browser gives a pixel centre on a border to the earlier cell.
            cells / size_px * (1 - 1e-6 if field.cells else 1),
            (across, down),
            0 if field.cells else band.top_px // step_px,
            self._grid.across,
        )
        look = (field.seed & 0xFFFFFFFF, 2 * field.warp, colours - 1, PLATE_STEPS / ceiling)
        self._settings.write(np.array((*place, *look), _FIELD))
        self._values.reserve(across * down * 4)
        value, colour = self._kernels_for(field, step_px)
        shared = {"field": self._settings.wgpu, "values": self._values.wgpu}
        encoder = self._device.wgpu.create_command_encoder()
        compute = encoder.begin_compute_pass()
        value.dispatch(compute, band.group, groups_for(across) * down, **shared)
        rows = tile_rows(band)
        tiles = (rows.stop - rows.start) * self._grid.across
        colour.dispatch(compute, band.group, tiles, stretches=self._palette.wgpu, plate=plate.wgpu, **shared)
        compute.end()
        self._device.wgpu.queue.submit([encoder.finish()])

    def _kernels_for(self, field: Field, step_px: int) -> tuple[Kernel, Kernel]:
        noise = {
            "OCTAVES": field.octaves,
            "PER_WEIGHT": 1 / (2 - 2 / (1 << field.octaves)),
            "CONTRAST": _CONTRASTS[field.octaves - 1],
            "HAS_WARP": field.warp > 0,
        }
        look = {"HAS_LEVELS": field.levels >= 2, "HAS_CELLS": field.cells is not None, "STEP_PX": step_px}
        return self._value(**noise), self._colour(**look)


def sample_step_px(field: Field, short_side_px: int) -> int:
    """How far apart the noise is worked out. It is so smooth that the pixels between can be interpolated."""
    finest_cells = abs(field.scale) * (1 << field.octaves - 1) * (1 + _WARP_SQUEEZE * max(field.warp, 0))
    return next((step for step in (8, 4, 2) if step * _SAMPLES_PER_CELL * finest_cells <= short_side_px), 1)


def _palette(field: Field) -> F64:
    """The colours that the field's values run through, evenly spaced."""
    colours = np.array([(*colour, 1.0) for colour in field.colours])
    if field.levels >= 2:
        places = np.arange(field.levels) * (len(colours) - 1) / (field.levels - 1)
        before = places.astype(np.intp)
        after = np.minimum(before + 1, len(colours) - 1)
        colours = colours[before] + (colours[after] - colours[before]) * (places - before)[:, None]
    return colours
