"""What this machine can do."""

import platform
from dataclasses import dataclass
from importlib.metadata import version

import av

from render_farm.core.errors import MachineError
from render_farm.core.host import core_count
from render_farm.core.version import PICTURE_VERSION, VERSION
from render_farm.delivery.formats import VIDEO_CODECS
from render_farm.gpu.adapters import list_adapters
from render_farm.gpu.device import open_device
from render_farm.pipeline.canary import inexact_parts

_LIBRARIES = ("numpy", "wgpu", "av", "OpenEXR")


@dataclass(frozen=True)
class AdapterReport:
    name: str
    fault: str | None


@dataclass(frozen=True)
class MachineReport:
    versions: dict[str, str]
    cores: int
    encoders: dict[str, bool]
    adapters: list[AdapterReport]
    chosen: str | None
    fault: str | None  # Why a render with these options would fail or be wrong.


def _adapter_fault(name: str) -> str | None:
    try:
        parts = inexact_parts(name)
    except MachineError as error:
        return str(error)
    listed = ", ".join(f"{part} ({got})" for part, got in parts.items())
    return f"draws other bits than every tried adapter in {listed}" if parts else None


def examine(wanted_adapter: str | None = None) -> MachineReport:
    versions = {
        "render-farm": f"{VERSION} (picture version {PICTURE_VERSION})",
        "python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
        **{library: version(library) for library in _LIBRARIES},
    }
    faults = {adapter.summary: _adapter_fault(adapter.summary) for adapter in list_adapters()}
    try:
        chosen: str | None = open_device(wanted_adapter).name
        fault = faults[chosen] and f"{chosen} {faults[chosen]}"
    except MachineError as error:
        chosen, fault = None, str(error)
    names = (name for codec in VIDEO_CODECS.values() for name in (codec.encoder, codec.container.audio_encoder))
    encoders = {name: name in av.codecs_available for name in names}
    adapters = [AdapterReport(*found) for found in faults.items()]
    return MachineReport(versions, core_count(), encoders, adapters, chosen, fault)
