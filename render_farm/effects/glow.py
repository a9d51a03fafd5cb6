"""A halo of light."""

from typing import Literal

from render_farm.drawing.layer import Drawing
from render_farm.effects.effect import Effect, EffectContext, Radius, Strength
from render_farm.scene.colours import Colour


class GlowEffect(Effect):
    """A halo of light round the layer: bright close to it, and faint further out."""

    kind: Literal["glow"]
    radius: Radius = 0.02
    """The standard deviation of its wider part, as a share of the frame's short side."""
    strength: Strength = 0.5
    """How much light it adds, as a share of the layer's own."""
    color: Colour | None = None
    """By default the layer's own colours."""

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        values = {"colour": self.color or (0.0, 0.0, 0.0), "has_colour": bool(self.color), "strength": self.strength}
        return self.filtered(drawing, values, sigmas_px=(context.px(self.radius), context.px(self.radius) / 3.5))
