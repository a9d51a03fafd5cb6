"""Draws a drawing's layers onto a canvas, back to front."""

from render_farm.drawing.layer import Drawing
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.commands import Commands, Queued
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import sparse_kernel
from render_farm.gpu.passes import LayerPass, load_pass
from render_farm.gpu.still_layers import StillLayers


class Renderer:
    """Keeps the passes of one scene from frame to frame."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._passes: dict[tuple[str, int], LayerPass] = {}
        self._sweep = sparse_kernel(device, "sweep")
        self._still = StillLayers()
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
                self._still = StillLayers()
                raise

    def _encode(self, drawing: Drawing, canvas: Canvas) -> None:
        commands = Commands(self._device)
        names = [layer.pass_name for layer in drawing]
        for place in range(self._still.restore(commands, drawing, canvas), len(drawing)):
            self._pass(names[place], names[:place].count(names[place])).encode(commands, drawing[place], canvas)
            canvas.is_blank = False
            self._still.note_drawn(commands, place, drawing[place], canvas)
        if not canvas.is_all_lit:
            for band in canvas.bands:
                self._sweep.dispatch(commands, band, band.tile_count)
        canvas.queued.add(commands)

    def _pass(self, name: str, ordinal: int) -> LayerPass:
        if (name, ordinal) not in self._passes:
            self._passes[name, ordinal] = load_pass(name)(self._device)
        return self._passes[name, ordinal]
