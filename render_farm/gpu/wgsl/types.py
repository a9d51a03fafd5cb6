"""As much of WGSL's types as it takes to tell float arithmetic from the rest."""

from collections.abc import Sequence
from typing import NamedTuple


class Type(NamedTuple):
    """Pointers and atomics count as what they hold, and a texture as an array of its texels."""

    kind: str  # A scalar's name, "float" or "int" for WGSL's abstract numbers, "array", or a struct's name.
    width: int = 1
    element: "Type | None" = None

    @property
    def is_float(self) -> bool:
        return self.kind in ("f32", "float")

    @property
    def concrete(self) -> "Type":
        kind = {"float": "f32", "int": "i32"}.get(self.kind, self.kind)
        return Type(kind, self.width, self.element and self.element.concrete)

    @property
    def spelling(self) -> str:
        """Of a concrete scalar or vector."""
        return self.kind if self.width == 1 else f"vec{self.width}<{self.kind}>"


class Value(NamedTuple):
    code: str
    type: Type
    is_constant: bool = False

    def widened(self, width: int) -> "Value":
        if self.type.width >= width:
            return self
        return Value(f"vec{width}({self.code})", Type(self.type.kind, width), self.is_constant)


VOID = Type("void")
PLAIN = {kind: Type(kind) for kind in ("f32", "i32", "u32", "bool")} | {
    f"vec{width}{kind[0]}": Type(kind, width) for kind in ("f32", "i32", "u32") for width in (2, 3, 4)
}
VECTORS = {f"vec{width}": width for width in (2, 3, 4)}
# In a generic function these are scalars or vectors, as wide as its widest argument.
GENERIC = {"floats": "f32", "ints": "i32", "uints": "u32", "bools": "bool"}


def common(values: Sequence[Value]) -> Type:
    """The type that WGSL converts operands to: an abstract number yields to any other."""
    first = min((value.type for value in values), key=lambda type: {"int": 2, "float": 1}.get(type.kind, 0))
    return Type(first.kind, max(value.type.width for value in values), first.element)


def literal(word: str) -> Value:
    is_hex = word.startswith("0x")
    has_fraction = "." in word or ("p" if is_hex else "e") in word
    suffix = word[-1] if has_fraction or not is_hex or word[-1] in "iu" else ""
    kind = {"f": "f32", "h": "f16", "i": "i32", "u": "u32"}.get(suffix, "float" if has_fraction else "int")
    return Value(word, Type(kind), True)
