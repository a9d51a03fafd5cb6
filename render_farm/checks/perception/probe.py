"""A scene as a flat list of layers, each of which can be drawn, changed or left out alone."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple, Self

from render_farm.checks.advice.advisory import Advisory
from render_farm.checks.advice.captions import Caption
from render_farm.checks.perception.motion import motion
from render_farm.checks.perception.viewer import Viewer
from render_farm.core.arrays import Array
from render_farm.core.clip import as_written
from render_farm.core.picture import Range, Size
from render_farm.drawing.layer import Drawing, DrawnLayer
from render_farm.drawing.paint.painting import Painting
from render_farm.scene.keyframes import ValuePath
from render_farm.scene.kinds import class_of
from render_farm.scene.layer import Layer
from render_farm.scene.model import Scene
from render_farm.scene.timed_layer import TimedLayer
from render_farm.scene.transitions import passages_of

# Checks draw small frames. Edges are shaded by area, so means and shares are those of the full size.
PROXY_SHORT_SIDE_PX = 270


def proxy_size(size: Size) -> Size:
    """A small frame of the same shape."""
    share = min(1.0, PROXY_SHORT_SIDE_PX / min(size))
    return Size(*(round(side * share) for side in size))


class Part(NamedTuple):
    """What can be told apart in a picture. `without` gives what stands in for its layer when it is left out."""

    path: ValuePath
    name: str
    without: Callable[[], list["LayerProbe"]]


class LayerProbe:
    """One layer that can be drawn alone, as the whole scene would time, fade and move it.

    `holders` are the layers that it is inside, outermost first. Times are the whole scene's. A kind's subclass
    overrides the first group of members to give its own parts and advice.
    """

    codes: ClassVar[tuple[str, ...]] = ()  # Of its own advisories.
    replays = False  # It reaches a time only through every tick before it.
    judges_own_light = False  # Its advice covers blank and crushed frames.
    is_still = False  # Only keys move it, so it is judged where it rests.
    is_text = False  # It has a `caption`.

    def __init__(self, path: ValuePath, layer: Any, size: Size, holders: tuple[Layer, ...] = ()) -> None:
        self.path, self.layer, self.size, self.holders = path, layer, size, holders
        self.system = class_of(layer.kind, "system")(layer, size)
        self._timed = [TimedLayer(layer, self.system, size)]
        for holder in reversed(holders):
            self._timed.insert(0, TimedLayer(holder, self._timed[0], size))

    def parts(self, time_s: Fraction) -> Iterator[Part]:
        yield Part(self.path, self.layer.kind, list)

    def part_facts(self, time_s: Fraction) -> Iterator[dict[str, Any]]:
        """What the model, and not the pixels, says of each of `parts`."""
        velocities = self.velocities_px(time_s)
        moves = None if velocities is None else motion(velocities, min(self.size))
        yield {"kind": self.layer.kind, "count": self.describe(time_s).get("live", 1), "motion": moves}

    def velocities_px(self, time_s: Fraction) -> Array | None:
        """Of the things in it, as (n, 2), a second. None if they are not known."""
        return None

    def background(self) -> list["LayerProbe"]:
        """What is left with every part gone."""
        return []

    def advice(self, below: Sequence["LayerProbe"], viewer: Viewer) -> Iterable[Advisory]:
        return ()

    def rest_advice(self, times_s: list[Fraction], below: Sequence["LayerProbe"], viewer: Viewer) -> Iterable[Advisory]:
        """On a still layer, at the times when it rests."""
        return ()

    def budget_advice(self, own_s: Fraction) -> Iterable[Advisory]:
        """On what it has been refused before that time on its own clock."""
        return ()

    def caption(self, time_s: Fraction) -> Iterable[Caption]:
        return ()

    def changed(self, **fields: Any) -> Self:
        return type(self)(self.path, self.layer.model_copy(update=fields), self.size, self.holders)

    def draw(self, time_s: Fraction, range: Range = "sdr") -> Drawing:
        return self._timed[0].draw(time_s, range)

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        """As `LayerStack.describe`."""
        return self._timed[0].describe(time_s) | {"kind": self.layer.kind}

    def strength(self, time_s: Fraction) -> tuple[float, float]:
        """Its opacity and its gain, with those of its holders."""
        self.describe(time_s)
        treatments = [timed.treatment for timed in self._timed]
        return math.prod(each.opacity for each in treatments), math.prod(each.gain for each in treatments)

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
        """When its keys, its entrance and its exit start and end, and those of its holders."""
        return [
            (zero_s + start_s, zero_s + end_s)
            for layer, zero_s in self._clocks()
            for start_s, end_s in (*layer.glides_s(), *(passage.span_s for passage in passages_of(layer)))
        ]


def probes_of(scene: Scene, size: Size) -> list[LayerProbe]:
    """Back to front. As in `--set`, a lone layer that holds a document adds nothing to the paths in that."""
    first, *others = scene.layers_for(size)
    if first.document_prefix and not others:
        return [class_of(first.kind, "probe")((), first, size)]
    return list(_probes(scene, size, (), ()))


def _probes(holder: Scene | Layer, size: Size, path: ValuePath, holders: tuple[Layer, ...]) -> Iterator[LayerProbe]:
    for index, layer in enumerate(holder.layers_for(size)):
        if layer.layers_for(size):
            yield from _probes(layer, size, (*path, "layers", index), (*holders, layer))
        else:
            yield class_of(layer.kind, "probe")((*path, "layers", index), layer, size, holders)


def drawing_of(probes: Iterable[LayerProbe], time_s: Fraction, range: Range = "sdr") -> list[DrawnLayer]:
    """Without grain or dither, which would pass for content."""
    drawn = (layer for probe in probes for layer in probe.draw(time_s, range))
    return [replace(layer, finish=None) if isinstance(layer, Painting) and layer.finish else layer for layer in drawn]


def whole_drawing(scene: Scene, probes: Sequence[LayerProbe], time_s: Fraction, range: Range) -> Drawing:
    """With the effects on the whole scene."""
    if not scene.finish:
        return drawing_of(probes, time_s, range)
    layers = SimpleNamespace(draw=functools.partial(drawing_of, probes))
    return TimedLayer(scene.finish, layers, probes[0].size).draw(time_s, range)
