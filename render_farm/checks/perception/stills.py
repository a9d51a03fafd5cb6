"""The probe of a layer that only its keys move, and where its ink is."""

import functools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from render_farm.checks.advice.advisory import Advisory
from render_farm.checks.advice.contrast import contrast_advice
from render_farm.checks.perception.motion import SPAN_S, steps_motion
from render_farm.checks.perception.probe import LayerProbe, drawing_of
from render_farm.checks.perception.viewer import Viewer
from render_farm.drawing.group import extent_of
from render_farm.drawing.outlines.rings import Box, bounds, box_ring


class StillProbe(LayerProbe):
    is_still = True

    def part_facts(self, time_s: Fraction) -> Iterator[dict[str, Any]]:
        boxes = [box for lead_s in (0, SPAN_S) if (box := ink_box(self, time_s + lead_s))] or [(0, 0, 0, 0)]
        moves = steps_motion(box_ring(boxes[0]), box_ring(boxes[-1]), self.size)
        yield {"kind": self.layer.kind, "count": 1, "motion": moves}

    def rest_advice(self, times_s: list[Fraction], below: Sequence[LayerProbe], viewer: Viewer) -> Iterator[Advisory]:
        alone = viewer.light(self.draw(times_s[0]), transparent=True)
        ground = functools.partial(viewer.screen, drawing_of(below, times_s[0]))
        return contrast_advice(self.path, alone, ground, self.layer.blend)


def ink_box(probe: LayerProbe, time_s: Fraction) -> Box | None:
    """In pixels, with keys and transforms applied. None when it draws nothing."""
    boxes = [box for drawn in probe.draw(time_s) if (box := extent_of([drawn]))]
    return bounds([box_ring(box) for box in boxes]) if boxes else None
