"""Screens a clip for flashes that can cause seizures. docs/checks.md gives the method and what it leaves out."""

import copy
import itertools
import math
from fractions import Fraction

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.core.picture import Size
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.flashes import swings
from render_farm.delivery.flashes.report import Cause, FlashReport, Verdict
from render_farm.delivery.flashes.swings import Swings
from render_farm.exact.maths import transform
from render_farm.exact.primaries import REC709, Primaries, rgb_to_rgb
from render_farm.gpu.cells import CellGrid

SDR_WHITE_NITS = 200.0
MOST_CHANGES_PER_S = 6

# WCAG's field of 10 degrees is 341x256 of 1024x768.
_FIELD_SHARE = 1 / 3
# The first second after the seam can share a window with the clip's end. The next lets a shorter clip settle.
_REPLAYED_S = 2

_TESTS = {
    "luminance": (swings.luminance_states, swings.luminances_differ),
    "red": (swings.red_states, swings.reds_differ),
}


class Screening:
    """Takes a clip's frames in order, as the cells of a `CellGrid`. It keeps two seconds of them, however long it is.

    Cells are linear RGB in `primaries`, and times `gain` they are nits. `start_s` is the time of the first frame.
    """

    def __init__(
        self, size: Size, fps: Fraction, primaries: Primaries, *, gain: float = 1.0, start_s: Fraction = Fraction(0)
    ) -> None:
        self._fps, self._start_s = fps, start_s
        self._grid = grid = CellGrid(size)
        self._to_rec709_nits = rgb_to_rgb(primaries, REC709) * gain
        self._across, self._down = _field_weights(grid.x_edges_px), _field_weights(grid.y_edges_px)
        self._window = math.ceil(fps)  # The most frames in a half-open second.
        self._swings: dict[Cause, Swings] = {}
        self._opening: list[Array] = []
        self._count = 0
        self._lap: int | None = None  # The clip's length in frames, once it has begun to repeat.
        self._web = self._broadcast = Verdict()
        self._most_changes = 0

    @classmethod
    def of_signal(cls, signal: Signal, size: Size, fps: Fraction, start_s: Fraction = Fraction(0)) -> "Screening":
        """For the cells that a `Converter` gives while it makes `signal`."""
        gain = SDR_WHITE_NITS / signal.white_nits if signal.transfer == "srgb" else 1.0
        return cls(size, fps, signal.primaries, gain=gain, start_s=start_s)

    def add(self, cells: Array) -> None:
        """The next frames, as (frames, 3, rows, columns)."""
        self._opening += list(cells[: _REPLAYED_S * self._window - len(self._opening)])
        channels = cells.reshape(len(cells), 3, -1).swapaxes(0, 1).astype(np.float32)
        nits = transform(self._to_rec709_nits.tolist(), channels).astype(np.float32)
        cause: Cause
        for cause, (states_of, differ) in _TESTS.items():  # type: ignore[assignment]
            states = states_of(nits).swapaxes(0, 1)
            if cause not in self._swings:
                self._swings[cause] = Swings(differ, states[0], self._window)
            for number, state in enumerate(states, self._count):
                if self._swings[cause].add(state):
                    self._judge(self._swings[cause].counts, cause, number)
        self._count += len(cells)

    def report(self, *, loops: bool = False) -> FlashReport:
        """Of the frames so far. A clip that `loops` is followed by its own start."""
        done = self
        if loops and self._count:
            done = copy.deepcopy(self)
            done._lap = self._count
            done.add(np.stack(list(itertools.islice(itertools.cycle(self._opening), _REPLAYED_S * self._window))))
        return FlashReport(done._web, done._broadcast, done._most_changes / 2, loops)

    def _judge(self, counts: Array, cause: Cause, number: int) -> None:
        most = int(counts.max())
        self._most_changes = max(self._most_changes, most)
        if most <= MOST_CHANGES_PER_S:
            return
        areas_px = self._grid.areas_px
        flashing = counts.reshape(areas_px.shape) > MOST_CHANGES_PER_S
        of_frame = round(float(areas_px[flashing].sum() / areas_px.sum()), 6)
        if of_frame > self._broadcast.area:
            self._broadcast = self._verdict(of_frame, cause, number)
        if self._web.area < min(1.0, of_frame / (_FIELD_SHARE * _FIELD_SHARE) + 1e-5):
            strips = (flashing[:, None] * self._across).sum(axis=2)
            of_field = round(float((self._down[:, :, None] * strips).sum(axis=1).max()), 6)
            if of_field > self._web.area:
                self._web = self._verdict(of_field, cause, number)

    def _verdict(self, area: float, cause: Cause, last: int) -> Verdict:
        first, lap = max(0, last - self._window + 1), self._lap or last + 1
        start_s, end_s = (round(float(self._start_s + number % lap / self._fps), 6) for number in (first, last))
        return Verdict(area, cause, start_s, end_s, crosses_seam=first // lap != last // lap)


def _field_weights(edges_px: Array) -> F64:
    """Along one side, as (places, cells): how much of a field each cell makes up.

    A field holds the most where one of its ends meets the edge of a cell, so only those places are listed.
    """
    length = edges_px[-1] * _FIELD_SHARE
    starts = np.unique(np.clip([edges_px, edges_px - length], 0, edges_px[-1] - length).round(6))[:, None]
    weights: F64 = np.diff(np.clip(edges_px, starts, starts + length), axis=1) / length
    return weights
