"""Motion blur: the mean, in linear light, of frames drawn one after another on a canvas."""

import numpy as np

from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.sparse import SparseKernel

_SETTINGS = np.dtype([("exposure", "u4"), ("sample", "u4"), ("sample_count", "u4"), ("share", "f4")])


class Shutter:
    """Serves canvases of one size."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._kernel = SparseKernel(device, "shutter", Settings=_SETTINGS)
        self._settings = Buffer(device, "shutter settings", uniform=True)
        self._band_buffers: list[tuple[Buffer, Buffer]] = []
        self._exposure = 0

    def gather(self, canvas: Canvas, sample: int, sample_count: int) -> None:
        """Takes in the frame that was just drawn. After the last sample it holds the mean."""
        with self._device.lock:
            self._exposure += sample == 0
            self._settings.write(np.array((self._exposure, sample, sample_count, 1 / sample_count), _SETTINGS))
            encoder = self._device.wgpu.create_command_encoder()
            compute = encoder.begin_compute_pass()
            for index, band in enumerate(canvas.bands):
                if index == len(self._band_buffers):
                    self._band_buffers.append((Buffer(self._device, "sums"), Buffer(self._device, "tile marks")))
                sums, exposures = self._band_buffers[index]
                sums.reserve(16 * canvas.size.width * band.height_px)
                exposures.reserve(4 * band.tile_count)
                buffers = {"settings": self._settings.wgpu, "sums": sums.wgpu, "exposures": exposures.wgpu}
                self._kernel.dispatch(compute, band, **buffers)
            compute.end()
            canvas.queued.add(encoder)
