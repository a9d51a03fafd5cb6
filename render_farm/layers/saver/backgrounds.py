"""A scene's background at a time."""

import numpy as np

from render_farm.drawing.paint.painting import Backdrop, Background, Field
from render_farm.exact.maths import TAU, saturate, sin, sin_cos
from render_farm.layers.saver.model import spec
from render_farm.layers.saver.model.sequence import first_seed
from render_farm.layers.saver.model.values import round_half_up
from render_farm.layers.saver.stamps import encoded
from render_farm.layers.saver.viewport import Viewport

_BLOCKS_ON_SHORT_SIDE = 96
_BLOCK_STEP_MS = 100


def background_at(written: spec.Background, time_ms: float, viewport: Viewport, seed: int, blocks: bool) -> Background:
    match written:
        case spec.SolidBackground():
            return Backdrop.solid(encoded(written.color))
        case spec.GradientBackground():
            return _gradient(written, time_ms, viewport)
        case spec.FieldBackground():
            return _field(written, time_ms, viewport, seed, blocks)


def _gradient(gradient: spec.GradientBackground, time_ms: float, viewport: Viewport) -> Backdrop:
    places = np.array([stop.at for stop in gradient.stops], np.float64)
    if drift := gradient.drift:
        turns = time_ms / drift.period + np.arange(len(places)) / len(places)
        places = saturate(places + drift.amount * sin(TAU * turns))
    stops = tuple((place, encoded(stop.color)) for place, stop in zip(places.tolist(), gradient.stops, strict=True))
    band = gradient.band
    return Backdrop(stops, (band.height * viewport.unit / viewport.height, encoded(band.color)) if band else None)


def _field(field: spec.FieldBackground, time_ms: float, viewport: Viewport, seed: int, blocks: bool) -> Field:
    offset, cells = (0.0, 0.0), None
    if blocks:
        time_ms -= time_ms % _BLOCK_STEP_MS
        across, down = (
            _BLOCKS_ON_SHORT_SIDE * side / viewport.short_side for side in (viewport.width, viewport.height)
        )
        cells = round_half_up(across), round_half_up(down)
    if drift := field.drift:
        sine, cosine = sin_cos(TAU * time_ms / drift.period)
        offset = float(drift.amount * sine), float(drift.amount * cosine)
    levels = len(field.bands) if field.quantize is None else field.quantize
    colours = tuple(map(encoded, field.bands))
    return Field(colours, first_seed(field.seed, seed), field.scale, offset, field.octaves, field.warp, levels, cells)
