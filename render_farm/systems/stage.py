"""Runs the systems of a scene's layers."""

import pkgutil
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, Protocol

from render_farm.arrays import Array
from render_farm.drawing.layer import Drawing
from render_farm.exact.hashes import digest
from render_farm.picture import Range, Size
from render_farm.scene.model import Scene

# By name, so that a render imports only the systems that it needs.
_SYSTEMS = {
    "fireworks": "render_farm.systems.fireworks.system:FireworksSystem",
    "saver": "render_farm.systems.saver.system:SaverSystem",
    "sparks": "render_farm.systems.sparks.system:SparksSystem",
}


class System(Protocol):
    """Made with (layer, size). Any time may be asked for, in any order, and gives the same answer."""

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        """What the layer shows."""

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        """The simulation at the last tick, in a fixed order and byte layout."""

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        """Counts and budgets, as JSON values."""


class Stage:
    """A scene at one size, ready to be sampled at any time."""

    def __init__(self, scene: Scene, size: Size) -> None:
        self.scene = scene
        self.systems: list[System] = [pkgutil.resolve_name(_SYSTEMS[layer.kind])(layer, size) for layer in scene.layers]

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        return [drawn for system in self.systems for drawn in system.draw(time_s, range)]

    def state_hash(self, time_s: Fraction) -> str:
        return digest(part for system in self.systems for part in system.state(time_s))

    def describe(self, time_s: Fraction) -> list[dict[str, Any]]:
        pairs = zip(self.scene.layers, self.systems, strict=True)
        return [{"kind": layer.kind, **system.describe(time_s)} for layer, system in pairs]
