"""Runs the systems of a scene's layers."""

from collections.abc import Iterable
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, Protocol

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.core.picture import Range, Size
from render_farm.drawing.layer import Drawing
from render_farm.exact.hashes import digest
from render_farm.scene.kinds import class_of
from render_farm.scene.layer import Layer
from render_farm.scene.model import Scene
from render_farm.scene.timed_layer import TimedLayer

# A layer may keep a whole frame on the device, at 8 bytes a pixel.
MAX_LAYER_PIXELS = 1 << 30


class System(Protocol):
    """Made with (layer, size). Any time may be asked for, in any order, and gives the same answer.

    Times are on the layer's own clock. Where the layer's model lists `paint_keys`, the system also has
    `restyle(layer)`, which is handed a copy of the layer with the keyed values of the moment that is drawn next.
    One that draws a single item has `box_px()`, which a transform's origin is placed in.
    """

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        """What the layer shows."""

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        """The simulation at the last tick, in a fixed order and byte layout."""

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        """Counts and budgets, as JSON values."""


class LayerStack:
    """The layers of a scene, or those inside a layer, at one size and ready to be sampled at any time."""

    def __init__(self, holder: Scene | Layer, size: Size) -> None:
        self.layers = holder.layers_for(size)
        if (count := _layer_count(self.layers, size)) > (most := MAX_LAYER_PIXELS // (size.width * size.height)):
            raise InputError(f"the scene has {count} layers, and the limit at {size} is {most}")
        self.systems: list[System] = [class_of(layer.kind, "system")(layer, size) for layer in self.layers]
        self._timed = [TimedLayer(layer, system, size) for layer, system in zip(self.layers, self.systems, strict=True)]
        self._finished = holder.finish and TimedLayer(holder.finish, SimpleNamespace(draw=self._draw_layers), size)

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        return self._finished.draw(time_s, range) if self._finished else self._draw_layers(time_s, range)

    def _draw_layers(self, time_s: Fraction, range: Range) -> Drawing:
        return [drawn for timed in self._timed for drawn in timed.draw(time_s, range)]

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        present = (timed for timed in self._timed if timed.is_present(time_s))
        return (part for timed in present for part in timed.system.state(timed.own_time_s(time_s)))

    def state_hash(self, time_s: Fraction) -> str:
        return digest(self.state(time_s))

    def describe(self, time_s: Fraction) -> list[dict[str, Any]]:
        return [timed.describe(time_s) for timed in self._timed]


def _layer_count(layers: Iterable[Layer], size: Size) -> int:
    """An effect keeps pictures as large as two layers', and a matte as large as three."""
    return sum(
        (_layer_count(layer.layers_for(size), size) or 1)
        + 2 * len(layer.picture_effects)
        + (3 + _layer_count([layer.matte], size) if layer.matte else 0)
        for layer in layers
    )


class StackSystem:
    """The system of a layer that is made of others."""

    def __init__(self, layer: Layer, size: Size) -> None:
        self._stack = LayerStack(layer, size)
        self.state = self._stack.state

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        return self._stack.draw(time_s, range)

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        return {"layers": self._stack.describe(time_s)}
