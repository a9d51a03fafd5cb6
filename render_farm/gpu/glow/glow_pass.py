"""Draws a Glow: bins its splats into tiles on the device, then shades only the tiles that got any."""

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Size
from render_farm.drawing.glow import Ceiling, Glow, Splats, dots
from render_farm.drawing.layer import Drawing
from render_farm.drawing.runs import ranges
from render_farm.exact.colour import REC2020_TO_REC709
from render_farm.exact.hashes import uniform3
from render_farm.gpu.buffers import Buffer, Uniform
from render_farm.gpu.canvas import MAX_LOOP_TURNS, TILE_PX, Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.textures import Texels

SPLAT = np.dtype(
    [
        ("centre_px", "f4", 2),
        ("axis_per_px", "f4", 2),
        ("colour", "f4", 3),
        ("squash", "f4"),
        ("half_length", "f4"),
        ("slope", "f4"),
        ("first_tile", "u4"),
        ("last_tile", "u4"),
    ]
)
_SETTINGS = np.dtype(
    [("rect_px", "f4", 4), ("ceiling", "f4"), ("rise_per_px2", "f4"), ("splat_count", "u4"), ("pad", "u4")]
)

# Light is summed in integers, so that the order of a tile's splats cannot matter. A step is 0.0015 nits.
STEPS_PER_WHITE = float(1 << 17)
MAX_LEVEL = 4096.0

_MAX_TILES_PER_RECORD = 1024
_DOT_HALF_LENGTH = 1e6  # So long that `along` is 1 all over.


def splat_records(splats: Splats, size: Size) -> tuple[Array, Array]:
    """The visible splats as the shaders read them, and their boxes in tiles as rows x0, y0, x1, y1, inclusive."""
    reach_px = (splats.half_length + (0.5 - 0.5 * splats.is_dot)) * splats.radius_px
    spans = np.abs(splats.axis)
    extent_px = spans * reach_px + spans[::-1] * splats.radius_px
    limit_px = np.array(size, np.float32)[:, None] - 1
    low_px, high_px = np.maximum(splats.centre_px - extent_px, 0), np.minimum(splats.centre_px + extent_px, limit_px)
    colour = np.minimum(splats.colour_rec2020, np.float32(MAX_LEVEL)) * np.float32(STEPS_PER_WHITE)
    on_screen = low_px < high_px + 1
    chosen = np.flatnonzero(on_screen[0] & on_screen[1] & (colour.max(axis=0) >= 1) & (splats.half_length > 1e-4))
    boxes = np.concatenate([low_px, high_px]).take(chosen, axis=1).astype(np.int32) // TILE_PX
    boxes[:2] = np.minimum(boxes[:2], boxes[2:])

    half_length = np.maximum(splats.half_length, np.float32(1e-4))
    columns = np.empty((10, len(half_length)), np.float32)
    columns[0:2], columns[2:4], columns[4:7] = splats.centre_px, splats.axis / splats.radius_px, colour
    columns[7] = splats.is_dot / half_length
    columns[8] = half_length + splats.is_dot * np.float32(_DOT_HALF_LENGTH)
    columns[9] = splats.taper / half_length

    chosen, boxes = _split_large(chosen, boxes)
    words = np.empty((len(chosen), 12), np.uint32)
    words[:, :10] = columns.take(chosen, axis=1, mode="wrap").view(np.uint32).T
    words[:, 10:] = (boxes[0::2] | boxes[1::2] << 16).T
    return words.view(SPLAT)[:, 0], boxes


def _split_large(splats: Array, boxes: Array) -> tuple[Array, Array]:
    """Cuts large boxes into rows of tiles, since one invocation bins each box. The extra rows go at the end."""
    across, down = boxes[2:] - boxes[:2] + 1
    large = np.flatnonzero(across * down > _MAX_TILES_PER_RECORD)
    if not large.size:
        return splats, boxes
    owners = np.repeat(large, down[large] - 1)
    rows = boxes[:, owners]
    rows[1] = rows[3] = ranges(boxes[1, large] + 1, down[large] - 1)
    boxes[3, large] = boxes[1, large]
    return np.concatenate([splats, splats[owners]]), np.concatenate([boxes, rows], axis=1)


class GlowPass:
    sample_hash = "d55e7ffbca6288922a49adecf05df20d"

    def __init__(self, device: Device) -> None:
        to_rec709 = tuple(tuple(weight / STEPS_PER_WHITE for weight in row) for row in REC2020_TO_REC709)
        splats = Kernel(device, "glow/splat", Splat=SPLAT, Settings=_SETTINGS)
        self._bin, self._shade = splats("glow/bin"), splats("knee", "glow/shade", STEPS_TO_REC709=to_rec709)
        self._settings, self._splats = Uniform(device), Texels(device, "splats")
        self._lists = {name: Buffer(device, "tile lists") for name in ("heads", "links", "lit_tiles", "shade_groups")}

    @staticmethod
    def sample(size: Size) -> Drawing:
        place, shape, colour = (uniform3(1, np.arange(200), stream).astype(np.float32) for stream in range(3))
        splats = dots(place[:2] * np.array(size, np.float32)[:, None], place[2] * 6, shape[:2] * 5, colour * 3)
        return [Glow(splats, has_knee=True, ceiling=Ceiling((0, 0, size.width / 2, size.height / 2), 0.3, 9.0))]

    def encode(self, commands: Commands, layer: Glow, canvas: Canvas) -> None:
        records, boxes = splat_records(layer.splats, canvas.size)
        if not len(records):
            return
        canvas.may_be_crowded |= len(records) > MAX_LOOP_TURNS
        self._splats.write([records])
        rect_px, level, feather_px = layer.ceiling or ((0, 0, 0, 0), 0, 1)
        self._settings.write(np.array((rect_px, level, 1 / (feather_px * feather_px), len(records), 0), _SETTINGS))

        # The boxes bound the lists, so they cannot overflow.
        link_counts = [_tiles_in_rows(boxes, band.top_px // TILE_PX, band.tiles_down) for band in canvas.bands]
        lists, tile_count = self._lists, canvas.bands[0].tile_count
        for name, words in ("links", 2 * (max(link_counts) + 1)), ("heads", 2 + tile_count), ("lit_tiles", tile_count):
            lists[name].reserve(4 * words)
        bound = {"settings": self._settings, "splats": self._splats, **lists}
        shade = self._shade(
            HAS_KNEE=layer.has_knee, HAS_CEILING=layer.ceiling is not None, HAS_BENEATH=not canvas.is_blank
        )
        for band, link_count in zip(canvas.bands, link_counts, strict=True):
            if link_count:
                commands.encoder.clear_buffer(lists["heads"].wgpu)
                commands.encoder.clear_buffer(lists["shade_groups"].wgpu)
                self._bin.dispatch(commands, band, len(records), **bound)
                shade.dispatch_counted(commands, band, lists["shade_groups"], **bound)


def _tiles_in_rows(boxes: Array, first_row: int, row_count: int) -> int:
    rows = np.minimum(boxes[3] + 1, first_row + row_count) - np.maximum(boxes[1], first_row)
    return int((np.maximum(rows, 0) * (boxes[2] - boxes[0] + 1)).sum())
