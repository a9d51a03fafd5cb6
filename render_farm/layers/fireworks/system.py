"""The fireworks system: time in, glow out."""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.clip import as_written
from render_farm.core.picture import Range, Size
from render_farm.drawing.glow import Ceiling, Glow, Splats, joined
from render_farm.drawing.layer import Drawing
from render_farm.layers.fireworks.burst import build_particles
from render_farm.layers.fireworks.direction import Controls
from render_farm.layers.fireworks.kinds import Kind
from render_farm.layers.fireworks.model.layer import FireworksLayer, Rect
from render_farm.layers.fireworks.motion import Moment, moment_of
from render_farm.layers.fireworks.paint import (
    KEEP_CLEAR_FEATHER,
    ROCKET_TAIL_S,
    Look,
    particle_splats,
    rocket_paths,
    rocket_splats,
)
from render_farm.layers.fireworks.particles import Particles
from render_farm.layers.fireworks.shells import Shell
from render_farm.layers.fireworks.show import Show
from render_farm.layers.fireworks.world import World

TICKS_PER_S = 60
HAZE_CEILING = 0.18


class _Sky(NamedTuple):
    time_s: float
    shells: list[Shell]
    moment: Moment
    rockets: list[Shell]
    rocket_paths: Array | None


class FireworksSystem:
    def __init__(self, layer: FireworksLayer, size: Size) -> None:
        self._layer, self._size = layer, size
        self.world = World.of(layer.seed or 0, size, layer.quality)
        self._direction = Controls(layer)
        self.show = Show(layer, self.world, self._direction)
        self._built: dict[Shell, Particles] = {}
        self._pool = Particles.joined([])
        self._last: _Sky | None = None

    def _show_time_s(self, time_s: Fraction) -> float:
        return float(time_s % as_written(self._layer.loop) if self._layer.loop else time_s)

    def sky_at(self, time_s: Fraction) -> _Sky:
        now_s = self._show_time_s(time_s)
        if self._last and self._last.time_s == now_s:
            return self._last
        shells = self.show.shells_at(now_s)
        if shells != list(self._built):
            kept = self._built
            self._built = {
                shell: kept[shell] if shell in kept else build_particles(shell, self.world) for shell in shells
            }
            self._pool = Particles.joined(list(self._built.values()))
        clocks_s = np.array([now_s - shell.break_s for shell in shells], np.float32)
        moment = moment_of(
            self._pool, np.repeat(clocks_s, np.array([len(built) for built in self._built.values()], int))
        )
        rockets = [shell for shell in shells if now_s < shell.break_s + ROCKET_TAIL_S]
        self._last = _Sky(now_s, shells, moment, rockets, rocket_paths(rockets, now_s) if rockets else None)
        return self._last

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        sky = self.sky_at(time_s)
        look = self._look(sky.time_s, range)
        calmed: list[Splats] = []
        exempt: list[Splats] = []
        moment = sky.moment
        if look.keep_clear and (is_word := np.isin(moment.particles.kind, (Kind.SEEKER, Kind.RELEASED))).any():
            exempt += particle_splats(moment.take(is_word), replace(look, keep_clear=()), sky.shells, sky.time_s)
            moment = moment.take(~is_word)
        if len(moment.particles):
            calmed += particle_splats(moment, look, sky.shells, sky.time_s)
        if sky.rocket_paths is not None:
            heads, tails = rocket_splats(sky.rockets, sky.rocket_paths, look, sky.time_s)
            calmed.append(tails)
            (exempt if look.keep_clear else calmed).append(heads)
        groups = [(calmed, self._ceiling(look)), (exempt, None)]
        glare = self._layer.glare
        has_knee = look.is_sdr and not glare  # Glare must see the light before the knee, so it applies its own.
        glows = [Glow(joined(*group), has_knee, ceiling) for group, ceiling in groups if group]
        return [glare.around(glows, range)] if glare and glows else glows

    def restyle(self, layer: FireworksLayer) -> None:
        self._layer = layer

    def _look(self, time_s: float, range: Range) -> Look:
        rects: dict[Rect, float] = {}
        for settings, weight in self._direction.eased(time_s):
            if settings.keep_clear and weight:
                rects[settings.keep_clear] = rects.get(settings.keep_clear, 0.0) + weight
        return Look(self.world, self._size.height, range == "sdr", self._layer.exposure, list(rects.items()))

    def _ceiling(self, look: Look) -> Ceiling | None:
        if not look.keep_clear:
            return None
        (left, top, right, bottom), strength = max(look.keep_clear, key=lambda kept: kept[1])
        width, height = self._size
        level = HAZE_CEILING / max(strength * strength * strength, 1e-5)
        feather_px = KEEP_CLEAR_FEATHER * min(width, height)
        return Ceiling((left * width, top * height, right * width, bottom * height), level, feather_px)

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        sky = self.sky_at(Fraction(math.floor(time_s * TICKS_PER_S), TICKS_PER_S))
        moment = sky.moment
        yield np.array([len(moment.particles), len(sky.rockets), self.show.refused_by(sky.time_s)], "<i8")
        # Adding zero makes -0 into 0: which of the two a minimum gives depends on the CPU.
        for field in moment.position, moment.velocity, moment.age_s, moment.level, moment.flicker, moment.size:
            yield field + 0
        if sky.rocket_paths is not None:
            yield sky.rocket_paths[:, 0] + 0

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        sky = self.sky_at(time_s)
        kinds = sky.moment.particles.kind
        return {
            "live": len(kinds) + sum(sky.time_s < shell.break_s for shell in sky.rockets),
            "capacity": self.world.tier.capacity,
            "refused": self.show.refused_by(sky.time_s),
            "particles": {kind.name.lower(): count for kind in Kind if (count := int((kinds == kind).sum()))},
            "shells": [_described(shell) for shell in sky.shells],
            "cues": [_described(shell) for shell in self.show.fixed if shell.order.cue is not None],
        }


def _described(shell: Shell) -> dict[str, Any]:
    times_s = {"launch": shell.launch_s, "flight": shell.flight.climb_s, "break": shell.break_s}
    if shell.hold_s:
        times_s["release"] = shell.break_s + shell.hold_s
    return {
        "cue": shell.order.cue,
        "shell": shell.order.kind,
        "apex": [round(value, 4) for value in shell.order.apex],
        **{name: round(value, 6) for name, value in times_s.items()},
        "stars": shell.star_count + (shell.order.targets.places.shape[1] if shell.order.targets else 0),
        "refused": shell.refused,
    }
