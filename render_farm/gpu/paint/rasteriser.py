"""The one operation that painting is made of: underlay, then shapes, onto a surface, the finished cache, or both."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.drawing.paint.painting import Finish
from render_farm.drawing.paint.shapes import Shading
from render_farm.gpu.buffers import Buffer, Uniform
from render_farm.gpu.canvas import Band
from render_farm.gpu.commands import Commands, Queued
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.paint.bins import Bins, sort_into_bins
from render_farm.gpu.paint.classes import Classifier, TileClass
from render_farm.gpu.paint.laying import BLEND_CODES
from render_farm.gpu.paint.masks import MaskMaker
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.styles import SPECK, SPECK_REACH, STYLE, Needs, StyleEncoder
from render_farm.gpu.paint.table import ListTable, TablePart, table_kernels
from render_farm.gpu.paint.tiles import (
    FULL_COVERAGE,
    LANES,
    NO_MASK,
    SIDE_PX,
    TileGrid,
    TooMuchError,
    texels_of,
    tile_rows,
)
from render_farm.gpu.paint.underlay import SURFACE_STEPS, Surface, Underlay
from render_farm.gpu.textures import TEXEL_BYTES

_JOB = np.dtype(
    [
        ("ceiling", "f4"),
        ("surface_steps", "f4"),
        ("surface_step", "f4"),
        ("clear_inputs", "u4"),
        ("tiles_across", "u4"),
        ("texels_per_px", "f4"),
        ("grain", "f4"),
        ("dither", "f4"),
        ("seed", "u4"),
        ("grain_step", "u4"),
        ("grain_moves", "u4"),
    ]
)

_SHADERS = (
    "knee",
    "quad",
    "paint/srgb",
    *(f"paint/{name}" for name in ("blend", "ramp", "surface", "paints", "image", "lattice", "finish", "shade")),
)
_CONSTANTS = {
    "Job": _JOB,
    "SHAPE_TEXELS": STYLE.itemsize // TEXEL_BYTES,
    "SIDE_PX": SIDE_PX,
    "LANES": LANES,
    "FULL_COVERAGE": FULL_COVERAGE,
    "NO_MASK": NO_MASK,
    "SPECK_SHADING": SPECK,
    "PER_SPECK_REACH": 1 / SPECK_REACH,
    **{f"{shading.name}_SHADING": shading.value for shading in Shading},
    **BLEND_CODES,
}

_NEED_FLAGS = {f"HAS_{need.name}": need.value for need in Needs}

_GRAIN_ALPHA, _DITHER_ALPHA = 0.35, 0.25
_NO_CEILING = 1e30
_STORED = 4  # The bit of a tile's `live` that has it written to the surface.


class ShadeSettings(NamedTuple):
    """How values are blended and finished. `ceiling` is the largest encoded value, and 1 in linear light.

    A cache that `is_moved` is read as an image, so its clear tiles must be painted too.
    """

    is_encoded: bool
    ceiling: float
    has_knee: bool
    finish: Finish | None
    px_per_unit: float
    is_moved: bool


class DrawCall(NamedTuple):
    """Work for the rasteriser.

    The shapes are painted in the tiles that `region` flags. Of its tiles with no shape, those in `bare` are painted
    too. `surface` stores the tiles that have a shape and those in `kept`; the underlay's inputs count in no others.
    """

    underlay: Underlay
    placed: Placed
    region: Array
    bare: Array
    surface: Surface | None = None
    kept: Array | None = None
    cache: Sequence[Buffer] | None = None


class Rasteriser:
    """It can be used any number of times for one frame. Only its last commands stay `queued`, for the frame to take.

    `bands` and `settings` are set for each frame. Only the bands' settings are used: the canvas is not touched.
    """

    bands: Sequence[Band]
    settings: ShadeSettings

    def __init__(self, device: Device, grid: TileGrid) -> None:
        self.device, self.grid = device, grid
        self.queued = Queued(device)
        self._styles, self._masks = StyleEncoder(device), MaskMaker(device)
        self._job = Uniform(device)
        self._table = ListTable(device)
        self._no_input, self._no_output = Buffer(device, "nothing"), Buffer(device, "nothing")
        self._classifier = Classifier()
        writer = "paint/write_pixels" if grid.width_px % 2 else "paint/write_pairs"
        self._shade = table_kernels(device, writer, *_SHADERS, **_CONSTANTS)

    def paint(self, call: DrawCall) -> Array:
        """Gives a flag for each tile that has a shape."""
        touched = self.grid.filled(False)
        if call.region.any():
            for index, band in enumerate(self.bands):
                self._paint_rows(call, index, tile_rows(band), touched)
        if call.surface is not None:
            call.surface.rows, call.surface.is_opaque = call.underlay.rows_without(), call.underlay.is_opaque
            call.surface.live[call.region] = (touched | call.kept)[call.region]
            call.surface.versions.note_painted(call.region)
        return touched

    def _write_job(self, underlay: Underlay) -> None:
        settings, finish = self.settings, self.settings.finish or Finish()
        clear_inputs = sum((not surface.is_opaque) << index for index, (surface, _) in enumerate(underlay.inputs))
        limits = (
            settings.ceiling if settings.is_encoded else _NO_CEILING,
            SURFACE_STEPS / settings.ceiling,
            settings.ceiling / SURFACE_STEPS,
        )
        # A pixel that spans several texels would show their mean, which is as much weaker as the pixel is wider.
        strength = min(settings.px_per_unit, 1.0)
        texture = (
            1 / max(settings.px_per_unit, 1e-3),
            finish.grain * _GRAIN_ALPHA * strength,
            finish.dither * _DITHER_ALPHA * strength,
        )
        grain = (finish.seed & 0xFFFFFFFF, (finish.grain_step or 0) & 0xFFFFFFFF, finish.grain_step is not None)
        self._job.write(np.array((*limits, clear_inputs, self.grid.across, *texture, *grain), _JOB))

    def _paint_rows(self, call: DrawCall, band_index: int, rows: slice, touched: Array) -> None:
        """Paints some rows of tiles of a band, in halves if they hold too much, and flags in `touched` as it goes."""
        region = self.grid.filled(False)
        region[rows] = call.region[rows]
        if not region.any():
            return
        try:
            self._paint_region(call, band_index, region, touched)
        except TooMuchError:
            middle = (rows.start + rows.stop) // 2
            if middle == rows.start:
                raise InputError(f"too many shapes and edges lie within {SIDE_PX} rows of pixels: draw fewer") from None
            self._paint_rows(call, band_index, slice(rows.start, middle), touched)
            self._paint_rows(call, band_index, slice(middle, rows.stop), touched)

    def _paint_region(self, call: DrawCall, band_index: int, region: Array, touched: Array) -> None:
        self.queued.submit()
        self._write_job(call.underlay)
        band, placed = self.bands[band_index], call.placed
        lists: dict[int, Array] = {TablePart.ROWS: _row_colours(call.underlay, band)}
        bins = edges = None
        if len(placed.records) and len(which := placed.within(region)):
            styled = self._styles.style(placed, which)
            bins = sort_into_bins(placed, which, styled, region)
            touched.reshape(-1)[bins.tiles] = True
            lists |= {
                TablePart.SHAPES: styled.styles,
                TablePart.STRETCHES: styled.stretches,
                TablePart.ENTRIES: bins.entries,
            }
            if edges := bins.edges:
                lists |= {TablePart.PIECES: edges.pieces, TablePart.STRIPS: edges.strips}
        bare = np.flatnonzero(region & call.bare & ~touched)
        classes = self._classifier.split(self._listed_tiles(call, bare, bins, band), bins)
        self._table.write(lists | {TablePart.TILES + kind: tiles for kind, tiles in classes.items()})

        commands, bound = Commands(self.device), self._bindings(call, band_index)
        if edges:
            self._masks.encode(commands, band, edges, self._table)
        for kind, tiles in classes.items():
            self._kernel(kind, call).dispatch(commands, band, len(tiles) * LANES, **bound)
        self.queued.add(commands)

    def _bindings(self, call: DrawCall, band_index: int) -> dict[str, Any]:
        surfaces = [surface.buffers[band_index] for surface, _ in call.underlay.inputs] + [self._no_input] * 2
        return self._table.bound | {
            "job": self._job,
            "masks": self._masks.masks,
            "first_input": surfaces[0],
            "second_input": surfaces[1],
            "surface": call.surface.buffers[band_index] if call.surface else self._no_output,
            "cache": call.cache[band_index] if call.cache else self._no_output,
            "texels": self._styles.texels.buffer,
        }

    def _listed_tiles(self, call: DrawCall, bare: Array, bins: Bins | None, band: Band) -> Array:
        """Rows of `Tile` in shade.wgsl: the tiles with no shape, then those of `bins`."""
        tiles = bare if bins is None else np.concatenate([bare, bins.tiles])
        rows, columns = np.divmod(tiles, self.grid.across)
        listed = texels_of(
            columns | (rows - tile_rows(band).start) << 16, 0, 0, call.underlay.live(self.grid).take(tiles)
        )
        if call.kept is not None:
            listed[:, 3] |= _STORED
            listed[: len(bare), 3] *= call.kept.take(bare)
        if bins is not None:
            listed[len(bare) :, 1], listed[len(bare) :, 2] = bins.bounds[:-1], bins.bounds[1:]
        return listed

    def _kernel(self, kind: TileClass, call: DrawCall) -> Kernel:
        needs, settings, finishes = self._classifier.needs[kind], self.settings, call.cache is not None
        variant = {
            "OWN_TILES": TablePart.TILES + kind,
            "INPUTS": len(call.underlay.inputs) if kind != TileClass.ROWS else 0,
            "DEPTH": 1 << max(call.placed.depth - 1, 0).bit_length() if needs & Needs.GROUP else 0,
            "STORES": call.surface is not None and kind != TileClass.ROWS,
            "FINISHES": finishes,
            "IS_OPAQUE": call.underlay.is_opaque,
            "IS_ENCODED": finishes and settings.is_encoded,
            "HAS_GRAIN": finishes and bool(settings.finish and settings.finish.grain),
            "HAS_DITHER": finishes and bool(settings.finish and settings.finish.dither),
            "HAS_KNEE": finishes and settings.has_knee,
        }
        return self._shade(**variant, **{name: bool(needs & need) for name, need in _NEED_FLAGS.items()})


def _row_colours(underlay: Underlay, band: Band) -> Array:
    """ROWS, as `underlay` in shade.wgsl reads them."""
    rows = slice(band.top_px, band.top_px + band.height_px)
    table = np.zeros((1 + (1 << len(underlay.inputs)), band.height_px, 4), np.float32)
    for index, (_, weights) in enumerate(underlay.inputs):
        table[0, :, index] = weights[rows]
    for live in range(len(table) - 1):
        table[1 + live] = underlay.rows_without(live)[rows]
    return table
