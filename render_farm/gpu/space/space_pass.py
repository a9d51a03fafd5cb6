"""Draws a Space: bins its instances, draws the solids and lays the sprites over them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Size
from render_farm.drawing.layer import Drawing
from render_farm.drawing.space import Instances, Space
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import PIXEL_BYTES, Band, Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import groups_for
from render_farm.gpu.space import layouts
from render_farm.gpu.space.binning import Binner
from render_farm.gpu.space.framing import set_camera, set_shadow_grid
from render_farm.gpu.space.layouts import Total, kernels
from render_farm.gpu.space.noise import noise_table
from render_farm.gpu.space.solids import Solids, is_dense

_ROWS_OF_FOUR_PER_TILE = 16


class SpacePass:
    sample_hash = "986dae3d304e04d88c8a9683ec5af407"

    def __init__(self, device: Device) -> None:
        self._device = device
        self._binner = Binner(device)
        self._solids = Solids(device)
        self._depths = Buffer(device, "depths")
        self._prepare = kernels(device, "prepare")
        self._sort = kernels(device, "sort")
        self._draw_sprites = kernels(device, "body", "lists", "draw_sprites")
        # A software adapter gains by sharing each load among many pixels, and a GPU by having many invocations.
        self.sprite_rows = 4 if device.is_software else 1

    @staticmethod
    def sample(size: Size) -> Drawing:
        from render_farm.gpu.space.sample import sample_space

        return [sample_space()]

    def encode(self, encoder: Any, layer: Space, canvas: Canvas) -> None:
        # The shaders tell the batches that may be thinned by their coming last.
        batches = sorted(layer.batches, key=lambda batch: batch.is_large)
        meshes = [batch for batch in batches if batch.count and batch.style.is_mesh]
        sprites = [batch for batch in batches if batch.count and not batch.style.is_mesh]
        if not (meshes or sprites or layer.background):
            return
        settings = _settings(layer, meshes, sprites, canvas)
        self._binner.instances.write(meshes + sprites)
        lamps = [((*np.subtract(at, layer.view.eye), 0), (*colour, 0)) for at, colour in layer.lighting.lamps]
        self._binner.buffers["lamps"].write(np.array(lamps, layouts.LAMP))
        totals = self._binner.run(settings, canvas.bands[0].group)
        canvas.may_be_crowded |= is_dense(totals)
        if meshes and sprites:
            self._depths.reserve(canvas.size.width * canvas.bands[0].height_px * PIXEL_BYTES)
        sorts = {"SORTS_SPRITES": _need_sorting(sprites), "SORTS_SHADOWS": bool(settings["orders_per_m"])}
        bindings = self._binner.bindings | {"depths": self._depths.wgpu}
        bindings["casters"] = bindings["sorted" if sorts["SORTS_SHADOWS"] else "entries"]

        prepare = self._prepare(IS_OPAQUE=layer.background is not None)
        for band in canvas.bands:
            compute = encoder.begin_compute_pass()
            prepare.dispatch(compute, band.group, groups_for(band.tile_count), **bindings)
            if settings["is_sorted"] and not band.top_px:
                self._sort(**sorts).dispatch(compute, band.group, groups_for(totals[Total.ENTRIES] // 4), **bindings)
            compute.end()
            self._solids.encode(encoder, layer, band, int(settings["tile_count"]), totals, bindings)
            if totals[Total.SPRITE_TILES]:
                self._encode_sprites(encoder, layer, sprites, band, totals, bindings)

    def _encode_sprites(
        self,
        encoder: Any,
        layer: Space,
        sprites: Sequence[Instances],
        band: Band,
        totals: Sequence[int],
        bindings: dict[str, Any],
    ) -> None:
        styles = [batch.style for batch in sprites]
        has_noise, is_sorted = any(style.noise for style in styles), _need_sorting(sprites)
        kernel = self._draw_sprites(
            ROWS=self.sprite_rows,
            HAS_KNEE=layer.has_knee,
            HAS_BURN=layer.burn > 0,
            HAS_BODIES=any(batch.count and batch.style.is_mesh for batch in layer.batches),
            HAS_NOISE=has_noise,
            HAS_RIBBONS=any(style.form == "ribbon" for style in styles),
            HAS_THINNING=totals[Total.MOST_SPRITES] > layouts.MOST_IN_TILE,
            IS_LIT=any(style.reflects for style in styles),
            IS_SORTED=is_sorted,
        )
        own = {
            "noise": self._device.table(noise_table) if has_noise else bindings["ramps"],
            "entries": bindings["sorted" if is_sorted else "entries"],
        }
        compute = encoder.begin_compute_pass()
        groups = groups_for(totals[Total.SPRITE_TILES] * _ROWS_OF_FOUR_PER_TILE // self.sprite_rows)
        kernel.dispatch(compute, band.group, groups, **bindings | own)
        compute.end()


def _need_sorting(sprites: Sequence[Instances]) -> bool:
    return not all(batch.style.is_additive for batch in sprites)


def _settings(layer: Space, meshes: Sequence[Instances], sprites: Sequence[Instances], canvas: Canvas) -> Array:
    settings = np.zeros((), layouts.SETTINGS)
    set_camera(settings, layer, canvas.size)
    lighting = layer.lighting
    set_shadow_grid(settings, layer, [batch for batch in meshes if batch.style.casts_shadow])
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
    settings["is_sorted"] = bool(settings["orders_per_m"]) or _need_sorting(sprites)
    return settings
