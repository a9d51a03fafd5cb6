"""Deals a batch's variants among shards, from the job and its scenes' lengths alone, so that every shard agrees."""

import heapq
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.delivery.formats import parse_output
from render_farm.delivery.sequence import Sequence as FrameSequence
from render_farm.farm.batch.variant import Variant
from render_farm.farm.shard import Shard

# What a frame costs whatever its size, as pixels.
_FRAME_OVERHEAD_PX = 100_000
# A split that needs a run to join it must be worth that: in fair shares, and in seconds of video for each shard.
_JOINED_ABOVE_SHARES, _LEAST_JOINED_PART_S = 1.25, 2


class _Cost(NamedTuple):
    pixels: int
    most_parts: int = 0
    needs_join: bool = False


def deal(variants: Sequence[Variant], shard: Shard) -> dict[int, Shard | None]:
    """The variants that `shard` makes, each with its part if that is not the whole.

    The costliest goes first, to the shard that has least. One that is more than a fair share is split over all.
    """
    costs = {variant.number: _cost(variant) for variant in variants}
    fair = sum(cost.pixels for cost in costs.values()) / shard.of
    lots: list[tuple[int, int]] = []
    dealt: dict[int, Shard | None] = {}
    for number, cost in costs.items():
        if cost.pixels > fair * (_JOINED_ABOVE_SHARES if cost.needs_join else 1) and cost.most_parts >= shard.of:
            dealt[number] = shard
        else:
            lots.append((-cost.pixels, number))
    loads = [(0, number) for number in range(1, min(shard.of, len(lots)) + 1)]
    for negated, number in sorted(lots):
        load, lightest = loads[0]
        heapq.heapreplace(loads, (load - negated, lightest))
        if lightest == shard.number:
            dealt[number] = None
    return dict(sorted(dealt.items()))


def needs_join(outputs: Iterable[Path]) -> bool:
    """Whether a variant is split into chunks, as by `render --shard`. Sequences alone are split by `part_of`."""
    return not all(map(FrameSequence.parse, outputs))


def part_of(clip: Clip, part: Shard | None) -> Clip:
    """Neighbouring frames, so that the parts' claims on the sequence do not overlap."""
    if not part:
        return clip
    count = len(clip.frames)
    return Clip(clip.frames[count * (part.number - 1) // part.of : count * part.number // part.of], clip.fps)


def _cost(variant: Variant) -> _Cost:
    try:
        delivery = (settings := variant.settings).delivery(variant.folder)
        picture, clip = settings.picture(delivery), settings.clip(variant.duration_s, delivery)
        outputs = [parse_output(pattern.filled(lambda field: "x")) for pattern in variant.patterns]
        is_sequence = [FrameSequence.parse(path) is not None for _, path in outputs]
    except InputError:
        return _Cost(1)  # Its preflight will say why.
    frame_count = len(clip.frames) if any(is_sequence) or any(format.is_video for format, _ in outputs) else 1
    moments = len(picture.sample_times(clip.offset_s))
    pixels = frame_count * moments * (math.prod(picture.size) + _FRAME_OVERHEAD_PX)
    if needs_join(path for _, path in outputs):
        return _Cost(pixels, frame_count // math.ceil(_LEAST_JOINED_PART_S * clip.fps), needs_join=True)
    return _Cost(pixels, frame_count)
