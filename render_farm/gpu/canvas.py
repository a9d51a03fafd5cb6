"""The float16 target: a whole frame on the device, bound one band of rows at a time."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import F16, Array
from render_farm.core.errors import InputError
from render_farm.core.picture import Size
from render_farm.gpu.buffers import MAX_BINDING_BYTES, Buffer, ReadableBuffer, Uniform, part
from render_farm.gpu.commands import Queued
from render_farm.gpu.device import Device

PIXEL_BYTES, TILE_PX = 8, 8
BAND = np.dtype(
    [("opaque_zero", "u4"), ("stamp", "u4"), ("blank", "u4", 2)]
    + [(name, "u4") for name in ("width_px", "height_px", "top_px", "frame_height_px", "tiles_across", "tiles_down")]
)

# llvmpipe silently ends every loop of a shader after 65,535 turns in all. Shaders stop short of that, and say so.
MAX_LOOP_TURNS = 60_000

# Any width times this many rows is a multiple of the 256 bytes that a binding's offset must be.
_BAND_STEP_PX = 32


class Laid(NamedTuple):
    """A cached layer that went onto a canvas. Equal keys and versions mean that it did the same to a tile."""

    key: Hashable
    tile_versions: Array  # (tiles down, tiles across), over the whole frame. Never changed once it is here.


class Band:
    """Rows of a canvas that fit one storage binding. `bound` is for bind group 0 of every kernel: see `canvas.wgsl`."""

    def __init__(self, canvas: "Canvas", top_px: int, height_px: int) -> None:
        width_px = canvas.size.width
        self.top_px, self.height_px = top_px, height_px
        self.tiles_across, self.tiles_down = -(-width_px // TILE_PX), -(-height_px // TILE_PX)
        self.tile_count = self.tiles_across * self.tiles_down
        self.stamps = Buffer(canvas.device, "tile stamps")
        self.stamps.write(np.ones(self.tile_count, np.uint32))  # Stale, so that the first frame blanks every tile.
        row_bytes = width_px * PIXEL_BYTES
        self.pixels = part(canvas.pixels.wgpu, top_px * row_bytes, height_px * row_bytes)
        shape = (width_px, height_px, top_px, canvas.size.height, self.tiles_across, self.tiles_down)
        self._settings = np.array((0, 0, canvas.blank.view(np.uint32), *shape), BAND)
        self._uniform = Uniform(canvas.device)
        self.bound = {"band": self._uniform, "pixels": self.pixels, "stamps": self.stamps, "faults": canvas.faults}
        self.bind_groups: dict[Any, Any] = {}  # By layout, since a kernel is given only the buffers that it uses.

    def tiles_with_any(self, flags: Array) -> Array:
        """For each tile of the band, whether any of a whole frame's pixel flags is set in it."""
        padded = np.zeros((self.tiles_down * TILE_PX, self.tiles_across * TILE_PX), bool)
        padded[: self.height_px, : flags.shape[1]] = flags[self.top_px : self.top_px + self.height_px]
        # A tile's row of eight flags is one word.
        return np.asarray(padded.view(np.uint64).reshape(self.tiles_down, TILE_PX, -1).any(axis=1))

    def begin_frame(self, stamp: int) -> None:
        self._settings["stamp"] = stamp
        self._uniform.write(self._settings)


class Canvas:
    """Premultiplied linear RGBA in float16, rows top to bottom.

    Each tile carries the stamp of the frame that last drew in it, or 0 if it is blank. So a frame touches only the
    tiles that it lights and those that the one before left lit, and later passes can skip the blank ones.
    `laid` lists the frame's cached layers in order, so that they can also skip tiles which are as they were.
    A frame's commands stay `queued` until it is fetched, read or converted.
    """

    def __init__(
        self,
        device: Device,
        size: Size,
        *,
        transparent: bool = False,
        band_px: int | None = None,
        is_matted: bool = False,
    ) -> None:
        self.is_matted = is_matted  # A group's canvas, whose meaning the painter's shaders give.
        self.device, self.size, self.transparent = device, size, transparent
        self.blank = np.array([0, 0, 0, not transparent], np.float16)
        # Half a binding, so that a pass can keep a float32 twin of its band.
        band_px = band_px or MAX_BINDING_BYTES // 2 // (size.width * PIXEL_BYTES) // _BAND_STEP_PX * _BAND_STEP_PX
        with device.lock:
            self.pixels = ReadableBuffer(device, size.width * size.height * PIXEL_BYTES)
            self.faults = ReadableBuffer(device, 4)
            self.bands = [Band(self, top, min(band_px, size.height - top)) for top in range(0, size.height, band_px)]
        self.queued = Queued(device)
        self.stamp = 0
        self.laid: list[Laid] = []
        self.is_blank = True  # While no layer has been drawn in this frame.
        self.is_all_lit = False  # Once every tile is known to have this frame's stamp.
        # A pass sets this if a tile might hold more than MAX_LOOP_TURNS of work; `check` then asks the device.
        self.may_be_crowded = False

    def begin_frame(self) -> None:
        """Makes every tile read as blank. Arrays from `read` must not be used again."""
        self.queued.submit()
        self.pixels.release()
        self.may_be_crowded = False
        self.is_blank, self.is_all_lit = True, False
        self.stamp += 2
        self.laid = []
        for band in self.bands:
            band.begin_frame(self.stamp)

    def upload(self, pixels: F16) -> None:
        """Takes a frame that was not drawn here, of shape (height, width, 4). Its blank tiles count as unlit."""
        whole = np.ascontiguousarray(pixels)
        is_set = whole.view(np.uint64)[..., 0] != self.blank.view(np.uint64)
        lit_tiles = [band.tiles_with_any(is_set) for band in self.bands]
        with self.device.lock:
            self.begin_frame()
            self.device.wgpu.queue.write_buffer(self.pixels.wgpu, 0, whole.view(np.uint8))
            for band, is_lit in zip(self.bands, lit_tiles, strict=True):
                band.stamps.write(is_lit * np.uint32(self.stamp))

    def check(self) -> None:
        """Raises if the frame could not be drawn in full. Whoever takes a frame from the device calls this."""
        if not self.may_be_crowded:
            return
        with self.device.lock:
            self.queued.submit()
            has_fault = self.faults.read().any()
            self.faults.release()  # Every kernel binds it, so it cannot stay mapped.
            if has_fault:
                self.device.wgpu.queue.write_buffer(self.faults.wgpu, 0, bytes(4))
        self.may_be_crowded = False
        if has_fault:
            raise InputError(
                f"over {MAX_LOOP_TURNS} primitives overlap one {TILE_PX}x{TILE_PX} tile: draw fewer, or render larger"
            )

    def fetch(self) -> None:
        """Starts the frame on its way to the host, so that a later `read` need not wait for it."""
        with self.device.lock:
            if not self.pixels.is_fetched:
                self.pixels.fetch(self.queued.take())

    def defer_fetch(self) -> None:
        """Starts the drawing now, and leaves the fetch to `Device.submit_deferred`."""
        with self.device.lock:
            self.queued.submit()
            self.device.deferred.append(self.fetch)

    def read(self) -> F16:
        """The frame, shape (height, width, 4), valid until this canvas is next used on the device."""
        self.fetch()
        self.check()
        return self.pixels.read().view(np.float16).reshape(self.size.height, self.size.width, 4)
