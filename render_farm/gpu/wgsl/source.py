"""Cuts shader files into declarations, and those into tokens only when a kernel uses them."""

import functools
import itertools
import re
from dataclasses import dataclass
from typing import NoReturn

_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
_HEAD = re.compile(r"[\s;]*((?:@[^;{]*?)?\b(fn|struct|const|var)\b(?:<[^>]*>)?\s*(\w+))")
_BRACE = re.compile(r"[{}]")
_TOKEN = re.compile(
    r"[A-Za-z_]\w*|0x[\da-fA-F.]+(?:p[-+]?\d+)?\w?|(?:\d+\.?|\.\d)\d*(?:e[-+]?\d+)?\w?"
    r"|->|&&|\|\||\+\+|--|(?:<<|>>|[-+*/%&|^<>=!])=?|\S"
)


class ShaderError(Exception):
    """A shader that cannot be read, or cannot be exact. It names the file and line."""


@dataclass(frozen=True, eq=False)
class Declaration:
    keyword: str
    name: str
    text: str
    file: str
    line: int

    @functools.cached_property
    def tokens(self) -> tuple[list[str], list[int]]:
        """The words, ending with an empty one, and the line of each."""
        words: list[str] = []
        lines: list[int] = []
        for line, text in enumerate(self.text.split("\n"), self.line):
            found = _TOKEN.findall(text)
            words += found
            lines += [line] * len(found)
        return [*words, ""], [*lines, lines[-1]]


@functools.cache
def declarations(file: str, text: str) -> tuple[Declaration, ...]:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    found, at = [], 0
    while head := _HEAD.match(text, at):
        start, keyword = head.start(1), head[2]
        line = text.count("\n", 0, start) + 1
        at = _end_of_block(text, start) if keyword in ("fn", "struct") else text.find(";", start) + 1
        if not at:
            raise ShaderError(f"{file}:{line}: `{head[3]}` has no end")
        found.append(Declaration(keyword, head[3], text[start:at], file, line))
    if rest := text[at:].lstrip("; \n"):
        line = text.count("\n", 0, len(text) - len(rest)) + 1
        raise ShaderError(f"{file}:{line}: expected fn, struct, const or var, not `{rest.split()[0]}`")
    return tuple(found)


def _end_of_block(text: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    return 0


class TokenReader:
    def __init__(self, declaration: Declaration) -> None:
        self._file = declaration.file
        self._words, self._lines = declaration.tokens
        self._at = 0
        self.next = self._words[0]

    @property
    def place(self) -> str:
        return f"{self._file}:{self._lines[max(self._at - 1, 0)]}"

    def refuse(self, reason: str) -> NoReturn:
        raise ShaderError(f"{self.place}: {reason}")

    def take(self) -> str:
        word = self.next
        if not word:
            self.refuse("the declaration ends too soon")
        self._at += 1
        self.next = self._words[self._at]
        return word

    def accept(self, word: str) -> bool:
        return self.next == word and bool(self.take())

    def words_before(self, word: str) -> list[str]:
        return list(itertools.takewhile(word.__ne__, self._words[self._at :]))

    def skip_block(self) -> None:
        """Goes past the next pair of braces."""
        depth = 0
        while (word := self.take()) != "}" or depth > 1:
            depth += (word == "{") - (word == "}")

    def expect(self, word: str) -> None:
        if word == ">" and self.next in (">>", ">="):  # As in `array<atomic<u32>>`.
            self.next = self.next[1:]
        elif not self.accept(word):
            self.refuse(f"expected `{word}`, not `{self.next}`")
