"""Compiles compute shaders, and binds buffers to them by name.

A kernel's source is its constants and structs, then `exact.wgsl` and `canvas.wgsl`, then its own files, less whatever
`main` does not reach. Bind group 0 is a band of the canvas; group 1 is the kernel's own; and a group 2, if any, is set
by whoever begins the pass.
"""

import copy
import functools
import re
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import wgpu

from render_farm.gpu.device import Device
from render_farm.gpu.wgsl.compiler import compile_wgsl
from render_farm.gpu.wgsl.source import ShaderError
from render_farm.gpu.wgsl.types import Type


class Generated(NamedTuple):
    """A shader that is in no file."""

    name: str
    text: str


# "glow/bin" is glow/bin.wgsl beside its pass, a bare name is in shaders/, and a plug-in gives a Path.
Shader = str | Path | Generated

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
_MAX_UNIFORMS = 3  # With more, lavapipe 22.3 may write past a table of its own, and crash.
_BINDING = re.compile(r"@group\((\d)\) @binding\((\d+)\) var(<[a-z_, ]+>)? (\w+): ([^;]+);")
# By address space, or for a texture by type.
_BINDING_LAYOUTS = {
    "<uniform>": {"buffer": {"type": "uniform"}},
    "<storage,read>": {"buffer": {"type": "read-only-storage"}},
    "<storage,read_write>": {"buffer": {"type": "storage"}},
    **{
        f"texture_storage_2d<{format},{access}>": {"storage_texture": {"access": f"{access}-only", "format": format}}
        for access in ("read", "write")
        for format in ("r32float", "r32uint", "rg32uint", "rgba32uint", "rgba32float")
    },
}


def groups_for(invocations: int) -> int:
    return -(-invocations // GROUP)


@functools.cache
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


def _wgsl_type(value: Any) -> Type:
    if isinstance(value, bool | int | float):
        return Type("bool" if isinstance(value, bool) else "u32" if isinstance(value, int) else "f32")
    item = _wgsl_type(value[0])
    return Type("array", 1, item) if item.width > 1 else Type(item.kind, len(value))


@functools.cache
def _read_shader(shader: Shader) -> tuple[str, str]:
    """Its name for messages, and its text."""
    if isinstance(shader, Generated):
        return shader
    if isinstance(shader, Path):
        return str(shader), shader.read_text("utf-8")
    name = f"{shader}.wgsl" if "/" in shader else f"shaders/{shader}.wgsl"
    return name, (Path(__file__).parent / name).read_text("utf-8")


def kernel_source(shaders: Sequence[Shader], declare: Mapping[str, Any]) -> str:
    """What goes to the driver."""
    declare = {"TILE_PX": TILE_PX, "Band": BAND, **declare}
    constants = {name: value for name, value in declare.items() if not isinstance(value, np.dtype)}
    structs = "\n".join(wgsl_struct(name, layout) for name, layout in declare.items() if name not in constants)
    sources = (("structs", structs), *map(_read_shader, ("exact", "canvas", *shaders)))
    code = compile_wgsl(sources, tuple((name, _wgsl_type(value)) for name, value in constants.items()))
    return "".join(f"const {name} = {_wgsl_value(value)};\n" for name, value in constants.items()) + code


def _bindings(source: str, group: int) -> dict[str, tuple[int, str]]:
    found = sorted(_BINDING.findall(source))
    return {
        name: (int(slot), (space or kind).replace(" ", "")) for at, slot, space, name, kind in found if int(at) == group
    }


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
        self.key = tuple(self._slots.values())
        self.layout = device.shared(self.key, lambda: create(entries=entries))
        self._bound: Mapping[str, Any] | None = None
        self._group: Any = None

    def of(self, buffers: Mapping[str, Any]) -> Any:
        """Each value is a wgpu buffer or texture view, or a dict of `buffer`, `offset` and `size`."""
        if buffers != self._bound:
            entries = [{"binding": slot, "resource": buffers[name]} for name, (slot, _) in self._slots.items()]
            self._group = self._device.wgpu.create_bind_group(layout=self.layout, entries=entries)
            self._bound = buffers
        return self._group


class BandBindings:
    """Bind group 0. A kernel gets only the buffers that it uses, as each counts against WebGPU's limit of eight."""

    def __init__(self, buffers: Mapping[str, Any]) -> None:
        self._buffers = buffers
        self._groups: dict[Hashable, Any] = {}

    def cut_to(self, wanted: BindGroup) -> Any:
        if wanted.key not in self._groups:
            self._groups[wanted.key] = wanted.of(self._buffers)
        return self._groups[wanted.key]


def bindings_of(device: Device, shader: str, group: int) -> BindGroup:
    """For a group that many kernels share."""
    return BindGroup(device, _read_shader(shader)[1], group)


class Kernel:
    """The `main` of some shader files. Instances are cheap: the device keeps the compiled code.

    `declare` gives the shader constants (bool, int as u32, float, or tuples of them) and structs (NumPy dtypes).
    """

    def __init__(self, device: Device, *shaders: Shader, **declare: Any) -> None:
        source = kernel_source(shaders, declare)
        self._of_band, self._own = BindGroup(device, source, 0), BindGroup(device, source, 1)
        self._pipeline = device.shared(source, lambda: self._compile(device, source, shaders))

    def unbound(self) -> "Kernel":
        """The same kernel, remembering bindings of its own."""
        twin = copy.copy(self)
        twin._own = copy.copy(self._own)
        return twin

    def _compile(self, device: Device, source: str, shaders: Sequence[Shader]) -> Any:
        if source.count("var<uniform>") > _MAX_UNIFORMS:
            raise ShaderError(f"{shaders[-1]}: a kernel may use {_MAX_UNIFORMS} uniform buffers, with the band's")
        layouts = [BindGroup(device, source, group).layout for group in range(3 if _bindings(source, 2) else 2)]
        layout = device.wgpu.create_pipeline_layout(bind_group_layouts=layouts)
        module = device.wgpu.create_shader_module(label=str(shaders[-1]), code=source)
        return device.wgpu.create_compute_pipeline(layout=layout, compute={"module": module, "entry_point": "main"})

    def dispatch(self, compute_pass: Any, band_group: BandBindings, groups: int, **buffers: Any) -> None:
        """Runs at least `groups` workgroups. The shader numbers them with `flat_group` and skips any surplus."""
        if groups:
            rows = -(-groups // _MAX_GROUPS_ACROSS)
            self._bind(compute_pass, band_group, buffers)
            compute_pass.dispatch_workgroups(-(-groups // rows), rows)

    def dispatch_counted(self, compute_pass: Any, band_group: BandBindings, counts: Any, **buffers: Any) -> None:
        """Runs the (x, y, z) workgroups that an earlier kernel wrote to `counts`, which this one must not bind."""
        self._bind(compute_pass, band_group, buffers)
        compute_pass.dispatch_workgroups_indirect(counts, 0)

    def _bind(self, compute_pass: Any, band_group: BandBindings, buffers: Mapping[str, Any]) -> None:
        compute_pass.set_pipeline(self._pipeline)
        compute_pass.set_bind_group(0, band_group.cut_to(self._of_band))
        compute_pass.set_bind_group(1, self._own.of(buffers))
