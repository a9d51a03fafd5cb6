"""Translates declarations and statements. Each line that comes out says where it came from, for the driver's errors."""

import re

from render_farm.gpu.wgsl.expressions import ExpressionTranslator
from render_farm.gpu.wgsl.types import VOID, Type, Value

_COMPOUND = ("+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")


class StatementTranslator(ExpressionTranslator):
    def function(self, name: str) -> tuple[str, Type]:
        """Its code under a new name, and the type that it returns."""
        attributes = self._attributes()
        self.take(), self.take()
        self.expect("(")
        parameters, types = self._fields(")")
        self.scope.update({name: Value(name, type) for name, type in types.items()})
        result = self.type_name() if self.accept("->") else None
        head = f"{attributes}fn {name}({parameters}){f' -> {result.code}' if result else ''}"
        return f"{head} {self._block()}", result.type if result else VOID

    def struct(self) -> tuple[str, dict[str, Type]]:
        head = f"{self.take()} {self.take()}"
        self.expect("{")
        members, types = self._fields("}")
        return f"{head} {{ {members} }}", types

    def variable(self) -> tuple[str, Value]:
        """A `let`, `var` or `const`, less its semicolon."""
        code = self._attributes()
        keyword = self.take()
        code += keyword
        if self.next == "<":
            while not code.endswith(">"):
                code += self.take()
        name = self.take()
        stated = self.type_name() if self.accept(":") else None
        code += f" {name}: {stated.code}" if stated else f" {name}"
        if not self.accept("="):
            return code, Value(name, stated.type if stated else self.refuse(f"`{name}` needs a type or a value"))
        value = self.expression()
        type = stated.type if stated else value.type if keyword == "const" else value.type.concrete
        if keyword == "const" and not value.is_constant:
            self.refuse(f"`{name}` is not a constant: exact routines run on the device, so use `let`")
        if keyword == "const" and len(self.scope.maps) > 1:
            # Folded expressions live at the top level, where a local name would mean nothing.
            self.scope[name] = self.module.folded(Value(f"{stated.code if stated else ''}({value.code})", type, True))
            return "", self.scope[name]
        return f"{code} = {value.code}", Value(name, type, keyword == "const")

    def _attributes(self) -> str:
        code = ""
        while self.accept("@"):
            code += "@" + (name := self.take())
            if self.accept("("):
                code += "("
                while not self.accept(")"):
                    code += self.take() if name == "builtin" or self.next == "," else self.expression().code
                code += ")"
            code += " "
        return code

    def _fields(self, closing: str) -> tuple[str, dict[str, Type]]:
        fields, types = [], {}
        while not self.accept(closing):
            attributes, name = self._attributes(), self.take()
            self.expect(":")
            stated = self.type_name()
            self.accept(",")
            fields.append(f"{attributes}{name}: {stated.code}")
            types[name] = stated.type
        return ", ".join(fields), types

    def _block(self) -> str:
        self.expect("{")
        lines = [f"{{ // {self.place}"]
        self.scope = self.scope.new_child()
        while not self.accept("}"):
            lines.append(f"{self._statement()} // {self.place}")
        self.scope = self.scope.parents
        return "\n".join(lines) + "\n}"

    def _statement(self) -> str:
        word = self.next
        if word == "{":
            return self._block()
        if word in ("loop", "continuing", "else"):
            return f"{self.take()} {self._statement()}"
        if word == "if" and (is_taken := self._decided_by_flags()) is not None:
            return self._branch(is_taken)
        if word in ("if", "while", "switch"):
            return f"{self.take()} {self.expression().code} {self._block()}"
        if word in ("case", "default"):
            code = self.take()
            while not self.accept(":") and self.next != "{":
                code += " " + (self.take() if self.next in (",", "default") else self.expression().code)
            return f"{code} {self._block()}"
        if self.accept("for"):
            self.expect("(")
            self.scope = self.scope.new_child()
            start = self._simple(";")
            condition = "" if self.next == ";" else self.expression().code
            self.expect(";")
            code = f"for ({start}; {condition}; {self._simple(')')}) {self._block()}"
            self.scope = self.scope.parents
            return code
        return self._simple(";") + ";"

    def _decided_by_flags(self) -> bool | None:
        """What the `if` that comes next will do, where the flags that its condition starts with settle that."""
        condition, count = "".join(self.words_before("{")[1:]), 1
        while count:
            condition, count = re.subn(r"\([^()]*\)", "_", condition)
        if "&&" in condition and "||" in condition:
            return None
        is_either = "||" in condition
        for term in condition.split("||" if is_either else "&&"):
            if (value := self.module.flags.get(term)) is None or value == is_either:
                return value
        return not is_either

    def _branch(self, is_taken: bool) -> str:
        """Without the code that cannot run, which a driver would spend most of its time compiling."""
        if not is_taken:
            self.skip_block()
            return self._statement() if self.accept("else") else "{}"
        for _ in self.words_before("{"):
            self.take()
        code = self._block()
        while self.accept("else"):
            self.skip_block()
        return code

    def _simple(self, closing: str) -> str:
        code = ""
        if self.next in ("let", "var", "const"):
            code, value = self.variable()
            if code:
                self.scope[value.code] = value
        elif self.next in ("return", "break", "continue", "_"):
            code = self.take() + (f" {self.take()}" if self.next in ("if", "=") else "")
            code += "" if self.next == closing else f" {self.expression().code}"
        elif self.next != closing:
            code = self._assignment()
        self.expect(closing)
        return code

    def _assignment(self) -> str:
        """Or a call, or an increment."""
        self.indices = []
        target = self.expression()
        calls = [index for index in self.indices if "(" in index]
        if self.next in ("++", "--"):
            return target.code + self.take()
        if self.next != "=" and self.next not in _COMPOUND:
            return target.code
        operator, value = self.take(), self.expression()
        if operator == "=":
            return f"{target.code} = {value.code}"
        if not target.type.is_float:
            return f"{target.code} {operator} {value.widened(target.type.width).code}"
        # The target is about to be named twice, and a call in its index must still run once.
        code, before = target.code, ""
        for count, index in enumerate(reversed(calls)):
            if f"[{index}]" in code:
                code, before = code.replace(f"[{index}]", f"[at_{count}]", 1), f"let at_{count} = {index}; {before}"
        result = self.operation(Value(code, target.type), operator[0], value._replace(code=f"({value.code})"))
        return f"{{ {before}{code} = {result.code}; }}" if before else f"{code} = {result.code}"
