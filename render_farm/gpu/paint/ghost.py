"""Ghosting: a history of coats that any frame can rebuild exactly.

Ticks are cut into epochs. Each epoch starts from a clean coat some way before its first tick, so a seek replays a
bounded stretch, and gives the same bits as a run from the start.
"""

import math
from collections.abc import Hashable
from fractions import Fraction

import numpy as np

from render_farm.core.arrays import Array
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint.painting import GHOST_TICK_HZ, Coat, Field, Ghosted
from render_farm.exact.maths import log
from render_farm.gpu.paint.backgrounds import Backgrounds
from render_farm.gpu.paint.brush import Brush, Stroke
from render_farm.gpu.paint.ground import Ground, Plate
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.sheet import Sheet

MAX_WARM_UP_TICKS = 120

# An epoch lasts whole seconds. A longer one spends less of a render on warm-ups, and a shorter one makes seeks quicker.
_WARM_UPS_PER_EPOCH, _MAX_EPOCH_S = 12, 10
# A tile goes back to the bare background once this little is left of the last shape in it.
_FAINTEST_TRACE = 1 / 2048
# A replay waits for the device this often, so that uploads cannot pile up.
_TICKS_IN_FLIGHT = 16


def first_tick(tick: int, persistence: float) -> int:
    """The tick of the clean coat that the history of `tick` starts from."""
    warm_up = min(MAX_WARM_UP_TICKS, math.ceil(log(1 / 255) / log(min(max(persistence, 1e-9), 0.999))))
    epoch = min(-(-warm_up * _WARM_UPS_PER_EPOCH // GHOST_TICK_HZ), _MAX_EPOCH_S) * GHOST_TICK_HZ
    return max(0, tick - tick % epoch - warm_up)


class History:
    """The last two ticks of one ghosted picture."""

    def __init__(self, brush: Brush) -> None:
        self._brush = brush
        self._backgrounds = Backgrounds(brush)
        self._now, self._before = Plate(brush.device, brush.grid), Plate(brush.device, brush.grid)
        self._run: Hashable = None
        self._tick = -1
        self._traces = np.zeros((brush.grid.down, brush.grid.across), np.float32)

    def ground(self, ghosted: Ghosted, view: Affine, sheet: Sheet | None = None) -> Ground:
        """The picture at its time. If that takes a new tick, and no mixing, the tick is also finished on `sheet`."""
        tick, between = divmod(Fraction(ghosted.time_s) * GHOST_TICK_HZ, 1)
        first, last = first_tick(tick, ghosted.persistence), tick + bool(between)
        run = (first, ghosted.key, ghosted.persistence, view, self._brush.look.ceiling)
        if run != self._run or self._tick > tick + 1:
            self._tick = first - 1
        for step in range(self._tick + 1, last + 1):
            coat = ghosted.coat_at(step)
            persistence = ghosted.persistence if coat.persistence is None else coat.persistence
            self._step(coat, 0.0 if step == first else persistence, view, sheet if step == last == tick else None)
            self._tick = step
            if (last - step) % _TICKS_IN_FLIGHT == _TICKS_IN_FLIGHT - 1:
                self._brush.device.wgpu.queue.read_buffer(self._now.buffers[0].wgpu, 0, 4)
        self._run = run
        if between:
            return Ground.mix((self._before, float(1 - between)), (self._now, float(between)))
        return Ground.mix((self._now if self._tick == tick else self._before, 1.0))

    def _step(self, coat: Coat, persistence: float, view: Affine, sheet: Sheet | None) -> None:
        brush, plate = self._brush, self._before
        ground = self._backgrounds.ground(coat.background, self._now, persistence)
        placed = Placed(coat.batches, view, brush.grid)
        self._traces *= np.float32(persistence)
        if isinstance(coat.background, Field):
            self._traces[:] = 1
        kept: Array = self._traces > _FAINTEST_TRACE
        if sheet is None:
            touched = brush.paint(Stroke(ground, placed, brush.grid.filled(True), kept, plate, kept))
        else:
            touched = sheet.paint_with(plate, ground, placed, kept)
        self._traces[touched] = 1
        self._now, self._before = plate, self._now
