"""Work for the device, as it is recorded and as it waits for a submit."""

from typing import Any

from render_farm.gpu.device import Device


class Commands:
    """Dispatches and copies, in order. Neighbouring dispatches share a compute pass."""

    def __init__(self, device: Device) -> None:
        self._device, self._encoder = device, device.wgpu.create_command_encoder()
        self._compute: Any = None

    @property
    def compute(self) -> Any:
        self._compute = self._compute or self._encoder.begin_compute_pass()
        return self._compute

    @property
    def encoder(self) -> Any:
        """wgpu's, for copying and clearing."""
        if self._compute:
            self._compute.end()
            self._compute = None
        return self._encoder

    def submit(self) -> None:
        self._device.submit([self.encoder.finish()])


class Queued:
    """On a software adapter a submit waits for the one before it, so a frame and its conversion wait here to share one.

    Writes to buffers overtake these commands: `submit` before rewriting anything that they read.
    """

    def __init__(self, device: Device) -> None:
        self._device = device
        self._finished: list[Any] = []

    def add(self, commands: Commands) -> None:
        self._finished.append(commands.encoder.finish())

    def take(self) -> list[Any]:
        finished, self._finished = self._finished, []
        return finished

    def take_over(self, other: "Queued") -> None:
        self._finished += other.take()

    def submit(self) -> None:
        if self._finished:
            self._device.submit(self.take())
