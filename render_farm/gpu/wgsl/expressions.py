"""Translates expressions: infers each one's type, fences float arithmetic, and swaps builtins for exact routines."""

from collections import ChainMap
from typing import TYPE_CHECKING

from render_farm.gpu.wgsl.source import Declaration, TokenReader
from render_farm.gpu.wgsl.types import GENERIC, PLAIN, VECTORS, VOID, Type, Value, common, literal

if TYPE_CHECKING:
    from render_farm.gpu.wgsl.compiler import Module

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS, 1) for operator in operators.split()}
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")

# The builtins that every adapter must get exactly right. Any other is in exact.wgsl, or is refused.
_COMPONENTWISE = {
    *("abs", "ceil", "floor", "max", "min", "sign", "step", "trunc"),
    *("countLeadingZeros", "countOneBits", "countTrailingZeros", "firstLeadingBit", "firstTrailingBit", "reverseBits"),
}
_AS_FIRST_ARGUMENT = {
    *(f"atomic{name}" for name in ("Add", "And", "Exchange", "Load", "Max", "Min", "Or", "Sub", "Xor")),
    *("extractBits", "insertBits", "workgroupUniformLoad"),
}
_OF_FIXED_TYPE = {
    **dict.fromkeys(("atomicStore", "storageBarrier", "textureStore", "workgroupBarrier"), VOID),
    **dict.fromkeys(("all", "any"), Type("bool")),
    "arrayLength": Type("u32"),
    "textureDimensions": Type("u32", 2),
}


