"""A shell of the classic look, with everything that is decided before its particles exist."""

from dataclasses import dataclass
from typing import NamedTuple

from render_farm.exact.maths import TAU
from render_farm.layers.fireworks.classic.flight import Flight, solve_flight
from render_farm.layers.fireworks.classic.kinds import PHYSICS, Kind
from render_farm.layers.fireworks.model.cues import MAX_HANG_S
from render_farm.layers.fireworks.shells import GLYPH_RADIUS, Shell, ShellRequest
from render_farm.layers.fireworks.world import Purpose, World, between, scalar_draws

FEATURE_RADIUS = 0.24
MAX_RADIUS = 0.28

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


def plan_shell(order: ShellRequest, world: World) -> ClassicShell:
    """The shell with all the particles that it asks for, breaking at time 0."""
    lean, sink, hang, wobble, size, puffs = scalar_draws(order.seed, Purpose.SHELL, 6)
    recipe = RECIPES[order.kind]
    near_apex_x = min(max(order.apex[0] + between((-0.04, 0.04), lean), 0.08), 0.92)
    start_x, start_y = order.start or (near_apex_x, between((1.02, 1.08), sink))
    hang_s = MAX_HANG_S if order.intensity == "intro" else between((0.08, MAX_HANG_S), hang)
    climb_s = order.launch_to_break_s - hang_s if order.launch_to_break_s else order.climb_s
    apex = order.apex[0] * world.aspect, order.apex[1]
    flight = solve_flight(
        (start_x * world.aspect, start_y), apex, world.wind, hang_s, climb_s, world.unit, wobble * TAU
    )
    radius = FEATURE_RADIUS if order.intensity == "feature" else between(recipe.radius, size)
    stars = recipe.counts[world.tier.count_column]
    if order.targets:
        stars = round(min(order.targets.places.shape[1], 400) * world.tier.garnish_share)
    return ClassicShell(
        order=order,
        flight=flight,
        flight_s=flight.break_s,
        climb_s=flight.climb_s,
        afterglow_s=AFTERGLOW_S,
        radius=min(radius * order.scale, MAX_RADIUS) * (1 - 0.25 * order.depth) * world.unit,
        puff_count=recipe.puffs[puffs < 0.5],
        ash_count=int(world.tier.ash_per_s * flight.break_s),
        star_count=stars,
    )


def longest_life_s(kind: Kind) -> float:
    return PHYSICS[kind].life_s[1]
