"""The ambient show's particle pool. A shell gets its share when it is planned, and no later shell can change it."""

import math
from dataclasses import replace

from render_farm.layers.fireworks.classic.kinds import Kind
from render_farm.layers.fireworks.classic.recipes import RECIPES, ClassicShell, longest_life_s

_LONGEST_FANCY_S = 2.6  # The stars of a chrysanthemum, palm, crossette or glitter shell, with what they shed.


class Budget:
    """Shells must be granted in the order of their launches."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._held: list[tuple[float, float, int]] = []

    def _free(self, start_s: float, end_s: float) -> int:
        # The load peaks where some reservation begins, and only the few rockets in flight begin later than this one.
        moments = [start_s, *(begin for begin, _, _ in self._held if start_s < begin < end_s)]
        return self._capacity - max(sum(n for begin, end, n in self._held if begin <= t < end) for t in moments)

    def grant(self, shell: ClassicShell) -> ClassicShell | None:
        """The shell, thinned to what is free; or None where not even its rocket, flash and smoke fit."""
        launch_s, break_s = shell.launch_s, shell.break_s
        self._held = [held for held in self._held if held[1] > launch_s]
        fixed, smoke_end_s = 2 + shell.puff_count, break_s + longest_life_s(Kind.SMOKE)
        if self._free(launch_s, smoke_end_s) <= fixed:
            return None
        self._held.append((launch_s, smoke_end_s, fixed))

        # The burst goes first: a thin trail shows less than a thin burst.
        recipe = RECIPES[shell.order.kind]
        stars = min(shell.star_count, self._free(break_s, smoke_end_s))
        embers = round(stars * recipe.ember_share)
        spark_life_s = longest_life_s(Kind.SPARK) if recipe.ember_share else _LONGEST_FANCY_S
        self._held.append((break_s, break_s + spark_life_s, stars - embers))
        self._held.append((break_s, break_s + longest_life_s(Kind.EMBER), embers))

        ash_life_s = longest_life_s(Kind.ASH)
        alive_share = min(1.0, ash_life_s / shell.flight.break_s)
        ash = min(shell.ash_count, int(self._free(launch_s, break_s + ash_life_s) / alive_share))
        self._held.append((launch_s, break_s + ash_life_s, math.ceil(ash * alive_share - 1e-9)))
        refused = shell.star_count - stars + shell.ash_count - ash
        return replace(shell, star_count=stars, ash_count=ash, refused=refused)
