"""A shell of the classic look, with everything that is decided before its particles exist."""

from dataclasses import dataclass
from typing import NamedTuple

from render_farm.layers.fireworks.classic.flight import Flight
from render_farm.layers.fireworks.classic.kinds import PHYSICS, Kind
from render_farm.layers.fireworks.shells import GLYPH_RADIUS, Shell

# After the break, or a glyph's release, no particle lasts longer: the last dust of the longest-lived ember.
AFTERGLOW_S = 3.7


class Recipe(NamedTuple):
    counts: tuple[int, int, int]  # At low, mid and high quality.
    radius: tuple[float, float]
    ember_share: float
    puffs: tuple[int, int] = (1, 1)
    is_crisp: bool = False  # Drawn as a figure, so without the irregularity that makes a sphere look natural.


RECIPES: dict[str, Recipe] = {
    "peony": Recipe((120, 200, 320), (0.10, 0.20), 0.15),
    "willow": Recipe((80, 130, 200), (0.14, 0.22), 0.80, puffs=(1, 2)),
    "ring": Recipe((70, 120, 180), (0.12, 0.20), 0.10, puffs=(0, 0)),
    "heart": Recipe((100, 170, 260), (0.13, 0.20), 0.05, is_crisp=True),
    "star": Recipe((95, 160, 240), (0.13, 0.20), 0.05, is_crisp=True),
    "shape": Recipe((100, 170, 260), (0.13, 0.20), 0.05, is_crisp=True),
    "glyph": Recipe((0, 0, 0), (GLYPH_RADIUS, GLYPH_RADIUS), 0.3),
    "chrysanthemum": Recipe((100, 170, 260), (0.15, 0.21), 0.0),
    "palm": Recipe((300, 520, 800), (0.16, 0.22), 0.0),
    "crossette": Recipe((75, 125, 200), (0.13, 0.18), 0.0),
    "glitter": Recipe((320, 560, 880), (0.13, 0.20), 0.0),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassicShell(Shell):
    flight: Flight
    radius: float
    puff_count: int
    ash_count: int


def longest_life_s(kind: Kind) -> float:
    return PHYSICS[kind].life_s[1]
