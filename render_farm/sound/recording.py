"""The audio of a file, as a source. FFmpeg is loaded only when it is played."""

import functools
import itertools
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from render_farm.core.arrays import F32
from render_farm.sound.track import SAMPLE_RATE, between, sample_at, silence

if TYPE_CHECKING:
    from render_farm.sound.decoding import OnDamage

_LONGEST_HELD_LAP = 60 * SAMPLE_RATE


class HeldFile(Protocol):
    """A file in memory, as a scene's asset is."""

    @property
    def data(self) -> bytes: ...


@dataclass(frozen=True)
class Recording:
    """From `first_s` to `last_s` of the file's own time. A `speed` changes the pitch too, as on tape."""

    name: str
    digest: str
    file: Path | HeldFile = field(compare=False)
    speed: Fraction = Fraction(1)
    first_s: Fraction = Fraction(0)
    last_s: Fraction | None = None
    loops: bool = False

    @property
    def provenance(self) -> dict[str, Any]:
        played = {name: getattr(self, name) for name in ("speed", "first_s", "last_s", "loops")}
        return {"digest": self.digest} | {name: str(v) for name, v in played.items() if v != getattr(Recording, name)}

    def blocks(self, first: int) -> Iterator[F32]:
        if not self.loops:
            return between(self._lap(), first)
        length = (
            _survey(self, None)[0] if self.last_s is None else (self.last_s - self.first_s) / self.speed * SAMPLE_RATE
        )
        return self._laps(Fraction(length), first) if length >= 1 else iter(())

    def length_up_to(self, stop: int | None, *, warns: bool = True) -> int:
        """How many samples one lap has, counting no further than `stop`. It warns of damage up to there."""
        length, damage = _survey(self, stop)
        if damage and warns:
            lost = f"{sum(length_s for _, length_s in damage):.3f} s that cannot be decoded are left silent"
            logging.getLogger(__name__).warning("%s is damaged at %.3f s: %s", self.name, damage[0][0], lost)
        return length

    def _lap(self, on_damage: "OnDamage" = lambda *_: None) -> Iterator[F32]:
        from render_farm.sound.decoding import decode

        blocks = decode(self.name, self.file if isinstance(self.file, Path) else self.file.data, self.speed, on_damage)
        stop = None if self.last_s is None else sample_at(self.last_s / self.speed)
        return between(blocks, sample_at(self.first_s / self.speed), stop)

    def _laps(self, length: Fraction, first: int) -> Iterator[F32]:
        """Each starts on its own nearest sample, so that they do not drift from a picture that loops with them."""
        held = list(self._lap()) if length <= _LONGEST_HELD_LAP else None
        for lap in itertools.count(first // length):
            start, stop = round(lap * length), round((lap + 1) * length)
            padded = itertools.chain(self._lap() if held is None else held, silence(stop - start))
            yield from between(padded, max(0, first - start), stop - start)


@functools.lru_cache(16)  # A batch asks the same of its music for every row.
def _survey(recording: Recording, stop: int | None) -> tuple[int, list[tuple[float, float]]]:
    damage: list[tuple[float, float]] = []
    blocks = between(recording._lap(lambda *stretch: damage.append(stretch)), 0, stop)
    return sum(block.shape[1] for block in blocks), damage
