"""The base of every table of a scene, and the types of field that they share."""

import ast
import contextlib
import inspect
import itertools
import textwrap
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from render_farm.core.clip import MAX_TIME_S
from render_farm.exact.easing import EaseName
from render_farm.scene.clock import LENGTH, MOMENT, SCENE_MOMENT
from render_farm.scene.suggest import suggest


def field_descriptions(model: type[BaseModel]) -> dict[str, str]:
    """By the names that scenes write. pydantic would read these docstrings at import, which slows every command."""
    found = {name: field.description or "" for name, field in model.model_fields.items()}
    for base in reversed(model.__mro__[: model.__mro__.index(Model)]):
        with contextlib.suppress(OSError):  # A class that was typed at a prompt has no source.
            for lines in itertools.pairwise(ast.parse(textwrap.dedent(inspect.getsource(base))).body[0].body):  # type: ignore[attr-defined]
                match lines:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[name] = inspect.cleandoc(text)
    return {field.alias or name: found[name] for name, field in model.model_fields.items() if found[name]}


def _describe_fields(schema: dict[str, Any], model: type[BaseModel]) -> None:
    for name, description in field_descriptions(model).items():
        schema["properties"][name]["description"] = description


class Model(BaseModel):
    """A table of a TOML scene. An unknown key is an error, and a field's docstring is its description."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, json_schema_extra=_describe_fields, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}: {suggest(key, known)}")
        return table


Flag = Annotated[bool, Field(strict=True)]
Seed = Annotated[int, Field(ge=0, le=0xFFFFFFFF, strict=True)]
Unit = Annotated[float, Field(ge=0, le=1, strict=True)]
_Seconds = Annotated[float, Field(ge=0, le=MAX_TIME_S, strict=True)]
Time = Annotated[_Seconds, MOMENT]  # A moment on the layer's own clock.
SceneTime = Annotated[_Seconds, SCENE_MOMENT]
Duration = Annotated[_Seconds, LENGTH]
Shift = Annotated[float, Field(ge=-16, le=16, strict=True)]

Anchor = Literal["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"]


def anchor_shares(anchor: str) -> tuple[float, float]:
    """How far across and down an anchor is."""
    across = 0.0 if "left" in anchor else 1.0 if "right" in anchor else 0.5
    return across, 0.0 if "top" in anchor else 1.0 if "bottom" in anchor else 0.5


def _named_point(written: Any) -> Any:
    if isinstance(written, str) and written not in get_args(Anchor):
        raise ValueError(f"{written!r} is not [x, y] or a name: {suggest(written, get_args(Anchor))}")
    return anchor_shares(written) if isinstance(written, str) else written


def _checked_ease(written: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(written)
    except ValidationError:
        if isinstance(written, str):
            raise ValueError(
                f"there is no ease {written!r}: {suggest(written.removeprefix('ease-'), get_args(EaseName))}"
            ) from None
        raise ValueError(
            "should be a name, or a cubic B\u00e9zier as [x1, y1, x2, y2] with each x from 0 to 1"
        ) from None


# Written as an anchor's name or as shares of a box, and held as those.
Point = Annotated[
    tuple[Shift, Shift], BeforeValidator(_named_point, json_schema_input_type=Anchor | tuple[Shift, Shift])
]
Ease = Annotated[EaseName | tuple[Unit, Shift, Unit, Shift], WrapValidator(_checked_ease)]
