"""`PATH=VALUE` edits to a scene or a sequence, made before it is validated."""

import json
import logging
from typing import Any

from render_farm.core.errors import InputError
from render_farm.layers.saver.model.findings import errors_in
from render_farm.layers.saver.model.paths import dotted_form, resolve_path, unresolved
from render_farm.layers.saver.model.sequence import is_sequence
from render_farm.layers.saver.model.validate import check_scene, repaired
from render_farm.layers.saver.model.values import Json
from render_farm.scene.keyframes import ValuePath, value_at, with_value
from render_farm.scene.overrides import format_path, parse_override

logger = logging.getLogger(__name__)


def read_value(text: str, current: Any = None) -> Any:
    """JSON, or else plain text. Where a string stands, `2027` is text too."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return text if isinstance(current, str) and not isinstance(value, str) else value


def steered(document: Json, override: str) -> Json:
    """In a sequence, `bed.PATH` goes to the bed, and any other path to each segment that it leaves valid."""
    steps, text = parse_override(override)
    dotted = dotted_form(steps)
    if not is_sequence(document):
        return _steered_scene(document, dotted, text)
    if dotted.startswith("bed.") and isinstance(document.get("bed"), dict):
        return document | {"bed": _steered_scene(document["bed"], dotted.removeprefix("bed."), text)}
    places = list(_members(document, ("segments",), "scene", dict))
    absent: list[str] = []
    invalid: list[str] = []
    for place in places:
        try:
            scene = _steered_scene(value_at(document, place), dotted, text)
        except InputError as error:
            absent.append(str(error).removeprefix("--set: "))
            continue
        if errors := errors_in(check_scene(scene)):
            invalid.append(str(errors[0]))
        else:
            document = with_value(document, place, scene)
    if places and len(absent) + len(invalid) == len(places):
        raise InputError(f"--set {format_path(steps)}: no segment takes it: {min(invalid or absent)}")
    return document


def _members(tree: Json, path: ValuePath, name: str, kind: type) -> dict[ValuePath, Any]:
    """Member `name` of each entry of a list, where an unchecked document has it with the right type."""
    try:
        entries = value_at(tree, path)
    except LookupError:
        return {}
    return {
        (*path, index, name): entry[name]
        for index, entry in enumerate(entries if isinstance(entries, list) else [])
        if isinstance(entry, dict) and isinstance(entry.get(name), kind)
    }


def _steered_scene(written: Json, dotted: str, text: str) -> Json:
    scene = repaired(written)
    if (path := resolve_path(scene, dotted)) is None:
        raise InputError(f"--set: {unresolved(scene, dotted)}")
    keyed = [resolve_path(scene, key) for key in _members(scene, ("timeline", "keys"), "path", str).values()]
    if any(other and other[: len(path)] == path[: len(other)] for other in keyed):
        logger.warning("--set %s changes only the base value: the timeline also keys it", format_path(path))
    edited: Json = with_value(scene, path, read_value(text, value_at(scene, path)))
    return edited
