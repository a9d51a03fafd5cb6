"""Which scene of a sequence plays when, with which seed, and how it takes over from the one before."""

import bisect
import itertools
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from render_farm.exact.easing import eased
from render_farm.layers.saver.model.paths import signature
from render_farm.layers.saver.model.spec import FadeSpec, MorphSpec, SequenceSpec
from render_farm.layers.saver.model.timeline import seconds
from render_farm.layers.saver.model.values import Json

_BED_SEED_OFFSET = 24


def is_sequence(document: Json) -> bool:
    return document.get("format") == "idle-sequence"


def scenes_of(document: Json) -> list[Json]:
    """The scene itself, or a valid sequence's segments and bed."""
    if not is_sequence(document):
        return [document]
    return [segment["scene"] for segment in document["segments"]] + ([document["bed"]] if "bed" in document else [])


def with_scenes(document: Json, change: Callable[[Json], Json]) -> Json:
    """The document with each of `scenes_of` changed."""
    if not is_sequence(document):
        return change(document)
    segments = [segment | {"scene": change(segment["scene"])} for segment in document["segments"]]
    return document | {"segments": segments} | ({"bed": change(document["bed"])} if "bed" in document else {})


def own_seed(document: Json) -> int | None:
    """The first seed that a valid document states."""
    stated = [holder["seed"] for holder in (document, *scenes_of(document)) if "seed" in holder]
    return first_seed(stated[0]) if stated else None


def reseeded(document: Json, seed: int) -> Json:
    """The document under a seed that beats its own, and those of its segments and bed."""
    if own_seed(document) in (None, first_seed(seed)):
        return document
    return with_scenes(document, lambda scene: {name: scene[name] for name in scene if name != "seed"}) | {"seed": seed}


def first_seed(*candidates: float | None) -> int:
    """The first seed that is given, as the random stream takes it."""
    return int(next(seed for seed in candidates if seed is not None)) % (1 << 32) or 1


def transition_progress(transition: FadeSpec | MorphSpec, local_s: Fraction) -> float | None:
    """A transition plays over the start of the segment that it leads into. None once it is over."""
    share = local_s / seconds(transition.dur)
    return eased("smooth", float(share)) if share < 1 else None


class SequencePosition(NamedTuple):
    segment: int
    local_s: Fraction
    is_entered: bool  # From another segment, which the very first is not.


class Schedule:
    """The timing of a valid sequence."""

    def __init__(self, document: Json) -> None:
        self.spec = SequenceSpec.model_validate(document)
        segments = self.spec.segments
        self.durations_s = [seconds(segment.duration or 0) for segment in segments]
        *self.starts_s, self.length_s = itertools.accumulate(self.durations_s, initial=Fraction(0))
        # Each segment's first in its chain of morphs.
        self.roots = [0]
        for index, (before, after) in enumerate(itertools.pairwise(segments), 1):
            morphs = isinstance(before.transition, MorphSpec) and signature(before.scene) == signature(after.scene)
            self.roots.append(self.roots[-1] if morphs else index)

    def entrance(self, index: int) -> FadeSpec | MorphSpec | None:
        """The transition that plays at the start of a segment. For the first, it is the loop's."""
        transition = self.spec.segments[index - 1].transition
        if index == 0 and not (self.spec.loop and len(self.roots) > 1):
            return None
        if isinstance(transition, MorphSpec):
            chained = self.roots[index] < index if index else self.spec.wrap_morph and not any(self.roots)
            return transition if chained else None
        return transition if isinstance(transition, FadeSpec) else None

    def locate(self, time_s: Fraction, *, seamless: bool = False) -> SequencePosition:
        """What plays at a time. A `seamless` loop opens its first lap as it does every other."""
        lap, lap_s = divmod(time_s, self.length_s) if self.spec.loop else (0, time_s)
        index = bisect.bisect_right(self.starts_s, lap_s) - 1
        return SequencePosition(index, lap_s - self.starts_s[index], bool(index or lap or seamless))

    def segment_seed(self, index: int, job_seed: int) -> int:
        root = self.roots[index]
        return self._seed(self.spec.segments[root].scene, root, job_seed)

    def bed_seed(self, job_seed: int) -> int:
        return self._seed(self.spec.bed or {}, _BED_SEED_OFFSET, job_seed)

    def _seed(self, scene: Json, offset: int, job_seed: int) -> int:
        return first_seed(scene.get("seed"), None if self.spec.seed is None else self.spec.seed + offset, job_seed)
