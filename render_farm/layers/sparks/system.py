"""The sparks system: a time in, a lit 3D drawing out."""

import logging
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.core.picture import Range, Size
from render_farm.drawing.layer import Drawing, DrawnLayer
from render_farm.drawing.space import Lamp, Lighting, Space, Vector, View
from render_farm.exact.hashes import uniform3
from render_farm.exact.maths import TAU, sin_cos, smoothstep
from render_farm.exact.vectors import unit
from render_farm.layers.sparks.births import FLICKER
from render_farm.layers.sparks.curves import Spline, sample
from render_farm.layers.sparks.looks import particle_instances, particle_style, prop_instance
from render_farm.layers.sparks.model import SparksLayer
from render_farm.layers.sparks.model.values import SHORTEST_DIRECTION, TICKS_PER_S
from render_farm.layers.sparks.show import Replay, Show

_FLICKERS_PER_S = 9


def _vector(array: F64) -> Vector:
    x, y, z = array.tolist()
    return x, y, z


class SparksSystem:
    def __init__(self, layer: SparksLayer, size: Size) -> None:
        self._layer, self._size = layer, size
        self._replay = Replay(layer)
        self._eye, self._target = Spline(layer.camera.eye), Spline(layer.camera.target)
        self._props = [prop_instance(prop) for prop in layer.stage.props]
        self._styles = {id(emitter): particle_style(emitter) for effect in layer.effects for emitter in effect.emitters}
        self._has_warned = False

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        layer = self._layer
        show, lead = self._show_at(time_s)
        particles = [
            particle_instances(source, self._styles[id(source.emitter)], lead)
            for cue in show.cues
            for source in cue.sources
            if source.live
        ]
        sun, glare, lamps = layer.sun, layer.glare, list(_lamps(show, lead))
        # A key that turns the sun right round passes through no direction at all.
        towards = sun.towards if max(map(abs, sun.towards)) >= SHORTEST_DIRECTION else (0.0, 1.0, 0.0)
        space = Space(
            self.view(time_s),
            Lighting(_vector(unit(towards)), sun.color, layer.ambient, lamps, sun.softness),
            [*self._props, *particles],
            layer.stage.background,
            layer.stage.background and layer.stage.fog,
            layer.burn,
            has_knee=range == "sdr" and not glare,
        )
        drawing: list[DrawnLayer] = [glare.around([space], range) if glare else space]
        if layer.panel:
            from render_farm.layers.sparks.panel import draw_panel  # Loads HarfBuzz.

            drawing.append(draw_panel(layer, show.describe(), self._size))
        return drawing

    def restyle(self, layer: SparksLayer) -> None:
        self._layer = layer

    def state(self, time_s: Fraction) -> Iterable[bytes | Array]:
        return self._show_at(time_s)[0].state()

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        return self._show_at(time_s)[0].describe()

    def view(self, time_s: Fraction) -> View:
        camera = self._layer.camera
        eye, target = self._eye.at(float(time_s)), self._target.at(float(time_s))
        if camera.orbit:
            sine, cosine = sin_cos(TAU * float(time_s / Fraction(camera.orbit) % 1))
            x, y, z = eye - target
            eye = target + np.array([x * cosine + z * sine, y, z * cosine - x * sine])
        return View(_vector(eye), _vector(target), float(sample(camera.field, float(time_s))))

    def _show_at(self, time_s: Fraction) -> tuple[Show, float]:
        """The show at the last tick, and how far `time_s` is on the way to the next."""
        ticks = time_s * TICKS_PER_S
        show = self._replay.at(math.floor(ticks))
        if not self._has_warned and (short := [cue.effect.name for cue in show.cues if cue.short_starts]):
            self._has_warned = True
            logging.getLogger(__name__).warning(
                "the pool of %d slots had no room for the full share of the effect %r", show.pool.capacity, short[0]
            )
        return show, float(ticks % 1)


def _lamps(show: Show, lead: float) -> Iterator[Lamp]:
    for cue in show.cues:
        if light := cue.effect.light:
            for run in cue.runs:
                age_s = (show.tick + lead - run.start_tick) / TICKS_PER_S
                beat, into_beat = divmod(age_s * _FLICKERS_PER_S, 1)
                before, after = uniform3(run.seed, int(beat) + np.arange(2), FLICKER)[0]
                waver = 2 * (before + (after - before) * smoothstep(0.0, 1.0, into_beat)) - 1
                level = sample(light.intensity, age_s) * (1 + light.flicker * waver)
                yield Lamp(_vector(cue.path.at(age_s) + light.offset), _vector(level * np.array(light.color)))
