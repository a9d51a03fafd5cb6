"""Paints a noise field onto a surface."""

import functools
from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.drawing.paint.painting import Field
from render_farm.drawing.paint.sources import Ramp
from render_farm.exact.colour import Rgb
from render_farm.gpu.buffers import Buffer, Uniform
from render_farm.gpu.canvas import Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import GROUP, Kernel
from render_farm.gpu.paint.styles import stretches_of
from render_farm.gpu.paint.table import ListTable, TablePart, table_kernels
from render_farm.gpu.paint.tiles import LANES, SIDE_PX, TileGrid, texels_of, tile_rows
from render_farm.gpu.paint.underlay import SURFACE_STEPS, Surface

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
        ("surface_steps", "f4"),
    ]
)

# Summing octaves narrows the range of values, and these widen it again.
_CONTRASTS = (1.45, 1.8, 1.95, 2.0)
_VALUE_SHADERS = ("paint/lattice", "paint/field_value")
_COLOUR_SHADERS = ("quad", "paint/ramp", "paint/surface", "paint/field_colour")

_SAMPLES_PER_CELL = 8
# About how much narrower a unit of warp can make the noise's features.
_WARP_SQUEEZE = 6
# With values closer together than this, few tiles are of one level, and there are many values to look through.
_MIN_SURVEYED_STEP_PX = 4
_MIXED = -1


