"""Gathers what a kernel's `main` reaches, translating each declaration on its first use.

It is one pass, with no tree and nothing kept on disk: a parser generator takes longer to import than this does to run.
"""

import functools
import re

from render_farm.gpu.wgsl.source import Declaration, ShaderError, declarations
from render_farm.gpu.wgsl.statements import StatementTranslator
from render_farm.gpu.wgsl.types import GENERIC, Type, Value


@functools.cache
def compile_wgsl(
    sources: tuple[tuple[str, str], ...], constants: tuple[tuple[str, Type], ...] = (), true: tuple[str, ...] = ()
) -> str:
    """Fenced WGSL from each file's (name, text). The caller declares `constants`, and names the flags that are true."""
    module = Module(sources, dict(constants), true)
    if not module.is_function("main"):
        raise ShaderError(f"{sources[-1][0]}:1: no file of this kernel defines `main`")
    module.function("main", 0)
    return "\n".join(module.code)


class Module:
    def __init__(self, sources: tuple[tuple[str, str], ...], constants: dict[str, Type], true: tuple[str, ...]) -> None:
        flags = {name: name in true for name, type in constants.items() if type == Type("bool")}
        self.flags = flags | {f"!{name}": not value for name, value in flags.items()}
        self.code: list[str] = []
        self.declared: dict[str, Declaration] = {}
        for source in sources:
            for new in declarations(*source):
                if (old := self.declared.setdefault(new.name, new)) is not new or new.name in constants:
                    where = "by the host" if old is new else f"at {old.file}:{old.line}"
                    raise ShaderError(f"{new.file}:{new.line}: `{new.name}` is already defined {where}")
        # Each holds None while its declaration is being translated.
        self._functions: dict[tuple[str, int], Value | None] = {}
        self._variables: dict[str, Value | None] = {name: Value(name, type, True) for name, type in constants.items()}
        self._structs: dict[str, dict[str, Type]] = {}

    def is_struct(self, name: str) -> bool:
        return name in self.declared and self.declared[name].keyword == "struct"

    def is_function(self, name: str) -> bool:
        return name in self.declared and self.declared[name].keyword == "fn"

    def members(self, name: str) -> dict[str, Type]:
        if name not in self._structs:
            code, self._structs[name] = StatementTranslator(self, self.declared[name]).struct()
            self.code.append(code)
        return self._structs[name]

    def variable(self, name: str) -> Value | None:
        if name not in self._variables and name in self.declared and self.declared[name].keyword in ("const", "var"):
            self._variables[name] = None
            code, self._variables[name] = StatementTranslator(self, self.declared[name]).variable()
            self.code.append(f"{code};")
        return self._variables.get(name)

    def generic_parameters(self, name: str) -> list[bool]:
        return _generic_parameters(self.declared[name])

    def function(self, name: str, width: int) -> Value | None:
        """Its name in the output, and its result's type. `width` is 0 unless it is generic."""
        if (name, width) not in self._functions:
            self._functions[name, width] = None
            alias = f"{name}_x{width}" if width else name
            code, type = StatementTranslator(self, self.declared[name], width or 1).function(alias)
            self.code.append(code)
            self._functions[name, width] = Value(alias, type)
        return self._functions[name, width]

    def folded(self, value: Value) -> Value:
        """As a top-level constant, which wgpu must work out on the host. Left in place, a driver might fuse it."""
        name = f"folded_{len(self.code)}"
        self.code.append(f"const {name} = {value.code};")
        return Value(name, value.type, True)


@functools.cache
def _generic_parameters(function: Declaration) -> list[bool]:
    """For each parameter, whether its type is generic."""
    return [type in GENERIC for type in re.findall(r":\s*(\w+)", function.text.partition("{")[0])]
