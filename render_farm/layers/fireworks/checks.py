"""What `check` and `inspect` say of a fireworks layer."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.checks.perception.probe import LayerProbe
from render_farm.core.arrays import Array
from render_farm.core.clip import as_written


class FireworksProbe(LayerProbe):
    def velocities_px(self, time_s: Fraction) -> Array:
        heights_per_s: Array = self.system.velocities(self.own_time_s(time_s))
        return heights_per_s.T.astype(np.float64) * self.size.height

    def budget_advice(self, own_s: Fraction) -> Iterator[Advisory]:
        if self.layer.loop:
            own_s = min(own_s, as_written(self.layer.loop) - Fraction(1, 1000))
        if (facts := self.system.describe(own_s))["refused"]:
            message = f"ambient shells lose {facts['refused']:,} particles to the budget of {facts['capacity']:,}"
            fix = "raise quality, or lower ambient_pace or ambient_intensity"
            yield advisory("particles-refused", self.path, message, fix)
