"""Moving water: the night pass's, under any picture."""

from typing import Annotated, Literal

from pydantic import Field

from render_farm.drawing.group import Group
from render_farm.drawing.layer import Drawing
from render_farm.drawing.night import Waves, water_over
from render_farm.effects.effect import Effect, EffectContext
from render_farm.scene.fields import Duration


class WaterEffect(Effect):
    """Water from a horizon down, whose waves mirror what the layer shows above it."""

    kind: Literal["water"]
    horizon: Annotated[float, Field(ge=0.05, le=0.98, strict=True)] = 0.7
    """Where it begins, as a share of the frame's height."""
    waves: Annotated[float, Field(ge=0, le=2, strict=True)] = 1.0
    """From 0, a dead calm."""
    reflection: Annotated[float, Field(ge=0, le=2, strict=True)] = 1.0
    """Multiplies the light that it gives back."""
    loop: Duration = 0.0
    """The waves repeat after this long. At 0 they never do."""

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        waves, time_s = Waves(self.waves, self.reflection), float(context.time_s)
        return [Group((*drawing, water_over(context.size, self.horizon, waves, time_s, self.loop or None)))]
