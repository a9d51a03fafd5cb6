"""Draws a Night. In order:

| Kernels | Do |
|---|---|
| heads, tails, smoke | Add each star, spark and puff to integer sums: light to the film, and smoke to a pyramid. |
| gather, pyramid | Spread the film's light as glare, and the puffs as smoke. |
| lamps, billows, air | Light the haze and the smoke. |
| beneath, mirror | List what the water can reflect. |
| compose | Lays it all on the canvas. |
"""

import itertools
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Size
from render_farm.drawing.layer import Drawing
from render_farm.drawing.night import VIEWER_M, Night
from render_farm.drawing.runs import run_members
from render_farm.exact.colour import REC709_TO_REC2020, REC2020_TO_REC709
from render_farm.gpu.buffers import TEXELS_ACROSS, Buffer, Texels
from render_farm.gpu.canvas import Band, Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import GROUP, Kernel, groups_for
from render_farm.gpu.night import view
from render_farm.gpu.night.sample import sample_night
from render_farm.gpu.night.view import LAMP_CELLS, LEVEL, MIRROR_ROWS, VIEW, NodeGrids

_SPARKS_A_JOB = 8
_GLITTER_LIGHT = 45.0
_ROWS = np.dtype([("first", "u4"), ("end", "u4"), ("pad", "u4", 2)])

# Each list of a Night: its shaders, their constants, and how many of a star's parts one invocation draws.
_LISTS: dict[str, tuple[tuple[str, ...], dict[str, Any], int]] = {
    "heads": (("film", "heads"), {"IS_POINT": False}, 1),
    "points": (("film", "heads"), {"IS_POINT": True}, 1),
    "sparks": (("film", "tails"), {"IS_DUST": False}, _SPARKS_A_JOB),
    "dust": (("film", "tails"), {"IS_DUST": True}, _SPARKS_A_JOB),
    "smoke": (("smoke",), {}, 1),
}


