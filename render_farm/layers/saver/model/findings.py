"""What validation reports, and pydantic's errors put into the format's terms."""

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from render_farm.layers.saver.model.values import LONG_FORM, MAX_MAGNITUDE, SHORT_FORM, Json
from render_farm.scene.keyframes import ValuePath, value_at
from render_farm.scene.overrides import format_path

_LAYER_MEMBERS = "alpha blend clock emit flip grow key layout life links pulse region rotate spin trail wrap"
# Any other array is a pair of numbers.
_LISTS = "layers parts stops segments keys points values colorWeights colors bands glyphs strings fonts expect"
_TAGS = {("sprite", "kind"), ("motion", "type"), ("layout", "type"), ("gradient", "type")}
_WORDING = {
    "missing": "is required",
    "model_type": "must be an object",
    "model_attributes_type": "must be an object",
    "dict_type": "must be an object",
    "list_type": "must be an array",
    "tuple_type": "must be an array of two numbers",
    "int_type": "must be a whole number",
    "float_type": "must be a number",
    "bool_type": "must be true or false",
    "string_type": "must be a string",
    "too_short": "must have at least {min_length} entries",
    "too_long": "must have at most {max_length} entries",
    "value_error": "{error}",
    "union_tag_invalid": "must be one of {expected_tags}",
    "union_tag_not_found": "is required",
}


class Diagnostic(NamedTuple):
    """A warning if it has a code, and else an error."""

    path: ValuePath
    message: str
    code: str | None = None

    def __str__(self) -> str:
        return f"{format_path(self.path) or 'the document'}: {self.message}" + (f" ({self.code})" if self.code else "")


def errors_in(findings: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [finding for finding in findings if finding.code is None]


def under(prefix: ValuePath, findings: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [finding._replace(path=(*prefix, *finding.path)) for finding in findings]


def check_fields(model: type[BaseModel], document: Any) -> list[Diagnostic]:
    """Every field that has the wrong type or range, and every unknown property."""
    try:
        model.model_validate(document, extra="forbid")
    except ValidationError as failure:
        return list(dict.fromkeys(_translate(error, document) for error in failure.errors(include_url=False)))
    return []


def without_faults(document: Json, findings: Iterable[Diagnostic]) -> Json:
    """The document less the values that findings point at, so that rules between fields can trust what is left."""
    paths = [finding.path for finding in findings]
    sound = copy.deepcopy(document) if paths else document
    for path in paths:
        try:
            holder = value_at(sound, path[:-1])
        except LookupError:
            continue
        if path[-2:] in _TAGS:  # With no known kind, none of the object's members has been checked.
            paths.append(path[:-1])
        elif path[:-1] == ("groups",):
            holder[path[-1]] = {}
        elif path[-1] == "count" and isinstance(holder.get("count"), int) and 1 < holder["count"] <= MAX_MAGNITUDE:
            continue  # A count that is too high breaks the limits of the scene and of links as well.
        elif isinstance(holder, dict):
            holder.pop(path[-1], None)
        elif isinstance(holder, list) and path[-2] in ("layers", "parts", "stops", "segments", "keys", "colors"):
            holder[int(path[-1])] = {}
        else:
            paths.append(path[:-1])
    return sound


def _translate(error: ErrorDetails, document: Any) -> Diagnostic:
    path, kind, context = _document_path(error["loc"], document), error["type"], error.get("ctx", {})
    if kind == "extra_forbidden":
        return _unknown(path)
    if kind.startswith("union_tag"):
        if not isinstance(error["input"], dict):
            return Diagnostic(path, _WORDING["model_type"])
        path = (*path, context["discriminator"].strip("'"))
    if kind in _WORDING:
        message = _WORDING[kind].format(**context).replace("1 entries", "1 entry")
    else:
        message = error["msg"].replace("Input should", "must").replace("String should", "must")
    # The format reports a bad end of a range at the range.
    if path and isinstance(path[-1], int) and path[-2] not in _LISTS.split():
        return Diagnostic(path[:-1], _WORDING["tuple_type"] if kind == "missing" else f"each end {message}")
    return Diagnostic(path, message)


def _document_path(location: ValuePath, document: Any) -> ValuePath:
    """Drops the names of union members that pydantic puts into a location."""
    path: list[str | int] = []
    node, tag = document, None
    for part in location:
        if part not in (tag, SHORT_FORM, LONG_FORM, "[key]"):
            path.append(part)
            try:
                node = value_at(node, (part,))
            except LookupError:
                node = None
            tag = node.get("kind" if part == "sprite" else "type") if isinstance(node, dict) else None
        else:
            tag = None
    return tuple(path)


def _unknown(path: ValuePath) -> Diagnostic:
    if path[2:4] == ("sprite", "reveal") and len(path) > 4:
        return Diagnostic(path, "is not a known property")
    if path[-2:-1] == ("sprite",) and path[-1] in _LAYER_MEMBERS.split():
        return Diagnostic(path, "is ignored here: move it up to the layer", "misplaced-property")
    if path[-3:-2] == ("layers",) and path[-1] == "id":
        return Diagnostic(path, 'is ignored: a layer is named by "key"', "misplaced-property")
    return Diagnostic(path, "is not a known property, and is ignored", "unknown-property")
