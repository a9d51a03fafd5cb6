"""A scene's `[vars]`. They are filled in after the file is parsed and only once, so a value is only ever data."""

import copy
import re
from collections.abc import Mapping
from typing import Any

from render_farm.core.errors import InputError
from render_farm.scene.overrides import Step, format_path, parse_value
from render_farm.scene.suggest import suggest

MAX_FILLED_LENGTH = 1 << 20

_REFERENCE = re.compile(r"\$(\$?)\{([^{}]*)\}")


def typed_value(declared: Any, text: str) -> Any:
    """What `--set vars.NAME=text` means. A variable that holds text takes any text, such as `2027` or `true`."""
    value = parse_value(text)
    is_quoted = isinstance(value, str) and text[:1] == text[-1:]
    return text if isinstance(declared, str) and not is_quoted else value


def filled(document: dict[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    """Replaces each `${name}` outside `[vars]`. A string that is one reference takes the variable's type."""
    length = 0

    def look_up(reference: re.Match[str], place: tuple[Step, ...]) -> Any:
        nonlocal length
        is_escaped, name = reference[1], reference[2].strip().removeprefix("vars.")
        if is_escaped:
            return reference[0][1:]
        if name not in variables:
            advice = (
                suggest(name, variables) if variables else "declare it under [vars], or write $${ for the characters"
            )
            raise InputError(f"{format_path(place)}: there is no variable {name!r}: {advice}")
        if (length := length + len(str(variables[name]))) > MAX_FILLED_LENGTH:
            raise InputError(f"{format_path(place)}: the variables come to more than {MAX_FILLED_LENGTH:,} characters")
        return variables[name]

    def fill(value: Any, place: tuple[Step, ...]) -> Any:
        if isinstance(value, dict):
            return {key: fill(member, (*place, key)) for key, member in value.items()}
        if isinstance(value, list):
            return [fill(member, (*place, index)) for index, member in enumerate(value)]
        if not isinstance(value, str) or "${" not in value:
            return value
        if whole := _REFERENCE.fullmatch(value):
            return copy.deepcopy(look_up(whole, place))
        return _REFERENCE.sub(lambda reference: str(look_up(reference, place)), value)

    return {key: value if key == "vars" else fill(value, (key,)) for key, value in document.items()}
