"""Film grain."""

import math
from typing import Annotated, Literal

from pydantic import Field

from render_farm.core.clip import as_written
from render_farm.drawing.layer import Drawing
from render_farm.effects.effect import Effect, EffectContext
from render_farm.exact.hashes import GOLDEN_RATIO_32
from render_farm.scene.fields import Unit


class GrainEffect(Effect):
    """Film grain, strongest in the middle tones. Black stays black."""

    kind: Literal["grain"]
    strength: Unit = 0.25
    size: Annotated[float, Field(ge=0.0001, le=0.05, strict=True)] = 0.0012
    """Of a grain, as a share of the frame's short side."""
    rate: Annotated[float, Field(ge=0, le=1000, strict=True)] = 24.0
    """How many times a second it is renewed. At 0 it is still."""

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        # A pixel that spans several grains would show their mean, which is as much weaker as the pixel is wider.
        grain_px = context.px(max(self.size, 0.0001))
        step = math.floor(context.time_s * as_written(self.rate))
        values = {
            "strength": self.strength * min(grain_px, 1.0),
            "per_px": 1 / max(grain_px, 1.0),
            "key": (context.seed + step * GOLDEN_RATIO_32) & 0xFFFFFFFF,
        }
        return self.filtered(drawing, values)
