"""A light sweep."""

import math
from typing import Annotated, Literal

from pydantic import Field

from render_farm.drawing.group import Group
from render_farm.drawing.layer import Drawing
from render_farm.effects.effect import Degrees, Effect, EffectContext, Strength, ramp_across
from render_farm.scene.colours import Colour


class SweepEffect(Effect):
    """A band of light that crosses the layer, catches its edges and blooms past them."""

    kind: Literal["sweep"]
    position: Annotated[float, Field(ge=-16, le=16, strict=True)] = 0.5
    """From 0, before it reaches the layer, to 1, when it has left. Key it."""
    angle: Degrees = 20.0
    """The direction that it travels in, in degrees clockwise from the right."""
    width: Annotated[float, Field(ge=0.01, le=2, strict=True)] = 0.3
    """Of the band, as a share of the way across the layer."""
    strength: Strength = 1.0
    color: Colour = (1.0, 0.96, 0.88)

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        if not 0 < self.position < 1:
            return [Group.of(drawing)]
        left, top, right, bottom = context.extent_px(drawing)
        mark_px = min(math.sqrt((right - left) * (bottom - top)), context.px(1))
        bloom_px, bevel_px = mark_px * 0.035, mark_px * 0.005
        a, b, c = ramp_across((left, top, right, bottom), self.angle, margin_px=2 * bloom_px)
        half = max(self.width, 0.01) / 2
        centre = self.position * (1 + 2 * half) - half
        values = {
            "band": (a / half, b / half, (c - centre) / half),
            "colour": tuple(channel * self.strength for channel in self.color),
            # The bloom reaches a little past the band's path, so it is faded at both ends.
            "presence": min(1.0, 12 * self.position, 12 * (1 - self.position)),
            "is_sdr": context.range == "sdr",
            "bevel": bevel_px,
        }
        return self.filtered(drawing, values, sigmas_px=(bloom_px, bevel_px))
