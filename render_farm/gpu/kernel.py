"""Compiles compute shaders, and binds buffers to them by name.

A kernel's source is its constants and structs, then `exact.wgsl` and `canvas.wgsl`, then its own files. Bind group 0
is a band of the canvas; group 1 is the kernel's own; and a group 2, if any, is set by whoever begins the pass.
"""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
import wgpu

from render_farm.gpu.device import Device

TILE_PX = 8
# Invocations in a workgroup of `entry.wgsl`.
GROUP = 64

BAND = np.dtype(
    [
        ("opaque_zero", "u4"),
        ("stamp", "u4"),
        ("blank", "u4", 2),
        ("width_px", "u4"),
        ("height_px", "u4"),
        ("top_px", "u4"),
        ("frame_height_px", "u4"),
        ("tiles_across", "u4"),
        ("tiles_down", "u4"),
    ]
)

_MAX_GROUPS_ACROSS = 65535
_BINDING = re.compile(r"@group\((\d)\) @binding\((\d+)\) var(<[a-z_, ]+>)? (\w+): ([^;]+);")
# By address space, or for a texture by type.
_BINDING_LAYOUTS = {
    "<uniform>": {"buffer": {"type": "uniform"}},
    "<storage, read>": {"buffer": {"type": "read-only-storage"}},
    "<storage, read_write>": {"buffer": {"type": "storage"}},
    **{
        f"texture_storage_2d<{format}, read>": {"storage_texture": {"access": "read-only", "format": format}}
        for format in ("r32float", "rgba32uint")
    },
}


def groups_for(invocations: int) -> int:
    return -(-invocations // GROUP)


def wgsl_struct(name: str, layout: np.dtype[Any]) -> str:
    """The WGSL twin of a NumPy record of 32-bit scalars and vectors, so that a layout is stated once."""
    members = []
    for field, (kind, offset, *_) in (layout.fields or {}).items():
        scalar = f"{kind.base.kind}32"
        lanes = kind.shape[0] if kind.shape else 1
        if kind.base.itemsize != 4 or offset % (16 if lanes > 2 else 4 * lanes):
            raise TypeError(f"{name}.{field} is not laid out as WGSL would lay it out")
        members.append(f"{field}: {scalar if lanes == 1 else f'vec{lanes}<{scalar}>'}")
    return f"struct {name} {{ {', '.join(members)} }}"


def _wgsl_value(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"{value}u"
    if isinstance(value, float):
        return f"{float(np.float32(value))!r}f"
    vectors = isinstance(value[0], tuple)
    return f"{'array' if vectors else f'vec{len(value)}'}({', '.join(map(_wgsl_value, value))})"


def _read_shader(name: str) -> str:
    return (files("render_farm.gpu") / "shaders" / f"{name}.wgsl").read_text("utf-8")


def _bindings(source: str, group: int) -> dict[str, tuple[int, str]]:
    found = _BINDING.findall(source)
    return {name: (int(slot), space or kind) for at, slot, space, name, kind in found if int(at) == group}


class BindGroup:
    """The buffers of one group, by the names that the shader gives them. Rebinds only when one has changed."""

    def __init__(self, device: Device, source: str, group: int) -> None:
        self._device = device
        self._slots = _bindings(source, group)
        entries = [
            {"binding": slot, "visibility": wgpu.ShaderStage.COMPUTE, **_BINDING_LAYOUTS[space]}
            for slot, space in self._slots.values()
        ]
        create = device.wgpu.create_bind_group_layout
        self.layout = device.shared(tuple(self._slots.values()), lambda: create(entries=entries))
        self._bound: Mapping[str, Any] | None = None
        self._group: Any = None

    def of(self, buffers: Mapping[str, Any]) -> Any:
        """Each value is a wgpu buffer or texture view, or a dict of `buffer`, `offset` and `size`."""
        if buffers != self._bound:
            entries = [{"binding": slot, "resource": buffers[name]} for name, (slot, _) in self._slots.items()]
            self._group = self._device.wgpu.create_bind_group(layout=self.layout, entries=entries)
            self._bound = buffers
        return self._group


def bindings_of(device: Device, shader: str, group: int) -> BindGroup:
    """For a group that many kernels share."""
    return BindGroup(device, _read_shader(shader), group)


class Kernel:
    """The `main` of some shader files. Instances are cheap: the device keeps the compiled code.

    `declare` gives the shader constants (bool, int as u32, float, or tuples of them) and structs (NumPy dtypes).
    """

    def __init__(self, device: Device, *shaders: str, **declare: Any) -> None:
        header = [
            wgsl_struct(name, value) if isinstance(value, np.dtype) else f"const {name} = {_wgsl_value(value)};"
            for name, value in {"TILE_PX": TILE_PX, "Band": BAND, **declare}.items()
        ]
        source = "\n".join([*header, *map(_read_shader, ("exact", "canvas", *shaders))])
        self._own = BindGroup(device, source, 1)
        self._pipeline = device.shared(source, lambda: self._compile(device, source, shaders))

    def _compile(self, device: Device, source: str, shaders: Sequence[str]) -> Any:
        layouts = [BindGroup(device, source, group).layout for group in range(3 if _bindings(source, 2) else 2)]
        layout = device.wgpu.create_pipeline_layout(bind_group_layouts=layouts)
        module = device.wgpu.create_shader_module(label=shaders[-1], code=source)
        return device.wgpu.create_compute_pipeline(layout=layout, compute={"module": module, "entry_point": "main"})

    def dispatch(self, compute_pass: Any, band_group: Any, groups: int, **buffers: Any) -> None:
        """Runs at least `groups` workgroups. The shader numbers them with `flat_group` and skips any surplus."""
        if groups:
            rows = -(-groups // _MAX_GROUPS_ACROSS)
            self._bind(compute_pass, band_group, buffers)
            compute_pass.dispatch_workgroups(-(-groups // rows), rows)

    def dispatch_counted(self, compute_pass: Any, band_group: Any, counts: Any, **buffers: Any) -> None:
        """Runs the (x, y, z) workgroups that an earlier kernel wrote to `counts`, which this one must not bind."""
        self._bind(compute_pass, band_group, buffers)
        compute_pass.dispatch_workgroups_indirect(counts, 0)

    def _bind(self, compute_pass: Any, band_group: Any, buffers: Mapping[str, Any]) -> None:
        compute_pass.set_pipeline(self._pipeline)
        compute_pass.set_bind_group(0, band_group)
        compute_pass.set_bind_group(1, self._own.of(buffers))
