"""Whether all of a logo can be seen against what is behind it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.checks.perception.probe import LayerProbe, drawing_of
from render_farm.checks.perception.stills import StillProbe
from render_farm.checks.perception.viewer import Viewer, encoded
from render_farm.core.arrays import Array
from render_farm.drawing.artwork.ink import grown
from render_farm.drawing.artwork.regions import labelled
from render_farm.exact.colour import REC709_LUMA, srgb_to_linear

# A colour is lost where it is under both: in WCAG's ratio of luminance, and in the encoded channel that differs most.
_LEAST_CONTRAST, _LEAST_DIFFERENCE = 1.6, 0.4
_MOST_LOST = 0.05  # Of the logo's area.


class SvgProbe(StillProbe):
    codes = ("low-contrast-logo",)

    def rest_advice(self, times_s: list[Fraction], below: Sequence[LayerProbe], viewer: Viewer) -> Iterator[Advisory]:
        yield from (whole := list(super().rest_advice(times_s, below, viewer)))
        alone = viewer.light(self.draw(times_s[0]), transparent=True).astype(np.float32)
        is_ink = alone[..., 3] > max(0.5 * alone[..., 3].max(), 1e-3)
        # What runs off the frame is scenery, which may well be a silhouette.
        is_scenery = self.layer.fit != "contain" or is_ink[:, [0, -1]].any(axis=0).all()
        if whole or is_scenery or not is_ink.any() or self.layer.blend not in (None, "source-over"):
            return
        colours = encoded(alone[..., :3] / np.maximum(alone[..., 3:], 1e-3))
        share = _lost(colours, viewer.screen(drawing_of(below, times_s[0])), is_ink).sum() / is_ink.sum()
        if share > _MOST_LOST:
            message = f"{share:.0%} of it has a contrast under {_LEAST_CONTRAST} with what is behind it"
            fix = "set `on_dark = true` on a dark ground, give it one `color`, or change what is behind it"
            yield advisory("low-contrast-logo", self.path, message, fix)


def _lost(colours: Array, ground: Array, is_ink: Array) -> Array:
    """Ink like the ground that also borders on it. A detail within other ink shows against that."""
    first, second = ((srgb_to_linear(each) * REC709_LUMA).sum(axis=2) + 0.05 for each in (colours, ground))
    is_alike = np.maximum(first / second, second / first) < _LEAST_CONTRAST
    regions, _ = labelled(is_ink & is_alike & (np.abs(colours - ground).max(axis=2) < _LEAST_DIFFERENCE))
    return np.isin(regions, regions[grown(~is_ink, 1)]) & (regions > 0)
