"""What a scene does to a whole layer, whatever its kind."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypeVar

from render_farm.drawing.outlines.affine import IDENTITY, Affine

Drawn = TypeVar("Drawn", bound=Any)
LayerBlend = Literal["source-over", "lighter", "screen", "multiply"]


class Treatment(NamedTuple):
    opacity: float = 1.0
    gain: float = 1.0  # Multiplies linear light.
    blend: LayerBlend = "source-over"  # Which leaves a layer as it is: light that adds goes on adding.
    transform: Affine = IDENTITY  # In pixels. It moves, turns and scales evenly, by `transform.stretch`.

    def laid_on(self, layer: Drawn, **changes: Any) -> Drawn:
        """A copy of a drawn layer that has a gain, an opacity and a blend, with those treated."""
        blend = layer.blend if self.blend == "source-over" else self.blend
        return replace(layer, gain=layer.gain * self.gain, opacity=layer.opacity * self.opacity, blend=blend, **changes)


UNTREATED = Treatment()
