"""What `check` says of a shape."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from render_farm.checks.advice.advisory import Advisory
from render_farm.checks.perception.probe import LayerProbe
from render_farm.checks.perception.stills import StillProbe
from render_farm.checks.perception.viewer import Viewer


class ShapeProbe(StillProbe):
    def rest_advice(self, times_s: list[Fraction], below: Sequence[LayerProbe], viewer: Viewer) -> Iterator[Advisory]:
        """A background need not stand out from what it covers."""
        left, top, right, bottom = self.system.box_px()
        if max(left, top, self.size.width - right, self.size.height - bottom) > 0.5:
            yield from super().rest_advice(times_s, below, viewer)
