"""Draws a scene's layers: time in, canvas out."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from render_farm.core.picture import Picture, Range, Size
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.renderer import Renderer
from render_farm.gpu.shutter import Shutter
from render_farm.scene.layer import Layer
from render_farm.scene.stack import LayerStack


class FrameRenderer:
    """Draws frames onto `depth` canvases in turn, so that one can be read while the next is drawn.

    Renderers for different ranges may share a stack, and with it one simulation. One thread uses a stack at a time.
    """

    def __init__(self, stack: LayerStack, picture: Picture, device: Device, *, depth: int = 2) -> None:
        self._stack, self._picture, self._device, self._depth = stack, picture, device, depth
        if rooms := list(_rooms(stack.layers, picture.size)):
            from render_farm.gpu.particles.room import check_room

            check_room(device, max(rooms, key=lambda room: room.size_bytes))
        with device.lock:
            self._renderer = Renderer(device)
            self._shutter = Shutter(device) if picture.shutter_s else None
        self._canvases: list[Canvas] = []

    def draw(self, time_s: Fraction, range: Range | None = None) -> Canvas:
        """Queues a frame, by default for the picture's range. Its canvas is drawn over `depth` frames later."""
        canvas = self._canvases.pop(0) if len(self._canvases) == self._depth else self._new_canvas()
        self._canvases.append(canvas)
        moments_s = self._picture.sample_times(time_s)
        for sample, moment_s in enumerate(moments_s):
            self._renderer.draw(self._stack.draw(moment_s, range or self._picture.range), canvas)
            if self._shutter:
                self._shutter.gather(canvas, sample, len(moments_s))
                canvas.check()
        return canvas

    def _new_canvas(self) -> Canvas:
        return Canvas(self._device, self._picture.size, transparent=self._picture.transparent)


def _rooms(layers: Iterable[Layer], size: Size) -> Iterator[Any]:
    """The `room` of each layer that keeps particles on the device, however deep it lies or late it starts."""
    for layer in layers:
        if room := getattr(layer, "room", None):
            yield room
        yield from _rooms([*layer.layers_for(size), *filter(None, [layer.matte])], size)
