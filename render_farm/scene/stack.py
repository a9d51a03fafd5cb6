"""Runs the systems of a scene's layers."""

import pkgutil
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.core.picture import Range, Size
from render_farm.drawing.layer import Drawing
from render_farm.exact.hashes import digest
from render_farm.scene.model import Scene
from render_farm.scene.timed_layer import TimedLayer

if TYPE_CHECKING:
    from render_farm.layers.include.model import SceneLayer

# A layer may keep a whole frame on the device, at 8 bytes a pixel.
MAX_LAYER_PIXELS = 1 << 30

# By name, so that a render imports only the systems that it needs.
_SYSTEMS = {
    "fireworks": "render_farm.layers.fireworks.system:FireworksSystem",
    "saver": "render_farm.layers.saver.system:SaverSystem",
    "text": "render_farm.layers.text.system:TextSystem",
    "svg": "render_farm.layers.pictures:SvgSystem",
    "image": "render_farm.layers.pictures:ImageSystem",
    "scene": "render_farm.scene.stack:IncludedScene",
    "sparks": "render_farm.layers.sparks.system:SparksSystem",
}


class System(Protocol):
    """Made with (layer, size). Any time may be asked for, in any order, and gives the same answer.

    Times are on the layer's own clock. Where the layer's model lists `paint_keys`, the system also has
    `restyle(layer)`, which is handed a copy of the layer with the keyed values of the moment that is drawn next.
    """

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        """What the layer shows."""

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        """The simulation at the last tick, in a fixed order and byte layout."""

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        """Counts and budgets, as JSON values."""


class LayerStack:
    """A scene at one size, ready to be sampled at any time."""

    def __init__(self, scene: Scene, size: Size) -> None:
        self.scene = scene
        self.layers = scene.layers_for(size)
        if (count := _layer_count(scene, size)) > (most := MAX_LAYER_PIXELS // (size.width * size.height)):
            raise InputError(f"the scene has {count} layers, and the limit at {size} is {most}")
        self.systems: list[System] = [pkgutil.resolve_name(_SYSTEMS[layer.kind])(layer, size) for layer in self.layers]
        self._timed = [TimedLayer(layer, system, size) for layer, system in zip(self.layers, self.systems, strict=True)]

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        return [drawn for timed in self._timed for drawn in timed.draw(time_s, range)]

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        present = (timed for timed in self._timed if timed.is_present(time_s))
        return (part for timed in present for part in timed.system.state(timed.own_time_s(time_s)))

    def state_hash(self, time_s: Fraction) -> str:
        return digest(self.state(time_s))

    def describe(self, time_s: Fraction) -> list[dict[str, Any]]:
        return [timed.describe(time_s) for timed in self._timed]


def _layer_count(scene: Scene, size: Size) -> int:
    layers: tuple[Any, ...] = scene.layers_for(size)
    return sum(_layer_count(layer.scene, size) if layer.kind == "scene" else 1 for layer in layers)


class IncludedScene:
    """The system of a `scene` layer."""

    def __init__(self, layer: "SceneLayer", size: Size) -> None:
        self._stack = LayerStack(layer.scene, size)
        self.draw, self.state = self._stack.draw, self._stack.state

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        return {"layers": self._stack.describe(time_s)}
