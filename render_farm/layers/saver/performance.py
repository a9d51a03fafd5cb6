"""One scene on its own clock: a whole document, a sequence's bed, or a segment with the morph that leads into it."""

from fractions import Fraction
from typing import NamedTuple

from render_farm.drawing.paint.painting import GHOST_TICK_HZ, Coat, Ghosted
from render_farm.drawing.paint.shapes import Shapes
from render_farm.layers.saver.artist import FormerWords, Studio
from render_farm.layers.saver.backgrounds import background_at
from render_farm.layers.saver.model.mixing import mix_scenes
from render_farm.layers.saver.model.paint_keys import PaintKeys
from render_farm.layers.saver.model.sequence import transition_progress
from render_farm.layers.saver.model.spec import FinishSpec, Morph
from render_farm.layers.saver.model.steering import words_of
from render_farm.layers.saver.model.values import Json
from render_farm.layers.saver.troupe import Moment, Troupe, read_layer
from render_farm.scene.keyframes import Animation


class LeadIn(NamedTuple):
    """The morph that a segment opens with."""

    morph: Morph
    animation: Animation  # Of the segment before,
    duration_s: Fraction  # whose clock runs on from here.


class Direction(NamedTuple):
    """The keys of the TOML layer that holds the scene."""

    keys: PaintKeys
    zero_s: Fraction = Fraction(0)  # The time on their clock at which the scene's starts.


class Performance:
    """Times are on the scene's own clock."""

    def __init__(
        self,
        animation: Animation,
        seed: int,
        studio: Studio,
        *,
        has_background: bool,
        lead_in: LeadIn | None = None,
        direction: Direction | None = None,
    ) -> None:
        self.seed = seed
        self._animation, self._lead_in, self._direction = animation, lead_in, direction
        self._studio, self._has_background = studio, has_background
        self._troupe = Troupe(seed, studio)
        self._resolved: tuple[Fraction, Moment, dict[int, FormerWords]] | None = None
        animations = [animation, lead_in.animation] if lead_in else [animation]
        keyed = direction.keys.keys.get(("ghosting",), []) if direction else []
        self._most_ghosting = max([*map(_most_ghosting, animations), *(key.value for key in keyed)])

    def moment(self, time_s: Fraction) -> Moment:
        return self._resolve(time_s)[0]

    def batches(self, time_s: Fraction) -> list[Shapes]:
        (moment, former), time_ms = self._resolve(time_s), float(time_s * 1000)
        return [artist.shapes(time_ms, former.get(index)) for index, artist in enumerate(moment.artists)]

    def picture(self, time_s: Fraction) -> Coat | Ghosted:
        if not self._most_ghosting:
            return self._coat(time_s)
        return Ghosted(lambda tick: self._coat(Fraction(tick, GHOST_TICK_HZ)), self._most_ghosting, time_s, key=self)

    def finish(self, time_s: Fraction, instead: FinishSpec | None = None) -> FinishSpec | None:
        """The scene's own finish, or a sequence's `instead`, under the layer's keys.

        As in the format, a morph mixes the finish only of a scene that has a timeline.
        """
        if self._animation.tracks and not instead:
            return self.moment(time_s).spec.finish
        written = instead.model_dump() if instead else self._animation.base.get("finish", {})
        return FinishSpec.model_validate(self._directed({"finish": written}, time_s)["finish"])

    def _directed(self, document: Json, time_s: Fraction) -> Json:
        direction = self._direction
        return direction.keys.applied(document, direction.zero_s + time_s) if direction else document

    def _coat(self, time_s: Fraction) -> Coat:
        _, spec, viewport, _ = self.moment(time_s)
        background = None
        if self._has_background:
            time_ms = float(time_s * 1000)
            background = background_at(spec.background, time_ms, viewport, self.seed, self._studio.field_blocks)
        return Coat(background, self.batches(time_s), persistence=spec.ghosting)

    def _resolve(self, time_s: Fraction) -> tuple[Moment, dict[int, FormerWords]]:
        if self._resolved is None or self._resolved[0] != time_s:
            document, former = self._animation.at(time_s), {}
            if (lead_in := self._lead_in) and (progress := transition_progress(lead_in.morph, time_s)) is not None:
                before = lead_in.animation.at(lead_in.duration_s + time_s)
                document = self._directed(mix_scenes(before, document, progress), time_s)
                former = _former_words(self._directed(before, time_s), document, lead_in.morph, progress)
            else:
                document = self._directed(document, time_s)
            self._resolved = time_s, self._troupe.moment(document), former
        return self._resolved[1:]


def _most_ghosting(animation: Animation) -> float:
    track = animation.tracks.get(("ghosting",))
    return float(max([animation.base.get("ghosting", 0), *(key.value for key in (track.keys if track else ()))]))


def _former_words(before: Json, mixed: Json, morph: Morph, progress: float) -> dict[int, FormerWords]:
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
