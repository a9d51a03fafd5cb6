"""Plays a saver scene or sequence."""

import functools
import logging
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from render_farm.core.arrays import Array
from render_farm.core.picture import Range, Size
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint.builders import grouped
from render_farm.drawing.paint.painting import GHOST_TICK_HZ, CrossFade, DrawList, Finish, Ghosted, Painting
from render_farm.drawing.paint.shapes import Shapes, joined
from render_farm.layers.saver.model import spec
from render_farm.layers.saver.model.layer import SaverLayer
from render_farm.layers.saver.model.sequence import Schedule, first_seed, is_sequence, reseeded, transition_progress
from render_farm.layers.saver.model.timeline import animate
from render_farm.layers.saver.painter import RenderSetup
from render_farm.layers.saver.player import LeadIn, OuterKeys, ScenePlayer
from render_farm.layers.saver.resolver import ResolvedScene
from render_farm.scene.keyframes import ValuePath

logger = logging.getLogger(__name__)

LOGICAL_SHORT_SIDE = 1080

_GRAIN_STEPS_HZ = 12
_SEGMENTS_KEPT = 48


class Playing(NamedTuple):
    """A scene that is on, with its place in the document and the time on its own clock."""

    path: ValuePath
    player: ScenePlayer
    local_s: Fraction

    @property
    def moment(self) -> ResolvedScene:
        """Its `painters` give each layer's entities, opacity, transform and bounds at `local_ms`."""
        return self.player.moment(self.local_s)

    @property
    def local_ms(self) -> float:
        return float(self.local_s * 1000)


class _Active(NamedTuple):
    """All that plays at one time."""

    scene: Playing
    bed: Playing | None = None
    outgoing: Playing | None = None  # What a fade leaves,
    progress: float = 1.0  # and how far it has come.


class SaverSystem:
    """`view` takes logical pixels, which scenes are laid out in, to the output's."""

    def __init__(self, layer: SaverLayer, size: Size) -> None:
        self._layer, self._seed = layer, first_seed(layer.seed, 1)
        width, height = layer.viewport or (side * LOGICAL_SHORT_SIDE / min(size) for side in size)
        self.view = Affine.scaling(size.width / width, size.height / height)
        if abs(self.view.a / self.view.d - 1) > 1 / min(size) + 1 / min(width, height):
            logger.warning("the viewport %gx%g has another aspect than %s, so it is stretched", width, height, size)
        self._setup = RenderSetup(
            width, height, self.view.stretch, layer.loaded_fonts, layer.background, layer.field_blocks
        )
        document = reseeded(layer.scene, self._seed)
        self.schedule = Schedule(document) if is_sequence(document) else None
        self._kept_player = functools.lru_cache(_SEGMENTS_KEPT)(self.segment_player)
        self._keys = layer.keys_by_scene()
        # What runs on the whole clock: a lone scene, or a sequence's bed.
        self.unbroken: ScenePlayer | None = None
        if unbroken := self.schedule.spec.bed if self.schedule else document:
            seed = self.schedule.bed_seed(self._seed) if self.schedule else self._seed
            self.unbroken = ScenePlayer(animate(unbroken), seed, self._setup, OuterKeys(self._keys[-1]))

    def segment_player(self, index: int, zero_s: Fraction, *, morphs: bool) -> ScenePlayer:
        """It starts at `zero_s` on the clock of the layer's keys, with the morph that leads into it if it `morphs`."""
        assert self.schedule
        segments, lead_in = self.schedule.spec.segments, None
        if morphs and isinstance(morph := self.schedule.entrance(index), spec.MorphSpec):
            lead_in = LeadIn(morph, animate(segments[index - 1].scene), self.schedule.durations_s[index - 1])
        seed, outer = self.schedule.segment_seed(index, self._seed), OuterKeys(self._keys[index], zero_s)
        return ScenePlayer(animate(segments[index].scene), seed, self._setup, outer, lead_in)

    def playing(self, time_s: Fraction) -> list[Playing]:
        """The bed if there is one, the scene, and the one that it fades from."""
        scene, bed, outgoing, _ = self._active(time_s)
        return [part for part in (bed, scene, outgoing) if part]

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        scene, bed, outgoing, progress = self._active(time_s)
        picture: DrawList | Ghosted | CrossFade = (bed or scene).player.picture((bed or scene).local_s)
        over: list[Shapes] = []
        if bed:
            over = scene.player.batches(scene.local_s)
            if outgoing:
                leaving = outgoing.player.batches(outgoing.local_s)
                over = [grouped(joined(over), progress), grouped(joined(leaving), 1 - progress)]
        elif outgoing and not isinstance(picture, CrossFade):
            picture = CrossFade(outgoing.player.picture(outgoing.local_s), picture, progress)
        headroom = self._layer.headroom
        finish, has_knee = self._finish(scene, time_s), headroom > 0 and range == "sdr"
        return [
            Painting(picture, over, self.view, finish, headroom_stops=headroom, has_knee=has_knee, mixes_in_light=True)
        ]

    def state(self, time_s: Fraction) -> Iterator[bytes | Array]:
        """Each layer's entities: centres, sizes, alphas and rotations, as float64."""
        for part in self.playing(Fraction(math.floor(time_s * GHOST_TICK_HZ), GHOST_TICK_HZ)):
            time_ms = part.local_ms
            for painter in part.moment.painters:
                yield from painter.entities.at(time_ms)

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        scenes = [
            {
                "id": part.moment.spec.id,
                "seed": part.player.seed,
                "time_ms": part.local_ms,
                "entities": [painter.entities.count for painter in part.moment.painters],
            }
            for part in self.playing(time_s)
        ]
        return {"viewport": [self._setup.width, self._setup.height], "scenes": scenes}

    def _active(self, time_s: Fraction) -> _Active:
        schedule, layer = self.schedule, self._layer
        if schedule is None:
            assert self.unbroken
            return _Active(Playing((), self.unbroken, time_s))
        index, local_s, is_entered = schedule.locate(time_s + schedule.starts_s[layer.segment], seamless=layer.seamless)
        transition = schedule.entrance(index) if is_entered else None
        scene = self._segment(index, time_s, local_s, transition)
        bed = Playing(("bed",), self.unbroken, time_s) if self.unbroken else None
        if isinstance(transition, spec.FadeSpec) and (progress := transition_progress(transition, local_s)) is not None:
            before = (index - 1) % len(schedule.roots)
            outgoing = self._segment(before, time_s, schedule.durations_s[before] + local_s, schedule.entrance(before))
            return _Active(scene, bed, outgoing, progress)
        return _Active(scene, bed)

    def _segment(
        self, index: int, time_s: Fraction, local_s: Fraction, entrance: spec.FadeSpec | spec.MorphSpec | None
    ) -> Playing:
        # Keys do not loop with the sequence, so under them each lap has a history of its own.
        zero_s = time_s - local_s if self._keys[index].keys else Fraction(0)
        player = self._kept_player(index, zero_s, morphs=isinstance(entrance, spec.MorphSpec))
        return Playing(("segments", index, "scene"), player, local_s)

    def _finish(self, scene: Playing, time_s: Fraction) -> Finish | None:
        overall, seed = None, scene.player.seed
        if self.schedule and self.schedule.spec.finish:
            overall, seed = self.schedule.spec.finish, first_seed(self.schedule.spec.seed, self._seed)
        finish = scene.player.finish(scene.local_s, overall)
        if finish is None or not (finish.grain or finish.dither):
            return None
        return Finish(
            finish.grain, finish.dither, seed, math.floor(time_s * _GRAIN_STEPS_HZ) if finish.animate else None
        )
