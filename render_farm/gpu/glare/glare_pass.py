"""Draws a Glare: gathers highlights onto a coarse grid, blurs them with a pyramid and adds them back."""

import functools
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.core.picture import Size
from render_farm.drawing.glare import Glare
from render_farm.drawing.layer import Drawing
from render_farm.exact.maths import log
from render_farm.gpu.buffers import Buffer, Uniform, part
from render_farm.gpu.canvas import TILE_PX, Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.glow.glow_pass import MAX_LEVEL, STEPS_PER_WHITE, GlowPass
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.renderer import Renderer
from render_farm.gpu.textures import TextureCopy

_SETTINGS = np.dtype(
    [("nodes_across", "u4"), ("threshold", "f4"), ("gain", "f4"), ("opacity", "f4"), ("cover", "f4"), ("burn", "f4")]
)
# The other level is the finer one on the way down, and the coarser one (if any) on the way back.
_LEVEL = np.dtype(
    [("size", "u4", 2), ("other_size", "u4", 2), ("first", "u4"), ("other_first", "u4"), ("weight", "f4")], align=True
)
_LEVEL_STRIDE_BYTES = 256

_NODE_BYTES = 16
TRACE = 1e-4  # Glare fainter than this is dropped.

# The narrowest part of a glare, as a share of the frame's height. Cells are small enough to show it.
_FINEST_RADIUS = 0.007
_LEAST_CELLS_DOWN = 135
_PARTS = 16  # Widths, evenly spaced in octaves, that are each shared between the two nearest levels.


