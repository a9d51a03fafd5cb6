"""A drop shadow."""

from typing import Literal

import numpy as np

from render_farm.drawing.layer import Drawing
from render_farm.effects.effect import Effect, EffectContext, Radius
from render_farm.exact.colour import linear_to_srgb
from render_farm.scene.colours import Colour
from render_farm.scene.fields import Shift, Unit


class ShadowEffect(Effect):
    """A drop shadow, as CSS's `drop-shadow()`."""

    kind: Literal["shadow"]
    radius: Radius = 0.012
    """The standard deviation of its blur, as a share of the frame's short side."""
    offset: tuple[Shift, Shift] = (0.0, 0.008)
    """To the right and down, as shares of the frame's short side."""
    color: Colour = (0.0, 0.0, 0.0)
    opacity: Unit = 0.6

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        values = {"colour": tuple(linear_to_srgb(np.array(self.color)).tolist()), "opacity": self.opacity}
        shift_px = tuple(map(context.px, self.offset))
        return self.filtered(drawing, values, sigmas_px=(context.px(self.radius),), shift_px=shift_px)
