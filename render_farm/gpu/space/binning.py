"""Sets up a Space's instances on the device, lists them by tile and by shadow cell, and classifies the tiles."""

import logging
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.drawing.space import MAX_LAMPS
from render_farm.gpu.buffers import Buffer, ReadableBuffer, Uniform
from render_farm.gpu.canvas import MAX_LOOP_TURNS, TILE_PX, Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import GROUP
from render_farm.gpu.space import layouts
from render_farm.gpu.space.instances import InstanceList
from render_farm.gpu.space.layouts import Total, WorkWord, kernels

_SHARING_GROUPS = 512
# For each buffer, what a message calls its content.
_HOLDS = {
    "bodies": "meshes",
    "bounds": "meshes",
    **dict.fromkeys(("sprites", "puffs"), "sprites"),
    **dict.fromkeys(("footprints", "large"), "particles"),
    **dict.fromkeys(("cells", "entries", "owners", "sorted", "work"), "lists of overlapping particles"),
}


class Binner:
    """Its work is submitted at once and waited for, since the counts decide how much room and work the rest needs."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self.instances = InstanceList(device)
        self.buffers = {name: Buffer(device, holds) for name, holds in _HOLDS.items()}
        self.buffers["lamps"] = Uniform(device, "lights", MAX_LAMPS * layouts.LAMP.itemsize)
        self._settings = Uniform(device)
        self._totals = ReadableBuffer(device, 4 * len(Total))
        self._set_up_bodies = kernels(device, "body", "footprint", "instance", "set_up_bodies")
        self._set_up_puffs = kernels(device, "footprint", "instance", "set_up_puffs")
        self._set_up_sprites = kernels(device, "footprint", "instance", *layouts.SHADINGS, "set_up_sprites")
        self._list_tiles = kernels(device, "list_tiles")
        self._bin = kernels(device, "footprint", "bin")
        self._allot = kernels(device, "allot")
        self._classify = kernels(device, "body", "lists", "classify")
        self._thins = self._has_warned = False

    @property
    def bindings(self) -> dict[str, Any]:
        """Every buffer, by the name that the shaders give it."""
        uploaded = {name: getattr(self.instances, name) for name in ("instances", "styles", "ramps", "images")}
        return {**self.buffers, **uploaded, "uploaded": self._settings, "totals": self._totals}

    def run(self, settings: Array, shadings: dict[str, bool], band: Band) -> list[int]:
        """Gives the words of `totals`: see `Total`."""
        bodies, sprites, tiles = (int(settings[name]) for name in ("body_count", "sprite_count", "tile_count"))
        sizes = {
            "bodies": bodies * layouts.BODY.itemsize,
            "bounds": bodies * layouts.BOUNDS.itemsize,
            "sprites": sprites * layouts.SPRITE.itemsize,
            "puffs": int(settings["puff_count"]) * layouts.PUFF.itemsize,
            "footprints": (2 * bodies + sprites) * layouts.FOOTPRINT.itemsize,
            "large": 4 * (2 * bodies + sprites),
            "cells": layouts.CELL_BYTES * _cell_count(settings),
            "work": 4 * (layouts.TILE_LISTS * tiles + len(WorkWord) + (16 * tiles if bodies else 0)),
        }
        for name, size_bytes in sizes.items():
            self.buffers[name].reserve(size_bytes)
        # One workgroup has the loop turns for only a few footprints that fill the largest frame.
        settings["sharing_groups"] = min((2 * bodies + sprites) // 2 + 1, _SHARING_GROUPS)
        entries = 2 * tiles + 4 * (bodies + sprites)  # A guess. A second try knows.
        while True:
            self.buffers["entries"].reserve(4 * entries)
            capacity = self.buffers["entries"].wgpu.size // 4
            if settings["is_sorted"]:
                self.buffers["owners"].reserve(capacity)
                self.buffers["sorted"].reserve(4 * capacity)
            settings["entry_capacity"] = capacity
            self._settings.write(settings)
            totals = self._submit(settings, shadings, band)
            if totals[Total.HAS_OVERRUN]:
                raise InputError("the particles cover the frame too many times over: draw fewer, or render smaller")
            if totals[Total.IS_CROWDED]:
                raise InputError(
                    f"over {MAX_LOOP_TURNS} particles overlap one {TILE_PX}x{TILE_PX} tile: "
                    "draw fewer, or render larger"
                )
            # Thinning slows the shader, so it is left out until a try shows the need.
            did_thin, self._thins = self._thins, _needs_thinning(totals)
            if (entries := totals[Total.ENTRIES]) <= capacity and (did_thin or not self._thins):
                if totals[Total.IS_SAMPLED]:
                    self._warn_of_sampling()
                settings["tile_counts"], settings["coarse_tile_count"] = totals[:4], totals[Total.COARSE_TILES]
                settings["entry_count"] = entries
                self._settings.write(settings)
                return totals

    def _warn_of_sampling(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            logging.getLogger(__name__).warning(
                f"over {layouts.MOST_IN_TILE:,} particles overlap one {TILE_PX}x{TILE_PX} tile, or "
                f"{layouts.MOST_IN_SHADOW_CELL:,} shadows one spot, so an even sample stands for them there: "
                "to draw every one, spread them out or render larger"
            )

    def _submit(self, settings: Array, shadings: dict[str, bool], band: Band) -> list[int]:
        bodies, sprites, tiles = (int(settings[name]) for name in ("body_count", "sprite_count", "tile_count"))
        commands, footprints, cells = Commands(self._device), 2 * bodies + sprites, _cell_count(settings)
        commands.encoder.clear_buffer(self._totals.wgpu)
        commands.encoder.clear_buffer(self.buffers["work"].wgpu, 4 * layouts.TILE_LISTS * tiles, 4 * len(WorkWord))
        commands.encoder.clear_buffer(self.buffers["cells"].wgpu, 0, layouts.CELL_BYTES * cells)
        if not footprints:  # There is nothing to wait for.
            commands.submit()
            return [0] * len(Total)
        bindings = self.bindings
        self._set_up_bodies.dispatch(commands, band, bodies, **bindings)
        self._set_up_puffs.dispatch(commands, band, int(settings["puff_count"]), **bindings)
        self._set_up_sprites(**shadings).dispatch(commands, band, sprites, **bindings)
        for fills in (False, True):
            binning = self._bin(FILLS=fills, THINS=fills and self._thins)
            binning(SHARES=False).dispatch(commands, band, footprints, **bindings)
            binning(SHARES=True).dispatch(commands, band, int(settings["sharing_groups"]) * GROUP, **bindings)
            if not fills:
                self._allot.dispatch(commands, band, cells, **bindings)
        self._classify.dispatch(commands, band, tiles if bodies else 0, **bindings)
        self._list_tiles.dispatch(commands, band, tiles if sprites else 0, **bindings)
        self._totals.fetch([commands.encoder.finish()])
        self._device.submit_deferred()  # They then run while the host encodes the rest.
        totals: list[int] = self._totals.read().view(np.uint32).tolist()
        self._totals.release()
        return totals


def _needs_thinning(totals: list[int]) -> bool:
    in_tile = max(totals[Total.MOST_BODIES], totals[Total.MOST_SPRITES])
    return in_tile > layouts.MOST_IN_TILE or totals[Total.MOST_SHADOWS] > layouts.MOST_IN_SHADOW_CELL


def _cell_count(settings: Array) -> int:
    return 2 * int(settings["tile_count"]) + int(settings["shadow_side"]) * int(settings["shadow_side"])
