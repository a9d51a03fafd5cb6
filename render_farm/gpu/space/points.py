"""Draws particles as points, which add their light to the frame with no lists."""

from collections.abc import Sequence
from typing import Any

from render_farm.drawing.particles.batch import ParticleBatch
from render_farm.drawing.space import Space
from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import Band, Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import sparse_kernel
from render_farm.gpu.particles.store import ParticleStore
from render_farm.gpu.space.layouts import DECLARED

_MOST_TAPS, _TAPS_IN_ALL = 4096, 1 << 25
_RUN_TAPS = 32
_SHADERS = [f"space/{name}" for name in ("vectors", "common", "body", "lists", "point_sums", "splat_points")]


def tap_settings(particles: ParticleBatch) -> dict[str, float]:
    """The more points there can be, the fewer taps each needs for their sum to be smooth."""
    most = min(max(_TAPS_IN_ALL // particles.emission.slots, 4), _MOST_TAPS)
    return {"most_taps": most, "taps_per_px": 2.0 if most == _MOST_TAPS else 0.5}


class Points:
    def __init__(self, device: Device) -> None:
        self._sums = Buffer(device, "light of points")
        own = (f"space/{name}" for name in ("vectors", "light_sums", "point_sums", "lay_points"))
        self._lay = sparse_kernel(device, "knee", "quad", *own, **DECLARED)
        self.shares_taps = not device.is_software  # Or a GPU would wait on the few lanes that have the longest streaks.
        self._shape: tuple[int, int] | None = None

    def encode(
        self,
        commands: Commands,
        layer: Space,
        batches: Sequence[tuple[ParticleBatch, ParticleStore]],
        canvas: Canvas,
        band: Band,
        hidden_by: dict[str, bool],
        bindings: dict[str, Any],
    ) -> None:
        first = canvas.bands[0]
        self._sums.reserve(4 * (first.tile_count + 3 * (canvas.size.width + 2) * (first.height_px + 2)))
        # What falls on the border is never read. It would be under other pixels in a band of another shape.
        is_same = self._shape == (shape := (canvas.size.width, band.height_px))
        commands.encoder.clear_buffer(self._sums.wgpu, 0, 4 * band.tile_count if is_same else None)
        self._shape, bindings = shape, bindings | {"sums": self._sums}

        for particles, store in batches:
            runs = max(int(tap_settings(particles)["most_taps"]) // _RUN_TAPS, 1)
            lanes = 1 << (runs.bit_length() - 1) // 3 * 3 if self.shares_taps else 1  # A power of 8, for few kernels.
            choices = hidden_by | {"IS_STRETCHED": bool(particles.emission.emitter["stretch_s"])}
            splat = store.showing(*_SHADERS, **DECLARED, **choices, LANES=lanes, RUN_TAPS=_RUN_TAPS)
            store.run_each(commands, band, splat, lanes, **bindings)
        self._lay(HAS_BURN=layer.burn > 0, HAS_KNEE=layer.has_knee).dispatch(
            commands, band, band.tile_count, **bindings
        )
