"""Screens a clip for flashes that can cause seizures. docs/flashes.md gives the method and what it leaves out."""

import copy
import itertools
import math
from fractions import Fraction

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.delivery.colour.signal import Signal
from render_farm.delivery.flashes import swings
from render_farm.delivery.flashes.report import AREA_LIMIT, Cause, FlashReport, Verdict
from render_farm.delivery.flashes.swings import Swings
from render_farm.exact.maths import transform
from render_farm.exact.primaries import REC709, Primaries, rgb_to_rgb
from render_farm.gpu.convert.probes import PROBE_COUNT, probe_places

SDR_WHITE_NITS = 200.0
MOST_CHANGES_PER_S = 6

# WCAG's field of 10 degrees is 341x256 of 1024x768: a third of each side. Fields start at the corners of a grid.
_GRID_CELLS, _FIELD_CELLS = 48, 16
# The standards add up areas that flash together. Flames and twinkling sparks, where each keeps its own time, do not.
# A field is in step if the share of it that is bright swings by this much, or if over the limit flashes in one frame.
_LEAST_SWING = 0.1
# The first second after the seam can share a window with the clip's end. The next lets a shorter clip settle.
_REPLAYED_S = 2

_TESTS = {
    "luminance": (swings.luminance_states, swings.luminances_differ),
    "red": (swings.red_states, swings.reds_differ),
}


class Fields:
    """The fields of view that the verdicts are given for."""

    def __init__(self) -> None:
        across, down = (place.astype(np.intp) * _GRID_CELLS >> 16 for place in probe_places())
        self._cells = (down + 1) * (_GRID_CELLS + 1) + across + 1
        self._totals = self._counts(np.ones(PROBE_COUNT, bool))

    def shares(self, marked: Array) -> F32:
        """The share of the frame that the marked probes stand for, then their share of each of the web's fields."""
        return (self._counts(marked) / self._totals).astype(np.float32)

    def _counts(self, marked: Array) -> Array:
        side, step = _GRID_CELLS + 1, _FIELD_CELLS
        cells = np.bincount(self._cells[marked.nonzero()[0]], minlength=side * side)
        sums = cells.reshape(side, side).cumsum(0).cumsum(1)
        strips = sums[step:] - sums[:-step]
        return np.append(sums[-1, -1], strips[:, step:] - strips[:, :-step])


class FlashingArea:
    """How much of each field flashes in one way, frame by frame."""

    def __init__(self, changes: Swings, window: int, fields: Fields) -> None:
        self._changes, self._fields = changes, fields
        self._bright = fields.shares(np.zeros(PROBE_COUNT, bool))[None]
        self._swings = Swings(_shares_differ, self._bright, window)
        self.most_changes = 0

    def add(self, state: Array) -> F32 | None:
        """As `Fields.shares` gives them, with 0 for a field that is not in step; or None if there is nothing new."""
        rose, fell = self._changes.add(state)
        if has_changed := (changed := rose | fell).any():
            self._bright += self._fields.shares(rose) - self._fields.shares(fell)
        self._swings.add(self._bright)
        most = int(self._changes.counts.max())
        self.most_changes = max(self.most_changes, most)
        if most <= MOST_CHANGES_PER_S or not has_changed:
            return None
        flashing = self._changes.counts > MOST_CHANGES_PER_S
        in_step = (self._swings.counts >= MOST_CHANGES_PER_S) | (self._fields.shares(flashing & changed) > AREA_LIMIT)
        return self._fields.shares(flashing) * in_step if in_step.any() else None


def _shares_differ(low: F32, high: F32) -> Array:
    differ: Array = high[0] - low[0] >= _LEAST_SWING
    return differ


class Screening:
    """Takes a clip's frames in order, as their probes. It keeps a few seconds of them, however long it is.

    Probes are linear RGB in `primaries`, and times `gain` they are nits. `start_s` is the time of the first frame.
    """

    def __init__(
        self, fps: Fraction, primaries: Primaries, *, gain: float = 1.0, start_s: Fraction = Fraction(0)
    ) -> None:
        self._fps, self._start_s = fps, start_s
        self._to_rec709_nits = rgb_to_rgb(primaries, REC709) * gain
        self._fields = Fields()
        self._window = math.ceil(fps)  # The most frames in a half-open second.
        self._areas: dict[Cause, FlashingArea] = {}
        self._opening: list[Array] = []
        self._count = 0
        self._lap: int | None = None  # The clip's length in frames, once it has begun to repeat.
        self._web = self._broadcast = Verdict()

    @classmethod
    def of_signal(cls, signal: Signal, fps: Fraction, start_s: Fraction = Fraction(0)) -> "Screening":
        """For the probes that a `Converter` gives while it makes `signal`."""
        gain = SDR_WHITE_NITS / signal.white_nits if signal.transfer == "srgb" else 1.0
        return cls(fps, signal.primaries, gain=gain, start_s=start_s)

    def add(self, probes: Array) -> None:
        """The next frame, as (3, probes)."""
        if len(self._opening) < _REPLAYED_S * self._window:
            self._opening.append(probes)
        nits = transform(self._to_rec709_nits, probes.astype(np.float32))
        cause: Cause
        for cause, (states_of, differ) in _TESTS.items():  # type: ignore[assignment]
            state = states_of(nits)
            if cause not in self._areas:
                self._areas[cause] = FlashingArea(Swings(differ, state, self._window), self._window, self._fields)
            if (areas := self._areas[cause].add(state)) is not None:
                self._broadcast = self._worse(self._broadcast, areas[0], cause)
                self._web = self._worse(self._web, areas[1:].max(), cause)
        self._count += 1

    def report(self, *, loops: bool = False) -> FlashReport:
        """Of the frames so far. A clip that `loops` is followed by its own start."""
        done = self
        if loops and self._count:
            done = copy.deepcopy(self)
            done._lap = self._count
            for probes in itertools.islice(itertools.cycle(self._opening), _REPLAYED_S * self._window):
                done.add(probes)
        most_changes = max((area.most_changes for area in done._areas.values()), default=0)
        return FlashReport(done._web, done._broadcast, most_changes / 2, loops)

    def _worse(self, verdict: Verdict, area: float, cause: Cause) -> Verdict:
        if (area := round(float(area), 3)) <= verdict.area:
            return verdict
        last = self._count
        first, lap = max(0, last - self._window + 1), self._lap or last + 1
        start_s, end_s = (round(float(self._start_s + number % lap / self._fps), 6) for number in (first, last))
        return Verdict(area, cause, start_s, end_s, crosses_seam=first // lap != last // lap)
