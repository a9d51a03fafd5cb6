"""Keyframes as a scene writes them, with each value read as the field that it animates."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, get_args

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from render_farm.scene.faults import describe_faults, fault_at
from render_farm.scene.fields import Duration, Ease, Model, SceneTime

MAX_KEYS = 10_000


class LayerKey(Model):
    """A keyframe: from a moment on, some of the layer's values glide to new ones."""

    at: SceneTime
    """When the glide starts, in the scene's seconds."""
    over: Duration = 1.0
    """How long it takes."""
    ease: Ease = "smooth"
    """A name, or a CSS cubic Bezier as four numbers."""
    set: Annotated[dict[str, Any], Field(min_length=1)]
    """The new values, as in `{ opacity = 1, transform.y = 0 }`."""


def read_keys(keys: Sequence[LayerKey], read: Callable[[str, Any], tuple[str, Any]]) -> tuple[LayerKey, ...]:
    """Holds each key's values by dotted path, each read as the field that it animates."""
    checked = []
    for index, key in enumerate(keys):
        values: dict[str, Any] = {}
        for path, value in _by_path(key.set):
            try:
                values.update([read(path, value)])
            except ValueError as error:
                cause = describe_faults(error, ()) if isinstance(error, ValidationError) else error
                raise fault_at((index, "set", path), cause) from None
        checked.append(key.model_copy(update={"set": values}))
    return tuple(checked)


def _by_path(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from _by_path(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


@functools.cache
def field_reader(model: Any, path: str) -> TypeAdapter[Any]:
    name, _, rest = path.partition(".")
    if name.isdigit():
        return field_reader(model, rest)
    field = model.model_fields[name]
    if rest:
        return field_reader(next(iter(get_args(field.annotation)), field.annotation), rest)
    return TypeAdapter(field.rebuild_annotation(), config=ConfigDict(allow_inf_nan=False))


@functools.cache
def range_of(reader: TypeAdapter[Any]) -> tuple[float, float] | None:
    shapes = [reader.json_schema()]
    for shape in shapes:  # It grows.
        if shape.get("type") == "number":
            return shape.get("minimum", shape.get("exclusiveMinimum", -math.inf)), shape.get("maximum", math.inf)
        shapes += shape.get("anyOf", []) + shape.get("prefixItems", [])
    return None
