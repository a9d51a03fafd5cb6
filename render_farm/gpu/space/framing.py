"""Works out how points map to pixels and to the cells of the shadow grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Size
from render_farm.drawing.particles.batch import LARGE_BATCH
from render_farm.drawing.space import Space, square_to
from render_farm.exact.maths import atan2, tan
from render_farm.exact.vectors import dot
from render_farm.gpu.space.layouts import SHADOW_ORDERS

# The border of the shadow grid holds whatever lies beyond, so a sample can size it.
SHADOW_SAMPLES = 512
_SHADOW_SIDES = (128, 512)


class Casters(NamedTuple):
    """A batch that casts shadows."""

    sample: Array  # (3, n): up to SHADOW_SAMPLES of their positions.
    total: int
    widest_m: float


def set_camera(settings: Array, space: Space, size: Size) -> None:
    view, move = space.view, space.transform
    right, down, forward = view.axes
    focal_px = size.height / 2 / tan(view.field_radians / 2)
    to_x, to_y = right * focal_px + forward * (size.width / 2), down * focal_px + forward * (size.height / 2)
    back = move.inverse()
    settings["eye"][:3], settings["forward"][:3] = view.eye, forward
    settings["to_x"][:3] = to_x * move.a + to_y * move.c + forward * move.e
    settings["to_y"][:3] = to_x * move.b + to_y * move.d + forward * move.f
    settings["ray_per_x"][:3] = (right * back.a + down * back.b) / focal_px
    settings["ray_per_y"][:3] = (right * back.c + down * back.d) / focal_px
    corner = right * (back.e - size.width / 2) + down * (back.f - size.height / 2)
    settings["ray_at_corner"][:3] = forward + corner / focal_px
    settings["px_per_radian"], settings["radians_per_px"] = focal_px * move.stretch, 1 / (focal_px * move.stretch)
    settings["blur_px_m"] = view.aperture_m / 2 * focal_px * move.stretch
    settings["focus_nearness"] = 1 / view.focus_m
    settings["roll"] = -atan2(move.b, move.a)


def set_shadow_grid(settings: Array, space: Space, casters: Sequence[Casters]) -> None:
    """Fits the grid round the casters, with cells no smaller than the most numerous ones. The camera must be set."""
    axes = square_to(-np.array(space.lighting.towards_sun))
    settings["sun_right"][:3], settings["sun_down"][:3] = axes
    settings["shadow_side"] = 1
    if not casters:
        return
    # A distant prop must not coarsen the cells that a large batch needs.
    casters = [batch for batch in casters if batch.total > LARGE_BATCH] or casters
    eye = np.array(space.view.eye)[:, None]
    samples = [batch.sample for batch in casters]
    widths = [batch.widest_m for batch in casters]
    points = np.concatenate(samples, axis=1) - eye
    reach = np.repeat(widths, [sample.shape[1] for sample in samples]) * 0.6

    most = max(range(len(casters)), key=lambda index: casters[index].total)
    distance_m = np.abs(samples[most] - eye).max()
    blur_m = max(space.lighting.shadow_softness_m, 3 * distance_m * float(settings["radians_per_px"]), 1e-3)
    least_cell_m = 0.75 * (widths[most] + blur_m) if casters[most].total > SHADOW_SAMPLES else blur_m
    side = _SHADOW_SIDES[casters[most].total > 16 * SHADOW_SAMPLES]
    for name, axis in zip(("to_shadow_x", "to_shadow_y"), axes, strict=True):
        along = dot(axis, points)
        low, high = (along - reach).min() - 2 * blur_m, (along + reach).max() + 2 * blur_m
        cells_per_m = 1 / max((high - low) / (side - 4), least_cell_m)
        settings[name] = (*(axis * cells_per_m), side / 2 - (low + high) / 2 * cells_per_m)
    settings["shadow_side"] = side
    if casters[most].total > LARGE_BATCH:
        # Long lists are sorted, so that a point can stop at the first caster that lies behind it.
        sunwards = dot(np.array(space.lighting.towards_sun), points)
        settings["first_order_m"] = sunwards.max()
        settings["orders_per_m"] = SHADOW_ORDERS / (np.ptp(sunwards) + blur_m)
