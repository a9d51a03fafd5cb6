"""Faults in a scene, each with the path of the value that has it."""

import contextlib
import reprlib
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from render_farm.core.errors import InputError
from render_farm.scene.overrides import Step, format_path

M = TypeVar("M", bound=BaseModel)
_MOST_FAULTS_SHOWN = 20


def describe_faults(error: ValidationError, place: tuple[Step, ...]) -> str:
    """One line that gives each fault with its path, up to a readable number."""
    errors = error.errors()
    # A list whose items are all faulty is also reported as too short.
    inside = {fault["loc"][:depth] for fault in errors for depth in range(len(fault["loc"]))}
    found = [fault for fault in errors if fault["type"] != "too_short" or fault["loc"] not in inside]
    faults = [(format_path((*place, *fault["loc"])), _cause(fault)) for fault in found[:_MOST_FAULTS_SHOWN]]
    if (rest := len(found) - _MOST_FAULTS_SHOWN) > 0:
        faults.append(("", f"and {rest} more"))
    return "; ".join(f"{path}: {text}" if path else text for path, text in faults)


def _cause(fault: Mapping[str, Any]) -> str:
    cause: str = fault["msg"].removeprefix("Value error, ").replace("Input s", "s")
    # Such text may have come through a variable, from a spreadsheet that writes 0,15.
    wants_no_text = fault["type"] in ("float_type", "int_type", "bool_type") or fault["loc"] == ("version",)
    if wants_no_text and isinstance(fault["input"], str):
        return f"{cause}, not the text {reprlib.repr(fault['input'])}"
    return cause


def fault_at(place: tuple[Step, ...], cause: object) -> ValidationError:
    """For a validator to raise about a value inside the one that it checks."""
    fault: Any = {"type": "value_error", "loc": place, "ctx": {"error": cause}}
    return ValidationError.from_exception_data("scene", [fault])


def validate(model: type[M], table: Any, context: object = None) -> M:
    with faults_at(()):
        return model.model_validate(table, context=context)


@contextlib.contextmanager
def faults_at(place: tuple[Step, ...]) -> Iterator[None]:
    """Makes the error one line that gives every fault with its path."""
    try:
        yield
    except ValidationError as error:
        raise InputError(describe_faults(error, place)) from None
    except (InputError, ValueError) as error:
        raise InputError(f"{format_path(place)}: {error}" if place else str(error)) from None
