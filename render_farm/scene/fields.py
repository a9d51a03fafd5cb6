"""The building blocks of every scene model."""

import difflib
import functools
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from render_farm.core.clip import MAX_TIME_S, as_written
from render_farm.core.picture import Size
from render_farm.drawing.treatment import LayerBlend
from render_farm.scene.keyframes import Key, ValuePath
from render_farm.scene.overrides import Step, format_path

if TYPE_CHECKING:
    from render_farm.scene.assets import Assets
    from render_farm.scene.model import SceneOptions


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else all of them."""
    return _suggestion(word, tuple(sorted(known)))


@functools.lru_cache(maxsize=64)  # A slip in a generated scene comes thousands of times.
def _suggestion(word: str, choices: tuple[str, ...]) -> str:
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"


class Model(BaseModel):
    """A table of a TOML scene. An unknown key is an error, and a field's docstring is its description."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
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
Time = Annotated[float, Field(ge=0, le=MAX_TIME_S, strict=True)]
Shift = Annotated[float, Field(ge=-16, le=16, strict=True)]

MAX_KEYS = 10_000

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


class Transform(Model):
    """Moves a layer's picture. It turns and scales about the layer's anchor, or else the frame's centre."""

    x: Shift = 0.0
    """To the right, as a share of the frame's width."""
    y: Shift = 0.0
    """Down, as a share of the frame's height."""
    scale: Annotated[float, Field(ge=0, le=64, strict=True)] = 1.0
    rotate: Annotated[float, Field(ge=-1e6, le=1e6, strict=True)] = 0.0
    """Clockwise, in degrees."""


class LayerKey(Model):
    """A keyframe: from a moment on, some of the layer's values glide to new ones."""

    at: Time
    """When the glide starts, in the scene's seconds."""
    over: Time = 1.0
    """How long it takes."""
    ease: Literal["smooth", "linear", "step"] = "smooth"
    set: Annotated[dict[str, Any], Field(min_length=1)]
    """The new values, as in `{ opacity = 1, transform.y = 0 }`."""


class Layer(Model):
    """What every kind of layer has."""

    # What keys may animate besides opacity, gain and transform. A kind that lists any has a system with `restyle`.
    paint_keys: ClassVar[tuple[str, ...]] = ()
    # Keys under this prefix reach into a document that the layer holds: its own model and system deal with them.
    document_prefix: ClassVar[tuple[str, ...]] = ()
    blends: ClassVar[tuple[LayerBlend, ...]] = get_args(LayerBlend)

    kind: str
    seed: Seed | None = None
    """The layer's own seed. By default it follows the scene's."""
    start: Time = 0.0
    """When the layer appears and its own clock starts, in seconds."""
    end: Time | None = None
    """When it is gone. By default it stays."""
    skip: Time = 0.0
    """How many seconds its own clock has already run when it appears."""
    opacity: Unit = 1.0
    """From 0, unseen, to 1."""
    gain: Annotated[float, Field(ge=-16, le=8, strict=True)] = 0.0
    """Brightens the layer, in stops."""
    blend: LayerBlend = "source-over"
    """How it is laid over the layers below, in linear light."""
    transform: Transform = Field(default_factory=Transform)
    """Moves its picture: `{ x = 0, y = 0, scale = 1, rotate = 0 }`."""
    keys: Annotated[tuple[LayerKey, ...], Field(max_length=MAX_KEYS)] = ()
    """Keyframes, such as `[{ at = 1, over = 0.5, set = { opacity = 0 } }]`."""

    @classmethod
    def with_options(cls, table: dict[str, Any], options: "SceneOptions", assets: "Assets") -> dict[str, Any]:
        """The layer's table, with those of the command line's options that concern this kind."""
        return table

    def layers_for(self, size: Size) -> "tuple[Layer, ...]":
        """The layers that it is made of, back to front, if it draws others and nothing of its own."""
        return ()

    def laps_s(self) -> Sequence[Fraction | None]:
        """The period of each thing in it that moves by itself, or None for one that never repeats."""
        return (None,)

    def expectations(self) -> Iterator[tuple[ValuePath, str]]:
        """The advisories that a document inside it expects, each with the path of the part that lists it."""
        return iter(())

    @property
    def zero_s(self) -> Fraction:
        """The scene's time when its own clock is at 0."""
        return as_written(self.start) - as_written(self.skip)

    def pivot_px(self, size: Size) -> tuple[float, float]:
        return size.width / 2, size.height / 2

    def keyframes(self, *, in_document: bool = False) -> list[Key]:
        """Those on the layer's fields, or else those in its document. They run on the layer's own clock."""
        return [
            Key((path,), as_written(key.at) - self.zero_s, value, as_written(key.over), key.ease)
            for key in self.keys
            for path, value in key.set.items()
            if path.startswith(self.document_prefix) == in_document
        ]

    @field_validator("end")
    @classmethod
    def _check_end(cls, end: float | None, info: ValidationInfo) -> float | None:
        if end is not None and end <= info.data.get("start", 0):
            raise ValueError("should be later than start")
        return end

    @field_validator("blend")
    @classmethod
    def _check_blend(cls, blend: LayerBlend) -> LayerBlend:
        if blend not in cls.blends:
            raise ValueError(f"this kind of layer can only be blended as {' or '.join(cls.blends)}")
        return blend

    @field_validator("keys", mode="wrap")
    @classmethod
    def _check_keys(cls, written: Any, validate: ValidatorFunctionWrapHandler) -> tuple[LayerKey, ...]:
        """Holds each key's values by dotted path, each read as the field that it animates."""
        keyable = ["opacity", "gain", *(f"transform.{name}" for name in Transform.model_fields), *cls.paint_keys]
        keys = []
        for index, key in enumerate(validate(written)):
            values = {}
            for path, value in _by_path(key.set):
                if path.startswith(cls.document_prefix):
                    values[path] = value
                    continue
                try:
                    if path not in keyable:
                        raise ValueError(cls._why_not_keyable(path, keyable))
                    values[path] = _field_reader(cls, path).validate_python(value)
                except ValueError as error:
                    cause = describe_faults(error, ()) if isinstance(error, ValidationError) else error
                    raise fault_at((index, "set", path), cause) from None
            keys.append(key.model_copy(update={"set": values}))
        return tuple(keys)

    @classmethod
    def _why_not_keyable(cls, path: str, keyable: list[str]) -> str:
        if cls.document_prefix or path.partition(".")[0] not in cls.model_fields:
            inside = "".join(f" (a value in the document is {prefix}PATH)" for prefix in cls.document_prefix)
            return f"cannot be keyed: {suggest(path, keyable)}{inside}"
        return (
            f"cannot be keyed, as only {', '.join(keyable)} can: "
            "to change anything else, fade over to a copy of the layer with the same `seed`"
        )

    @model_validator(mode="after")
    def _check_keyed_tables(self) -> Self:
        for path in (path for key in self.keys for path in key.set if not path.startswith(self.document_prefix)):
            table, is_inside, _ = path.partition(".")
            if is_inside and getattr(self, table) is None:
                raise ValueError(f"a key sets {path}, but the layer has no {table}: add `{table} = {{}}`")
        return self


def _by_path(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from _by_path(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


@functools.cache
def _field_reader(model: Any, path: str) -> TypeAdapter[Any]:
    name, _, rest = path.partition(".")
    field = model.model_fields[name]
    if rest:
        return _field_reader(next(iter(get_args(field.annotation)), field.annotation), rest)
    return TypeAdapter(field.rebuild_annotation(), config=ConfigDict(allow_inf_nan=False))
