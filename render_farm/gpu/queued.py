"""Commands that wait to share a submit.

On a software adapter a submit waits for the one before it. So the host can only work beside the device if a frame,
with its conversion, goes in one.
"""

from typing import Any

from render_farm.gpu.device import Device


class Queued:
    """Writes to buffers overtake these commands, so `submit` before rewriting anything that they read."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._commands: list[Any] = []

    def add(self, encoder: Any) -> None:
        self._commands.append(encoder.finish())

    def take(self) -> list[Any]:
        commands, self._commands = self._commands, []
        return commands

    def take_over(self, other: "Queued") -> None:
        self._commands += other.take()

    def submit(self) -> None:
        if self._commands:
            self._device.submit(self.take())
