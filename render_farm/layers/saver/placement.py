"""Where entities start. Rounding decides between equally near links, so each sum keeps the format's order."""

import math

import numpy as np

from render_farm.core.arrays import F64
from render_farm.layers.saver.model.spec import Gap, GridLayout, Jitter, LayerSpec, Ordered, TableLayout
from render_farm.layers.saver.model.values import round_half_up
from render_farm.layers.saver.stream import Draws, is_pinned
from render_farm.layers.saver.viewport import Viewport

_MAX_COLUMNS = 100


def spawn_points(layer: LayerSpec, draws: Draws, viewport: Viewport) -> tuple[F64, F64]:
    if layer.position and is_pinned(layer):
        x, y = viewport.anchor(layer.position)
        return np.full(draws.count, x), np.full(draws.count, y)
    if isinstance(layer.layout, Ordered):
        return _cells(layer, layer.layout, draws.count, viewport)
    if isinstance(layer.layout, GridLayout):
        return _grid(layer, layer.layout, draws, viewport)
    (left, right), (top, bottom) = layer.region.x, layer.region.y
    return (
        draws.between("x", (left * viewport.width, right * viewport.width)),
        draws.between("y", (top * viewport.height, bottom * viewport.height)),
    )


def region_centre(layer: LayerSpec, viewport: Viewport) -> tuple[float, float]:
    (left, right), (top, bottom) = layer.region.x, layer.region.y
    return viewport.width * (left + right) / 2, viewport.height * (top + bottom) / 2


def _cells(layer: LayerSpec, layout: Ordered, count: int, viewport: Viewport) -> tuple[F64, F64]:
    columns = layout.columns if isinstance(layout, TableLayout) else 1
    gaps = (layout.gap.x, layout.gap.y) if isinstance(layout.gap, Gap) else (layout.gap, layout.gap)
    pitch_x, pitch_y = (viewport.length(gap, default=0.06, default_px=40) for gap in gaps)
    if layer.position:
        x, y = viewport.anchor(layer.position)
    else:
        x, y = region_centre(layer, viewport)
        x, y = x - (columns - 1) * pitch_x / 2, y - (math.ceil(count / columns) - 1) * pitch_y / 2
    row, column = np.divmod(np.arange(count, dtype=np.float64), columns)
    return x + column * pitch_x, y + row * pitch_y


def _grid(layer: LayerSpec, layout: GridLayout, draws: Draws, viewport: Viewport) -> tuple[F64, F64]:
    (left, right), (top, bottom) = layer.region.x, layer.region.y
    width, height = max(1, (right - left) * viewport.width), max(1, (bottom - top) * viewport.height)
    columns = layout.columns or min(max(1, round_half_up(math.sqrt(draws.count * (width / height)))), _MAX_COLUMNS)
    cell_x, cell_y = width / columns, height / math.ceil(draws.count / columns)
    jitter = layout.jitter
    jitter_x, jitter_y = (jitter.x, jitter.y) if isinstance(jitter, Jitter) else (jitter, jitter)
    row, column = np.divmod(np.arange(draws.count, dtype=np.float64), columns)
    return (
        left * viewport.width + (column + 0.5) * cell_x + (draws["x"] - 0.5) * jitter_x * cell_x,
        top * viewport.height + (row + 0.5) * cell_y + (draws["y"] - 0.5) * jitter_y * cell_y,
    )
