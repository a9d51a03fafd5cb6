"""Lens glare."""

from typing import Literal

from render_farm.drawing.glare import Glare
from render_farm.drawing.group import Group
from render_farm.drawing.layer import Drawing
from render_farm.effects.effect import Effect, EffectContext
from render_farm.scene.glare import GlareSettings


class GlareEffect(GlareSettings, Effect):
    """Lens glare round the highlights."""

    kind: Literal["glare"]

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        return [Group((*drawing, Glare(self.strength, self.radius, self.threshold, has_knee=context.range == "sdr")))]
