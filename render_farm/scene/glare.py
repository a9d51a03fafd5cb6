"""The `glare` table of a glowing layer."""

from typing import Annotated

from pydantic import Field

from render_farm.core.picture import Range
from render_farm.drawing.glare import Glare
from render_farm.drawing.layer import Drawing
from render_farm.scene.fields import Model


class GlareSettings(Model):
    """A soft glow round the layer's highlights."""

    strength: Annotated[float, Field(ge=0, le=16, strict=True)] = 0.3
    """The share of the light above the threshold that is added again, spread out."""
    radius: Annotated[float, Field(ge=0.01, le=0.25, strict=True)] = 0.06
    """How far it spreads, as a share of the frame's height."""
    threshold: Annotated[float, Field(ge=0, le=1000, strict=True)] = 1.0
    """The level where highlights begin. 1 is reference white."""

    def around(self, source: Drawing, range: Range) -> Glare:
        """`source`, which must have no knee of its own, with its glare."""
        return Glare(self.strength, self.radius, self.threshold, has_knee=range == "sdr", source=source)
