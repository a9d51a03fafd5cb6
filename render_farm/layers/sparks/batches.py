"""Describes each running emitter to the device."""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Size
from render_farm.drawing.particles.batch import POSE, TICKS_PER_S, Emission, ParticleBatch
from render_farm.drawing.space import Style
from render_farm.layers.sparks.camera import CameraPath, frame_through
from render_farm.layers.sparks.curves import Spline
from render_farm.layers.sparks.emissions import (
    emitter_record,
    forces_of,
    slots_needed,
    wave_count,
)
from render_farm.layers.sparks.ink import InkSample, sample_ink
from render_farm.layers.sparks.looks import particle_style
from render_farm.layers.sparks.model import SparksLayer
from render_farm.layers.sparks.model.emitter import Emitter
from render_farm.layers.sparks.show import Simulation
from render_farm.layers.sparks.source import Source


class Running(NamedTuple):
    effect: int
    emitter: int
    start_tick: int


class EmitterBatches:
    def __init__(self, layer: SparksLayer, size: Size, camera: CameraPath) -> None:
        self._layer, self._size, self._camera = layer, size, camera
        self._paths = [Spline(effect.origin) for effect in layer.effects]
        self._emissions: dict[Running, Emission] = {}
        self._styles: dict[tuple[int, int], Style] = {}
        self._ink = functools.cache(self._sample_ink)

    def restyle(self, layer: SparksLayer) -> None:
        for effect, emitter in list(self._styles):
            if layer.effects[effect].emitters[emitter] != self._layer.effects[effect].emitters[emitter]:
                del self._styles[effect, emitter]
        self._layer = layer

    def at(self, show: Simulation, lead: float) -> Iterator[tuple[int, ParticleBatch]]:
        """Each emitter that has live particles, after the number of its effect."""
        sources = {
            Running(number, source.ordinal, run.start_tick): source
            for number, schedule in enumerate(show.schedules)
            for run in schedule.runs
            for source in run.sources
            if source.live
        }
        self._emissions = {key: self._emissions.get(key) or self._emission(key, own) for key, own in sources.items()}
        for key, source in sources.items():
            if key[:2] not in self._styles:
                self._styles[key[:2]] = particle_style(self._layer.effects[key.effect].emitters[key.emitter])
            moment, carried = np.array([source.tick + lead]), np.zeros((2, 3))
            if source.emitter.attached:
                path = self._paths[key.effect]
                carried[:] = path.at(moment / TICKS_PER_S)[:, 0], _steps(path, moment)[0] * TICKS_PER_S
            emission, pose = self._emissions[key], self._poses(key, moment)[0]
            style = self._styles[key[:2]]
            batch = ParticleBatch(style, emission, source.tick, lead, source.births, source.live, pose, carried)
            yield key.effect, batch

    def _emission(self, key: Running, source: Source) -> Emission:
        emitter = source.emitter
        ink = self._ink(key.effect) if emitter.uses_ink else None
        if ink and emitter.sweep:
            ink = ink.swept(emitter.sweep, _births(emitter))
        return Emission(
            emitter_record(emitter, source.seed, ink),
            functools.partial(self._poses, key),
            slots_needed(emitter),
            forces_of(emitter),
            wave_count(emitter.warp),
            ink.points if ink else None,
            emitter.settle is not None,
        )

    def _sample_ink(self, number: int) -> InkSample:
        effect = self._layer.effects[number]
        count = max(_births(emitter) for emitter in effect.emitters if emitter.uses_ink)
        return sample_ink(effect, count, self._size)

    def _poses(self, key: Running, ticks: Array) -> Array:
        """At some ticks of a run, which need not be whole."""
        emitter, path = self._layer.effects[key.effect].emitters[key.emitter], self._paths[key.effect]
        poses = np.zeros(len(ticks), POSE)
        origins = np.broadcast_to(path.at(0.0) if path.is_still else path.at(ticks / TICKS_PER_S).T, (len(ticks), 3))
        if not emitter.attached:
            poses["origin"] = origins
            poses["step"] = 0 if path.is_still else _steps(path, ticks)
        if emitter.uses_ink:
            is_still = self._camera.is_still and path.is_still
            for row in range(1 if is_still else len(ticks)):
                view = self._camera.at((key.start_tick + Fraction(float(ticks[row]))) / TICKS_PER_S)
                rows = poses if is_still else poses[row : row + 1]
                rows["corner"], rows["right"], rows["down"] = frame_through(view, origins[row], self._size)
        return poses


def _births(emitter: Emitter) -> int:
    """How many places on the ink it has use for."""
    in_all = emitter.sweep and emitter.rate and emitter.duration and emitter.rate * (emitter.duration + 1 / TICKS_PER_S)
    return math.ceil(in_all) if in_all else slots_needed(emitter)


def _steps(path: Spline, ticks: Array) -> Array:
    """How far it moves in the tick up to each of these, or in the first tick."""
    ends = np.maximum(ticks, 1)
    return (path.at(ends / TICKS_PER_S) - path.at((ends - 1) / TICKS_PER_S)).T
