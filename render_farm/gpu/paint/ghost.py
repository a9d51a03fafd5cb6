"""Ghosting: a history of draw lists that any frame can rebuild exactly.

Ticks are cut into epochs. Each epoch starts from a clean picture some way before its first tick, so a seek replays a
bounded stretch, and gives the same bits as a run from the start.
"""

import math
from collections.abc import Hashable
from fractions import Fraction

import numpy as np

from render_farm.core.arrays import Array
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint.painting import GHOST_TICK_HZ, DrawList, Field, Ghosted
from render_farm.exact.maths import log
from render_farm.gpu.paint.backgrounds import Backgrounds
from render_farm.gpu.paint.cache import LayerCache
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.rasteriser import DrawCall, Rasteriser
from render_farm.gpu.paint.underlay import Surface, Underlay

MAX_WARM_UP_TICKS = 120

# An epoch lasts whole seconds. A longer one spends less of a render on warm-ups, and a shorter one makes seeks quicker.
_WARM_UPS_PER_EPOCH, _MAX_EPOCH_S = 12, 10
# A tile goes back to the bare background once this little is left of the last shape in it.
_FAINTEST_TRACE = 1 / 2048
# A replay waits for the device this often, so that uploads cannot pile up.
_TICKS_IN_FLIGHT = 16


def first_tick(tick: int, persistence: float) -> int:
    """The tick of the clean picture that the history of `tick` starts from."""
    warm_up = min(MAX_WARM_UP_TICKS, math.ceil(log(1 / 255) / log(min(max(persistence, 1e-9), 0.999))))
    epoch = min(-(-warm_up * _WARM_UPS_PER_EPOCH // GHOST_TICK_HZ), _MAX_EPOCH_S) * GHOST_TICK_HZ
    return max(0, tick - tick % epoch - warm_up)


class History:
    """The last two ticks of one ghosted picture."""

    def __init__(self, raster: Rasteriser) -> None:
        self._raster = raster
        self._backgrounds = Backgrounds(raster)
        self._now, self._before = Surface(raster.device, raster.grid), Surface(raster.device, raster.grid)
        self._run: Hashable = None
        self._tick = -1
        self._traces = np.zeros((raster.grid.down, raster.grid.across), np.float32)

    def underlay(self, ghosted: Ghosted, view: Affine, cache: LayerCache | None = None) -> Underlay:
        """The picture at its time. If that takes a new tick, and no mixing, the tick is also finished on `cache`."""
        tick, between = divmod(Fraction(ghosted.time_s) * GHOST_TICK_HZ, 1)
        first, last = first_tick(tick, ghosted.persistence), tick + bool(between)
        run = (first, ghosted.key, ghosted.persistence, view, self._raster.settings.ceiling)
        if run != self._run or self._tick > tick + 1:
            self._tick = first - 1
        for step in range(self._tick + 1, last + 1):
            shown = ghosted.draw_list_at(step)
            persistence = ghosted.persistence if shown.persistence is None else shown.persistence
            self._step(shown, 0.0 if step == first else persistence, view, cache if step == last == tick else None)
            self._tick = step
            if (last - step) % _TICKS_IN_FLIGHT == _TICKS_IN_FLIGHT - 1:
                self._now.buffers[0].read(1)
        self._run = run
        if between:
            return Underlay.mix((self._before, float(1 - between)), (self._now, float(between)))
        return Underlay.mix((self._now if self._tick == tick else self._before, 1.0))

    def _step(self, shown: DrawList, persistence: float, view: Affine, cache: LayerCache | None) -> None:
        raster, surface = self._raster, self._before
        underlay = self._backgrounds.underlay(shown.background, self._now, persistence)
        placed = Placed(shown.batches, view, raster.grid)
        self._traces *= np.float32(persistence)
        if isinstance(shown.background, Field):
            self._traces[:] = 1
        kept: Array = self._traces > _FAINTEST_TRACE
        if cache is None:
            touched = raster.paint(DrawCall(underlay, placed, raster.grid.filled(True), kept, surface, kept))
        else:
            touched = cache.paint_with(surface, underlay, placed, kept)
        self._traces[touched] = 1
        self._now, self._before = surface, self._now
