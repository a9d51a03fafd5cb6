"""Runs another scene's layers."""

from fractions import Fraction
from typing import Any

from render_farm.core.picture import Size
from render_farm.scene.layer import Layer
from render_farm.scene.stack import LayerStack


class IncludedScene:
    def __init__(self, layer: Layer, size: Size) -> None:
        self._stack = LayerStack(layer, size)
        self.draw, self.state = self._stack.draw, self._stack.state

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        return {"layers": self._stack.describe(time_s)}
