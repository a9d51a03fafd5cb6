"""What the passes that lay a cached picture over a canvas share."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint.shapes import BLENDS
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import Band, Canvas, Laid
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import GROUP, TILE_PX, Kernel, Shader, groups_for
from render_farm.gpu.paint.tiles import counted
from render_farm.gpu.variants import Variants

BLEND_CODES = {mode.upper(): code for code, mode in enumerate(BLENDS) if code}
MIXING_SHADERS = ("entry", "quad", "paint/blend", "paint/srgb", "paint/mix")


def mixing_kernels(device: Device, *shaders: Shader, **declare: Any) -> Variants:
    """For shaders that use `mix.wgsl`. Those that lay pixels also take `mixing_constants`."""
    return Variants(device, *MIXING_SHADERS, *shaders, GROUP=GROUP, **BLEND_CODES, **declare)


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


class TileList:
    """Some tiles, on the device."""

    def __init__(self, device: Device) -> None:
        self.buffer, self.count = Buffer(device, "lists of tiles"), 0

    def set(self, tiles: Array) -> None:
        self.buffer.write(counted(tiles))
        self.count = len(tiles)

    @property
    def groups(self) -> int:
        """With an invocation for each row of pixels."""
        return groups_for(self.count * TILE_PX)


class Footprint:
    """The tiles of a canvas that a layer draws in, and when each last changed, so that conversion can keep the rest."""

    def __init__(self, device: Device, canvas: Canvas, classes: int = 1) -> None:
        self._lists = [[TileList(device) for _ in range(classes)] for _ in canvas.bands]
        # A kernel keeps its last bindings, so each class has its own.
        self._stamps = [Kernel(device, "entry", "paint/stamp", GROUP=GROUP) for _ in range(classes)]
        self._versions = np.zeros([-(-side // TILE_PX) for side in reversed(canvas.size)], np.uint32)
        self._classes = np.zeros((classes, *self._versions.shape), bool)
        self._content: Hashable = None

    def set(self, canvas: Canvas, content: Hashable, *classes: Array) -> bool:
        """Takes what stands for all that is drawn, and flags for each class of tile. Says whether that is new."""
        if content == self._content:
            return False
        self._content, flags = content, np.array(classes)
        self._versions = self._versions + (flags | self._classes).any(axis=0)
        if not np.array_equal(flags, self._classes):
            self._classes = flags
            for band, lists in zip(canvas.bands, self._lists, strict=True):
                for tiles, own in zip(lists, flags, strict=True):
                    tiles.set(np.flatnonzero(band_tiles(own, band)))
        return True

    def encode(self, encoder: Any, canvas: Canvas, kernels: Sequence[Kernel | None], **bound: Any) -> None:
        """Runs a kernel of `rows.wgsl` for each class. One whose class is empty may be None."""
        canvas.laid.append(Laid(self, self._versions))
        compute = encoder.begin_compute_pass()
        for band, lists in zip(canvas.bands, self._lists, strict=True):
            for tiles, kernel, stamp in zip(lists, kernels, self._stamps, strict=True):
                if kernel:
                    kernel.dispatch(compute, band.group, tiles.groups, tiles=tiles.buffer.wgpu, **bound)
                    if not canvas.is_all_lit:
                        stamp.dispatch(compute, band.group, groups_for(tiles.count), tiles=tiles.buffer.wgpu)
        compute.end()
        canvas.is_all_lit |= sum(tiles.count for lists in self._lists for tiles in lists) == self._versions.size
