"""Draws a Space: solids first, each tile with only the code that it needs, and then sprites over them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from render_farm.arrays import Array
from render_farm.drawing.space import Instances, Space
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import MAX_LOOP_TURNS, PIXEL_BYTES, Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel, groups_for
from render_farm.gpu.space import layouts
from render_farm.gpu.space.binning import Binner
from render_farm.gpu.space.framing import set_camera, set_shadow_grid
from render_farm.gpu.space.layouts import kernels
from render_farm.gpu.space.noise import noise_table

_QUADS_PER_TILE = 16
# A quad may shade a surface for each of its 32 samples, and look in four shadow cells for each.
_MOST_TURNS_PER_BODY = 129


class SpacePass:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._binner = Binner(device)
        self._depths = Buffer(device, "depths")
        self._prepare = kernels(device, "prepare")
        self._sort = kernels(device, "sort")
        self._draw_plain = kernels(device, "body", "lists", "light", "draw_plain")
        self._draw_mixed = kernels(device, "body", "lists", "light", "shadow", "draw_mixed")
        self._draw_sprites = kernels(device, "body", "lists", "draw_sprites")
        # A software adapter gains by sharing each load among many pixels, and a GPU by having many invocations.
        self.sprite_rows = 4 if device.is_software else 1

    def encode(self, encoder: Any, layer: Space, canvas: Canvas) -> None:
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
        canvas.may_be_crowded |= int(settings["body_count"]) * _MOST_TURNS_PER_BODY > MAX_LOOP_TURNS

        if meshes and sprites:
            self._depths.reserve(canvas.size.width * canvas.bands[0].height_px * PIXEL_BYTES)
        bindings = self._binner.bindings | {"depths": self._depths.wgpu}
        steps = [(kernel, groups, bindings) for kernel, groups in self._solid_steps(layer, meshes, sprites, totals)]
        compute = encoder.begin_compute_pass()
        if tiles := totals[layouts.SPRITE_TILES]:
            has_noise = any(batch.style.noise for batch in sprites)
            sprite_bindings = bindings | {"noise": self._device.table(noise_table) if has_noise else bindings["ramps"]}
            if settings["is_sorted"]:
                self._sort().dispatch(compute, canvas.bands[0].group, groups_for(totals[layouts.ENTRIES]), **bindings)
                sprite_bindings["entries"] = bindings["sorted"]
            kernel = self._draw_sprites(
                ROWS=self.sprite_rows,
                HAS_KNEE=layer.has_knee,
                HAS_BURN=layer.burn > 0,
                HAS_BODIES=bool(meshes),
                HAS_NOISE=has_noise,
                HAS_RIBBONS=any(batch.style.form == "ribbon" for batch in sprites),
                HAS_THINNING=bool(totals[layouts.HAS_THINNED_SPRITES]),
                IS_LIT=any(batch.style.reflects for batch in sprites),
                IS_SORTED=bool(settings["is_sorted"]),
            )
            steps.append((kernel, groups_for(tiles * 16 // self.sprite_rows), sprite_bindings))
        prepare = self._prepare(IS_OPAQUE=layer.background is not None)
        for band in canvas.bands:
            for kernel, groups, buffers in [(prepare, groups_for(band.tile_count), bindings), *steps]:
                kernel.dispatch(compute, band.group, groups, **buffers)
        compute.end()

    def _solid_steps(
        self, layer: Space, meshes: Sequence[Instances], sprites: Sequence[Instances], totals: Sequence[int]
    ) -> list[tuple[Kernel, int]]:
        light = {"HAS_KNEE": layer.has_knee, "HAS_FOG": bool(layer.fog_m), "HAS_LAMPS": bool(layer.lighting.lamps)}
        steps = []
        if tiles := totals[layouts.PLAIN_TILES]:
            steps.append((self._draw_plain(HAS_SPHERES=False, **light), groups_for(tiles)))
        if tiles := totals[layouts.MIXED_TILES]:
            kernel = self._draw_mixed(
                HAS_SPHERES=any(batch.style.form == "sphere" for batch in meshes),
                IS_OPAQUE=layer.background is not None,
                KEEPS_DEPTH=bool(sprites),
                **light,
            )
            steps.append((kernel, groups_for(tiles * _QUADS_PER_TILE)))
        return steps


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
    settings["is_sorted"] = not all(batch.style.is_additive for batch in sprites)
    return settings
