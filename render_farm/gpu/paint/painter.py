"""Draws a `Painting`: repaints what changed on a cache of its own, and lays that over the canvas."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from render_farm.core.picture import Size
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import CrossFade, DrawList, Field, Finish, Ghosted, Painting
from render_farm.drawing.paint.shapes import Shapes
from render_farm.drawing.paint.sources import Image, LinearGradient, Outline, Ramp
from render_farm.exact.colour import linear_to_srgb
from render_farm.exact.maths import exp2
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.paint.backgrounds import Backgrounds
from render_farm.gpu.paint.cache import LayerCache
from render_farm.gpu.paint.compositor import Compositor
from render_farm.gpu.paint.damage import DamageTracker
from render_farm.gpu.paint.ghost import History
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.rasteriser import DrawCall, Rasteriser, ShadeSettings
from render_farm.gpu.paint.tiles import TileGrid
from render_farm.gpu.paint.underlay import Surface, Underlay

_MIN_AREA_SCALE = 1e-12


class PaintPass:
    """What it keeps between frames only saves work: no pixel depends on which frames came before."""

    sample_hash = "eb12b18b72d7846f102165619aec133b"

    def __init__(self, device: Device) -> None:
        self._device = device
        self._state: _LayerState | None = None

    @staticmethod
    def sample(size: Size) -> Drawing:
        ramp = Ramp([0, 1], [(1, 0, 0, 1), (0, 0.5, 1, 0.4)])
        image = Image(np.arange(48, dtype=np.uint8).reshape(3, 4, 4) * 5)
        wedge, side = Outline.of([np.array([(0, 0), (1, 0.3), (0.2, 1)])]), min(size)
        shapes = [
            builders.fills(Affine.scaling(*size), wedge, paint=LinearGradient(ramp, (0, 0), (1, 1))),
            builders.discs([size], side / 2, (1, 0.8, 0.3), soft=True),
            builders.images(builders.place([(side, 1)], 0.3, side / 2, side / 3), image),
        ]
        field = Field(((0.0, 0.1, 0.3), (0.5, 0.2, 0.1)), seed=1, scale=2)
        return [Painting(DrawList(field, shapes), finish=Finish(grain=0.5), opacity=0.9, mixes_in_light=True)]

    def encode(self, commands: Commands, layer: Painting, canvas: Canvas) -> None:
        if layer.opacity <= 0 or abs(layer.placement.determinant) < _MIN_AREA_SCALE:
            return
        state = self._state
        if state is None or state.raster.grid != TileGrid.of(canvas):
            state = self._state = _LayerState(self._device, canvas)
        state.paint(layer, canvas)
        canvas.queued.take_over(state.raster.queued)
        state.compositor.encode(commands, state.cache, layer, canvas)


class _LayerState:
    """The surfaces of one layer at one size."""

    def __init__(self, device: Device, canvas: Canvas) -> None:
        self.raster = Rasteriser(device, TileGrid.of(canvas))
        self.cache = LayerCache(self.raster, canvas.bands)
        self.compositor = Compositor(device, self.raster.grid)
        self._backgrounds = Backgrounds(self.raster)
        self._histories: dict[Hashable, History] = {}
        self._sides: list[_Side] = []
        self._shown: tuple[Any, ...] | None = None

    def paint(self, painting: Painting, canvas: Canvas) -> None:
        picture, view = painting.picture, painting.view
        self.raster.bands, self.raster.settings = canvas.bands, _shade_settings(painting)
        # Batches are equal only if they are the same objects, so this costs next to nothing.
        shown = (picture, tuple(painting.over), view, self.raster.settings)
        if shown == self._shown:
            return
        self._shown = shown
        if isinstance(picture, CrossFade):
            self._keep_histories(picture.outgoing, picture.incoming)
            self._sides = self._sides or [_Side(self.raster), _Side(self.raster)]
            outgoing = self._surface(self._sides[0], picture.outgoing, view)
            incoming = self._surface(self._sides[1], picture.incoming, view)
            underlay = Underlay.mix((outgoing, 1 - picture.progress), (incoming, picture.progress))
        elif isinstance(picture, Ghosted):
            self._keep_histories(picture)
            underlay = self._histories[picture.key].underlay(picture, view, None if painting.over else self.cache)
        else:
            underlay = self._backgrounds.underlay(picture.background)
        batches = picture.batches if isinstance(picture, DrawList) else ()
        self.cache.paint(underlay, Placed([*batches, *painting.over], view, self.raster.grid))

    def _keep_histories(self, *pictures: DrawList | Ghosted) -> None:
        """A picture keeps its history as it enters or leaves a fade. Any other history is handed to a new one."""
        keys = [picture.key for picture in pictures if isinstance(picture, Ghosted)]
        if len(set(keys)) < len(keys):
            raise ValueError(f"both sides of a fade have the history key {keys[0]!r}")
        spare = [history for key, history in self._histories.items() if key not in keys]
        self._histories = {
            key: self._histories.get(key) or (spare.pop() if spare else History(self.raster)) for key in keys
        }

    def _surface(self, side: "_Side", picture: DrawList | Ghosted, view: Affine) -> Surface:
        if isinstance(picture, DrawList):
            return side.paint(side.backgrounds.underlay(picture.background), picture.batches, view)
        underlay = self._histories[picture.key].underlay(picture, view)
        return underlay.inputs[0].surface if len(underlay.inputs) == 1 else side.paint(underlay, (), view)


class _Side:
    """One picture of a fade."""

    def __init__(self, raster: Rasteriser) -> None:
        self._raster = raster
        self.backgrounds = Backgrounds(raster)
        self._surface, self._damage = Surface(raster.device, raster.grid), DamageTracker(raster.grid)

    def paint(self, underlay: Underlay, batches: Sequence[Shapes], view: Affine) -> Surface:
        raster = self._raster
        placed, kept = Placed(batches, view, raster.grid), underlay.live(raster.grid) > 0
        stale = self._damage.update(underlay, placed, raster.settings.ceiling)
        raster.paint(DrawCall(underlay, placed, stale, kept, self._surface, kept))
        return self._surface


def _shade_settings(painting: Painting) -> ShadeSettings:
    ceiling = 1.0 if painting.is_linear else _ceiling(painting.headroom_stops)
    finish = painting.finish if painting.finish and (painting.finish.grain or painting.finish.dither) else None
    px_per_unit = painting.view.stretch if finish else 1.0
    is_moved = painting.placement != IDENTITY
    return ShadeSettings(not painting.is_linear, ceiling, painting.has_knee, finish, px_per_unit, is_moved)


@functools.lru_cache(16)
def _ceiling(headroom_stops: float) -> float:
    return float(linear_to_srgb(np.asarray(exp2(headroom_stops)))) if headroom_stops > 0 else 1.0
