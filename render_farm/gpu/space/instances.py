"""Puts a Space's batches on the device as one list of instances, meshes first."""

from collections.abc import Sequence

import numpy as np

from render_farm.drawing.space import Instances, Style
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.device import Device
from render_farm.gpu.space import layouts


class InstanceList:
    def __init__(self, device: Device) -> None:
        self.instances = Buffer(device, "particles")
        self.styles = Buffer(device, "particle styles")
        self.ramps = Buffer(device, "particle styles")
        self._style_numbers: dict[Style, int] = {}
        self._staging = np.empty(0, np.float32)

    def write(self, batches: Sequence[Instances]) -> None:
        if any(batch.style not in self._style_numbers for batch in batches):
            self._write_styles([batch.style for batch in batches])
        count = sum(batch.count for batch in batches)
        words = layouts.INSTANCE_ROWS * count
        self.instances.reserve(4 * words)
        if words > self._staging.size:
            self._staging = np.empty(words * 5 // 4, np.float32)
        rows = self._staging[:words].reshape(layouts.INSTANCE_ROWS, count)
        # A mesh that tumbles reads only the first half of them.
        has_all_rows = any(batch.style.is_aligned or not batch.style.is_mesh for batch in batches)
        first = 0
        for batch in batches:
            own = rows[:, first : first + batch.count]
            own[layouts.POSITION_ROW : layouts.POSITION_ROW + 3] = batch.position
            own[layouts.SIZE_ROW], own[layouts.ANGLE_ROW] = batch.size, batch.angle
            own[layouts.LIFE_ROW], own[layouts.STYLE_ROW] = batch.life, self._style_numbers[batch.style]
            if has_all_rows:
                own[layouts.REACH_ROW : layouts.REACH_ROW + 3] = batch.reach
                own[layouts.VARIANT_ROW], own[layouts.FADE_ROW :] = batch.variant, batch.fade
            first += batch.count
        self.instances.write(rows if has_all_rows else rows[: layouts.REACH_ROW])

    def _write_styles(self, used: Sequence[Style]) -> None:
        styles = list(dict.fromkeys(used))
        self._style_numbers = {style: number for number, style in enumerate(styles)}
        records = [
            (
                style.proportions,
                layouts.FORMS.index(style.form),
                style.tumble,
                style.roughness,
                style.grid_m and 1 / style.grid_m,
                style.noise,
                style.is_aligned,
                style.casts_shadow,
                style.is_additive,
            )
            for style in styles
        ]
        self.styles.write(np.array(records, layouts.STYLE))
        self.ramps.write(np.array([style.ramp for style in styles], np.float32))
