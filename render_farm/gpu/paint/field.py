"""Paints a noise field onto a plate."""

from collections.abc import Sequence

import numpy as np

from render_farm.arrays import F32
from render_farm.drawing.paint.painting import Field
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import Band
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.paint.ground import PLATE_STEPS, Plate
from render_farm.gpu.paint.tiles import LANES, SIDE_PX, Grid, tile_rows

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
_GROUP = 64


class FieldPainter:
    """Keeps the last field that it painted."""

    def __init__(self, device: Device, grid: Grid) -> None:
        self._device, self._grid = device, grid
        self._plate = Plate(device, grid)
        self._plate.live[:], self._plate.is_opaque = True, True
        self._settings = Buffer(device, "field settings", uniform=True)
        self._values, self._palette = Buffer(device, "field values"), Buffer(device, "field colours")
        self._painted: tuple[Field, float] | None = None
        self._kernels: dict[tuple[int, bool, bool, bool], tuple[Kernel, Kernel]] = {}

    def plate_of(self, field: Field, ceiling: float, bands: Sequence[Band]) -> Plate:
        if (field, ceiling) != self._painted:
            self._painted = field, ceiling
            self._plate.version += 1
            palette = _palette(field)
            self._palette.write(np.concatenate([palette, palette[-1:]]))
            for band, buffer in zip(bands, self._plate.buffers, strict=True):
                self._paint(field, len(palette), ceiling, band, buffer)
        return self._plate

    def _paint(self, field: Field, colours: int, ceiling: float, band: Band, plate: Buffer) -> None:
        size_px = np.array(self._grid[:2])
        cells = np.array(field.cells or size_px)
        pitch = size_px / cells * (field.scale / size_px.min())
        origin = field.offset + (pitch / 2 if field.cells else np.zeros(2))
        across, down = field.cells or (self._grid.width_px + 1, band.height_px + 1)
        place = (origin, pitch, cells / size_px, (across, down), 0 if field.cells else band.top_px, self._grid.across)
        look = (field.seed & 0xFFFFFFFF, 2 * field.warp, colours - 1, PLATE_STEPS / ceiling)
        self._settings.write(np.array((*place, *look), _FIELD))
        self._values.reserve(across * down * 4)
        value, colour = self._kernels_for(field)
        shared = {"field": self._settings.wgpu, "values": self._values.wgpu}
        encoder = self._device.wgpu.create_command_encoder()
        compute = encoder.begin_compute_pass()
        value.dispatch(compute, band.group, -(-across // _GROUP) * down, **shared)
        rows = tile_rows(band)
        tiles = (rows.stop - rows.start) * self._grid.across
        colour.dispatch(compute, band.group, tiles, palette=self._palette.wgpu, plate=plate.wgpu, **shared)
        compute.end()
        self._device.wgpu.queue.submit([encoder.finish()])

    def _kernels_for(self, field: Field) -> tuple[Kernel, Kernel]:
        kind = field.octaves, field.warp > 0, field.levels >= 2, field.cells is not None
        if kind not in self._kernels:
            octaves, has_warp, has_levels, has_cells = kind
            noise = {
                "OCTAVES": octaves,
                "PER_WEIGHT": 1 / (2 - 2 / (1 << octaves)),
                "CONTRAST": _CONTRASTS[octaves - 1],
            }
            look = {"HAS_LEVELS": has_levels, "HAS_CELLS": has_cells, "SIDE_PX": SIDE_PX, "LANES": LANES}
            self._kernels[kind] = (
                Kernel(
                    self._device,
                    "paint/lattice",
                    "paint/field_value",
                    Field=_FIELD,
                    GROUP=_GROUP,
                    HAS_WARP=has_warp,
                    **noise,
                ),
                Kernel(self._device, "paint/plate", "paint/field_colour", Field=_FIELD, **look),
            )
        return self._kernels[kind]


def _palette(field: Field) -> F32:
    """The colours that the field's values run through, evenly spaced."""
    colours = np.array([(*colour, 1.0) for colour in field.colours])
    if field.levels >= 2:
        places = np.arange(field.levels) * (len(colours) - 1) / (field.levels - 1)
        before = places.astype(np.intp)
        after = np.minimum(before + 1, len(colours) - 1)
        colours = colours[before] + (colours[after] - colours[before]) * (places - before)[:, None]
    return colours.astype(np.float32)
