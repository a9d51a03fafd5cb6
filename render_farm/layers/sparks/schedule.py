"""The runs of one effect: when they start, which ranges of the pool they hold, and what they add up to."""

import copy
import math
from dataclasses import dataclass, field
from typing import Any

from render_farm.exact.hashes import GOLDEN_RATIO_32, digest
from render_farm.layers.sparks.curves import Spline
from render_farm.layers.sparks.forecast import forecast
from render_farm.layers.sparks.model.effect import ParticleEffect, life_ticks
from render_farm.layers.sparks.model.values import to_ticks
from render_farm.layers.sparks.pool import NO_SPAN, Pool, Span
from render_farm.layers.sparks.source import Source

# Odd constants that set apart the seeds of an effect's runs, and of a run's emitters.
_RUN_STRIDE = GOLDEN_RATIO_32
_EMITTER_STRIDE = 0x85EBCA6B


@dataclass
class Run:
    """One start of an effect. It lasts until the last of its sources has finished."""

    seed: int
    start_tick: int
    sources: list[Source] = field(default_factory=list)


class EffectSchedule:
    """Starts one effect on time, and keeps its runs and the totals that outlive them."""

    def __init__(self, effect: ParticleEffect, layer_seed: int) -> None:
        self.effect, self.path = effect, Spline(effect.origin)
        self.runs: list[Run] = []
        self.starts = self.short_starts = 0
        self._past_requested = self._past_granted = 0
        self._seed = layer_seed ^ (int(digest([effect.name.encode()])[:8], 16) if effect.salt is None else effect.salt)
        self._removal_tick = to_ticks(effect.remove_after) if effect.remove_after else math.inf
        self._next_start: float = to_ticks(effect.start)
        # In a seek, the ranges of the sources that were forecast, each with the tick in which it is freed.
        self._loans: list[tuple[int, Span]] = []

    def __deepcopy__(self, memo: dict[int, Any]) -> "EffectSchedule":
        """Only the runs change in place."""
        twin = copy.copy(self)
        twin.runs = copy.deepcopy(self.runs, memo)
        return twin

    @property
    def sources(self) -> list[Source]:
        return [source for run in self.runs for source in run.sources]

    @property
    def requested(self) -> int:
        return self._past_requested + sum(source.requested for source in self.sources)

    @property
    def granted(self) -> int:
        return self._past_granted + sum(source.granted for source in self.sources)

    @property
    def next_event(self) -> float:
        """The tick of its next start, or of the next return of a range. It may be infinite."""
        return min([self._next_start, *(tick for tick, _ in self._loans)])

    def start_if_due(self, tick: int, pool: Pool, ticks_unseen: int) -> None:
        """Nobody looks for `ticks_unseen` ticks, so a source that will be over by then is forecast and not run."""
        effect = self.effect
        if tick != self._next_start:
            return
        if effect.overlap or not (self.runs or self._loans):
            run = Run(self._seed ^ (self.starts * effect.reseed * _RUN_STRIDE & 0xFFFFFFFF), tick)
            # With no room at all an emitter still runs, so that what it asks for is counted as refused.
            spans = [pool.reserve(emitter.max_particles) or NO_SPAN for emitter in effect.emitters]
            for ordinal, (emitter, span) in enumerate(zip(effect.emitters, spans, strict=True)):
                seed, stop_tick = run.seed ^ (ordinal * _EMITTER_STRIDE & 0xFFFFFFFF), effect.stop_tick(emitter)
                is_unseen = stop_tick + life_ticks(emitter) < ticks_unseen
                if is_unseen and (end := forecast(emitter, seed, span.size, int(stop_tick))):
                    self._loans = [*self._loans, (tick + int(min(end.last_tick, self._removal_tick)), span)]
                    self._past_requested += end.requested
                    self._past_granted += end.granted
                else:
                    run.sources.append(Source(emitter, seed, span, stop_tick, ordinal))
            if run.sources:
                self.runs.append(run)
            self.starts += 1
            self.short_starts += sum(span.size for span in spans) < effect.share
        self._next_start = tick + to_ticks(effect.every) if effect.every and self.starts != effect.times else math.inf

    def step(self, tick: int, pool: Pool) -> None:
        if self._loans:
            for due, span in self._loans:
                if due == tick:
                    pool.release(span)
            self._loans = [loan for loan in self._loans if loan[0] > tick]
        has_finished = False
        for source in self.sources:
            if source.tick >= self._removal_tick:
                source.remove()
            else:
                source.step()
            if source.is_finished:
                has_finished = True
                self._past_requested += source.requested
                self._past_granted += source.granted
                pool.release(source.span)
        if has_finished:
            for run in self.runs:
                run.sources = [source for source in run.sources if not source.is_finished]
            self.runs = [run for run in self.runs if run.sources]

    def describe(self) -> dict[str, Any]:
        sources = self.sources
        return {
            "name": self.effect.name,
            "live": sum(source.live for source in sources),
            "share": self.effect.share,
            "refused": self.requested - self.granted,
            "requested": self.requested,
            "granted": self.granted,
            "reserved": sum(source.span.size for source in sources),
            "emitting": any(source.is_emitting for source in sources),
            "runs": len(self.runs),
            "short_starts": self.short_starts,
        }
