"""A soft glow round highlights, as a lens or an eye would add."""

from dataclasses import dataclass, replace
from typing import Self

from render_farm.drawing.layer import Drawing, DrawnLayer
from render_farm.drawing.treatment import UNTREATED, Treatment


@dataclass(frozen=True)
class Glare(DrawnLayer):
    """Spreads the light above `threshold`, and adds `strength` times it.

    With a `source`, those layers are drawn apart, given their glare and then laid over the canvas, so that nothing
    beneath them glares. Without one, the highlights are those of whatever the canvas holds.
    """

    pass_name = "glare"

    strength: float
    radius: float  # How far the widest part spreads (its standard deviation), as a share of the frame's height.
    threshold: float = 1.0  # On max(R, G, B).
    has_knee: bool = False  # For SDR: rolls off the sum of source and glare, or the glare alone if there is no source.
    source: Drawing = ()
    gain: float = 1.0  # This and the next two apply to the source and its glare as one picture.
    opacity: float = 1.0
    only_adds: bool = False  # The source covers nothing.
    burn: float = 0.0  # As a Space's. It comes after the glare, so that halos keep the colour that cores lose.

    def treated(self, treatment: Treatment) -> Self:
        move = Treatment(transform=treatment.transform)
        return replace(
            self,
            radius=min(self.radius * treatment.transform.stretch, 1.0),
            source=self.source if move == UNTREATED else [layer.treated(move) for layer in self.source],
            gain=self.gain * treatment.gain,
            opacity=self.opacity * treatment.opacity,
            only_adds=self.only_adds or treatment.blend == "lighter",
        )
