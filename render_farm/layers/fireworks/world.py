"""The sky that all shells of a show share, and the addresses of their random numbers."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.core.picture import Size
from render_farm.exact.hashes import pcg3d, uniform3
from render_farm.exact.maths import Real

GRAVITY = 3.6

Point = tuple[float, float]


class Purpose(IntEnum):
    """What a random number is for. The values decide every picture: add new ones at the end."""

    WIND = auto()
    AMBIENT_SHELL = auto()
    AMBIENT_PLAN = auto()
    AMBIENT_APEX = auto()
    CUE = auto()
    CUE_PLAN = auto()
    SHELL = auto()
    BURST = auto()
    STARS = auto()
    OUTLINE = auto()
    ASH = auto()
    SMOKE = auto()
    FLASH = auto()
    SEEKERS = auto()
    SPLIT = auto()
    GLITTER = auto()
    DUST = auto()
    FLICKER = auto()
    SHORE = auto()


def draws(seed: int, stream: Purpose, kinds: int, count: int) -> F64:
    """(kinds, count) numbers in [0, 1). A column is the same whatever `count` is."""
    triples = -(-kinds // 3)
    addresses = (np.arange(triples)[:, None] << 8) + stream.value
    return uniform3(seed, np.arange(count), addresses).swapaxes(0, 1).reshape(3 * triples, count)[:kinds]


def scalar_draws(seed: int, stream: Purpose, kinds: int) -> list[float]:
    numbers: list[float] = draws(seed, stream, kinds, 1)[:, 0].tolist()
    return numbers


def child_seed(seed: int, stream: Purpose, index: int) -> int:
    return int(pcg3d(seed, index, stream.value)[0])


def between(span: tuple[float, float], unit: Real) -> Real:
    return span[0] + (span[1] - span[0]) * unit


class Tier(NamedTuple):
    capacity: int
    ash_per_s: float
    garnish_share: float  # Of a glyph's seekers.
    count_column: int  # In `Recipe.counts`.
    dust_per_star: int = 0


TIERS = {
    "low": Tier(1280, 60, 0.15, 0),
    "mid": Tier(2560, 120, 0.25, 1),
    "high": Tier(4096, 180, 0.35, 2),
    "film": Tier(4096, 180, 0.35, 2, dust_per_star=20),
}


@dataclass(frozen=True)
class World:
    aspect: float
    wind: tuple[float, float]
    tier: Tier

    @classmethod
    def of(cls, seed: int, size: Size, quality: str) -> "World":
        across, down, across_sign, down_sign = scalar_draws(seed, Purpose.WIND, 4)
        wind_x = between((0.02, 0.05), across) * (1 if across_sign < 0.5 else -1)
        wind_y = between((0.01, 0.02), down) * (1 if down_sign < 0.5 else -1)
        return cls(size.width / size.height, (wind_x, wind_y), TIERS[quality])

    @property
    def unit(self) -> float:
        """The frame's shorter side. Bursts are measured in it, so that they keep their shape in portrait."""
        return min(1.0, self.aspect)
