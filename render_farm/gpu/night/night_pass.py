"""Draws a Night. In order:

| Kernels | Do |
|---|---|
| heads, tails, smoke | Add each star, spark and puff to integer sums: light to the film, and smoke to a pyramid. |
| gather, pyramid | Spread the film's light as glare, and the puffs as smoke. |
| lamps, billows, air | Light the haze and the smoke. |
| beneath, mirror | List what the water can reflect. |
| compose | Lays it all on the canvas. |
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Size
from render_farm.drawing.layer import Drawing
from render_farm.drawing.night import VIEWER_M, Night
from render_farm.drawing.runs import run_members
from render_farm.exact.colour import REC709_TO_REC2020, REC2020_TO_REC709
from render_farm.gpu.buffers import Uniform, part
from render_farm.gpu.canvas import Band, Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import GROUP, Kernel
from render_farm.gpu.night import view
from render_farm.gpu.night.sample import sample_nights
from render_farm.gpu.night.view import LAMP_CELLS, LEVEL, MIRROR_ROWS, VIEW, NodeGrids
from render_farm.gpu.textures import ROW_BYTES, Texels, TextureCopy

_SPARKS_A_JOB = 8
_GLITTER_LIGHT = 45.0
_ROWS = np.dtype([("first", "u4"), ("end", "u4"), ("pad", "u4", 2)])

# Each list of a Night: its shaders, their constants, and how many of a star's parts one invocation draws.
_LISTS: dict[str, tuple[str, dict[str, Any], int]] = {
    "heads": ("film heads", {"IS_POINT": False}, 1),
    "points": ("film heads", {"IS_POINT": True}, 1),
    "sparks": ("film tails", {"IS_DUST": False}, _SPARKS_A_JOB),
    "dust": ("film tails", {"IS_DUST": True}, _SPARKS_A_JOB),
    "smoke": ("smoke", {}, 1),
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
    sample_hash = "89b41bd799a25eed8ccebbd07a164b56"

    def __init__(self, device: Device) -> None:
        self._device = device
        self._has_copies = device.is_software
        self._uniforms: dict[Any, Uniform] = defaultdict(lambda: Uniform(device))
        names = ("stars", "lamps", "sums_levels", "shrunk_levels", "shore", *_LISTS)
        self._textures = {name: Texels(device, "stars") for name in names}
        self._kept: dict[str, Array] = {}
        self._shape: Any = None

    @staticmethod
    def sample(size: Size) -> Drawing:
        return sample_nights(size)

    def _lay_out(self, canvas: Canvas) -> None:
        self._grids = grids = NodeGrids.of(canvas.size)
        self._kernel = Kernel(self._device, **_DECLARED, CELL_PX=grids.cell_px, HAS_COPIES=self._has_copies)
        for pyramid in "sums", "shrunk":
            self._textures[f"{pyramid}_levels"].write([grids.level_table(pyramid)])
        self._sums = self._storage(16 * grids.spans["mirror"].stop)
        self._films = [self._storage(16 * canvas.size.width * band.height_px) for band in canvas.bands]
        self._copies: dict[Any, TextureCopy] = defaultdict(functools.partial(TextureCopy, self._device))

    def _storage(self, size_bytes: int) -> dict[str, Any]:
        size_bytes = -(-size_bytes // ROW_BYTES) * ROW_BYTES
        buffer = self._device.wgpu.create_buffer(size=size_bytes, usage="STORAGE | COPY_SRC | COPY_DST")
        return part(buffer, 0, size_bytes)

    def _uniform(self, data: Array, *key: Any) -> Uniform:
        self._uniforms[key].write(data)
        return self._uniforms[key]

    def _keep(self, name: str, data: Array) -> None:
        if self._kept.get(name) is not data:
            self._textures[name].write([data])
            self._kept[name] = data

    def _run(self, shaders: str, band: Band, count: int, use: Mapping[str, Any] = {}, **choices: Any) -> None:
        """`use` holds the buffers that differ from the frame's, and a `key` that tells such uses apart."""
        kernel = self._kernel(*(f"night/{name}" for name in shaders.split()), use=use.get("key"), **choices)
        kernel.dispatch(self._commands, band, count, **{**self._bound, **use})

    def _publish(self, first: Any, last: Any = None) -> None:
        """Lets later kernels read the grids from `first` to `last`."""
        if self._has_copies:
            start, stop = self._grids.spans[first].start, self._grids.spans[last or first].stop
            self._copies["grids"].update(self._commands, self._sums, 16 * start, -(-16 * stop // ROW_BYTES) * ROW_BYTES)

    def _fill(self, grid: Any, shaders: str, band: Band, use: Any = None, nodes: Any = None, **choices: Any) -> None:
        """Runs a kernel for each node of a grid, or of the grid `nodes`."""
        self._run(f"view grids {shaders}", band, len(self._grids.spans[nodes or grid]), use or {}, **choices)
        self._publish(grid, "towards" if grid == "lamp" else None)

    def encode(self, commands: Commands, layer: Night, canvas: Canvas) -> None:
        if self._shape != (shape := (canvas.size, len(canvas.bands))):
            self._lay_out(canvas)
            self._shape = shape
        grids, self._commands = self._grids, commands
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
            **self._textures,
            **{"grids": self._sums, "sums": self._sums, "grids_copy": self._copies["grids"]},
            "uploaded": self._uniform(view.view_settings(layer, canvas.size, grids, direct_share), "view"),
        }
        last_sums = ("sums", len(grids.sizes) - 1)
        commands.encoder.clear_buffer(self._sums["buffer"], 0, 16 * grids.spans[last_sums].stop)
        mirrors_beneath = bool(layer.water and not layer.sky and not canvas.is_blank)
        uses = [self._expose(layer, canvas, number, groups, mirrors_beneath) for number in range(len(canvas.bands))]
        self._publish(("sums", 0), last_sums)
        if mirrors_beneath:
            self._publish("beneath")
        self._spread(layer, canvas.bands[0], levels, "smoke" in groups, mirrors_beneath)
        for band, use in zip(canvas.bands, uses, strict=True):
            self._compose(layer, canvas, band, use)
        canvas.is_all_lit = True

    def _expose(self, layer: Night, canvas: Canvas, number: int, groups: dict[str, int], mirrors: bool) -> Any:
        """Fills one band's film, and gives what kernels need to read that band."""
        band, film, commands = canvas.bands[number], self._films[number], self._commands
        film_copy, canvas_copy = self._copies["film", number], self._copies["canvas", number]
        commands.encoder.clear_buffer(film["buffer"])
        if has_canvas_copy := self._has_copies and not canvas.is_blank and band.pixels["size"] % 16 == 0:
            canvas_copy.update(commands, band.pixels)
        use = {"film": film, "film_copy": film_copy, "canvas_copy": canvas_copy, "key": (number,)}
        for name, count in groups.items():
            if name != "smoke" or number == 0:
                shaders, choices, _ = _LISTS[name]
                self._run(f"view stars {shaders}", band, count * GROUP, use | {"batches": self._bound[name]}, **choices)
        if self._has_copies:
            film_copy.update(commands, film)
        cells = -(-canvas.size.width // self._grids.cell_px) * -(-band.height_px // self._grids.cell_px)
        self._run("view read_film gather", band, cells, use, HAS_CEILING=layer.ceiling is not None)
        if mirrors:
            self._run("view grids read_canvas beneath", band, cells, use, HAS_CANVAS_COPY=has_canvas_copy)
        return use | {"has_canvas_copy": has_canvas_copy}

    def _spread(self, layer: Night, band: Band, levels: Array, has_smoke: bool, mirrors_beneath: bool) -> None:
        steps = [{"level": self._uniform(level, "level", n), "key": (n,)} for n, level in enumerate(levels[:, None])]
        for number, step in enumerate(steps[:-1]):
            self._fill(("shrunk", number + 1), "pyramid", band, step, GROWS=False)
        for number, step in reversed(list(enumerate(steps))):
            self._fill(("grown", number), "pyramid", band, step, ("grown", number + 1), GROWS=True)
        if layer.has_air:
            self._fill("lamp", "noise lamps", band)
            if has_smoke:
                self._fill("smoke", "noise billows", band)
            self._fill("air", "air", band, HAS_SMOKE=has_smoke)
        if layer.water:
            has = {"HAS_SHORE": bool(layer.shore), "HAS_BENEATH": mirrors_beneath}
            self._fill("unblurred", "backdrop mirror", band, BLURRED=False, **has)
            self._fill("mirror", "backdrop mirror", band, BLURRED=True, HAS_SHORE=False, HAS_BENEATH=False)

    def _compose(self, layer: Night, canvas: Canvas, band: Band, use: dict[str, Any]) -> None:
        choices = {
            "HAS_SKY": bool(layer.sky or layer.shore),
            "HAS_CEILING": layer.ceiling is not None,
            "HAS_BENEATH": not canvas.is_blank,
            "HAS_CANVAS_COPY": use["has_canvas_copy"],
            "LIGHTS_BENEATH": layer.illumination > 0 and not canvas.is_blank,
            "IS_SDR": layer.is_sdr,
            "SMOKE_COVERS": bool(layer.sky) or canvas.is_matted or not canvas.transparent,
            "RUN_PX": (run_px := 64 if self._device.is_software else 8),
        }
        starts = (min(max(row - band.top_px, 0), band.height_px) for row in view.ground_rows(layer, canvas.size))
        for strip, (first, end) in enumerate(itertools.pairwise([0, *starts, band.height_px])):
            if first < end:
                key = (*use["key"], strip)
                own = use | {"rows": self._uniform(np.array([(first, end, 0)], _ROWS), "rows", *key), "key": key}
                ground = {"HAS_SHORE": strip in (1, 2) and bool(layer.shore), "HAS_WATER": strip > 1}
                shaders = "view grids noise read_film read_canvas backdrop water compose"
                self._run(shaders, band, -(-canvas.size.width // run_px) * (end - first), own, **choices, **ground)
        self._run("stamp", band, band.tile_count, use)


_DECLARED: dict[str, Any] = {
    "View": VIEW,
    "Level": LEVEL,
    "Rows": _ROWS,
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
