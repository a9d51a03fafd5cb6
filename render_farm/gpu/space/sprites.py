"""Lays a binned Space's sprites over its solids."""

from collections.abc import Sequence
from typing import Any

from render_farm.drawing.space import Space, Style
from render_farm.gpu.canvas import Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.space import layouts
from render_farm.gpu.space.layouts import Total, kernels
from render_farm.gpu.space.noise import noise_table
from render_farm.gpu.textures import TextureCopy, look_up_table

_ROWS_OF_FOUR_PER_TILE = 16


def need_sorting(styles: Sequence[Style]) -> bool:
    return not all(style.is_additive for style in styles)


class Sprites:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._draw = kernels(device, "body", "lists", "light_sums", "noise", *layouts.SHADINGS, "draw_sprites")
        # A software adapter gains by sharing each load among many pixels, and a GPU by having many invocations.
        self.rows = 4 if device.is_software else 1
        self.records = TextureCopy(device)

    def encode(
        self,
        commands: Commands,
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
            "sprites": self.records,
            "noise_table": look_up_table(self._device, noise_table) if has_noise else bindings["images"],
            "entries": bindings["sorted" if choices["IS_SORTED"] else "entries"],
        }
        for is_coarse, rows, invocations in (
            (False, self.rows, totals[Total.SPRITE_TILES] * _ROWS_OF_FOUR_PER_TILE // self.rows),
            (True, 4, totals[Total.COARSE_TILES]),
        ):
            self._draw(ROWS=rows, IS_COARSE=is_coarse, **choices).dispatch(
                commands, band, invocations, **bindings | own
            )
