"""Draws a drawing's layers onto a canvas, back to front."""

import pkgutil
from typing import Any, Protocol

from render_farm.drawing.layer import Drawing
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.queued import Queued
from render_farm.gpu.sparse import SparseKernel

# By name, so that a render imports and compiles only the passes that it needs.
_PASSES = {
    "Glow": "render_farm.gpu.glow.glow_pass:GlowPass",
    "Glare": "render_farm.gpu.glare.glare_pass:GlarePass",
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
        self._last_queued: Queued | None = None

    def draw(self, drawing: Drawing, canvas: Canvas) -> None:
        """Queues the frame on `canvas`."""
        with self._device.lock:
            if self._last_queued:
                self._last_queued.submit()  # The passes are about to rewrite their buffers.
            self._last_queued = canvas.queued
            canvas.begin_frame()
            try:
                self._encode(drawing, canvas)
            except BaseException:
                # The passes count on work that will never run.
                canvas.queued.take()
                self._passes.clear()
                raise

    def _encode(self, drawing: Drawing, canvas: Canvas) -> None:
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
        canvas.queued.add(encoder)

    def _pass(self, kind: str, ordinal: int) -> LayerPass:
        if (kind, ordinal) not in self._passes:
            self._passes[kind, ordinal] = pkgutil.resolve_name(_PASSES[kind])(self._device)
        return self._passes[kind, ordinal]
