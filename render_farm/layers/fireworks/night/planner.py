"""Plans shells for the night look."""

import functools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from render_farm.drawing.artwork.stipple import Stipple
from render_farm.layers.fireworks.glyphs import glyph_targets, ink_of
from render_farm.layers.fireworks.model.cues import ShellCue
from render_farm.layers.fireworks.model.layer import FireworksLayer
from render_farm.layers.fireworks.model.shell_design import ShellDesign
from render_farm.layers.fireworks.night.site import Site
from render_farm.layers.fireworks.shells import Launch, Shell, ShellRequest, Targets
from render_farm.layers.fireworks.world import Point, Purpose, World, between, scalar_draws

SMOKE_LIFE_S = 13.0
LONGEST_BURN = 1.25  # Times the usual one.
LONGEST_SPARK = 2.3
GLYPH_FALL_S = 1.5
DEPTH_M = 330.0

_GLYPH_SPARKS = {"low": 16_000, "mid": 26_000, "high": 40_000, "film": 40_000}
_STARS_PER_WEIGHT = 1000
_FEATURE_SCALE = 1.25
_LONGEST_CLIMB_S = 5.0


@dataclass(frozen=True, eq=False, kw_only=True)
class NightShell(Shell):
    design: ShellDesign | None  # None for a glyph.
    z_m: float
    radius_m: float


@functools.lru_cache(maxsize=32)
def _stipple(count: int, cue: ShellCue, box_aspect: float) -> Stipple | None:
    from render_farm.drawing.artwork.ink import ink_points

    ink = ink_of(cue, box_aspect)
    points = ink_points(ink, count, edge_weight=1.2)
    if not points.places.size:
        return None
    return Stipple(points.places, points.spacing, points.colours_rec709 if ink.has_colours else None, ink.box)


def glow_s(design: ShellDesign) -> float:
    """From the break until its last spark is out."""
    longest = burnt_s = 0.0
    for layer in design.stars:
        burnt_s = burnt_s * layer.split + layer.over + layer.burn * LONGEST_BURN
        longest = max(longest, burnt_s + (layer.tail.length * LONGEST_SPARK if layer.tail else 0))
    return longest


class NightPlanner:
    ambient_mix: Mapping[str, float] = {
        "peony": 0.24,
        "pistil": 0.2,
        "chrysanthemum": 0.16,
        "changing": 0.1,
        "brocade": 0.08,
        "willow": 0.06,
        "crossette": 0.06,
        "glitter": 0.05,
        "crackle": 0.05,
    }
    finale_mix: Mapping[str, float] = {
        "peony": 0.32,
        "pistil": 0.22,
        "chrysanthemum": 0.2,
        "crackle": 0.08,
        "brocade": 0.08,
        "glitter": 0.05,
        "crossette": 0.05,
    }
    most_at_once = 800
    crowding_rule = f"a shell counts until its smoke is gone, and once for each {_STARS_PER_WEIGHT} of its stars"

    def __init__(self, layer: FireworksLayer, world: World) -> None:
        self.world, self._layer = world, layer
        speed = layer.wind if layer.wind is not None else math.copysign(3.0, world.wind[0])
        self.site = Site(world.aspect, layer.horizon_y, (speed, 0.0, 0.2 * abs(speed)))
        self.lowest_apex_y = self.site.horizon - 0.15 * world.unit
        self.finale_height = 0.5 * min(self.site.horizon, 1.0)
        self._designs = layer.designs
        self._smoke_s = SMOKE_LIFE_S if layer.has_smoke else 0.0
        self._afterglows_s = {name: glow_s(design) + self._smoke_s for name, design in self._designs.items()}
        ambient = {*self.ambient_mix, *layer.ambient_shells} & self._designs.keys()
        self.longest_ambient_s = _LONGEST_CLIMB_S + max(self._afterglows_s[name] for name in ambient) + 0.5

    def plan(self, order: ShellRequest) -> NightShell:
        size, away, pace = scalar_draws(order.seed, Purpose.SHELL, 3)
        design = self._designs.get(order.kind)
        if order.cue is None:
            order = replace(order, apex=(order.apex[0], self._ambient_y(order.apex[1], design)))
        is_scattered = design is not None and design.launch == "shell"
        z_m = order.depth * DEPTH_M + (between((-25, 25), away) if is_scattered else 0.0)
        height_m = max(self.site.horizon - order.apex[1], 0.0) * self.site.height_m
        climb_s = min((0.9 + math.sqrt(height_m) / 9) * between((0.93, 1.07), pace), _LONGEST_CLIMB_S)
        flight_s = (order.launch_to_break_s or order.climb_s or climb_s) if not design or is_scattered else 0.0
        scale = order.scale * (_FEATURE_SCALE if order.intensity == "feature" else between((0.82, 1.1), size))
        return NightShell(
            order=order,
            flight_s=flight_s,
            climb_s=flight_s,
            afterglow_s=self._afterglows_s.get(order.kind, GLYPH_FALL_S + 1.5 + self._smoke_s),
            star_count=sum(design.counts) if design else 0,
            design=design,
            z_m=z_m,
            radius_m=(design.radius if design else 50.0) * (scale if is_scattered else order.scale),
        )

    def _ambient_y(self, y: float, design: ShellDesign | None) -> float:
        """The scheduler's zones are for small bursts that fall fast. These would leave the frame there."""
        if design and design.launch == "ground":
            return max(y, self.site.horizon - 0.4 * self.world.unit)
        return min(max(y, 0.16 * self.world.unit), self.lowest_apex_y)

    def targets(self, cue: ShellCue, apex: Point) -> Targets | None:
        return glyph_targets(cue, apex, self.world, functools.partial(_stipple, _GLYPH_SPARKS[self._layer.quality]))

    def largest_ambient_scale(self, kind: str) -> float:
        return math.inf

    def granted(self, ambient: Iterable[NightShell]) -> Iterator[Launch[NightShell]]:
        return (Launch(shell.launch_s, shell, 0) for shell in ambient)

    def weight(self, shell: NightShell) -> int:
        targets = shell.order.targets
        return math.ceil((targets.places.shape[1] if targets else shell.star_count) / _STARS_PER_WEIGHT)
