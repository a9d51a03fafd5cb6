"""Keeps the picture of a frame's bottom layers while they stay the same, so that one copy stands for them all."""

from typing import Any

import numpy as np

from render_farm.drawing.layer import Drawing, DrawnLayer, is_same
from render_farm.gpu.canvas import Canvas, Laid
from render_farm.gpu.commands import Commands

# A picture that has been still this long will probably stay so, which repays a look at its tiles.
FRAMES_BEFORE_SURVEY = 3
_LEAST_LAYERS = 2  # One is a copy already.


class StillLayers:
    """It keeps only cached layers (see `Canvas.laid`) that light every tile, for which a whole copy pays."""

    def __init__(self) -> None:
        self._shape: object = None
        self._layers: list[DrawnLayer] = []  # Those at the bottom of the last frame.
        self._still_frames: list[int] = []
        self._kept: list[Laid] = []
        self._pixels: Any = None

    def restore(self, commands: Commands, drawing: Drawing, canvas: Canvas) -> int:
        """Starts a blank canvas with what is kept of `drawing`, and gives how many layers that is."""
        if self._shape != (shape := (canvas.size, canvas.transparent, canvas.is_matted)):
            self._shape, self._layers, self._pixels = shape, [], None
        same = 0
        while same < min(len(drawing), len(self._layers)) and is_same([drawing[same]], [self._layers[same]]):
            same += 1
        self._still_frames = [frames + 1 for frames in self._still_frames[:same]]
        if len(self._kept) > same:
            self._kept = []
        del self._layers[len(self._kept) :]
        if self._kept:
            commands.encoder.copy_buffer_to_buffer(self._pixels, 0, canvas.pixels.wgpu, 0, self._pixels.size)
            for band in canvas.bands:
                band.stamps.write(np.full(band.tile_count, canvas.stamp + 1, np.uint32))
            canvas.laid, canvas.is_blank, canvas.is_all_lit = [*self._kept], False, True
        return len(self._kept)

    def note_drawn(self, commands: Commands, place: int, layer: DrawnLayer, canvas: Canvas) -> None:
        """Is told of each layer that follows, and copies the canvas after the last that has settled."""
        if (len(self._layers), len(canvas.laid)) != (place, place + 1):
            return
        self._layers.append(layer)
        self._still_frames += [0] * (place + 1 - len(self._still_frames))
        settled = sum(frames > FRAMES_BEFORE_SURVEY for frames in self._still_frames)
        if place + 1 == settled >= _LEAST_LAYERS and canvas.is_all_lit:
            size_bytes = canvas.pixels.wgpu.size
            if self._pixels is None:
                self._pixels = canvas.device.wgpu.create_buffer(size=size_bytes, usage="COPY_SRC | COPY_DST")
            commands.encoder.copy_buffer_to_buffer(canvas.pixels.wgpu, 0, self._pixels, 0, size_bytes)
            self._kept = [*canvas.laid]
