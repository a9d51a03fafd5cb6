"""Darkened corners."""

import math
from typing import Annotated, Literal

from pydantic import Field

from render_farm.drawing.layer import Drawing
from render_farm.effects.effect import Effect, EffectContext
from render_farm.scene.fields import Unit


class VignetteEffect(Effect):
    """Darkens the layer towards its corners, as a lens does."""

    kind: Literal["vignette"]
    strength: Unit = 0.5
    """The share of the light that the corners lose."""
    inner: Annotated[float, Field(ge=0, le=0.99, strict=True)] = 0.3
    """How much of the way from the centre to a corner is left alone."""

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        left, top, right, bottom = context.extent_px(drawing)
        per_px = tuple(math.sqrt(2) / max(side, 1e-6) for side in (right - left, bottom - top))
        place = {"centre": ((left + right) / 2, (top + bottom) / 2), "per_px": per_px}
        return self.filtered(drawing, place | {"strength": self.strength, "inner": self.inner})
