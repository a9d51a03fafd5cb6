"""Draws the solids of a binned Space, each kind of tile with only the code that it needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from render_farm.drawing.space import Space
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import MAX_LOOP_TURNS, Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.space.layouts import PUT_OFF_COLUMNS, TILE_LISTS, Total, WorkWord, kernels

_QUADS_PER_TILE = 16
_MIXED_SHADERS = ("body", "lists", "light", "shadow", "samples", "draw_mixed")


def is_dense(totals: Sequence[int]) -> bool:
    """Whether the lists are long enough for a quad, with those that run beside it, to run out of loop turns."""
    # They may shade a surface for each of 32 samples, and look in four shadow cells for each.
    return 4 * totals[Total.MOST_BODIES] + 32 * 4 * (3 * totals[Total.MOST_SHADOWS] + 8) > MAX_LOOP_TURNS


class Solids:
    def __init__(self, device: Device) -> None:
        self._draw_plain = kernels(device, "body", "lists", "light", "draw_plain")
        self._draw_faces = kernels(device, *_MIXED_SHADERS, "one_face")
        self._draw_mixed = kernels(device, *_MIXED_SHADERS, "search")
        self._report = kernels(device, "report")
        self._put_off_groups = Buffer(device, "crowded pixels")
        self._put_off_groups.write(np.array([PUT_OFF_COLUMNS, 0, 1], np.uint32))

    def encode(
        self,
        commands: Commands,
        layer: Space,
        band: Band,
        tile_count: int,
        totals: Sequence[int],
        bindings: dict[str, Any],
    ) -> None:
        styles = [batch.style for batch in layer.batches if batch.count]
        spheres = [style for style in styles if style.form == "sphere"]
        light = {
            "HAS_KNEE": layer.has_knee,
            "HAS_FOG": bool(layer.fog_m),
            "HAS_LAMPS": bool(layer.lighting.lamps),
            "HAS_GRIDS": any(style.grid_m for style in styles),
            "HAS_SPHERES": False,
        }
        faces = light | {
            "HAS_ROUND_SHADOWS": any(style.casts_shadow for style in spheres),
            "IS_OPAQUE": layer.background is not None,
            "KEEPS_DEPTH": not all(style.is_mesh for style in styles),
            "IS_DENSE": is_dense(totals),
            "IS_ALONE": False,
        }
        mixed = faces | {"HAS_SPHERES": bool(spheres)}
        face_quads, mixed_quads = (totals[kind] * _QUADS_PER_TILE for kind in (Total.FACE_TILES, Total.MIXED_TILES))

        self._draw_plain(**light).dispatch(commands, band, totals[Total.PLAIN_TILES], **bindings)
        self._draw_faces(**faces).dispatch(commands, band, face_quads, **bindings)
        self._draw_mixed(**mixed).dispatch(commands, band, mixed_quads, **bindings)
        if mixed["IS_DENSE"]:
            rows_at = 4 * (TILE_LISTS * tile_count + WorkWord.PUT_OFF_ROWS)
            commands.encoder.copy_buffer_to_buffer(bindings["work"].wgpu, rows_at, self._put_off_groups.wgpu, 4, 4)
            alone = self._draw_mixed(**mixed | {"IS_ALONE": True}, GROUP=1)
            alone.dispatch_counted(commands, band, self._put_off_groups, **bindings)
            self._report.dispatch(commands, band, 1, **bindings)
