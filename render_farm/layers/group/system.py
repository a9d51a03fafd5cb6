"""Runs a group's layers."""

from fractions import Fraction

from render_farm.core.picture import Range
from render_farm.drawing.group import Group
from render_farm.drawing.layer import Drawing
from render_farm.scene.stack import StackSystem


class GroupSystem(StackSystem):
    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        drawing = super().draw(time_s, range)
        return [Group.of(drawing)] if drawing else ()