class ExpressionTranslator(TokenReader):
    def __init__(self, module: "Module", declaration: Declaration, width: int = 1) -> None:
        super().__init__(declaration)
        self.module = module
        self.width = width  # Of the generic types.
        self.scope: ChainMap[str, Value] = ChainMap()
        self.indices: list[str] = []  # The code of each index that was read.

    def expression(self, above: int = 0) -> Value:
        value = self._unary()
        while _PRECEDENCE.get(self.next, 0) > above:
            operator = self.take()
            value = self.operation(value, operator, self.expression(_PRECEDENCE[operator]))
        return value

    def operation(self, left: Value, operator: str, right: Value) -> Value:
        type = common((left, right))
        is_constant = left.is_constant and right.is_constant
        if operator not in ("+", "-", "*", "/", "%"):
            code = f"{left.widened(type.width).code} {operator} {right.widened(type.width).code}"
            kind = "bool" if operator in _COMPARISONS else left.type.kind if operator in ("<<", ">>") else type.kind
            return Value(code, Type(kind, type.width), is_constant)
        value = Value(f"{left.code} {operator} {right.code}", type, is_constant)
        if type.kind in ("i32", "u32", "int"):
            return value
        if not type.is_float:
            self.refuse(f"`{operator}` on {type.kind} cannot be exact")
        if operator == "%":
            self.refuse("`%` on floats cannot be exact: write `x - floor(x / y) * y`")
        if is_constant:
            return self.module.folded(value)
        if operator != "/":
            return self._call_declared("fence", [value])
        if right.is_constant:
            return self.operation(left, "*", self.operation(literal("1.0"), "/", right))
        return self.operation(left, "*", self._call_declared("reciprocal_of_any", [right]))

    def type_name(self, word: str | None = None) -> Value:
        word = word or self.take()
        if word in PLAIN:
            return Value(word, PLAIN[word])
        if word in GENERIC:
            type = Type(GENERIC[word], self.width)
            return Value(type.spelling, type)
        if self.module.is_struct(word):
            self.module.members(word)
            return Value(word, Type(word))
        if word not in (*VECTORS, "array", "atomic", "ptr", "texture_storage_2d"):
            self.refuse(f"the type `{word}` is unknown, or cannot be exact")
        self.expect("<")
        before = self.take() + self.take() if word in ("ptr", "texture_storage_2d") else ""
        if word == "texture_storage_2d":
            texel = Type("u32" if "uint" in before else "i32" if "sint" in before else "f32", 4)
            if "32" not in before:
                self.refuse("only a texture of 32-bit channels is read exactly")
            inner = Value(self.take(), Type("array", 1, texel))
        else:
            inner = self.type_name()
        after = ""
        if self.accept(","):
            after = ", " + (self.take() if word == "ptr" else self.expression(_PRECEDENCE[">>"]).code)
        self.expect(">")
        type = Type(inner.type.kind, VECTORS[word]) if word in VECTORS else inner.type
        return Value(f"{word}<{before}{inner.code}{after}>", Type("array", 1, type) if word == "array" else type)

    def _unary(self) -> Value:
        if self.next in ("-", "!", "~", "&", "*"):
            operator, value = self.take(), self._unary()
            return Value(f"{operator} {value.code}", value.type, value.is_constant)
        value = self._primary()
        while self.next in (".", "["):
            value = self._member(value) if self.take() == "." else self._index(value)
        return value

    def _primary(self) -> Value:
        word = self.take()
        if word == "(":
            value = self.expression()
            self.expect(")")
            return Value(f"({value.code})", value.type, value.is_constant)
        if word[0] in "0123456789.":
            return literal(word)
        if word in ("true", "false"):
            return Value(word, Type("bool"), True)
        if self.next == "(" or (self.next == "<" and word in (*VECTORS, "array", "bitcast")):
            return self._call(word)
        return self.scope.get(word) or self.module.variable(word) or self.refuse(f"`{word}` is not defined")

    def _member(self, value: Value) -> Value:
        name = self.take()
        if value.type.width > 1:
            type: Type | None = Type(value.type.kind, len(name))
        else:
            type = self.module.members(value.type.kind).get(name) if self.module.is_struct(value.type.kind) else None
        return Value(f"{value.code}.{name}", type or self.refuse(f"there is no member `{name}`"), value.is_constant)

    def _index(self, value: Value) -> Value:
        index = self.expression()
        self.expect("]")
        self.indices.append(index.code)
        type = value.type.element or Type(value.type.kind)
        return Value(f"{value.code}[{index.code}]", type if index.is_constant else type.concrete, _all(value, index))

    def _arguments(self) -> list[Value]:
        self.expect("(")
        arguments = []
        while not self.accept(")"):
            arguments.append(self.expression())
            if self.next != ")":
                self.expect(",")
        return arguments

    def _call(self, name: str) -> Value:
        if name == "bitcast":
            self.expect("<")
            target = self.type_name()
            self.expect(">")
            return _applied(f"bitcast<{target.code}>", self._arguments(), target.type, may_fold=False)
        if self.next == "<" or name in PLAIN or name in GENERIC or self.module.is_struct(name):
            target = self.type_name(name)
            return _applied(target.code, self._arguments(), target.type)
        arguments = self._arguments()
        if arguments and name in ("clamp", "dot") and not (type := common(arguments)).is_float:
            widened = [argument.widened(type.width) for argument in arguments]
            return _applied(name, widened, Type(type.kind) if name == "dot" else type)
        if arguments and name == "dot":
            name = f"dot{arguments[0].type.width}"
        if self.module.is_function(name):
            return self._call_declared(name, arguments)
        if name in _OF_FIXED_TYPE:
            return _applied(name, arguments, _OF_FIXED_TYPE[name], may_fold=False)
        return (arguments and _builtin(name, arguments)) or self.refuse(f"`{name}` is not defined, or cannot be exact")

    def _call_declared(self, name: str, arguments: list[Value]) -> Value:
        generic = self.module.generic_parameters(name)
        if len(generic) != len(arguments):
            self.refuse(f"`{name}` takes {len(generic)} arguments, not {len(arguments)}")
        pairs = list(zip(arguments, generic, strict=True))
        width = max((value.type.width for value, is_generic in pairs if is_generic), default=0)
        function = self.module.function(name, width) or self.refuse(f"`{name}` calls itself")
        arguments = [value.widened(width) if is_generic else value for value, is_generic in pairs]
        return _applied(function.code, arguments, function.type, may_fold=False)


def _builtin(name: str, arguments: list[Value]) -> Value | None:
    type = common(arguments)
    if name in VECTORS:
        return _applied(name, arguments, Type(type.kind, VECTORS[name]))
    if name == "array":
        return _applied(name, arguments, Type("array", 1, type))
    if name in _COMPONENTWISE or name == "select":
        choices, condition = (arguments[:2], arguments[2:]) if name == "select" else (arguments, [])
        choices = [choice.widened(type.width) for choice in choices]
        type = common(choices)
        return _applied(name, choices + condition, type if _all(*arguments) else type.concrete)
    if name in _AS_FIRST_ARGUMENT or name == "textureLoad":
        first = arguments[0].type
        return _applied(name, arguments, first.element or first, may_fold=False)
    return None


def _all(*values: Value) -> bool:
    return all(value.is_constant for value in values)


def _applied(name: str, arguments: list[Value], type: Type, *, may_fold: bool = True) -> Value:
    return Value(f"{name}({', '.join([value.code for value in arguments])})", type, may_fold and _all(*arguments))
