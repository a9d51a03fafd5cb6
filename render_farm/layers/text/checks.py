"""What `check` and `inspect` say of a text layer."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.checks.advice import captions
from render_farm.checks.advice.advisory import Advisory
from render_farm.checks.advice.captions import Caption
from render_farm.checks.perception.probe import LayerProbe, drawing_of
from render_farm.checks.perception.stills import StillProbe, ink_box
from render_farm.checks.perception.viewer import Viewer, encoded


class TextProbe(StillProbe):
    is_text = True

    def part_facts(self, time_s: Fraction) -> Iterator[dict[str, Any]]:
        facts = self.describe(time_s)
        text = {"strings": facts["lines"], "count": 1, "size_px": round(facts["em_px"])}
        yield next(super().part_facts(time_s)) | {"text": text}

    def caption(self, time_s: Fraction) -> Iterator[Caption]:
        if box := ink_box(self, time_s):
            em_px, boxes = self.describe(time_s)["em_px"], np.array([box])
            text, shown_s = self.system.layer.text_with(), frozenset([time_s])
            yield Caption(self.path, [text], boxes, em_px, self.size, shown_s, is_read=True, is_fitted=True)

    def rest_advice(self, times_s: list[Fraction], below: Sequence[LayerProbe], viewer: Viewer) -> Iterator[Advisory]:
        behind = [other for other in below if not other.is_text]
        ratios = (ratio for time_s in times_s for ratio in self._contrasts(behind, time_s, viewer))
        return captions.legibility_advice(next(self.caption(times_s[0])), ratios)

    def _contrasts(
        self, behind: Sequence[LayerProbe], time_s: Fraction, viewer: Viewer
    ) -> Iterator[tuple[float, int, float]]:
        (caption,), (opacity, gain) = self.caption(time_s), self.strength(time_s)
        layer = self.system.layer  # With its keyed values.
        for index, ground in captions.grounds_behind(caption, viewer.screen(drawing_of(behind, time_s))):
            letters, border = (
                ground + opacity * (encoded(np.multiply(colour, gain)) - ground)
                for colour in (layer.color, layer.outline_color)
            )
            ratios = captions.contrast_ratio(letters, ground)
            if layer.outline:
                ratios = np.maximum(ratios, captions.contrast_ratio(letters, border))
            yield float(ratios.min()), index, round(float(time_s), 2)
