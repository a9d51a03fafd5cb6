"""The classic look: time in, glow out."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Range, Size
from render_farm.drawing.glow import Glow, Splats, joined
from render_farm.drawing.layer import Drawing
from render_farm.layers.fireworks.classic.burst import build_particles
from render_farm.layers.fireworks.classic.kinds import Kind
from render_farm.layers.fireworks.classic.motion import LiveParticles, moment_of
from render_farm.layers.fireworks.classic.paint import (
    ROCKET_TAIL_S,
    PaintSettings,
    particle_splats,
    rocket_paths,
    rocket_splats,
)
from render_farm.layers.fireworks.classic.particles import ParticleTable
from render_farm.layers.fireworks.classic.planner import ClassicPlanner
from render_farm.layers.fireworks.classic.recipes import ClassicShell
from render_farm.layers.fireworks.model.layer import FireworksLayer
from render_farm.layers.fireworks.system import FireworksSystem, last_tick
from render_farm.layers.fireworks.world import World


class _Sky(NamedTuple):
    time_s: float
    shells: list[ClassicShell]
    moment: LiveParticles
    rockets: list[ClassicShell]
    rocket_paths: Array | None


class ClassicFireworks(FireworksSystem[ClassicShell]):
    def __init__(self, layer: FireworksLayer, size: Size) -> None:
        super().__init__(layer, size, ClassicPlanner(World.of(layer.seed or 0, size, layer.quality)))
        self._built: dict[ClassicShell, ParticleTable] = {}
        self._pool = ParticleTable.joined([])
        self._last: _Sky | None = None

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
            self._pool = ParticleTable.joined(list(self._built.values()))
        clocks_s = np.array([now_s - shell.break_s for shell in shells], np.float32)
        moment = moment_of(
            self._pool, np.repeat(clocks_s, np.array([len(built) for built in self._built.values()], int))
        )
        rockets = [shell for shell in shells if now_s < shell.break_s + ROCKET_TAIL_S]
        self._last = _Sky(now_s, shells, moment, rockets, rocket_paths(rockets, now_s) if rockets else None)
        return self._last

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        sky = self.sky_at(time_s)
        look = PaintSettings(
            self.world, self._size.height, range == "sdr", self._layer.exposure, self._kept_clear(sky.time_s)
        )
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
        groups = [(calmed, self._ceiling(sky.time_s)), (exempt, None)]
        glare = self._layer.glare
        has_knee = look.is_sdr and not glare  # Glare must see the light before the knee, so it applies its own.
        glows = [Glow(joined(*group), has_knee, ceiling) for group, ceiling in groups if group]
        return [glare.around(glows, range)] if glare and glows else glows

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        sky = self.sky_at(last_tick(time_s))
        moment = sky.moment
        yield np.array([len(moment.particles), len(sky.rockets), self.show.refused_by(sky.time_s)], "<i8")
        # Adding zero makes -0 into 0: which of the two a minimum gives depends on the CPU.
        for field in moment.position, moment.velocity, moment.age_s, moment.level, moment.flicker, moment.size:
            yield field + 0
        if sky.rocket_paths is not None:
            yield sky.rocket_paths[:, 0] + 0

    def velocities(self, time_s: Fraction) -> Array:
        """As (2, n), in frame heights a second."""
        return self.sky_at(time_s).moment.velocity

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        sky = self.sky_at(time_s)
        kinds = sky.moment.particles.kind
        return {
            "live": len(kinds) + sum(sky.time_s < shell.break_s for shell in sky.rockets),
            "capacity": self.world.tier.capacity,
            "refused": self.show.refused_by(sky.time_s),
            "particles": {kind.name.lower(): count for kind in Kind if (count := int((kinds == kind).sum()))},
            **self._shell_facts(sky.shells),
        }
