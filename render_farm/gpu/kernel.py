"""Compiles compute shaders, and binds buffers to them by name.

A kernel's source is its constants and structs, then `exact.wgsl` and `canvas.wgsl`, then its own files, less whatever
`main` does not reach. Bind group 0 is a band of the canvas, and group 1 is the kernel's own.
"""

import functools
import re
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from render_farm.gpu.buffers import Buffer
from render_farm.gpu.canvas import BAND, MAX_LOOP_TURNS, TILE_PX, Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.textures import TEXELS_ACROSS
from render_farm.gpu.wgsl.compiler import compile_wgsl
from render_farm.gpu.wgsl.source import ShaderError
from render_farm.gpu.wgsl.types import Type


class Generated(NamedTuple):
    """A shader that is in no file."""

    name: str
    text: str


# "glow/bin" is glow/bin.wgsl beside its pass, a bare name is in shaders/, and a plug-in gives a Path.
Shader = str | Path | Generated

GROUP = 64  # Invocations in a workgroup, unless a kernel declares another number.

_CONSTANTS = {"TILE_PX": TILE_PX, "GROUP": GROUP, "TEXELS_ACROSS": TEXELS_ACROSS, "MAX_LOOP_TURNS": MAX_LOOP_TURNS}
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
    declare = {"Band": BAND, **_CONSTANTS, **declare}
    constants = {name: value for name, value in declare.items() if not isinstance(value, np.dtype)}
    structs = "\n".join(wgsl_struct(name, layout) for name, layout in declare.items() if name not in constants)
    sources = (("structs", structs), *map(_read_shader, ("exact", "canvas", *shaders)))
    if not any("fn main(" in text for _, text in sources):
        sources += (_read_shader("entry"),)
    types = tuple((name, _wgsl_type(value)) for name, value in constants.items())
    code = compile_wgsl(sources, types, tuple(name for name, value in constants.items() if value is True))
    return "".join(f"const {name} = {_wgsl_value(value)};\n" for name, value in constants.items()) + code


class _GroupLayout:
    """The bindings of one group, by the names that the shader gives them."""

    def __init__(self, device: Device, source: str, group: int) -> None:
        found = sorted(fields for at, *fields in _BINDING.findall(source) if int(at) == group)
        kinds = {int(slot): (space or type).replace(" ", "") for slot, space, _, type in found}
        entries = [{"binding": slot, "visibility": "COMPUTE", **_BINDING_LAYOUTS[kind]} for slot, kind in kinds.items()]
        self._device, self._slots = device, {name: int(slot) for slot, _, name, _ in found}
        self.wgpu = device.shared(tuple(kinds.items()), lambda: device.wgpu.create_bind_group_layout(entries=entries))

    def resources(self, bound: Mapping[str, Any]) -> list[Any]:
        return [getattr(bound[name], "wgpu", bound[name]) for name in self._slots]

    def bind(self, resources: list[Any]) -> Any:
        entries = [{"binding": slot, "resource": to} for slot, to in zip(self._slots.values(), resources, strict=True)]
        return self._device.wgpu.create_bind_group(layout=self.wgpu, entries=entries)


class Kernel:
    """Shader files that define `run(index)`, or a `main` of their own. The device compiles them once, when first run.

    `declare` gives the shader constants (bool, int as u32, float, or tuples of them) and structs (NumPy dtypes).
    """

    def __init__(self, device: Device, *shaders: Shader, **declare: Any) -> None:
        self._device, self._shaders, self._declare = device, shaders, declare
        self._indices_a_group: int = declare.get("GROUP_TILES") or declare.get("GROUP", GROUP)
        self._variants: dict[Hashable, Kernel] = {}
        self._bound: tuple[list[Any] | None, Any] = None, None

    def __call__(self, *shaders: Shader, use: Hashable = None, **declare: Any) -> "Kernel":
        """This kernel with more files and constants. Each `use` of it remembers its own last bindings."""
        if (key := (shaders, use, *declare.items())) not in self._variants:
            self._variants[key] = Kernel(self._device, *self._shaders, *shaders, **self._declare | declare)
        return self._variants[key]

    def dispatch(self, commands: Commands, band: Band, count: int, /, **bound: Any) -> None:
        """Runs `count` indices, and a few more. Each of `bound` is a buffer, a `part` of one, or a texture."""
        if groups := -(-count // self._indices_a_group):
            rows = -(-groups // _MAX_GROUPS_ACROSS)
            self._bind(commands.compute, band, bound).dispatch_workgroups(-(-groups // rows), rows)

    def dispatch_counted(self, commands: Commands, band: Band, counts: Buffer, /, **bound: Any) -> None:
        """Runs the (x, y, z) workgroups that an earlier kernel wrote to `counts`, which this one must not bind."""
        self._bind(commands.compute, band, bound).dispatch_workgroups_indirect(counts.wgpu, 0)

    def _bind(self, compute: Any, band: Band, bound: Mapping[str, Any]) -> Any:
        pipeline, of_band, own = self._compiled
        if of_band.wgpu not in band.bind_groups:
            band.bind_groups[of_band.wgpu] = of_band.bind(of_band.resources(band.bound))
        if (resources := own.resources(bound)) != self._bound[0]:
            self._bound = resources, own.bind(resources)
        compute.set_pipeline(pipeline)
        compute.set_bind_group(0, band.bind_groups[of_band.wgpu])
        compute.set_bind_group(1, self._bound[1])
        return compute

    @functools.cached_property
    def _compiled(self) -> tuple[Any, _GroupLayout, _GroupLayout]:
        return self._device.shared((self._shaders, *self._declare.items()), self._compile)

    def _compile(self) -> tuple[Any, _GroupLayout, _GroupLayout]:
        device, source, name = self._device, kernel_source(self._shaders, self._declare), str(self._shaders[-1])
        if source.count("var<uniform>") > _MAX_UNIFORMS:
            raise ShaderError(f"{name}: a kernel may use {_MAX_UNIFORMS} uniform buffers, with the band's")
        of_band, own = (_GroupLayout(device, source, group) for group in (0, 1))
        layout = device.wgpu.create_pipeline_layout(bind_group_layouts=[of_band.wgpu, own.wgpu])
        stage = {"module": device.wgpu.create_shader_module(label=name, code=source), "entry_point": "main"}
        return device.wgpu.create_compute_pipeline(layout=layout, compute=stage), of_band, own


def sparse_kernel(device: Device, *shaders: Shader, **declare: Any) -> Kernel:
    """One that is given all of a band's tiles, and works on a few: see `sparse_entry.wgsl`."""
    # A GPU skips code that is not taken, and needs many invocations to fill it.
    group, tiles, run_tiles = (8, 1024, 256) if device.is_software else (32, 32, 32)
    return Kernel(device, "sparse_entry", *shaders, GROUP=group, GROUP_TILES=tiles, RUN_TILES=run_tiles, **declare)
