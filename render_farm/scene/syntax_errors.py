"""Explains a parser's error where it stopped at a character that only looks right, as pasted text often holds."""

import re

from render_farm.exact import unicode

_PLACE = re.compile(r"line (\d+),? column (\d+)(?:\)| \(char \d+\))$")


def explained(error: Exception, text: str) -> str:
    if place := _PLACE.search(str(error)):
        line, column = (int(number) - 1 for number in place.groups())
        character = text.split("\n", line + 1)[line][column : column + 1]
        if not character.isascii():
            return f"{error}: that is {unicode.name(character)}"
    return str(error)
