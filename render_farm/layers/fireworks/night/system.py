"""The night look: time in, stars and their surroundings out."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.core.picture import Range, Size
from render_farm.drawing.layer import Drawing
from render_farm.drawing.night import Night, Shore, Waves
from render_farm.exact.hashes import digest
from render_farm.exact.maths import exp
from render_farm.layers.fireworks.model.layer import DEFAULT_EXPOSURE, FireworksLayer
from render_farm.layers.fireworks.night.ballistics import terminal_velocity
from render_farm.layers.fireworks.night.batches import BatchList, StarBatches
from render_farm.layers.fireworks.night.build import build_shell
from render_farm.layers.fireworks.night.colours import to_rec2020
from render_farm.layers.fireworks.night.lettering import build_lettering
from render_farm.layers.fireworks.night.planner import NightPlanner, NightShell
from render_farm.layers.fireworks.night.shore import build_shore
from render_farm.layers.fireworks.system import KEEP_CLEAR_DIM, FireworksSystem, last_tick
from render_farm.layers.fireworks.world import World


class _Built(NamedTuple):
    shell: StarBatches
    lettering: StarBatches | None
    digest: bytes


class NightFireworks(FireworksSystem[NightShell]):
    def __init__(self, layer: FireworksLayer, size: Size) -> None:
        planner = NightPlanner(layer, World.of(layer.seed or 0, size, layer.quality))
        super().__init__(layer, size, planner)
        self.site = planner.site
        self._lights = BatchList(0, self.site.wind, layer.quality).finished()
        self._shore: Shore | None = None
        if layer.shore:
            self._shore, self._lights = build_shore(layer.shore, layer.seed or 0, min(size))
        self._built: dict[NightShell, _Built] = {}
        self._joined: dict[tuple[int, ...], tuple[list[StarBatches], StarBatches]] = {}

    def _build(self, shell: NightShell) -> _Built:
        if shell not in self._built:
            stars, targets = build_shell(shell, self._layer, self.site), shell.order.targets
            lettering = build_lettering(shell, targets, self._layer, self.site) if targets else None
            tables = [each.stars.view(np.float32) + 0 for each in (stars, lettering) if each]  # + 0 makes -0 into 0.
            self._built[shell] = _Built(stars, lettering, digest(tables).encode())
        return self._built[shell]

    def _lists(self, parts: list[tuple[StarBatches, float]]) -> dict[str, Array]:
        """Of stars, each on its own clock."""
        key = tuple(id(batches) for batches, _ in parts)
        if key not in self._joined:
            members = [batches for batches, _ in parts]  # Kept, so that their ids stay theirs.
            self._joined = dict(list(self._joined.items())[-1:]) | {key: (members, StarBatches.joined(members))}
        joined = self._joined[key][1]
        return {"stars": joined.stars, **joined.at(np.array([clock_s for _, clock_s in parts]))}

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        layer, now_s = self._layer, self._show_time_s(time_s)
        shells = self.show.shells_at(now_s)
        self._built = {shell: self._build(shell) for shell in shells}
        parts = [(self._lights, 0.0), *((built.shell, now_s - shell.break_s) for shell, built in self._built.items())]
        words = [(built.lettering, now_s - shell.break_s) for shell, built in self._built.items() if built.lettering]
        ceiling = self._ceiling(now_s)
        bare = Night(
            self.site.view(layer.camera, self._size),
            **self._lists(parts if ceiling else parts + words),  # type: ignore[arg-type]
            time_s=now_s,
            loop_s=layer.loop,
            wind=self.site.wind,
            exposure=1.0 if range == "sdr" else layer.exposure / DEFAULT_EXPOSURE,
            glare=layer.lens_glare,
            is_sdr=range == "sdr",
        )
        strength = max((weight for _, weight in self._kept_clear(now_s)), default=0.0)
        whole = replace(
            bare,
            smoke_density=layer.smoke,
            haze=layer.haze,
            illumination=layer.illuminate,
            sky=layer.sky and tuple(to_rec2020(layer.sky).tolist()),
            shore=self._shore,
            water=Waves(layer.water.waves, layer.water.reflection) if layer.water else None,
            ceiling=ceiling,
            ceiling_dim=1 - (1 - KEEP_CLEAR_DIM) * strength,
        )
        # Lettering is not dimmed where the sky is kept clear, so it is then drawn apart.
        return [whole, replace(bare, **self._lists(words))] if ceiling and words else [whole]  # type: ignore[arg-type]

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        """Everything is a closed form of a shell's stars and its clock."""
        now_s = self._show_time_s(last_tick(time_s))
        shells = self.show.shells_at(now_s)
        yield np.array([now_s - shell.break_s for shell in shells], "<f8") + 0
        yield b"".join(self._build(shell).digest for shell in shells)
        self._built = {shell: built for shell, built in self._built.items() if abs(shell.end_s - now_s) < 200}

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        now_s = self._show_time_s(time_s)
        nights: Any = self.draw(time_s, "hdr")
        lists = {name: np.concatenate([getattr(night, name) for night in nights]) for name in _COUNTED}
        counts = {
            name: int((batches["stars"].astype(np.int64) * (1 if name == "heads" else batches["parts"])).sum())
            for name, batches in lists.items()
        }
        for name, timed in self._lights.lists.items():
            counts[name] -= int(timed.batches["stars"].sum())
        return {
            "live": sum(counts.values()),
            "refused": 0,
            "particles": {_COUNTED[name]: count for name, count in counts.items() if count},
            **self._shell_facts(self.show.shells_at(now_s)),
        }

    def velocities(self, time_s: Fraction) -> F64:
        """Of the stars that are alight, as (2, n) in frame heights a second."""
        now_s, found = self._show_time_s(time_s), [np.zeros((3, 0))]
        for shell in self.show.shells_at(now_s):
            stars = self._build(shell).shell.stars
            age_s = now_s - shell.break_s - stars["birth_s"].astype(np.float64)
            terminal = terminal_velocity(self.site.wind, stars["drag"])
            velocity = terminal + (stars["velocity"].T - terminal) * exp(-stars["drag"] * np.maximum(age_s, 0))
            found.append(velocity[:, (age_s > 0) & (age_s < stars["life_s"])])
        seen: F64 = np.concatenate(found, axis=1)[:2] * [[1], [-1]] / self.site.height_m
        return seen


_COUNTED = {"heads": "star", "points": "lettering", "sparks": "spark", "dust": "dust", "smoke": "smoke"}
