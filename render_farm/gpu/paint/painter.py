"""Draws a `Painting`: repaints what changed on a sheet of its own, and lays that over the canvas."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.paint.painting import Coat, Fade, Ghosted, Painting
from render_farm.drawing.paint.shapes import Shapes
from render_farm.exact.colour import linear_to_srgb
from render_farm.exact.maths import exp2
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.paint.backgrounds import Backgrounds
from render_farm.gpu.paint.brush import Brush, Look, Stroke
from render_farm.gpu.paint.ghost import History
from render_farm.gpu.paint.ground import Ground, Plate
from render_farm.gpu.paint.ledger import Ledger
from render_farm.gpu.paint.overlay import Overlay
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.sheet import Sheet
from render_farm.gpu.paint.tiles import Grid

_MIN_SCALE = 1e-6


class PaintPass:
    """What it keeps between frames only saves work: no pixel depends on which frames came before."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._easel: _Easel | None = None

    def encode(self, encoder: Any, layer: Painting, canvas: Canvas) -> None:
        if layer.opacity <= 0 or layer.placement.stretch < _MIN_SCALE:
            return
        easel = self._easel
        if easel is None or easel.brush.grid != Grid.of(canvas):
            easel = self._easel = _Easel(self._device, canvas)
        easel.paint(layer, canvas)
        canvas.queued.take_over(easel.brush.queued)
        easel.overlay.encode(encoder, easel.sheet, layer, canvas)


class _Easel:
    """The surfaces of one layer at one size."""

    def __init__(self, device: Device, canvas: Canvas) -> None:
        self.brush = Brush(device, Grid.of(canvas))
        self.sheet = Sheet(self.brush, canvas.bands)
        self.overlay = Overlay(device, self.brush.grid)
        self._backgrounds = Backgrounds(self.brush)
        self._histories: dict[Hashable, History] = {}
        self._sides: list[_Side] = []
        self._shown: tuple[Any, ...] | None = None

    def paint(self, painting: Painting, canvas: Canvas) -> None:
        picture, view = painting.picture, painting.view
        self.brush.bands, self.brush.look = canvas.bands, _look(painting)
        # Batches are equal only if they are the same objects, so this costs next to nothing.
        shown = (picture, tuple(painting.over), view, self.brush.look)
        if shown == self._shown:
            return
        self._shown = shown
        if isinstance(picture, Fade):
            self._keep_histories(picture.outgoing, picture.incoming)
            self._sides = self._sides or [_Side(self.brush), _Side(self.brush)]
            outgoing = self._plate(self._sides[0], picture.outgoing, view)
            incoming = self._plate(self._sides[1], picture.incoming, view)
            ground = Ground.mix((outgoing, 1 - picture.progress), (incoming, picture.progress))
        elif isinstance(picture, Ghosted):
            self._keep_histories(picture)
            ground = self._histories[picture.key].ground(picture, view, None if painting.over else self.sheet)
        else:
            ground = self._backgrounds.ground(picture.background)
        batches = picture.batches if isinstance(picture, Coat) else ()
        self.sheet.paint(ground, Placed([*batches, *painting.over], view, self.brush.grid))

    def _keep_histories(self, *pictures: Coat | Ghosted) -> None:
        """A picture keeps its history as it enters or leaves a fade. Any other history is handed to a new one."""
        keys = [picture.key for picture in pictures if isinstance(picture, Ghosted)]
        if len(set(keys)) < len(keys):
            raise ValueError(f"both sides of a fade have the history key {keys[0]!r}")
        spare = [history for key, history in self._histories.items() if key not in keys]
        self._histories = {
            key: self._histories.get(key) or (spare.pop() if spare else History(self.brush)) for key in keys
        }

    def _plate(self, side: "_Side", picture: Coat | Ghosted, view: Affine) -> Plate:
        if isinstance(picture, Coat):
            return side.paint(side.backgrounds.ground(picture.background), picture.batches, view)
        ground = self._histories[picture.key].ground(picture, view)
        return ground.inputs[0].plate if len(ground.inputs) == 1 else side.paint(ground, (), view)


class _Side:
    """One picture of a fade."""

    def __init__(self, brush: Brush) -> None:
        self._brush = brush
        self.backgrounds = Backgrounds(brush)
        self._plate, self._ledger = Plate(brush.device, brush.grid), Ledger(brush.grid)

    def paint(self, ground: Ground, batches: Sequence[Shapes], view: Affine) -> Plate:
        brush = self._brush
        placed, kept = Placed(batches, view, brush.grid), ground.live(brush.grid) > 0
        stale = self._ledger.enter(ground, placed, brush.look.ceiling)
        brush.paint(Stroke(ground, placed, stale, kept, self._plate, kept))
        return self._plate


def _look(painting: Painting) -> Look:
    ceiling = 1.0 if painting.is_linear else _ceiling(painting.headroom_stops)
    finish = painting.finish if painting.finish and (painting.finish.grain or painting.finish.dither) else None
    px_per_unit = painting.view.stretch if finish else 1.0
    return Look(not painting.is_linear, ceiling, painting.has_knee, finish, px_per_unit, painting.placement != IDENTITY)


@functools.lru_cache(16)
def _ceiling(headroom_stops: float) -> float:
    return float(linear_to_srgb(np.asarray(exp2(headroom_stops)))) if headroom_stops > 0 else 1.0