class FieldPainter:
    """Keeps the last field that it painted, and leaves alone the tiles that stay within one of its flat levels."""

    def __init__(self, device: Device, grid: TileGrid) -> None:
        self._device, self._grid = device, grid
        self._surface = Surface(device, grid)
        self._surface.live[:], self._surface.is_opaque = True, True
        self._settings = Uniform(device)
        self._values, self._table = Buffer(device, "field values"), ListTable(device)
        self._painted: tuple[Field, float] | None = None
        self._levels = np.full((grid.down, grid.across), _MIXED)
        self._value = Kernel(device, *_VALUE_SHADERS, Field=_FIELD)
        self._colour = table_kernels(device, *_COLOUR_SHADERS, Field=_FIELD, SIDE_PX=SIDE_PX, LANES=LANES)

    def surface_of(self, field: Field, ceiling: float, bands: Sequence[Band]) -> Surface:
        if (field, ceiling) == self._painted:
            return self._surface
        before, self._painted = self._painted, (field, ceiling)
        if before is None or (before[0].colours, before[0].levels, before[1]) != (field.colours, field.levels, ceiling):
            self._levels[:] = _MIXED
        step_px = 1 if field.cells else sample_step_px(field, min(self._grid[:2]))
        stale = self._grid.filled(False)
        for band, buffer in zip(bands, self._surface.buffers, strict=True):
            rows = tile_rows(band)
            levels = self._levels_in(field, step_px, self._evaluate(field, step_px, ceiling, band))
            stale[rows] = (levels == _MIXED) | (levels != self._levels[rows])
            self._levels[rows] = levels
            self._paint(field, step_px, band, stale[rows], buffer)
        self._surface.versions.note_painted(stale)
        return self._surface

    def _evaluate(self, field: Field, step_px: int, ceiling: float, band: Band) -> tuple[int, int]:
        """Works out a band's grid of values, and gives its rows and columns."""
        size_px, rows = np.array(self._grid[:2]), tile_rows(band)
        cells = np.array(field.cells or size_px / step_px)
        pitch = size_px / cells * (field.scale / size_px.min())
        origin = field.offset + (pitch / 2 if field.cells else np.zeros(2))
        per_tile = SIDE_PX // step_px
        across, down = field.cells or (self._grid.across * per_tile + 1, (rows.stop - rows.start) * per_tile + 1)
        place = (
            origin,
            pitch,
            # A hair less, since a browser gives a pixel centre on a border to the earlier cell.
            cells / size_px * (1 - 1e-6 if field.cells else 1),
            (across, down),
            0 if field.cells else band.top_px // step_px,
            self._grid.across,
        )
        last = len(_stretches(field.colours, field.levels))
        settings = (field.seed & 0xFFFFFFFF, 2 * field.warp, last, SURFACE_STEPS / ceiling)
        self._settings.write(np.array((*place, *settings), _FIELD))
        self._values.reserve(across * down * 4)
        kernel = self._value(
            OCTAVES=field.octaves,
            PER_WEIGHT=1 / (2 - 2 / (1 << field.octaves)),
            CONTRAST=_CONTRASTS[field.octaves - 1],
            HAS_WARP=field.warp > 0,
        )
        commands, row_lanes = Commands(self._device), -(-across // GROUP) * GROUP
        kernel.dispatch(commands, band, row_lanes * down, field=self._settings, values=self._values)
        commands.submit()
        return down, across

    def _levels_in(self, field: Field, step_px: int, shape: tuple[int, int]) -> Array:
        """The level of each tile of the band, or `_MIXED`. A real GPU paints a field sooner than it would answer."""
        if not self._device.is_software or field.levels < 2 or step_px < _MIN_SURVEYED_STEP_PX:
            return np.array(_MIXED)
        values = self._values.read(shape[0] * shape[1]).view(np.float32)
        return _flat_levels(values.reshape(shape), field.levels, step_px)

    def _paint(self, field: Field, step_px: int, band: Band, stale: Array, surface: Buffer) -> None:
        rows, columns = np.nonzero(stale)
        self._table.write(
            {TablePart.STRETCHES: _stretches(field.colours, field.levels), TablePart.TILES: texels_of(columns, rows)}
        )
        kernel = self._colour(HAS_LEVELS=field.levels >= 2, HAS_CELLS=field.cells is not None, STEP_PX=step_px)
        commands, bound = Commands(self._device), {"field": self._settings, "values": self._values, "surface": surface}
        kernel.dispatch(commands, band, len(rows) * LANES, **bound, **self._table.bound)
        commands.submit()


def _flat_levels(values: F32, levels: int, step_px: int) -> Array:
    """For each tile, the level that holds all of its values and the anti-aliased edge of no other; or `_MIXED`."""
    per_tile = SIDE_PX // step_px

    def over_tiles(pick: np.ufunc) -> Array:
        picked = values
        for _ in range(2):  # Down, then across. A tile shares its last values with the next.
            picked = functools.reduce(
                pick, (picked[at::per_tile][: len(picked) // per_tile] for at in range(per_tile + 1))
            ).T
        return picked * levels

    low, high = over_tiles(np.minimum), over_tiles(np.maximum)
    # At least half of `width` in field_colour.wgsl, and any rounding.
    margin = (high - low) / step_px + 1e-3
    first, last = np.floor([low - margin, high + margin]).clip(0, levels - 1).astype(np.intp)
    return np.where(first == last, first, _MIXED)


def sample_step_px(field: Field, short_side_px: int) -> int:
    """How far apart the noise is worked out. It is so smooth that the pixels between can be interpolated."""
    finest_cells = abs(field.scale) * (1 << field.octaves - 1) * (1 + _WARP_SQUEEZE * max(field.warp, 0))
    return next((step for step in (8, 4, 2) if step * _SAMPLES_PER_CELL * finest_cells <= short_side_px), 1)


@functools.lru_cache(16)
def _stretches(stated: tuple[Rgb, ...], levels: int) -> F32:
    """The ramp that a field's values run through, with a colour at each whole number."""
    colours = np.array([(*colour, 1.0) for colour in stated])
    if levels >= 2:
        places = np.arange(levels) * (len(colours) - 1) / (levels - 1)
        before = places.astype(np.intp)
        after = np.minimum(before + 1, len(colours) - 1)
        colours = colours[before] + (colours[after] - colours[before]) * (places - before)[:, None]
    return stretches_of(Ramp(np.arange(len(colours)), colours))