def _tasks(batches: Array, parts_a_job: int) -> Array:
    """A texel for each workgroup, as stars.wgsl reads them. The batches are to follow."""
    jobs = np.maximum(-(-batches["parts"].astype(np.int64) // parts_a_job), 1)
    owner, group = run_members(-(-jobs * batches["stars"] // GROUP))
    strides = batches["stride"] if "stride" in (batches.dtype.names or ()) else np.ones(len(batches), np.int64)
    first_texels = 1 + len(owner) + owner * (batches.dtype.itemsize // 16)
    tasks = np.stack([first_texels, group * GROUP, jobs[owner], strides[owner]], axis=1)
    return np.concatenate([[(len(owner), 0, 0, 0)], tasks]).astype(np.uint32)


class NightPass:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._kernels: dict[Any, Kernel] = {}
        self._buffers: dict[Any, Buffer] = {}
        self._textures = {name: Texels(device, "fireworks") for name in ("stars", "lamps", "levels", "shore", *_LISTS)}
        self._written: dict[str, Any] = {}
        self._size: Size | None = None

    @staticmethod
    def sample(size: Size) -> Drawing:
        return [sample_night(size)]

    def _buffer(self, *key: Any, uniform: bool = False) -> Buffer:
        if key not in self._buffers:
            self._buffers[key] = Buffer(self._device, "fireworks", uniform=uniform)
        return self._buffers[key]

    def _uniform(self, data: Array, *key: Any) -> Any:
        buffer = self._buffer(*key, uniform=True)
        if self._written.get(str(key)) != (content := data.tobytes()):
            buffer.write(data)
            self._written[str(key)] = content
        return buffer.wgpu

    def _keep(self, name: str, data: Array) -> None:
        if self._written.get(name) is not data:
            self._textures[name].write([data])
            self._written[name] = data

    def _run(self, shaders: tuple[str, ...], band: Band, groups: int, use: Any = None, **choices: Any) -> None:
        """`use` holds buffers that differ from the frame's."""
        key = (shaders, *choices.items(), *(use or {}).get("key", ()))
        if key not in self._kernels:
            names = (name if name == "entry" else f"night/{name}" for name in shaders)
            self._kernels[key] = Kernel(self._device, *names, **_DECLARED, CELL_PX=self._grids.cell_px, **choices)
        self._kernels[key].dispatch(self._compute, band.group, groups, **self._bound | (use or {}))

    def _lay_out(self, canvas: Canvas) -> None:
        self._size, self._grids = canvas.size, NodeGrids.of(canvas.size)
        self._kernels.clear()
        self._textures["levels"].write([self._grids.level_table()])
        self._buffer("sums").reserve(16 * self._grids.starts[-1])
        self._buffer("grids").reserve(16 * self._grids.node_count)
        self._buffer("lit_cells").reserve(4 * self._grids.starts[1])

    def encode(self, encoder: Any, layer: Night, canvas: Canvas) -> None:
        if canvas.size != self._size:
            self._lay_out(canvas)
        grids = self._grids
        self._mirrors_beneath = bool(layer.water and not layer.sky and not canvas.is_blank)
        levels, direct_share = view.level_settings(layer, grids)
        self._keep("stars", layer.stars)
        if layer.shore:
            self._keep("shore", layer.shore.columns)
        if layer.has_air:
            self._textures["lamps"].write([view.lamp_texels(layer)])
        groups = {}
        for name, (_, _, parts_a_job) in _LISTS.items():
            if len(batches := getattr(layer, name)) and (name != "smoke" or layer.smoke_density):
                tasks = _tasks(batches, parts_a_job)
                self._textures[name].write([tasks, batches])
                groups[name] = len(tasks) - 1
        self._bound = {
            **{name: texture.wgpu for name, texture in self._textures.items()},
            **{name: self._buffer(name).wgpu for name in ("sums", "grids", "lit_cells")},
            "view": self._uniform(view.view_settings(layer, canvas.size, grids, direct_share), "view"),
        }
        films = []
        for number, band in enumerate(canvas.bands):
            film, size_bytes = self._buffer("film", number), 12 * canvas.size.width * band.height_px
            film.reserve(size_bytes)
            encoder.clear_buffer(film.wgpu, 0, size_bytes)
            films.append({"film": film.wgpu, "key": (number,)})
        encoder.clear_buffer(self._bound["sums"], 0, 16 * grids.starts[-1])

        self._compute = encoder.begin_compute_pass()
        for band, own in zip(canvas.bands, films, strict=True):
            self._expose(layer, canvas, band, own, groups)
        self._spread(layer, canvas.bands[0], levels, "smoke" in groups)
        for band, own in zip(canvas.bands, films, strict=True):
            self._compose(layer, canvas, band, own)
        self._compute.end()

    def _expose(self, layer: Night, canvas: Canvas, band: Band, own: dict[str, Any], groups: dict[str, int]) -> None:
        for name, count in groups.items():
            if name != "smoke" or band.top_px == 0:
                shaders, choices, _ = _LISTS[name]
                holds = bool(getattr(layer, name)["hold_s"].any())
                use = own | {"batches": self._bound[name]}
                self._run(("view", "stars", *shaders), band, count, use, HOLDS=holds, **choices)
        cell_px = self._grids.cell_px
        cells = -(-canvas.size.width // cell_px) * -(-band.height_px // cell_px)
        shaders = ("entry", "view", "read_film", "gather")
        self._run(shaders, band, groups_for(cells), own, HAS_CEILING=layer.ceiling is not None)
        if self._mirrors_beneath:
            self._run(("entry", "view", "grids", "beneath"), band, groups_for(cells), own)

    def _spread(self, layer: Night, band: Band, levels: Array, has_smoke: bool) -> None:
        steps = [{"level": self._uniform(level, "level", n), "key": (n,)} for n, level in enumerate(levels[:, None])]
        for grows, order in ((False, range(len(steps) - 1)), (True, reversed(range(len(steps))))):
            for number in order:
                groups = groups_for(self._grids.starts[number + 2] - self._grids.starts[number + 1])
                self._run(("entry", "pyramid"), band, groups, steps[number], GROWS=grows, IS_FINEST=number == 0)
        shared, nodes = ("entry", "view", "grids"), groups_for(self._grids.starts[1])
        if layer.has_air:
            across, down = self._grids.lamp_nodes
            self._run((*shared, "noise", "lamps"), band, groups_for(across * down))
            if has_smoke:
                self._run((*shared, "noise", "billows"), band, nodes)
            self._run((*shared, "air"), band, nodes, HAS_SMOKE=has_smoke)
        has = {"HAS_SHORE": bool(layer.shore), "HAS_BENEATH": self._mirrors_beneath}
        for is_blurred in (False, True) if layer.water else ():
            groups = groups_for(self._grids.sizes[0][0] * (MIRROR_ROWS + 2))
            self._run((*shared, "backdrop", "mirror"), band, groups, BLURRED=is_blurred, **has)

    def _compose(self, layer: Night, canvas: Canvas, band: Band, own: dict[str, Any]) -> None:
        cell_px = self._grids.cell_px
        choices = {
            "HAS_SKY": layer.sky is not None,
            "HAS_CEILING": layer.ceiling is not None,
            "HAS_BENEATH": not canvas.is_blank,
            "LIGHTS_BENEATH": layer.illumination > 0 and not canvas.is_blank,
            "IS_SDR": layer.is_sdr,
        }
        end = -(-band.height_px // cell_px)
        shore_px, water_px = view.first_ground_rows(layer, canvas.size)
        starts = [0, *(min(max((row - band.top_px) // cell_px, 0), end) for row in (shore_px, water_px)), end]
        for part, (first, after) in enumerate(itertools.pairwise(starts)):
            if first < after:
                key = (*own["key"], part)
                use = own | {"rows": self._uniform(np.array([(first, after, 0)], _ROWS), "rows", *key), "key": key}
                ground = {"HAS_SHORE": part > 0 and bool(layer.shore), "HAS_WATER": part == 2 and bool(layer.water)}
                groups = groups_for(-(-canvas.size.width // cell_px) * (after - first))
                shaders = ("entry", "view", "grids", "noise", "read_film", "backdrop", "water", "compose")
                self._run(shaders, band, groups, use, **choices, **ground)
        self._run(("entry", "stamp"), band, groups_for(band.tile_count), own)


_DECLARED: dict[str, Any] = {
    "GROUP": GROUP,
    "View": VIEW,
    "Level": LEVEL,
    "Rows": _ROWS,
    "TEXELS_ACROSS": TEXELS_ACROSS,
    "VIEWER_M": VIEWER_M,
    "STEPS_PER_LIGHT": view.STEPS_PER_LIGHT,
    "STEPS_PER_PUFF": view.STEPS_PER_PUFF,
    "MAX_STEPS": view.MAX_STEPS,
    "LAMP_CELLS": LAMP_CELLS,
    "MIRROR_ROWS": MIRROR_ROWS,
    "RUN": _SPARKS_A_JOB,
    "GLITTER_LIGHT": _GLITTER_LIGHT,
    "TO_REC2020": REC709_TO_REC2020,
    "TO_REC709": REC2020_TO_REC709,
}
