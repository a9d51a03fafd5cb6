"""Unicode's data, from pinned packages. The interpreter's own follows its version, and would move pixels and keys.

Patterns that need a character's properties use the `regex` package, which is pinned to the same version of Unicode.
White space is the same in every Python, so `str.strip`, `str.split` and `str.splitlines` are safe.
"""

from collections.abc import Callable

import unicodedata2

bidi_class: Callable[[str], str] = unicodedata2.bidirectional
category: Callable[[str], str] = unicodedata2.category


def is_mirrored(char: str) -> bool:
    return bool(unicodedata2.mirrored(char))


def name(char: str) -> str:
    """As in `U+00E9 LATIN SMALL LETTER E WITH ACUTE`."""
    return f"U+{ord(char):04X} {unicodedata2.name(char, '')}".rstrip()


def nfc(text: str) -> str:
    return str(unicodedata2.normalize("NFC", text))


def upper(text: str) -> str:
    return _with_case(text, str.upper)


def casefold(text: str) -> str:
    """For comparing names whatever their case."""
    return _with_case(text, str.casefold)


def _with_case(text: str, convert: Callable[[str], str]) -> str:
    """New letters gain case pairs, but pairs within Unicode 3.2 can never change. So only those are converted."""
    if text.isascii():
        return convert(text)
    old_category = unicodedata2.ucd_3_2_0.category
    return "".join(char if "Cn" in map(old_category, char + convert(char)) else convert(char) for char in text)
