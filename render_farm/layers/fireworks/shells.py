"""What is asked of a shell, and what a look makes of that before anything is drawn."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from render_farm.core.arrays import F64
from render_farm.layers.fireworks.model.cues import ShellCue
from render_farm.layers.fireworks.palette import Oklab
from render_farm.layers.fireworks.world import Point, World

GLYPH_RADIUS = 0.14


@dataclass(frozen=True, eq=False)
class Targets:
    """Where a glyph's sparks go, in screen heights."""

    places: F64  # (2, n)
    hues: F64 | None  # (3, n) in Oklab, where the picture has its own colours.
    spacing: float | None  # Between neighbours. None for places that the scene lists.


@dataclass(frozen=True, eq=False)
class ShellRequest:
    """What the scheduler or a cue asks for. Places are fractions of the frame."""

    seed: int
    kind: str
    apex: Point
    hues: tuple[Oklab, ...]
    start: Point | None = None
    climb_s: float | None = None
    launch_to_break_s: float | None = None
    scale: float = 1.0
    depth: float = 0.0
    intensity: str = "ambient"
    is_silver: bool = False
    outlines: tuple[F64, ...] = ()  # Of a `shape`, y up and of radius 1.
    targets: Targets | None = None
    cue: int | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Shell:
    order: ShellRequest
    flight_s: float  # From the launch to the break.
    climb_s: float
    afterglow_s: float  # Nothing of it lasts longer than this after the break, or after a glyph's release.
    star_count: int
    refused: int = 0
    break_s: float = 0.0
    hold_s: float = 0.0  # How long a glyph keeps its form.

    @property
    def launch_s(self) -> float:
        return self.break_s - self.flight_s

    @property
    def end_s(self) -> float:
        return self.break_s + self.hold_s + self.afterglow_s


S = TypeVar("S", bound=Shell)


class Launch(NamedTuple, Generic[S]):
    """An ambient launch. `shell` is None where the pool had no room for it at all."""

    launch_s: float
    shell: S | None
    refused: int


class Planner(Protocol[S]):
    """What cues, the ambient scheduler and loops need of a look."""

    world: World
    ambient_mix: Mapping[str, float]
    finale_mix: Mapping[str, float]
    finale_height: float  # Of the sky that a finale fills, as a share of the frame's.
    lowest_apex_y: float  # For the shells of a group.
    longest_ambient_s: float  # From a launch to the last trace of it.
    most_at_once: int
    crowding_rule: str  # How `weight` counts, in words.

    def plan(self, order: ShellRequest) -> S:
        """The shell, breaking at time 0."""

    def targets(self, cue: ShellCue, apex: Point) -> Targets | None:
        """None where a glyph's picture has no light to show."""

    def largest_ambient_scale(self, kind: str) -> float: ...

    def granted(self, ambient: Iterable[S]) -> Iterator[Launch[S]]: ...

    def weight(self, shell: S) -> int:
        """How many of `most_at_once` a cued shell takes."""
