"""Lets one formula run on NumPy arrays, and write itself out as WGSL when it is given `Symbol`s instead.

On the host a vector's components run along the first axis, and its particles along the second.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from render_farm.exact import maths, vectors


def _operator(template: str) -> Callable[..., "Symbol"]:
    return lambda *operands: _record(template, operands)


class Symbol:
    """A WGSL expression. Each operation on it adds a `let` to `lines`."""

    def __init__(self, code: str, lines: list[str]) -> None:
        self.code, self.lines = code, lines

    def __getattr__(self, member: str) -> "Symbol":
        return Symbol(f"{self.code}.{member}", self.lines)

    def __getitem__(self, index: int) -> "Symbol":
        return Symbol(f"{self.code}.{'xyzw'[index]}", self.lines)

    __add__, __radd__ = _operator("{0} + {1}"), _operator("{1} + {0}")
    __sub__, __rsub__ = _operator("{0} - {1}"), _operator("{1} - {0}")
    __mul__, __rmul__ = _operator("{0} * {1}"), _operator("{1} * {0}")
    __lt__, __gt__, __neg__ = _operator("{0} < {1}"), _operator("{0} > {1}"), _operator("-{0}")


def _record(template: str, operands: tuple[Any, ...]) -> Symbol:
    lines = next(operand.lines for operand in operands if isinstance(operand, Symbol))
    codes = (operand.code if isinstance(operand, Symbol) else repr(float(operand)) for operand in operands)
    lines.append(f"let t{len(lines)} = {template.format(*codes)};")
    return Symbol(f"t{len(lines) - 1}", lines)


def _builtin(template: str, on_host: Callable[..., Any]) -> Callable[..., Any]:
    def call(*operands: Any) -> Any:
        is_traced = any(isinstance(operand, Symbol) for operand in operands)
        return _record(template, operands) if is_traced else on_host(*operands)

    return call


absolute = _builtin("abs({})", np.abs)
floor = _builtin("floor({})", np.floor)
least = _builtin("min({}, {})", np.minimum)
most = _builtin("max({}, {})", np.maximum)
saturate = _builtin("saturate({})", maths.saturate)
sqrt = _builtin("sqrt({})", np.sqrt)
inverse_sqrt = _builtin("inverseSqrt({})", lambda x: 1 / np.sqrt(x))
cbrt = _builtin("pow({}, 1.0 / 3.0)", maths.cbrt)
sin_turns = _builtin("sin_turns({})", lambda turns: maths.sin(maths.TAU * np.asarray(turns, np.float64)))
where = _builtin("select({2}, {1}, {0})", np.where)
vector = _builtin("vec3f({}, {}, {})", lambda *components: np.stack(np.broadcast_arrays(*components)))
dot = _builtin("dot({}, {})", vectors.dot)
cross = _builtin("cross({}, {})", vectors.cross)
# The share of a turn that a clock of (start, step), in 32-bit fractions, shows at a tick.
phase = _builtin(
    "unit_float({0}.x + {0}.y * {1})", lambda clock, tick: (clock[0] + clock[1] * np.int64(tick)) % 2**32 / 2**32
)
