"""Each scene of a saver document, set up to be judged on its own."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from render_farm.checks.perception.probe import LayerProbe, drawing_of
from render_farm.drawing.layer import DrawnLayer
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.drawing.paint.shapes import Shapes
from render_farm.layers.saver.backgrounds import background_at
from render_farm.layers.saver.entities import life_envelope
from render_farm.layers.saver.model.spec import LayerSpec
from render_farm.layers.saver.model.validate import sample_times
from render_farm.layers.saver.model.values import Json
from render_farm.layers.saver.painter import LayerPainter
from render_farm.layers.saver.player import ScenePlayer
from render_farm.scene.keyframes import ValuePath

JUDGED_S = Fraction(5)


@dataclass(frozen=True)
class JudgedLayer:
    """A saver layer that shows at some time. `painter` paints it as it is then, but not faded by `life` or `reveal`."""

    index: int
    path: ValuePath
    spec: LayerSpec
    painter: LayerPainter
    shown_s: frozenset[Fraction]  # Of the times that were tried.

    @property
    def is_additive(self) -> bool:
        return self.spec.blend in ("lighter", "screen")


class JudgedScene:
    """One saver scene: a whole document, or a sequence's bed or segment. It is judged at `time_s` on its own clock."""

    def __init__(
        self,
        probe: LayerProbe,
        below: Sequence[LayerProbe],
        path: ValuePath,
        player: ScenePlayer,
        *,
        duration_s: Fraction | None = None,
        bed: "JudgedScene | None" = None,
    ) -> None:
        self.probe, self.path, self.player, self.duration_s, self.bed = probe, path, player, duration_s, bed
        self._below, self._setup, self._animation = below, player.setup, player.animation
        self.start_s = player.outer.zero_s  # On the clock of the TOML layer that plays it.
        self._keys = [key for keys in player.outer.keys.keys.values() for key in keys]
        self.time_s = min(JUDGED_S, duration_s or JUDGED_S)
        self.time_ms = float(self.time_s * 1000)
        _, self.spec, self.viewport, self.painters = self.player.moment(self.time_s)

    @functools.cached_property
    def entries(self) -> list[JudgedLayer]:
        lives = [layer.life for layer in self.spec.layers if layer.life]
        entered_s = [Fraction((life.enter or 0) + life.fade * (life.enter is not None)) / 1000 for life in lives]
        keyed_s = [max(Fraction(0), key.start_s + key.duration_s - self.start_s) for key in self._keys]
        times_s = list(dict.fromkeys([self.time_s, *sample_times(self._animation), *entered_s, *keyed_s]))
        # `moment` is slower than `at`, but only it applies the TOML layer's keys.
        documents = [self.player.moment(t).document if keyed_s else self._animation.at(t) for t in times_s]
        entries = []
        for index, layer in enumerate(self.spec.layers):
            opacities = {time_s: _opacity(document, index) for time_s, document in zip(times_s, documents, strict=True)}
            if any(opacities.values()):
                best_s = self.time_s if opacities[self.time_s] else max(opacities, key=opacities.__getitem__)
                shown_s = (t for t in times_s if opacities[t] * life_envelope(layer.life, float(t * 1000)) > 0)
                painter = self._whole(self.player.moment(best_s).painters[index])
                entries.append(
                    JudgedLayer(index, (*self.path, "layers", index), painter.spec, painter, frozenset(shown_s))
                )
        return entries

    def alone(self, batches: Sequence[Shapes]) -> list[DrawnLayer]:
        """The batches over nothing."""
        return [Painting(DrawList(None, batches), view=self.probe.system.view)]

    def over_ground(self, batches: Sequence[Shapes], local_s: Fraction) -> list[DrawnLayer]:
        """The batches over the background, or over the bed or the scene's lower layers where those show instead."""
        own_s, host, background = self.start_s + local_s, self.bed or self, None
        host_s = own_s if self.bed else local_s
        below = []
        if self.probe.layer.background:
            (_, spec, viewport, _), seed = host.player.moment(host_s), host.player.seed
            background = background_at(spec.background, float(host_s * 1000), viewport, seed, self._setup.field_blocks)
        else:
            below = drawing_of(self._below, max(Fraction(0), own_s - self.probe.own_time_s(Fraction(0))))
        bedding = self.bed.player.batches(own_s) if self.bed else []
        return [*below, Painting(DrawList(background, [*bedding, *batches]), view=self.probe.system.view)]

    def _whole(self, painter: LayerPainter) -> LayerPainter:
        sprite = painter.spec.sprite
        sprite = sprite.model_copy(update={"reveal": None}) if sprite.kind == "textBlock" else sprite
        spec = painter.spec.model_copy(update={"sprite": sprite, "life": None})
        return LayerPainter(spec, painter.group, painter.entities, self.viewport, self._setup)


def _opacity(scene: Json, index: int) -> float:
    layer = scene["layers"][index]
    return float(layer.get("opacity", 1) * scene.get("groups", {}).get(layer.get("group"), {}).get("opacity", 1))


def judged_scenes(probe: LayerProbe, below: Sequence[LayerProbe]) -> Iterator[JudgedScene]:
    system, bed = probe.system, None
    if system.schedule is None:
        yield JudgedScene(probe, below, probe.path, system.unbroken)
        return
    if system.unbroken:
        bed = JudgedScene(probe, below, (*probe.path, "bed"), system.unbroken)
        yield bed
    schedule, first = system.schedule, probe.layer.segment
    for index in range(0 if schedule.spec.loop else first, len(schedule.starts_s)):
        start_s = schedule.starts_s[index] - schedule.starts_s[first] + schedule.length_s * (index < first)
        path, player = (*probe.path, "segments", index, "scene"), system.segment_player(index, start_s, morphs=False)
        yield JudgedScene(probe, below, path, player, duration_s=schedule.durations_s[index], bed=bed)
