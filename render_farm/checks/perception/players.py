"""A scene as a flat list of layers, each of which can be drawn, changed or left out alone."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from render_farm.core.clip import as_written
from render_farm.core.picture import Range, Size
from render_farm.drawing.layer import Drawing, DrawnLayer
from render_farm.drawing.paint.painting import Painting
from render_farm.layers.include.model import SceneLayer
from render_farm.scene.fields import Layer
from render_farm.scene.keyframes import ValuePath
from render_farm.scene.model import Scene
from render_farm.scene.stack import LayerStack
from render_farm.scene.timed_layer import TimedLayer

# Checks draw small frames. Edges are shaded by area, so means and shares are those of the full size.
PROXY_SHORT_SIDE_PX = 270


def proxy_size(size: Size) -> Size:
    """A small frame of the same shape."""
    share = min(1.0, PROXY_SHORT_SIDE_PX / min(size))
    return Size(*(round(side * share) for side in size))


class Player:
    """One layer that can be drawn alone, as the whole scene would time, fade and move it.

    `holders` are the `scene` layers that include it, outermost first. Times are the whole scene's.
    """

    def __init__(self, path: ValuePath, layer: Any, size: Size, holders: tuple[SceneLayer, ...] = ()) -> None:
        self.path, self.layer, self.size, self.holders = path, layer, size, holders
        self.system: Any = LayerStack(Scene("", Fraction(1), 0, (layer,), {}), size).systems[0]
        self._timed = [TimedLayer(layer, self.system, size)]
        for holder in reversed(holders):
            self._timed.insert(0, TimedLayer(holder, self._timed[0], size))

    def changed(self, **fields: Any) -> "Player":
        return Player(self.path, self.layer.model_copy(update=fields), self.size, self.holders)

    def draw(self, time_s: Fraction, range: Range = "sdr") -> Drawing:
        return self._timed[0].draw(time_s, range)

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        """As `LayerStack.describe`."""
        return self._timed[0].describe(time_s) | {"kind": self.layer.kind}

    def own_time_s(self, time_s: Fraction) -> Fraction:
        for timed in self._timed:
            time_s = timed.own_time_s(time_s)
        return time_s

    def _clocks(self) -> Iterator[tuple[Layer, Fraction]]:
        """Each holder and the layer, with the scene's time at 0 on the clock that its `start` and keys are on."""
        lead_s = Fraction(0)
        for layer, timed in zip((*self.holders, self.layer), self._timed, strict=True):
            yield layer, -lead_s
            lead_s = timed.own_time_s(lead_s)

    def span_s(self, duration_s: Fraction) -> tuple[Fraction, Fraction]:
        """When it appears and when it leaves, within a clip. If it is never there, it leaves first."""
        starts = [zero_s + as_written(layer.start) for layer, zero_s in self._clocks()]
        ends = [zero_s + as_written(layer.end) for layer, zero_s in self._clocks() if layer.end is not None]
        return max(Fraction(0), *starts), min([duration_s, *ends])

    def glides_s(self) -> list[tuple[Fraction, Fraction]]:
        """When its keys, and its holders', start and end."""
        return [
            (zero_s + as_written(key.at), zero_s + as_written(key.at) + as_written(key.over))
            for layer, zero_s in self._clocks()
            for key in layer.keys
        ]


def players_of(scene: Scene, size: Size) -> list[Player]:
    """Back to front. As in `--set`, a lone saver layer adds nothing to the paths of its document."""
    layers = scene.layers_for(size)
    if len(layers) == 1 and layers[0].kind == "saver":
        return [Player((), layers[0], size)]
    return list(_players(scene, size, (), ()))


def _players(scene: Scene, size: Size, path: ValuePath, holders: tuple[SceneLayer, ...]) -> Iterator[Player]:
    for index, layer in enumerate(scene.layers_for(size)):
        if isinstance(layer, SceneLayer):
            yield from _players(layer.scene, size, (*path, "layers", index), (*holders, layer))
        else:
            yield Player((*path, "layers", index), layer, size, holders)


def drawing_of(players: Iterable[Player], time_s: Fraction, range: Range = "sdr") -> list[DrawnLayer]:
    """Without grain or dither, which would pass for content."""
    drawn = (layer for player in players for layer in player.draw(time_s, range))
    return [replace(layer, finish=None) if isinstance(layer, Painting) and layer.finish else layer for layer in drawn]
