"""What the device needs to know to work out an emitter's particles at any tick."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.drawing.records import record
from render_farm.exact.hashes import digest

if TYPE_CHECKING:
    from render_farm.drawing.space import Style

TICKS_PER_S = 60
TICK_S = float(np.float32(1 / TICKS_PER_S))
MAX_LIFETIME_S = 600
MAX_WAVES = 18
WARP_STEPS = 5
# Where many thousands of instances pile up, an even sample of a batch larger than this is drawn in its stead.
LARGE_BATCH = 1024

# What each stream of a particle's hash is for. EDDIES and FLICKER are drawn by wave or by beat instead.
MOTION, BODY, PLACE, EXTRA, EDDIES, FLICKER, LOOK, SWAY = range(8)

# Spans are (min, max), and `flare` is a sine and a cosine.
EMITTER = record(
    **dict.fromkeys(("offset", "extent", "right", "up", "axis", "gravity"), "3f4"),
    **dict.fromkeys(("vortex_at", "vortex_axis", "attractor_at", "settle_sweep"), "3f4"),
    **dict.fromkeys(("lifetime", "speed", "size", "spin", "angle", "flare"), "2f4"),
    **dict.fromkeys(
        ("least_cosine", "is_ring", "twist_turns", "disc_radius", "ball_radius", "inherit", "head_start_s"), "f4"
    ),
    **dict.fromkeys(("kept_by_drag", "flutter", "vortex_core", "vortex_strength", "vortex_pull"), "f4"),
    **dict.fromkeys(("attractor_core", "attractor_strength"), "f4"),
    **dict.fromkeys(("floor_height", "clearance", "restitution", "kept_by_friction"), "f4"),
    **dict.fromkeys(("settle_at_s", "settles_per_s", "swirl_turns", "stretch_s", "ink_share"), "f4"),
    ink_spacing="2f4",  # Between the places on the ink, in shares of the frame.
    **dict.fromkeys(
        ("seed", "ink_count", "ink_run", "starts_on_ink", "takes_ink_colour", "past_points", "ticks_per_point"), "u4"
    ),
    **{
        f"{field}_{part}{wave}": kind
        for field in ("turbulence", "warp")
        for wave in range(MAX_WAVES)
        for part, kind in (("number", "3f4"), ("push", "3f4"), ("clock", "2u4"))
    },
)

# The effect at one tick, and the `step` that took it there.
# The ink lies on the plane `corner + x * right + y * down`, for shares of the frame.
POSE = record(origin="3f4", first_born="u4", step="3f4", corner="3f4", right="3f4", down="3f4")
INK_POINT = record(place="2f4", colour="2u4")  # Four float16s.


@functools.cache
def ages_s() -> F32:
    """A particle's age after each number of ticks, as float32 sums it. It lives while this is under its lifetime."""
    ages: F32 = np.append(np.float32(0), np.full(36 * 1024 - 1, TICK_S, np.float32).cumsum())
    return ages


def slot_bytes(past_points: int) -> int:
    """What the device keeps of a particle: two vectors, and for a ribbon a ring of its past points."""
    return 16 * (2 + past_points + bool(past_points))


class Forces(NamedTuple):
    """Which there are, besides gravity and drag."""

    waves: int = 0
    has_vortex: bool = False
    has_attractor: bool = False
    has_flutter: bool = False
    has_bounce: bool = False


@dataclass(frozen=True, eq=False)
class Emission:
    """One run of one emitter. It is compared by identity: while it stays the same, the device keeps its particles."""

    emitter: Array  # An EMITTER.
    poses: Callable[[Array], Array]  # A POSE for each of some ticks, with no `first_born`.
    slots: int  # About the most that `ParticleBatch.births` will ever span.
    forces: Forces
    warp_waves: int = 0
    ink: Array | None = None  # INK_POINTs, which particles take in turn.
    settles: bool = False

    @functools.cached_property
    def is_still(self) -> bool:
        """Its particles stay as they are born."""
        drives = ("speed", "gravity", "spin", "inherit")
        return not (any(self.forces) or any(self.emitter[name].any() for name in drives))

    @functools.cached_property
    def digest(self) -> bytes:
        """Of what moves its particles, but not of the ink, which depends on the frame's size."""
        names = [name for name in EMITTER.names or () if not name.startswith(("ink_", "settle_"))]
        return digest(self.emitter[name] for name in names).encode()


@dataclass(frozen=True)
class ParticleBatch:
    """An emission at one moment, `lead` of the way from `tick` to the next."""

    style: "Style"
    emission: Emission
    tick: int
    lead: float
    # The index of the first particle born in each of the last ticks, and then of the next to be born. Indices count
    # from the run's start. Those that are alive are all among these.
    births: Array
    live: int
    pose: Array  # The POSE of the moment.
    carried: Array  # (2, 3): a position and a velocity that are added to each particle's.

    @property
    def count(self) -> int:
        """Of instances: each piece of a ribbon is one."""
        return self.live * max(int(self.emission.emitter["past_points"]), 1)

    @property
    def is_large(self) -> bool:
        return self.count > LARGE_BATCH

    @property
    def first_tick(self) -> int:
        """The tick in whose step the first of `births` came."""
        return self.tick - len(self.births) + 1
