"""What the passes that lay a cached picture over a canvas share."""

import itertools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint.shapes import BLENDS
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import TILE_PX, Band, Canvas, Laid
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel, Shader

BLEND_CODES = {mode.upper(): code for code, mode in enumerate(BLENDS) if code}


def mixing_kernels(device: Device, *shaders: Shader, **declare: Any) -> Kernel:
    """For shaders that use `mix.wgsl`. Those that lay pixels also take `mixing_constants`."""
    return Kernel(device, "quad", "paint/blend", "paint/srgb", "paint/mix", *shaders, **BLEND_CODES, **declare)


def mixing_constants(canvas: Canvas, blend: str) -> dict[str, bool]:
    return {
        "IS_PREMULTIPLIED": canvas.transparent and not canvas.is_matted,
        "HAS_PRODUCTS": blend in ("screen", "multiply"),
        "ADDS": blend == "lighter",
    }


def pixel_spans(mapping: Affine) -> Array:
    """How far each coordinate that a map gives can change across one pixel."""
    a, b, c, d, _, _ = mapping
    return np.sqrt([a * a + c * c, b * b + d * d])


def band_tiles(flags: Array, band: Band) -> Array:
    return flags[band.top_px // TILE_PX :][: band.tiles_down]


def survey(device: Device, kernel: Kernel, band: Band, tile_count: int, **bound: Any) -> Array:
    """Waits for a kernel's `findings`: a word for each tile, from an invocation for each of its rows."""
    commands, findings = Commands(device), Buffer(device, "tile findings", 4 * tile_count)
    kernel.dispatch(commands, band, tile_count * TILE_PX, findings=findings, **bound)
    commands.submit()
    return findings.read(tile_count)


class TileList(Buffer):
    """Some tiles of a band. `rows` counts their rows of pixels."""

    def __init__(self, device: Device) -> None:
        super().__init__(device, "lists of tiles")
        self.count, self.rows, self.stamp = 0, 0, Kernel(device, "paint/stamp")

    def set(self, tiles: Array) -> None:
        self.count, self.rows = len(tiles), len(tiles) * TILE_PX
        self.write(np.concatenate([[self.count], tiles], dtype=np.uint32, casting="unsafe"))


def stamp_tiles(commands: Commands, canvas: Canvas, listed: Sequence[tuple[Band, TileList]]) -> None:
    """Marks tiles, of which none is listed twice, as holding a cached layer."""
    if not canvas.is_all_lit:
        for band, tiles in listed:
            tiles.stamp.dispatch(commands, band, tiles.count, tiles=tiles)
        canvas.is_all_lit = sum(tiles.count for _, tiles in listed) == sum(band.tile_count for band in canvas.bands)


class Footprint:
    """The tiles of a canvas that a layer draws in, and when each last changed, so that conversion can keep the rest."""

    def __init__(self, device: Device, canvas: Canvas, classes: int = 1) -> None:
        self._lists = [[TileList(device) for _ in range(classes)] for _ in canvas.bands]
        self._versions = np.zeros([-(-side // TILE_PX) for side in reversed(canvas.size)], np.uint32)
        self._classes = np.zeros((classes, *self._versions.shape), bool)
        self._content: Hashable = None

    def set(self, canvas: Canvas, content: Hashable, *classes: Array) -> None:
        """Takes what stands for all that is drawn, and flags for each class of tile."""
        if content == self._content:
            return
        self._content, flags = content, np.array(classes)
        self._versions = self._versions + (flags | self._classes).any(axis=0)
        if not np.array_equal(flags, self._classes):
            self._classes = flags
            for band, lists in zip(canvas.bands, self._lists, strict=True):
                for tiles, own in zip(lists, flags, strict=True):
                    tiles.set(np.flatnonzero(band_tiles(own, band)))

    def encode(self, commands: Commands, canvas: Canvas, kernels: Sequence[Kernel], **bound: Any) -> None:
        """Runs a kernel of `rows.wgsl` for each class."""
        canvas.laid.append(Laid(self, self._versions))
        listed = [(band, tiles) for band, lists in zip(canvas.bands, self._lists, strict=True) for tiles in lists]
        for (band, tiles), kernel in zip(listed, itertools.cycle(kernels)):
            kernel.dispatch(commands, band, tiles.rows, tiles=tiles, **bound)
        stamp_tiles(commands, canvas, listed)
