"""What a scene does to a whole layer, whatever its kind."""

from typing import Literal, NamedTuple

from render_farm.drawing.outlines.affine import IDENTITY, Affine

LayerBlend = Literal["source-over", "lighter", "screen", "multiply"]


class Treatment(NamedTuple):
    opacity: float = 1.0
    gain: float = 1.0  # Multiplies linear light.
    blend: LayerBlend = "source-over"  # Which leaves a layer as it is: light that adds goes on adding.
    transform: Affine = IDENTITY  # In pixels. It moves, turns and scales evenly, by `transform.stretch`.


UNTREATED = Treatment()