def cell_px(size: Size) -> int:
    return min(1 << max((size.height // _LEAST_CELLS_DOWN).bit_length() - 1, 0), TILE_PX)


def _nodes(size: Size) -> tuple[int, int]:
    """The corners of the cells, across and down."""
    cell = cell_px(size)
    return -(-size.width // cell) + 1, -(-size.height // cell) + 1


def level_weights(radius: float, size: Size) -> F64:
    """The share of the glare that each level of the pyramid gives: equal light in each octave up to `radius`."""
    cells_down = size.height / cell_px(size)
    widest = max(radius, _FINEST_RADIUS)
    wanted = log(widest * cells_down) + log(_FINEST_RADIUS / widest) * (np.arange(_PARTS) / _PARTS)
    # A level's variance, in cells, is that of all the filters on the way there and back.
    variances = np.array([5 / 6, *(((2 << 2 * level) - 1) / 3 for level in range(1, 14))])
    spreads = log(variances) / 2
    finer = np.clip(np.searchsorted(spreads, wanted) - 1, 0, len(spreads) - 2)
    along = np.clip((wanted - spreads[finer]) / (spreads[finer + 1] - spreads[finer]), 0, 1)
    weights = np.bincount(np.append(finer, finer + 1), np.append(1 - along, along)) / _PARTS
    return weights.astype(np.float64)


class _Pyramid(NamedTuple):
    steps: list[tuple[int, bool, int]]  # Each one's level, whether it is on the way down, and the nodes that it writes.
    uniforms: Array  # A `_LEVEL` for each step.
    node_count: int  # Of all levels.


@functools.lru_cache(16)
def _plan_pyramid(radius: float, strength: float, size: Size) -> _Pyramid:
    weights = level_weights(radius, size) * (strength / STEPS_PER_WHITE)
    sizes = [np.array(_nodes(size))]
    for _ in weights[1:]:
        sizes.append(sizes[-1] // 2 + 1)
    counts = [int(nodes.prod()) for nodes in sizes]
    firsts = np.cumsum([0, *counts])
    last = len(sizes) - 1
    steps = [(level, True) for level in range(1, last + 1)] + [(level, False) for level in range(last, -1, -1)]
    uniforms = np.zeros((len(steps), _LEVEL_STRIDE_BYTES), np.uint8)
    for uniform, (level, shrinks) in zip(uniforms, steps, strict=True):
        other = level - 1 if shrinks else level + 1
        record = (sizes[level], sizes[other] if other <= last else 0, firsts[level], firsts[other], weights[level])
        uniform[: _LEVEL.itemsize].view(_LEVEL)[0] = record
    return _Pyramid([(level, shrinks, counts[level]) for level, shrinks in steps], uniforms, sum(counts))


class GlarePass:
    sample_hash = "ca5d0a73b9a591963b5645e700fee7f0"

    def __init__(self, device: Device) -> None:
        self._device = device
        cells = Kernel(device, "glare/cell", "glare/copy", Settings=_SETTINGS)
        self._gather = cells("glare/gather", MAX_LEVEL=MAX_LEVEL, STEPS_PER_WHITE=STEPS_PER_WHITE)
        self._lay = cells("knee", "glare/lay")
        self._step = Kernel(device, "glare/pyramid", Level=_LEVEL, TRACE=TRACE)
        self._settings = Uniform(device)
        self._levels = Uniform(device)
        self._sums = Buffer(device, "glare nodes")
        self._glow = Buffer(device, "glare nodes")
        self._renderer = Renderer(device)
        self._apart: Canvas | None = None
        self._copies: dict[int, TextureCopy] = defaultdict(lambda: TextureCopy(device))  # Of each band of that.

    @staticmethod
    def sample(size: Size) -> Drawing:
        source = GlowPass.sample(size)
        return [Glare(0.6, 0.1, 0.2, has_knee=True, source=source, gain=1.3, opacity=0.9, burn=burn) for burn in (0, 1)]

    def encode(self, commands: Commands, layer: Glare, canvas: Canvas) -> None:
        lit = self._draw_apart(layer, canvas) if layer.source else canvas
        cell = cell_px(canvas.size)
        nodes_across, _ = _nodes(canvas.size)
        cover = 0 if layer.only_adds else layer.opacity
        settings = nodes_across, layer.threshold, layer.gain, layer.opacity, cover, layer.burn
        self._settings.write(np.array(settings, _SETTINGS))
        has_copy = lit is not canvas and self._device.is_software and math.prod(canvas.size) % 2 == 0
        for band in lit.bands if has_copy else ():
            self._copies[band.top_px].update(commands, band.pixels)
        if layer.strength:
            self._spread(commands, layer, lit, has_copy)
        lay = self._lay(
            CELL_PX=cell,
            HAS_GLOW=layer.strength > 0,
            HAS_SOURCE=lit is not canvas,
            HAS_COPY=has_copy,
            HAS_KNEE=layer.has_knee,
            HAS_BURN=layer.burn > 0,
            IS_TREATED=(layer.gain, layer.opacity, cover) != (1, 1, 1),
            IS_FIRST=canvas.is_blank,
        )
        for band, source in zip(canvas.bands, lit.bands, strict=True):
            # With no source these are never read, but a buffer that is being written cannot stand in.
            pixels, stamps = (source.pixels, source.stamps) if layer.source else (self._glow, self._glow)
            bound = {"settings": self._settings, "glow": self._glow, "copy": self._copies[band.top_px]}
            lay.dispatch(commands, band, band.tile_count, source=pixels, source_stamps=stamps, **bound)

    def _draw_apart(self, layer: Glare, canvas: Canvas) -> Canvas:
        if self._apart is None or self._apart.size != canvas.size:
            self._apart = Canvas(self._device, canvas.size, transparent=True, band_px=canvas.bands[0].height_px)
        self._renderer.draw(layer.source, self._apart)
        self._apart.check()
        canvas.queued.take_over(self._apart.queued)
        return self._apart

    def _spread(self, commands: Commands, layer: Glare, lit: Canvas, has_copy: bool) -> None:
        pyramid = _plan_pyramid(layer.radius, layer.strength, lit.size)
        self._levels.write(pyramid.uniforms)
        self._sums.reserve(pyramid.node_count * _NODE_BYTES)
        self._glow.reserve(pyramid.node_count * _NODE_BYTES)
        across, down = _nodes(lit.size)

        commands.encoder.clear_buffer(self._sums.wgpu, 0, across * down * _NODE_BYTES)
        cell, bound = cell_px(lit.size), {"settings": self._settings, "sums": self._sums, "glow": self._glow}
        gather = self._gather(CELL_PX=cell, HAS_COPY=has_copy)
        for band in lit.bands:
            cell_count = (across - 1) * -(-band.height_px // cell)
            gather.dispatch(commands, band, cell_count, copy=self._copies[band.top_px], **bound)
        for place, (level, shrinks, node_count) in enumerate(pyramid.steps):
            uploaded = part(self._levels.wgpu, place * _LEVEL_STRIDE_BYTES, _LEVEL_STRIDE_BYTES)
            step = self._step(use=level, SHRINKS=shrinks, IS_FINEST=level == 0)
            step.dispatch(commands, lit.bands[0], node_count, uploaded=uploaded, **bound)
