"""Layers that are faded, moved, cut and changed as one."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field

from render_farm.core.clip import as_written
from render_farm.core.picture import Size
from render_farm.scene.layer import AnyLayer, Layer
from render_farm.scene.load import MAX_LAYERS


class GroupLayer(Layer):
    """Layers that are drawn together, and then faded, moved, cut and changed as one picture."""

    kind: Literal["group"]
    layers: Annotated[tuple[AnyLayer, ...], Field(min_length=1, max_length=MAX_LAYERS)]
    """Back to front. Their times are the scene's: the group's `start` and `end` only say when they can be seen."""

    @property
    def zero_s(self) -> Fraction:
        return -as_written(self.skip)

    def layers_for(self, size: Size) -> tuple[Layer, ...]:
        return self.layers

    def laps_s(self) -> Sequence[Fraction | None]:
        return [lap_s for layer in self.layers for lap_s in layer.laps_s()]
