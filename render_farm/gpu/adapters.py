"""Finds the adapters of this machine, fastest first."""

import functools
import os
import tempfile
from typing import Any

import wgpu

from render_farm.core.errors import MachineError
from render_farm.core.host import core_count
from render_farm.gpu.cffi_patch import shorten_type_parsing

INSTALL_HINT = "install a GPU driver, or Mesa's software one (Debian: sudo apt-get install mesa-vulkan-drivers)"

_MOST_MESA_THREADS = 32
_TYPE_ORDER = ("DiscreteGPU", "IntegratedGPU", "VirtualGPU", "Unknown", "CPU")


@functools.cache
def list_adapters() -> tuple[Any, ...]:
    """Every adapter that wgpu sees: GPUs before software, and OpenGL last among equals."""
    # Mesa probes for a Wayland display and prints errors where this is unset, as it is on headless machines.
    os.environ.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())
    # Mesa's software drivers give each thread one fixed part of a dispatch. With a thread a core, cores stand idle.
    os.environ.setdefault("LP_NUM_THREADS", str(min(2 * core_count(), _MOST_MESA_THREADS)))
    shorten_type_parsing()
    return tuple(sorted(wgpu.gpu.enumerate_adapters_sync(), key=_slowness))


def _slowness(adapter: Any) -> tuple[int, bool]:
    return _TYPE_ORDER.index(adapter.info["adapter_type"]), adapter.info["backend_type"] == "OpenGL"


def matching_adapters(wanted: str | None) -> list[Any]:
    """The adapters whose summary holds `wanted`, in any case. `nvidia#1` is only the second such."""
    adapters = list_adapters()
    if not adapters:
        raise MachineError(f"no graphics adapter found: {INSTALL_HINT}")
    text, _, ordinal = (wanted or "").lower().partition("#")
    matches = [adapter for adapter in adapters if text in adapter.summary.lower()]
    if ordinal:
        matches = [adapter for index, adapter in enumerate(matches) if str(index) == ordinal]
    if not matches:
        present = "; ".join(adapter.summary for adapter in adapters)
        raise MachineError(f"no adapter matches {wanted!r}; this machine has: {present}")
    return matches
