"""One scene on its own clock: a whole document, a sequence's bed, or a segment with the morph that leads into it."""

from fractions import Fraction
from typing import NamedTuple

from render_farm.drawing.paint.painting import GHOST_TICK_HZ, DrawList, Ghosted
from render_farm.drawing.paint.shapes import Shapes
from render_farm.layers.saver.backgrounds import background_at
from render_farm.layers.saver.model.mixing import mix_scenes
from render_farm.layers.saver.model.paint_keys import PaintKeys
from render_farm.layers.saver.model.paths import words_of
from render_farm.layers.saver.model.sequence import transition_progress
from render_farm.layers.saver.model.spec import FinishSpec, MorphSpec
from render_farm.layers.saver.model.values import Json
from render_farm.layers.saver.painter import FormerWords, RenderSetup
from render_farm.layers.saver.resolver import ResolvedScene, SceneResolver, read_layer
from render_farm.scene.keyframes import Animation


class LeadIn(NamedTuple):
    """The morph that a segment opens with."""

    morph: MorphSpec
    animation: Animation  # Of the segment before,
    duration_s: Fraction  # whose clock runs on from here.


class OuterKeys(NamedTuple):
    """The keys of the TOML layer that holds the scene."""

    keys: PaintKeys
    zero_s: Fraction = Fraction(0)  # The time on their clock at which the scene's starts.


class ScenePlayer:
    """Times are on the scene's own clock."""

    def __init__(
        self, animation: Animation, seed: int, setup: RenderSetup, outer: OuterKeys, lead_in: LeadIn | None = None
    ) -> None:
        self.animation, self.seed, self.setup, self.outer = animation, seed, setup, outer
        self._lead_in = lead_in
        self._resolver = SceneResolver(seed, setup)
        self._resolved: tuple[Fraction, ResolvedScene, dict[int, FormerWords]] | None = None
        animations = [animation, lead_in.animation] if lead_in else [animation]
        keyed = outer.keys.keys.get(("ghosting",), [])
        self._most_ghosting = max([*map(_most_ghosting, animations), *(key.value for key in keyed)])

    def moment(self, time_s: Fraction) -> ResolvedScene:
        return self._resolve(time_s)[0]

    def batches(self, time_s: Fraction) -> list[Shapes]:
        (moment, former), time_ms = self._resolve(time_s), float(time_s * 1000)
        return [painter.shapes(time_ms, former.get(index)) for index, painter in enumerate(moment.painters)]

    def picture(self, time_s: Fraction) -> DrawList | Ghosted:
        if not self._most_ghosting:
            return self._draw_list(time_s)
        return Ghosted(
            lambda tick: self._draw_list(Fraction(tick, GHOST_TICK_HZ)), self._most_ghosting, time_s, key=self
        )

    def finish(self, time_s: Fraction, instead: FinishSpec | None = None) -> FinishSpec | None:
        """The scene's own finish, or a sequence's `instead`, under the layer's keys.

        As in the format, a morph mixes the finish only of a scene that has a timeline.
        """
        if self.animation.tracks and not instead:
            return self.moment(time_s).spec.finish
        written = instead.model_dump() if instead else self.animation.base.get("finish", {})
        return FinishSpec.model_validate(self._keyed({"finish": written}, time_s)["finish"])

    def _keyed(self, document: Json, time_s: Fraction) -> Json:
        return self.outer.keys.applied(document, self.outer.zero_s + time_s)

    def _draw_list(self, time_s: Fraction) -> DrawList:
        _, spec, viewport, _ = self.moment(time_s)
        background = None
        if self.setup.has_background:
            time_ms = float(time_s * 1000)
            background = background_at(spec.background, time_ms, viewport, self.seed, self.setup.field_blocks)
        return DrawList(background, self.batches(time_s), persistence=spec.ghosting)

    def _resolve(self, time_s: Fraction) -> tuple[ResolvedScene, dict[int, FormerWords]]:
        if self._resolved is None or self._resolved[0] != time_s:
            document, former = self.animation.at(time_s), {}
            if (lead_in := self._lead_in) and (progress := transition_progress(lead_in.morph, time_s)) is not None:
                before = lead_in.animation.at(lead_in.duration_s + time_s)
                document = self._keyed(mix_scenes(before, document, progress), time_s)
                former = _former_words(self._keyed(before, time_s), document, lead_in.morph, progress)
            else:
                document = self._keyed(document, time_s)
            self._resolved = time_s, self._resolver.moment(document), former
        return self._resolved[1:]


def _most_ghosting(animation: Animation) -> float:
    track = animation.tracks.get(("ghosting",))
    return float(max([animation.base.get("ghosting", 0), *(key.value for key in (track.keys if track else ()))]))


def _former_words(before: Json, mixed: Json, morph: MorphSpec, progress: float) -> dict[int, FormerWords]:
    if morph.text == "step":
        return {}
    shares = (1 - progress, progress)
    if morph.text == "dip":
        shares = max(0, 1 - 2 * progress), max(0, 2 * progress - 1)
    former = {}
    for index, (old, new) in enumerate(zip(before["layers"], mixed["layers"], strict=False)):
        old_words, new_words = words_of(old), words_of(new)
        if old_words.keys() == new_words.keys() and old_words != new_words:
            former[index] = FormerWords(read_layer(new | {"sprite": new["sprite"] | old_words}).sprite, *shares)
    return former
