"""Draws a drawing's layers onto a canvas, back to front."""

import pkgutil
from typing import Any, Protocol

from render_farm.drawing.layer import Drawing
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.sparse import SparseKernel

# By name, so that a render imports and compiles only the passes that it needs.
_PASSES = {
    "Glow": "render_farm.gpu.glow:GlowPass",
    "Glare": "render_farm.gpu.glare:GlarePass",
    "Painting": "render_farm.gpu.paint.painter:PaintPass",
    "Space": "render_farm.gpu.space.space_pass:SpacePass",
}


class LayerPass(Protocol):
    """Draws one kind of layer. Made with the device, once for each layer of that kind, so it may keep buffers."""

    def encode(self, encoder: Any, layer: Any, canvas: Canvas) -> None:
        """Adds the commands that lay `layer` over every band of `canvas`."""


class Renderer:
    """Keeps the passes of one scene from frame to frame."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._passes: dict[tuple[str, int], LayerPass] = {}
        self._sweep = SparseKernel(device, "sweep")

    def draw(self, drawing: Drawing, canvas: Canvas, *, fetch: bool = False) -> None:
        """Queues the frame and returns at once. `fetch` says that the host will read it."""
        with self._device.lock:
            canvas.begin_frame()
            encoder = self._device.wgpu.create_command_encoder()
            seen: list[str] = []
            for layer in drawing:
                kind = type(layer).__name__
                self._pass(kind, seen.count(kind)).encode(encoder, layer, canvas)
                seen.append(kind)
                canvas.is_blank = False
            compute = encoder.begin_compute_pass()
            for band in canvas.bands:
                self._sweep.dispatch(compute, band)
            compute.end()
            if fetch or self._device.maps_storage:  # There it costs nothing, and saves a submit.
                canvas.pixels.fetch(encoder)
            self._device.wgpu.queue.submit([encoder.finish()])

    def _pass(self, kind: str, ordinal: int) -> LayerPass:
        if (kind, ordinal) not in self._passes:
            self._passes[kind, ordinal] = pkgutil.resolve_name(_PASSES[kind])(self._device)
        return self._passes[kind, ordinal]
