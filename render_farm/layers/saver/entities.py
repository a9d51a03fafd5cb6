"""A layer's entities: where each is at a time, how large, how turned and how opaque."""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.maths import TAU, atan2, saturate, sin, sin_cos, smoothstep
from render_farm.layers.saver.curves import modulo, radians
from render_farm.layers.saver.model import motions, sprites
from render_farm.layers.saver.model.spec import Emit, LayerSpec, Life, Ordered
from render_farm.layers.saver.motion import ALL, MotionInputs, Points, Times, Which, mover, velocity, warp_depth
from render_farm.layers.saver.placement import spawn_points
from render_farm.layers.saver.stream import Draws
from render_farm.layers.saver.viewport import Viewport

_GOLDEN_SHARE = 0.6180339887498949
_HEADING_SPAN_MS = 32
_MAX_WARP_SCALE = 8


class Snapshot(NamedTuple):
    centre: F64  # (n, 2)
    size: F64
    alpha: F64  # Before the layer's life and opacity.
    rotation: F64


class Entities:
    """Built from a layer's structure alone, so they outlive any change of paint. Times are in ms.

    `parent` is the layer that an orbit is about. It may come later in the scene, so it is set afterwards.
    """

    def __init__(self, layer: LayerSpec, draws: Draws, viewport: Viewport) -> None:
        self._layer, self.draws, self._viewport = layer, draws, viewport
        self.count = draws.count
        self.index = np.arange(self.count)
        self.parent: Entities | None = None
        self.base_size = _base_size(layer, draws, viewport)
        self._inputs = MotionInputs(
            layer, draws, viewport, *spawn_points(layer, draws, viewport), self.base_size, self._offsets()
        )
        self._move = mover(self._inputs)
        self._base_alpha = draws.between("alpha", layer.alpha or 1)
        self._base_rotation = radians(draws.between("rotate", layer.rotate))
        self._clock_rate = layer.clock.rate if layer.clock else 1
        self._is_ordered = isinstance(layer.layout, Ordered)
        self._last: tuple[float, Snapshot] | None = None

    def at(self, time_ms: float) -> Snapshot:
        """The last answer is kept, since a frame's picture and its state both ask."""
        if self._last is None or (self._last[0] != time_ms and not self.hold_still):
            centre = np.stack(self.position(time_ms), axis=1)
            self._last = time_ms, Snapshot(centre, self._size(time_ms), self._alpha(time_ms), self.rotation(time_ms))
        elif self._last[0] != time_ms and (self._layer.pulse or self._layer.emit):
            self._last = time_ms, self._last[1]._replace(alpha=self._alpha(time_ms))
        return self._last[1]

    @functools.cached_property
    def hold_still(self) -> bool:
        """Whether nothing but their alpha ever changes."""
        layer = self._layer
        cycles = isinstance(layer.sprite, sprites.Emoji | sprites.Text) and layer.sprite.cycle
        resizes = layer.grow or (layer.emit and layer.emit.grow != (1, 1))
        return isinstance(layer.motion, motions.Static) and not (layer.spin or resizes or cycles)

    def position(self, time_ms: Times, which: Which = ALL) -> Points:
        x, y = self._move(time_ms, which)
        if self.parent is None:
            return x, y
        parent_x, parent_y = self.parent.position(time_ms, slice(1))
        return x + parent_x, y + parent_y

    def heading(self, time_ms: Times, which: Which = ALL) -> F64:
        """The direction of travel, or 0 at rest and across a wrap. A parent's movement does not count."""
        early = time_ms < _HEADING_SPAN_MS
        from_x, from_y = self._move(time_ms - _HEADING_SPAN_MS * (1 - early), which)
        to_x, to_y = self._move(time_ms + _HEADING_SPAN_MS * early, which)
        step_x, step_y = to_x - from_x, to_y - from_y
        jumps = (abs(step_x) > self._viewport.width / 2) | (abs(step_y) > self._viewport.height / 2)
        return np.where(jumps, 0, atan2(step_y, step_x))

    def rotation(self, time_ms: Times, which: Which = ALL) -> F64:
        rotation: F64 = self._base_rotation[which]
        if not self._layer.spin:
            return rotation
        speed = self.draws.between("spin", self._layer.spin)[which]
        spun = rotation + TAU * self.draws["spin_phase"][which] + radians(speed) * time_ms / 1000
        return np.where(speed == 0, rotation, spun)

    def _alpha(self, time_ms: float) -> F64:
        layer, alpha = self._layer, self._base_alpha
        if layer.pulse:
            alpha = alpha + layer.pulse.amp * self._oscillation(time_ms, layer.pulse.period, self._pulse_phase)
        if isinstance(layer.motion, motions.Warp):
            alpha = alpha * saturate((1 - warp_depth(self.draws, layer.motion, time_ms)) / 0.2)
        if layer.emit:
            progress = self._emit_progress(time_ms, layer.emit)
            alpha = alpha * np.where(progress < 0.25, smoothstep(0, 0.25, progress), 1 - smoothstep(0.25, 1, progress))
        return alpha if alpha is self._base_alpha else saturate(alpha)

    def _size(self, time_ms: float) -> F64:
        layer, size = self._layer, self.base_size
        if layer.grow:
            size = size * (
                1 + layer.grow.amp * self._oscillation(time_ms, layer.grow.period, self._phase("grow_phase"))
            )
        if isinstance(layer.motion, motions.Warp):
            size = size * np.minimum(1 / warp_depth(self.draws, layer.motion, time_ms), _MAX_WARP_SCALE)
        if layer.emit:
            progress, (first, last) = self._emit_progress(time_ms, layer.emit), layer.emit.grow
            size = size * np.where(progress < 1, first + (last - first) * progress, 1)
            size = np.where(size > 0, size, 0.1)
        return size

    def variant(self, time_ms: float) -> Array:
        """Which of a text or emoji sprite's strings each entity shows."""
        sprite = self._layer.sprite
        if not isinstance(sprite, sprites.Emoji | sprites.Text) or len(sprite.variants) == 1:
            return np.zeros(self.count, np.intp)
        turns = self._clock_rate * time_ms / sprite.cycle.period if sprite.cycle else 0
        if self._is_ordered:
            shown = self.index + int(turns)
        elif sprite.cycle:
            shown = (turns + self._phase("phase") / TAU).astype(np.intp)
        else:
            shown = (self.draws["variant"] * len(sprite.variants)).astype(np.intp)
        return shown % len(sprite.variants)

    @functools.cached_property
    def colour_index(self) -> Array:
        """Into the sprite's palette."""
        sprite = self._layer.sprite
        if not isinstance(sprite, sprites.Shaped) or not sprite.colors:
            return np.zeros(self.count, np.intp)
        if sprite.color_weights:
            *_, total = itertools.accumulate(sprite.color_weights)
            limits = list(itertools.accumulate(weight / total for weight in sprite.color_weights))
            return np.searchsorted(limits[:-1], self.draws["colour"], side="right")
        if self._is_ordered:
            return self.index % len(sprite.colors)
        return (self.draws["colour"] * len(sprite.colors)).astype(np.intp)

    @functools.cached_property
    def aspect(self) -> F64:
        """A rect's height over its width."""
        sprite = self._layer.sprite
        return self.draws.between("aspect", (isinstance(sprite, sprites.Rect) and sprite.aspect) or 1)

    @functools.cached_property
    def mirrored(self) -> Array:
        layer = self._layer
        is_type = isinstance(layer.sprite, sprites.Emoji | sprites.Text)
        if layer.flip and is_type and isinstance(layer.motion, motions.Drift | motions.Wander):
            return velocity(self._inputs, layer.motion)[0] < 0
        return np.zeros(self.count, bool)

    def _phase(self, name: str) -> F64:
        clock = self._layer.clock
        return self.draws.between(name, TAU * (clock.phase % 1) if clock else (0, TAU))

    @functools.cached_property
    def _pulse_phase(self) -> F64:
        layer = self._layer
        if not layer.pulse or not layer.pulse.wave:
            return self._phase("pulse_phase")
        sine, cosine = sin_cos(radians(layer.pulse.wave.angle))
        wavelength = max(1e-6, layer.pulse.wave.wavelength * self._viewport.unit)
        turns = (self._inputs.x * cosine + self._inputs.y * sine) / wavelength
        phase: F64 = TAU * ((layer.clock.phase if layer.clock else 0) - turns % 1)
        return phase

    def _oscillation(self, time_ms: float, period_ms: float, phase: F64) -> F64:
        return sin(TAU * self._clock_rate * time_ms / period_ms + phase)

    def _offsets(self) -> F64:
        emit = self._layer.emit
        if emit is None:
            return np.zeros(self.count)
        scattered = np.fmod((self.index + 0.5) * _GOLDEN_SHARE, 1)
        offsets: F64 = emit.every * ((1 - emit.jitter) * self.index / self.count + emit.jitter * scattered)
        return offsets

    def _emit_progress(self, time_ms: float, emit: Emit) -> F64:
        return modulo(time_ms - self._inputs.emit_offset_ms, emit.every) / emit.life


def _base_size(layer: LayerSpec, draws: Draws, viewport: Viewport) -> F64:
    bounds: Any
    match sprite := layer.sprite:
        case sprites.Circle() | sprites.Ring() | sprites.Polygon():
            return draws.between("size", sprite.radius) * 2 * viewport.unit
        case sprites.Streak() | sprites.StrokeSprite() | sprites.Bar():
            bounds = sprite.length
        case sprites.Rect():
            bounds = sprite.width
        case sprites.TextBlock():
            bounds = sprite.font_size
        case _:
            bounds = layer.size or ((20, 40) if viewport.in_px else (20 / 1080, 40 / 1080))
    return draws.between("size", bounds) * viewport.unit


def life_envelope(life: Life | None, time_ms: float) -> float:
    if life is None:
        return 1

    def ramp(start_ms: float) -> float:
        return min(max((time_ms - start_ms) / life.fade, 0), 1) if life.fade else float(time_ms >= start_ms)

    return (1 if life.enter is None else ramp(life.enter)) * (1 if life.exit is None else 1 - ramp(life.exit))
