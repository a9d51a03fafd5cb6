"""Runs a group's layers."""

from fractions import Fraction
from typing import Any

from render_farm.core.picture import Range, Size
from render_farm.drawing.group import Group
from render_farm.drawing.layer import Drawing
from render_farm.scene.layer import Layer
from render_farm.scene.stack import LayerStack


class GroupSystem:
    def __init__(self, layer: Layer, size: Size) -> None:
        self._stack = LayerStack(layer, size)
        self.state = self._stack.state

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        drawing = self._stack.draw(time_s, range)
        return [Group.of(drawing)] if drawing else ()

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        return {"layers": self._stack.describe(time_s)}
