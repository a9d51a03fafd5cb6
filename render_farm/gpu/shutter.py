"""Motion blur: the mean, in linear light, of frames drawn one after another on a canvas."""

import numpy as np

from render_farm.gpu.buffers import Buffer, Uniform
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import sparse_kernel

_SETTINGS = np.dtype([("exposure", "u4"), ("sample", "u4"), ("sample_count", "u4"), ("share", "f4")])


class Shutter:
    """Serves canvases of one size."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._kernel = sparse_kernel(device, "shutter", Settings=_SETTINGS)
        self._settings = Uniform(device)
        self._buffers: list[dict[str, Buffer]] = []  # For each band.
        self._exposure = 0

    def gather(self, canvas: Canvas, sample: int, sample_count: int) -> None:
        """Takes in the frame that was just drawn. After the last sample it holds the mean."""
        with self._device.lock:
            self._exposure += sample == 0
            self._settings.write(np.array((self._exposure, sample, sample_count, 1 / sample_count), _SETTINGS))
            for band in canvas.bands[len(self._buffers) :]:
                sums = Buffer(self._device, "sums", 16 * canvas.size.width * band.height_px)
                self._buffers.append({"sums": sums, "exposures": Buffer(self._device, "marks", 4 * band.tile_count)})
            commands = Commands(self._device)
            for band, buffers in zip(canvas.bands, self._buffers, strict=True):
                self._kernel.dispatch(commands, band, band.tile_count, settings=self._settings, **buffers)
            canvas.queued.add(commands)
