"""A source of samples, and its place in a mix."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Protocol, Self

import numpy as np

from render_farm.core.arrays import F32
from render_farm.exact.maths import PI, power, sin_cos

SAMPLE_RATE = 48_000


class SoundSource(Protocol):
    """Samples at SAMPLE_RATE, where 1 is full scale. It can be pickled."""

    @property
    def provenance(self) -> dict[str, Any]:
        """All that decides the samples, as JSON values."""

    def blocks(self, first: int) -> Iterator[F32]:
        """Arrays of shape (2, n), from sample `first` on. They need never end."""


@dataclass(frozen=True)
class Sound:
    """A source whose own time 0 falls at `zero_s`. It is heard from `start_s` to `end_s`, where its fades lie."""

    source: SoundSource
    zero_s: Fraction = Fraction(0)
    start_s: Fraction = Fraction(0)
    end_s: Fraction | None = None  # By default, the clip's end.
    gain_db: float = 0.0
    balance: float = 0.0  # -1 leaves only the left channel, and 1 only the right.
    fade_in_s: Fraction = Fraction(0)
    fade_out_s: Fraction = Fraction(0)

    def delayed(self, by_s: Fraction) -> Self:
        end_s = None if self.end_s is None else self.end_s + by_s
        return replace(self, zero_s=self.zero_s + by_s, start_s=self.start_s + by_s, end_s=end_s)

    def within(self, start_s: Fraction, end_s: Fraction | None) -> Self:
        ends_s = [time_s for time_s in (self.end_s, end_s) if time_s is not None]
        return replace(self, start_s=max(self.start_s, start_s), end_s=min(ends_s, default=None))

    @property
    def provenance(self) -> dict[str, Any]:
        return self.source.provenance | {name: str(value) for name, value in vars(self).items() if name != "source"}


def sample_at(time_s: Fraction | float) -> int:
    return round(time_s * SAMPLE_RATE)


def amplitude(level_db: float) -> float:
    return float(power(10.0, level_db / 20))


def panned(samples: F32, pan: float) -> F32:
    """Mono samples as stereo of the same power, from -1 at the left to 1 at the right."""
    right, left = sin_cos((min(max(pan, -1.0), 1.0) + 1) * PI / 4)
    return np.array([[left], [right]], np.float32) * samples


def silence(count: int) -> Iterator[F32]:
    for at in range(0, count, SAMPLE_RATE):
        yield np.zeros((2, min(SAMPLE_RATE, count - at)), np.float32)


def between(blocks: Iterable[F32], first: int, stop: int | None = None) -> Iterator[F32]:
    """The samples from `first` up to `stop`."""
    at = 0
    for block in blocks:
        if (wanted := block[:, max(0, first - at) : None if stop is None else max(0, stop - at)]).size:
            yield wanted
        at += block.shape[1]
        if stop is not None and at >= stop:
            return


def regrouped(blocks: Iterable[F32], size: int) -> Iterator[F32]:
    """The same samples in blocks of `size`, of which only the last may be shorter."""
    held: list[F32] = []
    count = 0
    for block in blocks:
        held.append(block)
        if (count := count + block.shape[1]) >= size:
            joined, count = np.hstack(held), count % size
            whole = joined.shape[1] - count
            yield from (joined[:, at : at + size] for at in range(0, whole, size))
            held = [joined[:, whole:]]
    if count:
        yield np.hstack(held)
