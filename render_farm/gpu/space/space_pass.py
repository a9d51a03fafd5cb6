"""Draws a Space: bins its instances, draws the solids and lays the sprites over them."""

import itertools
from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Size
from render_farm.drawing.layer import Drawing
from render_farm.drawing.particles.batch import ParticleBatch
from render_farm.drawing.space import Batch, Space
from render_farm.gpu.buffers import Buffer, part
from render_farm.gpu.canvas import PIXEL_BYTES, Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.space import layouts
from render_farm.gpu.space.binning import Binner
from render_farm.gpu.space.framing import set_camera, set_shadow_grid
from render_farm.gpu.space.layouts import Total, kernels
from render_farm.gpu.space.points import Points
from render_farm.gpu.space.solids import Solids, is_dense
from render_farm.gpu.space.sprites import Sprites, need_sorting

# Smoke is shaded by all other smoke, or by an even sample of this many.
_MOST_PUFFS = 2048


class SpacePass:
    sample_hash = "055098a8cb4180ffd43e03635ca72fd5"

    def __init__(self, device: Device) -> None:
        self._device = device
        self._binner = Binner(device)
        self._solids = Solids(device)
        self._depths = Buffer(device, "depths")
        self._prepare = kernels(device, "prepare")
        self._sort = kernels(device, "sort")
        self.sprites = Sprites(device)
        self.points = Points(device)
        self._veils = Buffer(device, "depths")

    @staticmethod
    def sample(size: Size) -> Drawing:
        from render_farm.gpu.space.sample import sample_space

        return [sample_space()]

    def encode(self, commands: Commands, layer: Space, canvas: Canvas) -> None:
        # The shaders tell the batches that may be thinned by their coming last.
        batches = sorted((batch for batch in layer.batches if batch.count), key=lambda batch: batch.is_large)
        meshes = [batch for batch in batches if batch.style.is_mesh]
        sprites = [batch for batch in batches if not batch.style.is_mesh and batch.style.form != "point"]
        points = [batch for batch in batches if isinstance(batch, ParticleBatch) and batch.style.form == "point"]
        if not (batches or layer.background):
            return
        first_band, instances, styles = canvas.bands[0], self._binner.instances, [batch.style for batch in sprites]
        settings = _settings(layer, meshes, sprites, canvas)
        set_shadow_grid(settings, layer, instances.write(meshes + sprites, points, first_band))
        sorts = {"SORTS_SPRITES": need_sorting(styles), "SORTS_SHADOWS": bool(settings["orders_per_m"])}
        settings["is_sorted"] = any(sorts.values())
        lamps = [((*np.subtract(at, layer.view.eye), 0), (*colour, 0)) for at, colour in layer.lighting.lamps]
        self._binner.buffers["lamps"].write(np.array(lamps, layouts.LAMP))
        totals = self._binner.run(settings, layouts.shading_choices(styles), first_band)
        canvas.may_be_crowded |= is_dense(totals)

        has_veil, band_pixels = bool(points) and need_sorting(styles), canvas.size.width * first_band.height_px
        self._depths.reserve(band_pixels * PIXEL_BYTES if meshes and (sprites or points) else 0)
        self._veils.reserve(4 * band_pixels * has_veil)
        bindings = self._binner.bindings | {"depths": self._depths, "veils": self._veils}
        bindings["casters"] = bindings["sorted" if sorts["SORTS_SHADOWS"] else "entries"]
        stored = [(batch, instances.stores[batch.emission]) for batch in points]
        if sprites:
            records, size_bytes = bindings["sprites"].wgpu, int(settings["sprite_count"]) * layouts.SPRITE.itemsize
            self.sprites.records.update(commands, part(records, 0, records.size), 0, size_bytes)
        for band in canvas.bands:
            if has_veil:
                commands.encoder.clear_buffer(self._veils.wgpu, 0, 4 * band_pixels)
            if meshes or sprites or layer.background:
                prepare = self._prepare(IS_OPAQUE=layer.background is not None)
                prepare.dispatch(commands, band, band.tile_count, **bindings)
            if settings["is_sorted"] and not band.top_px:
                self._sort(**sorts).dispatch(commands, band, totals[Total.ENTRIES] // 4, **bindings)
            if meshes:
                self._solids.encode(commands, layer, band, int(settings["tile_count"]), totals, bindings)
            if sprites:
                choices = {"HAS_BODIES": bool(meshes), "KEEPS_VEIL": has_veil}
                self.sprites.encode(commands, layer, styles, band, totals, choices, bindings)
            if points:
                hidden_by = {"HAS_BODIES": bool(meshes), "HAS_VEIL": has_veil}
                self.points.encode(commands, layer, stored, canvas, band, hidden_by, bindings)


def _settings(layer: Space, meshes: Sequence[Batch], sprites: Sequence[Batch], canvas: Canvas) -> Array:
    settings = np.zeros((), layouts.SETTINGS)
    set_camera(settings, layer, canvas.size)
    lighting = layer.lighting
    settings["towards_sun"][:3], settings["sun"][:3] = lighting.towards_sun, lighting.sun
    settings["ambient"][:3], settings["shadow_softness_m"] = lighting.ambient, lighting.shadow_softness_m
    settings["background"] = (*layer.background, 1) if layer.background else 0
    settings["fog_per_m"] = 1 / layer.fog_m if layer.fog_m else 0
    settings["burn"] = layer.burn
    settings["body_count"] = sum(batch.count for batch in meshes)
    settings["sprite_count"] = sprite_count = sum(batch.count for batch in sprites)
    settings["first_thinned_body"] = sum(batch.count for batch in meshes if not batch.is_large)
    settings["first_thinned_sprite"] = sum(batch.count for batch in sprites if not batch.is_large)
    settings["sprite_mask"] = (1 << max(sprite_count - 1, 0).bit_length()) - 1
    settings["lamp_count"] = len(lighting.lamps)
    settings["tile_count"] = sum(band.tile_count for band in canvas.bands)
    firsts = [0, *itertools.accumulate(batch.count for batch in sprites)]
    if smoke := [place for place, batch in enumerate(sprites) if batch.style.form == "smoke"]:
        settings["first_puff"], count = firsts[smoke[0]], firsts[smoke[-1] + 1] - firsts[smoke[0]]
        settings["puff_stride"] = stride = -(-count // _MOST_PUFFS)
        settings["puff_count"] = -(-count // stride)
    return settings
