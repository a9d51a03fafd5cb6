"""Stars with the batches that draw them, and the part of those that a moment needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.night import HEADS, LAMP, SMOKE, STAR, TAILS, records
from render_farm.exact.hashes import GOLDEN_RATIO_32
from render_farm.exact.maths import ease, saturate
from render_farm.layers.fireworks.model.shell_design import Tail
from render_farm.layers.fireworks.night.ballistics import coasted, terminal_velocity
from render_farm.layers.fireworks.night.colours import cooled, ember
from render_farm.layers.fireworks.night.patterns import norm
from render_farm.layers.fireworks.night.planner import LONGEST_SPARK, SMOKE_LIFE_S
from render_farm.layers.fireworks.night.site import GRAVITY

STAR_LIGHT = 220.0
STAR_RADIUS_M = 0.62
TAIL_LIGHT_PER_S = 600.0
FLAME_PIECES = 3

# For each kind of spark: its life as a share of the tail's length, how many a star sheds a second, its share of the
# light, and how many stops its sizes span.
_SPARKS = ((0.7, 40, 0.17, 4.0), (LONGEST_SPARK, 26, 0.2, 4.5))
_DUST = (1.55, 270, 0.63, 1.5)
# How many times as many sparks, and as much dust.
QUALITIES = {"low": (0.5, 0.25), "mid": (0.75, 0.5), "high": (1.0, 1.0), "film": (1.5, 26.0)}
_MOST_STAR_SECONDS = 2500.0  # Past this a layer's sparks grow larger, and no more in number.
_FAINT_FROM = 4.0  # With so many times as much, a speck of dust cannot be seen to step from pixel to pixel.
_MOST_SMOKING_STARS, _PUFFS = 110, 18

# When a batch's first and last stars are born, how long the longest burns, and how long what they shed lasts.
_SPAN = np.dtype([(name, "f8") for name in ("first_s", "last_s", "burn_s", "linger_s")])
_SOURCE = np.dtype(
    [(name, "f8", 3) for name in ("origin_m", "velocity", "terminal", "light")]
    + [
        (name, "f8")
        for name in ("drag", "spread", "size_m", "birth_s", "oldest_s", "on_s", "rise_s", "off_s", "fall_s")
    ]
)
_LAYOUTS = {"heads": HEADS, "points": HEADS, "sparks": TAILS, "dust": TAILS, "smoke": SMOKE}


class Paths(NamedTuple):
    """Of a run of stars. Vectors are (3, n), and all else broadcasts to (n,)."""

    origin_m: F64
    velocity: F64
    drag: Any
    birth_s: Any
    life_s: F64
    light: F64
    hold_s: float = 0.0
    gravity: float = GRAVITY
    is_in_turn: bool = False  # They are born evenly and in order, so a moment needs only some of them.


class _Timed(NamedTuple):
    batches: Array
    spans: Array
    in_turn: Array
    owners: Array  # Whose clock each runs on.


class BatchList:
    """Gathers one shell's stars. `add` starts a run, and the other methods say what to draw of it."""

    def __init__(self, seed: int, wind: tuple[float, float, float], quality: str, *, has_smoke: bool = False) -> None:
        self._seed, self._wind, self._quality, self._has_smoke = seed, wind, QUALITIES[quality], has_smoke
        self._stars: list[Array] = []
        self._lists: dict[str, list[tuple[Array, tuple[float, ...], bool]]] = {name: [] for name in _LAYOUTS}
        self._sources: list[Array] = []

    def add(self, paths: Paths) -> None:
        self._paths, self._first = paths, sum(map(len, self._stars))
        vectors = {name: getattr(paths, name).T for name in ("origin_m", "velocity", "light")}
        stars = records(STAR, len(paths.life_s), birth_s=paths.birth_s, life_s=paths.life_s, drag=paths.drag, **vectors)
        self._stars.append(stars)
        self._span = (float(stars["birth_s"].min()), float(stars["birth_s"].max()), float(stars["life_s"].max()))

    def _batch(self, name: str, linger_s: float, **fields: Any) -> None:
        paths, number = self._paths, sum(map(len, self._lists.values()))
        run = {
            "first_star": self._first,
            "stars": len(paths.life_s),
            "seed": (self._seed + 0x632BE5AB * number) % 2**32,
        }
        batch = records(_LAYOUTS[name], 1, **run | fields, hold_s=paths.hold_s, gravity=paths.gravity)
        self._lists[name].append((batch, (*self._span, linger_s), paths.is_in_turn and name != "smoke"))

    def heads(self, *, size: float, changes: Sequence[F64] = (), flame_s: float = 0.0, **burning: float) -> None:
        """`burning` is fields of HEADS. Stars of no `size` are points."""
        turns = {"second_at": 9.0, "third_at": 9.0}
        for name, light, at in zip(
            ("second", "third"), changes, (0.5,) if len(changes) == 1 else (0.36, 0.72), strict=False
        ):
            turns |= {name: light, f"{name}_at": at}  # type: ignore[dict-item]
        flame = {"parts": 1 + FLAME_PIECES, "flame_s": flame_s, "flame_share": 0.13} if flame_s else {"parts": 1}
        self._batch("heads" if size else "points", 0.0, radius_m=size * STAR_RADIUS_M, **turns, **flame, **burning)

    def tail(self, tail: Tail, *, ignite_s: float, spacing: float = 0.3, tint_light: float = STAR_LIGHT) -> None:
        """A `tinted` tail takes the colour of stars whose light is `tint_light`."""
        span_s, stars = self._span[2], len(self._paths.life_s)
        colours = (ember(tail.kelvin), cooled(tail.kelvin)) if not tail.tinted else (np.full(3, 1 / tint_light),) * 2
        for kind in (*_SPARKS, _DUST):
            life, per_s, share, stops = kind
            # A bright tail has more sparks, and larger ones.
            plenty = min(span_s * math.sqrt(tail.brightness * math.sqrt(tail.brightness)), _MOST_STAR_SECONDS / stars)
            count = max(2, math.ceil(per_s * self._quality[kind is _DUST] * plenty))
            light = TAIL_LIGHT_PER_S * tail.brightness * share * span_s / (count * _mean_size(stops))
            self._batch(
                "dust" if kind is _DUST and self._quality[1] >= _FAINT_FROM else "sparks",
                life * tail.length,
                hot=colours[0] * light,
                cold=colours[1] * light,
                step=1 / count,
                span_s=span_s,
                life_s=life * tail.length,
                spacing=spacing,
                scatter=tail.scatter,
                drag=tail.drag,
                glitter=tail.glitter / self._quality[0] * (kind is _SPARKS[1]),
                unevenness=stops,
                tinted=tail.tinted,
                ignite_s=ignite_s,
            )

    def smoke(self, amount: float, *, radius_m: float = 0.8, ignite_s: float = 0.25) -> None:
        """`amount` is that of each star. A show without smoke gets no batch."""
        if not self._has_smoke:
            return
        count = len(self._paths.life_s)
        stride = -(-count // _MOST_SMOKING_STARS)
        puffs = _PUFFS * (4 if count < 24 and self._span[2] > 0.5 else 1)
        fields = {"life_s": SMOKE_LIFE_S, "radius_m": radius_m, "ignite_s": ignite_s, "amount": amount * stride / puffs}
        self._batch("smoke", SMOKE_LIFE_S, stars=count // stride, stride=stride, parts=puffs, **fields)

    def lamp(self, light: F64, on_s: float, rise_s: float, off_s: float, fall_s: float) -> None:
        """The run as one light, which rises from `on_s` and falls from `off_s`."""
        paths, count = self._paths, len(self._paths.life_s)
        origin_m, origin_spread = _mean_and_spread(paths.origin_m, count)
        velocity, spread = _mean_and_spread(paths.velocity, count)
        drag = float(np.median(paths.drag))
        terminal = terminal_velocity(self._wind, drag)[:, 0] * (not paths.hold_s)
        oldest_s = self._span[2] * (0.4 if paths.is_in_turn else 1)
        source = (origin_m, velocity, terminal, light, drag, spread, origin_spread, self._span[0], oldest_s)
        self._sources.append(np.array([(*source, on_s, rise_s, off_s, fall_s)], _SOURCE))

    def finished(self) -> "StarBatches":
        lists = {
            name: _Timed(
                np.concatenate([np.zeros(0, _LAYOUTS[name]), *(batch for batch, _, _ in rows)]),
                np.array([span for _, span, _ in rows], _SPAN),
                np.array([is_in_turn for _, _, is_in_turn in rows], bool),
                np.zeros(len(rows), np.intp),
            )
            for name, rows in self._lists.items()
        }
        sources = np.concatenate([np.zeros(0, _SOURCE), *self._sources])
        stars = np.concatenate([np.zeros(0, STAR), *self._stars])
        return StarBatches(stars, lists, sources, np.zeros(len(sources), np.intp))


def _mean_size(stops: float) -> float:
    """Of 2^(stops (a + b - 1)), for a and b even in 0 to 1. The device's quick powers are 4% higher."""
    half = stops * 0.34657359
    mean = 1 + half * half / 6 * (1 + half * half / 20 * (1 + half * half / 42))
    return 1.04 * mean * mean


def _mean_and_spread(vectors: F64, count: int) -> tuple[F64, float]:
    some = np.broadcast_to(vectors, (3, count))[:, :: max(1, count // 200)]
    mean = np.array([math.fsum(row) for row in some.tolist()]) / some.shape[1]
    return mean, math.fsum(norm(some - mean[:, None]).tolist()) / some.shape[1]


def _concatenated(arrays: Sequence[Array]) -> Array:
    """As bytes, for NumPy is slow to join records."""
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)


@dataclass(frozen=True)
class StarBatches:
    stars: Array
    lists: dict[str, _Timed]
    sources: Array
    source_owners: Array

    @classmethod
    def joined(cls, parts: Sequence["StarBatches"]) -> "StarBatches":
        """Each part keeps a clock of its own."""
        firsts = np.cumsum([0, *(len(part.stars) for part in parts)]).astype(np.uint32)
        lists = {}
        for name in _LAYOUTS:
            timed = [part.lists[name] for part in parts]
            owners = np.repeat(np.arange(len(parts)), [len(each.owners) for each in timed])
            batches, spans, in_turn = (_concatenated([each[field] for each in timed]) for field in range(3))
            batches["first_star"] += firsts[owners]
            lists[name] = _Timed(batches, spans, in_turn, owners)
        source_owners = np.repeat(np.arange(len(parts)), [len(part.sources) for part in parts])
        stars, sources = _concatenated([part.stars for part in parts]), _concatenated([part.sources for part in parts])
        return cls(stars, lists, sources, source_owners)

    def at(self, clocks_s: F64) -> dict[str, Array]:
        """The lists of a `Night`."""
        return {name: _live(timed, clocks_s) for name, timed in self.lists.items()} | {"lamps": self._lamps(clocks_s)}

    def _lamps(self, clocks_s: F64) -> Array:
        now_s = clocks_s[self.source_owners]
        is_on = (now_s > self.sources["on_s"]) & (now_s < self.sources["off_s"] + self.sources["fall_s"])
        source, now_s = self.sources[is_on], now_s[is_on]
        left = saturate(1 - (now_s - source["off_s"]) / source["fall_s"])
        level = ease(saturate((now_s - source["on_s"]) / source["rise_s"])) * left * left
        age_s = np.clip(now_s - source["birth_s"], 0, source["oldest_s"])
        reach = coasted(source["drag"], age_s)
        place_m = (
            source["origin_m"] + source["velocity"] * reach[:, None] + source["terminal"] * (age_s - reach)[:, None]
        )
        radius_m = 28 + 0.55 * (source["size_m"] + source["spread"] * reach)
        return records(LAMP, len(source), place_m=place_m, radius_m=radius_m, light=source["light"] * level[:, None])


def _live(timed: _Timed, clocks_s: F64) -> Array:
    """The batches that show, narrowed to the stars and sparks that can."""
    now_s, spans = clocks_s[timed.owners], timed.spans
    chosen = np.flatnonzero(
        (now_s > spans["first_s"]) & (now_s < spans["last_s"] + spans["burn_s"] + spans["linger_s"])
    )
    batches, spans, now_s = timed.batches[chosen], spans[chosen], now_s[chosen]
    batches["clock_s"] = now_s
    if (in_turn := timed.in_turn[chosen]).any():
        count, over_s = batches["stars"].astype(np.int64), np.maximum(spans["last_s"] - spans["first_s"], 1e-9)
        born = (now_s - spans["first_s"]) / over_s * (count - 1)
        gone = born - (spans["burn_s"] + spans["linger_s"]) / over_s * (count - 1)
        first = np.clip(np.floor(gone) - 1, 0, count).astype(np.int64) * in_turn
        batches["stars"] = np.where(in_turn, np.clip(np.floor(born) + 2, 0, count), count) - first
        batches["first_star"] += first.astype(np.uint32)
        batches["seed"] += (first * GOLDEN_RATIO_32).astype(np.uint32)
    if batches.dtype == TAILS:
        # Spark u of 0 to 1 is shed at span (spacing u + (1 - spacing) u^2). This solves that for the oldest and newest.
        shed_s = np.stack([now_s - spans["last_s"] - spans["linger_s"], now_s - spans["first_s"]])
        share, spacing = saturate(shed_s / batches["span_s"]), batches["spacing"].astype(np.float64)
        through = 2 * share / (spacing + np.sqrt(spacing * spacing + 4 * (1 - spacing) * share))
        count = np.rint(1 / batches["step"].astype(np.float64))
        first, end = (
            np.maximum(np.floor(through[0] * count) - 1, 0),
            np.minimum(np.floor(through[1] * count) + 2, count),
        )
        batches["first_spark"], batches["parts"] = first, end - first
    return batches
