"""Which shells are in the sky at a time."""

import bisect
from dataclasses import replace
from typing import Generic

import numpy as np

from render_farm.core.clip import MAX_TIME_S
from render_farm.core.errors import InputError
from render_farm.layers.fireworks.ambient import FIRST_LAUNCH_S, MIN_WAIT_S, Scheduler
from render_farm.layers.fireworks.controls import Controls
from render_farm.layers.fireworks.cues import cued_shells
from render_farm.layers.fireworks.model.layer import FireworksLayer
from render_farm.layers.fireworks.shells import Launch, Planner, S


class Show(Generic[S]):
    """Plans ambient shells only as far as it is asked, and keeps only the recent ones."""

    def __init__(self, layer: FireworksLayer, planner: Planner[S], controls: Controls) -> None:
        self._scheduler = Scheduler(layer, planner, controls)
        self._longest_s = planner.longest_ambient_s
        self._ambient_until_s = 2.0 * MAX_TIME_S
        self.fixed = cued_shells(layer, planner)
        self._rewind()
        if layer.loop:
            # The last ambient shell leaves the usual pause before the first one of the next lap.
            last_s = layer.loop + FIRST_LAUNCH_S - MIN_WAIT_S / layer.ambient_pace
            lap = list(self._scheduler.launches(max(last_s, 0.0)))
            self.fixed = _repeated([*self.fixed, *(launch.shell for launch in lap if launch.shell)], layer.loop)
            self._ambient_until_s = -np.inf
            self._rewind()
            self._forgotten_refusals = sum(launch.refused for launch in lap)
        self._spans_s = np.array([(shell.launch_s, shell.end_s) for shell in self.fixed]).reshape(-1, 2).T
        _refuse_crowding(self.fixed, planner)

    def _rewind(self) -> None:
        self._launches = self._scheduler.launches(self._ambient_until_s)
        self._next = next(self._launches, None)
        self._recent: list[Launch[S]] = []
        self._forgotten_until_s = -np.inf
        self._forgotten_refusals = 0

    def _plan_until(self, time_s: float) -> int:
        """How many of the recent launches have happened."""
        if time_s - self._longest_s < self._forgotten_until_s:
            self._rewind()
        while self._next and self._next.launch_s <= time_s:
            self._recent.append(self._next)
            self._next = next(self._launches, None)
            # Twice the life, so that stepping back a little does not plan the show again.
            while self._recent[0].launch_s < self._recent[-1].launch_s - 2 * self._longest_s:
                forgotten = self._recent.pop(0)
                self._forgotten_until_s = forgotten.launch_s
                self._forgotten_refusals += forgotten.refused
        return bisect.bisect_right(self._recent, time_s, key=lambda launch: launch.launch_s)

    def shells_at(self, time_s: float) -> list[S]:
        launched = self._plan_until(time_s)
        ambient = [launch.shell for launch in self._recent[:launched] if launch.shell and time_s < launch.shell.end_s]
        starts_s, ends_s = self._spans_s
        return ambient + [self.fixed[index] for index in np.flatnonzero((starts_s <= time_s) & (time_s < ends_s))]

    def refused_by(self, time_s: float) -> int:
        """The particles refused to shells launched so far; in a loop, over one lap."""
        launched = self._plan_until(time_s)
        return self._forgotten_refusals + sum(launch.refused for launch in self._recent[:launched])


def _refuse_crowding(shells: list[S], planner: Planner[S]) -> None:
    """Ambient shells do not count: their pool bounds them."""
    changes = []
    for shell in (shell for shell in shells if shell.order.cue is not None):
        weight = planner.weight(shell)
        changes += [(shell.launch_s, weight), (shell.end_s, -weight)]
    count = 0
    for time_s, change in sorted(changes):
        count += change
        if count > planner.most_at_once:
            raise InputError(
                f"over {planner.most_at_once} cued shells are in the sky at {max(time_s, 0):g} s, "
                f"where {planner.crowding_rule}"
            )


def _repeated(shells: list[S], period_s: float) -> list[S]:
    """Every copy of the shells, a whole number of periods away, that shows during the first lap."""
    return [
        replace(shell, break_s=shell.break_s + lap * period_s)
        for shell in shells
        for lap in range(-int(shell.end_s // period_s), int((period_s - shell.launch_s) // period_s) + 1)
    ]
