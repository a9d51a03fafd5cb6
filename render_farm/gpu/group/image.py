"""Pictures that are stored, and worked on, only where they show something."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import MAX_SIDE_PX
from render_farm.gpu.buffers import Uniform
from render_farm.gpu.canvas import TILE_PX, Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel, Shader
from render_farm.gpu.paint.laying import TileList, mixing_kernels, survey
from render_farm.gpu.settings import packed
from render_farm.gpu.textures import Texture

_ONLY_CLEARED = np.uint32(1 << 31)
_SPARE_TILES = 8  # So that a mark which moves or grows a little keeps its texture.


def reached(lit: Array, axis: int, firsts_px: Array, lasts_px: Array, length_px: int) -> Array:
    """Flags tiles along an axis if any pixel from their first to their last lies in a tile of `lit`.

    Pixels beyond the ends repeat those at the ends.
    """
    firsts, lasts = (np.floor(ends).clip(0, length_px - 1).astype(np.intp) // TILE_PX for ends in (firsts_px, lasts_px))
    counts = np.insert(np.cumsum(lit, axis, np.int16), 0, 0, axis)
    return np.asarray(counts.take(lasts + 1, axis) > counts.take(firsts, axis))


def tile_starts_px(length_px: int) -> Array:
    return np.arange(0, length_px, TILE_PX)


class SparseImage:
    """A picture of `size` pixels, clear but for its `lit` tiles, in a texture round those. See `texel.wgsl`.

    The texture has a clear margin, so a read that is held to `window` is right anywhere. `content` is an
    object that is replaced whenever the pixels are.
    """

    def __init__(self, device: Device) -> None:
        self._device = device
        self._settings = Uniform(device)
        self._lists: list[TileList] = []
        self._listed_top = -1
        self._kernel, self.texture = mixing_kernels(device, "group/texel", "group/write"), Texture(device)
        self._written = np.zeros((0, 0), bool)  # The texture's tiles that are not clear.
        self.content = object()
        self.size, self.lit, self.window = (0, 0), self._written, (0, 0, 0, 0)

    def write(
        self,
        commands: Commands,
        bands: list[Band],
        size: tuple[int, int],
        lit: Array,
        shaders: tuple[Shader, ...],
        values: Mapping[str, Any],
        **bound: Any,
    ) -> None:
        """Fills the `lit` tiles with the shaders' `texel_at`. Of several `bands`, each is bound for its own rows."""
        top, local = self._place(size, lit)
        if top != self._listed_top or not np.array_equal(local, self._written):
            self._list(bands, top, local)
        self._written, self.content = local, object()
        settings = packed({"window": self.window, **values})
        self._settings.write(settings)
        kernel = self._kernel(*shaders, Settings=settings.dtype)
        for band, tiles in zip(bands, self._lists, strict=False):
            kernel.dispatch(
                commands, band, tiles.rows, uploaded=self._settings, tiles=tiles, image=self.texture, **bound
            )

    def _list(self, bands: list[Band], top: int, local: Array) -> None:
        """Lists the texture's tiles that are to be lit or to be cleared, as `write.wgsl` takes them."""
        rows, columns = np.arange(len(local), dtype=np.uint32)[:, None], np.arange(local.shape[1], dtype=np.uint32)
        tiles, is_listed = rows << 12 | columns | ~local * _ONLY_CLEARED, local | self._written
        cuts = [max(band.top_px // TILE_PX - top, 0) for band in bands[1:]]
        self._lists += [TileList(self._device) for _ in bands[len(self._lists) :]]
        for listed, own, flags in zip(self._lists, np.split(tiles, cuts), np.split(is_listed, cuts), strict=False):
            listed.set(own[flags])
        self._listed_top = top

    def surveyed(self, band: Band) -> Array:
        """`lit`, less the tiles that came out clear. It waits for the device, which must have been sent the writing."""
        kernel, tile_count = Kernel(self._device, "group/survey"), self._written.size
        found = survey(self._device, kernel, band, tile_count, image=self.texture)
        shows = self.lit.copy()
        shows[self.lit] = found[self._written.reshape(-1)]
        return shows

    def _place(self, size: tuple[int, int], lit: Array) -> tuple[int, Array]:
        """Gives the picture's row of tiles at which the texture starts, and `lit` for the texture's tiles."""
        (top, bottom), (left, right) = _span(lit, 1), _span(lit, 0)
        needed = np.array([bottom - top, right - left])
        if (needed > self._written.shape).any():
            most = np.minimum(np.add(lit.shape, _SPARE_TILES), MAX_SIDE_PX // TILE_PX)
            shape = np.maximum(np.minimum(needed + needed // 4 + _SPARE_TILES, most), self._written.shape)
            self._written = np.zeros(shape, bool)
            self.texture.resize(*(shape[::-1] * TILE_PX).tolist())
        local = np.zeros_like(self._written)
        local[: bottom - top, : right - left] = lit[top:bottom, left:right]
        lasts = min(right * TILE_PX, size[0]) - left * TILE_PX - 1, min(bottom * TILE_PX, size[1]) - top * TILE_PX - 1
        self.size, self.lit, self.window = size, lit, (left * TILE_PX, top * TILE_PX, *lasts)
        return top, local


def _span(lit: Array, other_axis: int) -> tuple[int, int]:
    """From one before the first that is lit to one after the last, where there are such."""
    at = np.flatnonzero(lit.any(axis=other_axis))
    return (max(int(at[0]) - 1, 0), min(int(at[-1]) + 2, lit.shape[1 - other_axis])) if len(at) else (0, 1)
