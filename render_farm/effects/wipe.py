"""A wipe."""

import math
from typing import Literal

from render_farm.core.picture import Size
from render_farm.drawing.group import Group
from render_farm.drawing.layer import Drawing
from render_farm.effects.effect import Degrees, Effect, EffectContext, ramp_across
from render_farm.scene.fields import Unit


class WipeEffect(Effect):
    """Reveals the layer from one side."""

    kind: Literal["wipe"]
    progress: Unit = 0.5
    """From 0, hidden, to 1, all shown."""
    angle: Degrees = 0.0
    """The direction that its edge travels in, in degrees clockwise from the right."""
    softness: Unit = 0.1
    """The width of its edge, as a share of the way across the layer."""

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        if not 0 < self.progress < 1:
            return drawing if self.progress >= 1 else ()
        # What an earlier effect has spread must be crossed too.
        earlier = Group.of(drawing).filters
        reach_px = sum(3 * max(each.sigmas_px, default=0) + max(map(abs, each.shift_px)) for each in earlier)
        a, b, c = ramp_across(context.extent_px(drawing), self.angle, reach_px)
        width = max(self.softness, math.sqrt(a * a + b * b))
        edge = self.progress * (1 + width)
        return self.filtered(drawing, {"shown": (-a / width, -b / width, (edge - c) / width)})


def wiped(drawing: Drawing, size: Size, progress: float, angle_degrees: float) -> Drawing:
    wipe = WipeEffect.model_construct(kind="wipe", progress=progress, angle=angle_degrees)
    return wipe.applied(drawing, EffectContext(size))
