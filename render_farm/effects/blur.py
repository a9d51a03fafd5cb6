"""A Gaussian blur."""

from typing import Literal

from render_farm.drawing.layer import Drawing
from render_farm.effects.effect import Effect, EffectContext, Radius


class BlurEffect(Effect):
    """A Gaussian blur, as CSS's `blur()`."""

    kind: Literal["blur"]
    radius: Radius = 0.01
    """Its standard deviation, as a share of the frame's short side."""

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        return self.filtered(drawing, {}, sigmas_px=(context.px(self.radius),))
