"""Lays a binned Space's sprites over its solids."""

from collections.abc import Sequence
from typing import Any

from render_farm.drawing.space import Space, Style
from render_farm.gpu.canvas import Band
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import groups_for
from render_farm.gpu.space import layouts
from render_farm.gpu.space.layouts import Total, kernels
from render_farm.gpu.space.noise import noise_table
from render_farm.gpu.texture_copy import TextureCopy

_ROWS_OF_FOUR_PER_TILE = 16


def need_sorting(styles: Sequence[Style]) -> bool:
    return not all(style.is_additive for style in styles)


class Sprites:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._draw = kernels(device, "body", "lists", "light_sums", "noise", *layouts.SHADINGS, "draw_sprites")
        # A software adapter gains by sharing each load among many pixels, and a GPU by having many invocations.
        self.rows = 4 if device.is_software else 1
        self._copied = 0, TextureCopy(device, 0, is_used=False)

    def copy_records(self, encoder: Any, buffer: Any, count: int) -> None:
        """To a texture, which llvmpipe reads many times as fast."""
        if self._copied[0] != buffer.size:
            self._copied = buffer.size, TextureCopy(self._device, buffer.size, is_used=True)
        self._copied[1].update(encoder, buffer, 0, count * layouts.SPRITE.itemsize)

    def encode(
        self,
        encoder: Any,
        layer: Space,
        styles: Sequence[Style],
        band: Band,
        totals: Sequence[int],
        choices: dict[str, bool],
        bindings: dict[str, Any],
    ) -> None:
        soft = [style for style in styles if layouts.shading_of(style) == "soft"]
        choices = (
            choices
            | layouts.shading_choices(styles)
            | {
                "HAS_KNEE": layer.has_knee,
                "HAS_BURN": layer.burn > 0,
                "HAS_BLUR": layer.view.aperture_m > 0,
                "HAS_NOISE": any(style.noise for style in soft),
                "HAS_RIBBONS": any(style.form == "ribbon" for style in soft),
                "HAS_EMBERS": any(style.form == "smoke" and style.emits for style in styles),
                "HAS_THINNING": totals[Total.MOST_SPRITES] > layouts.MOST_IN_TILE,
                "IS_LIT": any(style.reflects for style in soft),
                "IS_SORTED": need_sorting(styles),
            }
        )
        has_noise = choices["HAS_NOISE"] or choices["HAS_SMOKE"]
        own = {
            "sprites": self._copied[1].wgpu,
            "noise_table": self._device.look_up_table(noise_table) if has_noise else bindings["images"],
            "entries": bindings["sorted" if choices["IS_SORTED"] else "entries"],
        }
        compute = encoder.begin_compute_pass()
        for is_coarse, rows, invocations in (
            (False, self.rows, totals[Total.SPRITE_TILES] * _ROWS_OF_FOUR_PER_TILE // self.rows),
            (True, 4, totals[Total.COARSE_TILES]),
        ):
            if invocations:
                kernel = self._draw(ROWS=rows, IS_COARSE=is_coarse, **choices)
                kernel.dispatch(compute, band.group, groups_for(invocations), **bindings | own)
        compute.end()
