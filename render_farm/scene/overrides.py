"""`PATH=VALUE` edits to a scene's document, made before it is validated."""

import re
from typing import Any

from render_farm.core.errors import InputError
from render_farm.scene.toml_text import parse_toml

Step = str | int


def parse_path(text: str) -> list[Step]:
    """The steps of `layers[0].exposure`, or of `layers.0.exposure`."""
    steps = re.sub(r"\[(\d+)\]", r".\1", text.strip()).split(".")
    return [int(step) if re.fullmatch(r"0|[1-9][0-9]{0,8}", step) else step for step in steps]


def parse_override(override: str) -> tuple[list[Step], str]:
    """The path's steps, and the value's text."""
    path, equals, text = override.partition("=")
    if not equals or "" in (steps := parse_path(path)):
        raise InputError(f"--set {override!r} is not PATH=VALUE, such as layers[0].opacity=0.5")
    return steps, text


def parse_value(text: str) -> Any:
    """A TOML value, such as `3`, `true` or `["#f00"]`. Anything else is plain text."""
    try:
        document = parse_toml(f"value = {text}")
    except InputError:
        return text
    return document["value"] if len(document) == 1 else text


def format_path(steps: tuple[Step, ...] | list[Step]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).removeprefix(".")


def set_value(document: Any, steps: list[Step], value: Any) -> None:
    """Sets the value at a path. Missing tables are made; a missing list item is an error."""
    holder = document
    for depth, step in enumerate(steps):
        in_list = isinstance(step, int) and isinstance(holder, list) and step < len(holder)
        if not in_list and not (isinstance(step, str) and isinstance(holder, dict)):
            raise InputError(f"--set {format_path(steps)}: the scene has no {format_path(steps[: depth + 1])}")
        if depth == len(steps) - 1:
            holder[step] = value
        else:
            holder = holder[step] if in_list else holder.setdefault(step, {})


def merged(base: Any, changes: Any) -> Any:
    """Tables are merged key by key. Anything else, a list included, is replaced."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}
