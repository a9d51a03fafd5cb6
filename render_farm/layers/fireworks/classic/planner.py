"""Plans shells for the classic look."""

import functools
import math
from collections.abc import Iterable, Iterator, Mapping

from render_farm.drawing.artwork.stipple import Stipple, stippled
from render_farm.exact.maths import TAU
from render_farm.layers.fireworks.classic.budget import Budget
from render_farm.layers.fireworks.classic.flight import solve_flight
from render_farm.layers.fireworks.classic.recipes import AFTERGLOW_S, RECIPES, ClassicShell
from render_farm.layers.fireworks.glyphs import artwork_of, glyph_targets, ink_of
from render_farm.layers.fireworks.model.cues import MAX_HANG_S, ShellCue
from render_farm.layers.fireworks.shells import Launch, ShellRequest, Targets
from render_farm.layers.fireworks.world import Point, Purpose, World, between, scalar_draws

_AMBIENT_MIX = {"peony": 0.62, "willow": 0.20, "ring": 0.18}
_FINALE_MIX = {"peony": 0.42, "chrysanthemum": 0.22, "ring": 0.08, "crossette": 0.08, "glitter": 0.08, "willow": 0.12}

# So many of the largest shells still fit one buffer of splats.
MAX_SHELLS_AT_ONCE, MAX_FILM_SHELLS_AT_ONCE = 500, 160
_TARGETS_PER_SHELL = 750
_LARGEST_AMBIENT_RADIUS = 0.2
FEATURE_RADIUS = 0.24
MAX_RADIUS = 0.28


@functools.lru_cache(maxsize=32)
def _stipple(cue: ShellCue, box_aspect: float) -> Stipple | None:
    if cue.svg:
        from render_farm.drawing.artwork.tracing import stippled_ink

        return stippled_ink(ink_of(cue, box_aspect))
    return stippled(artwork_of(cue, box_aspect))


class ClassicPlanner:
    ambient_mix: Mapping[str, float] = _AMBIENT_MIX
    finale_mix: Mapping[str, float] = _FINALE_MIX
    finale_height = 0.34
    lowest_apex_y = 0.9
    longest_ambient_s = AFTERGLOW_S + 1.5
    crowding_rule = f"a glyph counts as one for each {_TARGETS_PER_SHELL} of its points"

    def __init__(self, world: World) -> None:
        self.world = world
        self.most_at_once = MAX_FILM_SHELLS_AT_ONCE if world.tier.dust_per_star else MAX_SHELLS_AT_ONCE

    def plan(self, order: ShellRequest) -> ClassicShell:
        """The shell with all the particles that it asks for, breaking at time 0."""
        world = self.world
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

    def targets(self, cue: ShellCue, apex: Point) -> Targets | None:
        return glyph_targets(cue, apex, self.world, _stipple)

    def largest_ambient_scale(self, kind: str) -> float:
        return _LARGEST_AMBIENT_RADIUS / RECIPES[kind].radius[1]

    def granted(self, ambient: Iterable[ClassicShell]) -> Iterator[Launch[ClassicShell]]:
        budget = Budget(self.world.tier.capacity)
        for shell in ambient:
            granted = budget.grant(shell)
            asked = 2 + shell.puff_count + shell.ash_count + shell.star_count
            yield Launch(shell.launch_s, granted, granted.refused if granted else asked)

    def weight(self, shell: ClassicShell) -> int:
        targets = shell.order.targets
        return math.ceil(targets.places.shape[1] / _TARGETS_PER_SHELL) if targets else 1
