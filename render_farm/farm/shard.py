"""One part of some work that is split among machines by a scheduler of the user's."""

import re
from dataclasses import dataclass

from render_farm.core.errors import InputError


@dataclass(frozen=True)
class Shard:
    """Part `number` of `of`, counted from 1."""

    number: int
    of: int

    def __post_init__(self) -> None:
        if not 1 <= self.number <= self.of:
            raise InputError(f"there is no shard {self}: I in I/N runs from 1 to N")

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    @classmethod
    def parse(cls, text: str) -> "Shard":
        if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())):
            raise InputError(f"shard {text!r} is not I/N, such as 1/4")
        return cls(int(match[1]), int(match[2]))

    @classmethod
    def holding(cls, chunk_index: int, of: int) -> "Shard":
        """Chunks are dealt in turn, so that a costly stretch of the clip is shared too."""
        return cls(chunk_index % of + 1, of)

    def chunk_indices(self, chunk_count: int) -> range:
        return range(self.number - 1, chunk_count, self.of)

    @property
    def suffix(self) -> str:
        """For the names of what it writes."""
        return f"-{self.number}-of-{self.of}"
