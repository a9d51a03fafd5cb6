"""Deals a batch's variants among shards, from the job and its scenes' lengths alone, so that every shard agrees."""

import heapq
import logging
import math
from collections.abc import Sequence

from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.delivery.formats import parse_output
from render_farm.delivery.sequence import Sequence as FrameSequence
from render_farm.farm.batch.variant import Variant
from render_farm.farm.shard import Shard

# What a frame costs whatever its size, as pixels.
_FRAME_OVERHEAD_PX = 100_000


def deal(variants: Sequence[Variant], shard: Shard) -> dict[int, Shard | None]:
    """The variants that `shard` makes, each with the part of its frames if that is not all of them.

    The costliest goes first, to the shard that has least. One that is more than a fair share, and whose outputs are all
    sequences, is split: its frames need no joining.
    """
    costs = {variant.number: _cost(variant) for variant in variants}
    fair = sum(cost for cost, _ in costs.values()) / shard.of
    lots: list[tuple[int, int]] = []
    dealt: dict[int, Shard | None] = {}
    for number, (cost, splittable_frames) in costs.items():
        if cost > fair and splittable_frames >= shard.of:
            dealt[number] = shard
        else:
            lots.append((-cost, number))
    loads = [(0, number) for number in range(1, min(shard.of, len(lots)) + 1)]
    for negated, number in sorted(lots):
        load, lightest = loads[0]
        heapq.heapreplace(loads, (load - negated, lightest))
        if lightest == shard.number:
            dealt[number] = None
            if -negated > 2 * fair and len(variants) >= shard.of:
                logging.getLogger(__name__).info("variant %d outweighs a shard: `render --shard` can split it", number)
    return dict(sorted(dealt.items()))


def part_of(clip: Clip, part: Shard | None) -> Clip:
    """Neighbouring frames, so that the parts' claims on the sequence do not overlap."""
    if not part:
        return clip
    count = len(clip.frames)
    return Clip(clip.frames[count * (part.number - 1) // part.of : count * part.number // part.of], clip.fps)


def _cost(variant: Variant) -> tuple[int, int]:
    """In pixels. Also the count of its frames, if they can be split."""
    try:
        settings = variant.settings
        delivery = settings.delivery(variant.folder)
        picture, fps = settings.picture(delivery), settings.fps or delivery.destination.fps
        clip = Clip.select(
            variant.duration_s, fps=fps, duration=settings.duration, frames=settings.frames, at=settings.at
        )
        outputs = [parse_output(pattern.filled(lambda field: "x")) for pattern in variant.patterns]
        is_sequence = [FrameSequence.parse(path) is not None for _, path in outputs]
    except InputError:
        return 1, 0  # Its preflight will say why.
    frame_count = len(clip.frames) if any(is_sequence) or any(format.is_video for format, _ in outputs) else 1
    moments = len(picture.sample_times(clip.offset_s))
    return frame_count * moments * (math.prod(picture.size) + _FRAME_OVERHEAD_PX), frame_count * all(is_sequence)
