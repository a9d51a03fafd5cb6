"""The registry of passes. Ours register as a plug-in's do, and each is imported only when a drawing needs it."""

from typing import Any, ClassVar, Protocol

from render_farm.core.errors import MachineError
from render_farm.core.picture import Size
from render_farm.core.registry import PASSES, registered
from render_farm.drawing.layer import Drawing
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device


class LayerPass(Protocol):
    """Draws the layers whose `pass_name` it is registered under. Each layer gets its own, so it may keep buffers."""

    sample_hash: ClassVar[str]  # Of the pixels of `sample`. `doctor` shows what an adapter gave in its place.

    def __init__(self, device: Device) -> None: ...

    def encode(self, commands: Commands, layer: Any, canvas: Canvas) -> None:
        """Adds the commands that lay `layer` over every band of `canvas`."""

    @staticmethod
    def sample(size: Size) -> Drawing:
        """A small fixed drawing that runs its kernels, by which `doctor` tells whether an adapter is exact."""


def load_pass(name: str) -> type[LayerPass]:
    if name not in registered(PASSES):
        raise MachineError(f"no installed package has the pass {name!r} among its {PASSES} entry points")
    found: type[LayerPass] = registered(PASSES)[name].load()
    return found
