"""What every kind of layer has."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from render_farm.core.clip import as_written
from render_farm.core.picture import Size
from render_farm.drawing.group import MatteMode
from render_farm.drawing.treatment import LayerBlend
from render_farm.scene.clock import END
from render_farm.scene.faults import fault_at
from render_farm.scene.fields import Duration, Ease, Model, Point, SceneTime, Seed, Shift, Unit
from render_farm.scene.keyframes import Key, ValuePath
from render_farm.scene.layer_keys import MAX_KEYS, LayerKey, field_reader, range_of, read_keys
from render_farm.scene.suggest import suggest

if TYPE_CHECKING:
    from render_farm.effects.effect import Effect
    from render_farm.scene.assets import Assets
    from render_farm.scene.model import SceneOptions
    from render_farm.sound.track import Sound

MAX_EFFECTS = 16
_EFFECTS = "picture_effects."  # Keys hold the values of effects under this.
_Scale = Annotated[float, Field(ge=0, le=64, strict=True)]
TransitionKind = Literal["fade", "slide", "pop", "wipe"]


class Transform(Model):
    """Moves a layer's picture. It is scaled, then turned, then shifted."""

    x: Shift = 0.0
    """To the right, as a share of the frame's width."""
    y: Shift = 0.0
    """Down, as a share of the frame's height."""
    scale: _Scale = 1.0
    """Of both sides."""
    scale_x: _Scale = 1.0
    """Of its width alone."""
    scale_y: _Scale = 1.0
    """Of its height alone."""
    rotate: Annotated[float, Field(ge=-1e6, le=1e6, strict=True)] = 0.0
    """Clockwise, in degrees."""
    origin: Point | None = None
    """The point of the item, or else of the frame, that stays put. By default its anchor, or the frame's centre."""


class Transition(Model):
    """How a layer comes or goes. Its `kind` alone may stand for the table."""

    kind: TransitionKind
    """A slide also fades. A pop grows from nothing."""
    over: Duration = 0.6
    """How long it takes, for each piece if it goes `by` pieces."""
    ease: Ease | None = None
    """By default, one that suits the kind. An exit runs it backwards."""
    toward: Literal["up", "down", "left", "right"] | None = None
    """The way that a slide or a wipe goes. By default, up for a slide and right for a wipe."""
    distance: Annotated[float, Field(ge=0, le=16, strict=True)] | None = None
    """How far a slide goes, as a share of the frame's short side. By default 0.08, or half an em for pieces."""
    by: Literal["letter", "word", "line"] | None = None
    """Moves text piece by piece, in the order of reading."""
    stagger: Duration | None = None
    """From one piece to the next. By default 0.03 s for letters, 0.1 for words and 0.2 for lines."""

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        needs = {"toward": self.kind in ("slide", "wipe"), "distance": self.kind == "slide"}
        if idle := [name for name, is_used in needs.items() if not is_used and getattr(self, name) is not None]:
            raise ValueError(f"a {self.kind} takes no {idle[0]}")
        if self.stagger is not None and not self.by:
            raise ValueError('stagger needs by = "letter", "word" or "line"')
        return self


def _kind_alone(written: Any) -> Any:
    return {"kind": written} if isinstance(written, str) else written


_Transition = Annotated[Transition, BeforeValidator(_kind_alone, json_schema_input_type=TransitionKind | Transition)]


def _read_effect(table: Any, info: ValidationInfo) -> "Effect":
    from render_farm.effects.effect import effect_model

    table = _kind_alone(table)
    if not isinstance(table, dict):
        raise ValueError("should be an effect's table")
    return effect_model(table.get("kind")).model_validate(table, context=info.context)


_AS_WRITTEN = PlainSerializer(lambda model: model and model.model_dump(mode="json", exclude_defaults=True))
_AnyEffect = Annotated[Any, PlainValidator(_read_effect), _AS_WRITTEN, WithJsonSchema({"format": "effect"})]
Effects = Annotated[tuple[_AnyEffect, ...], Field(max_length=MAX_EFFECTS)]
# A field that holds a layer of any kind.
AnyLayer = Annotated[
    Any,
    PlainValidator(lambda table, info: info.context.layer(table)),
    _AS_WRITTEN,
    WithJsonSchema({"type": "object", "format": "layer"}),
]


class Layer(Model):
    """What every kind of layer has."""

    # What keys may animate besides opacity, gain and transform. A kind that lists any has a system with `restyle`.
    paint_keys: ClassVar[tuple[str, ...]] = ()
    # More of them, inside lists: N stands for an index, as in "stage.props.N.color".
    item_keys: ClassVar[tuple[str, ...]] = ()
    # Keys under this prefix reach into a document that the layer holds: its own model and system deal with them.
    document_prefix: ClassVar[tuple[str, ...]] = ()
    blends: ClassVar[tuple[LayerBlend, ...]] = get_args(LayerBlend)

    kind: str
    seed: Seed | None = None
    """The layer's own seed. By default it follows the scene's."""
    start: SceneTime = 0.0
    """When the layer appears and its own clock starts, in seconds."""
    end: SceneTime | None = None
    """When it is gone. By default it stays."""
    skip: Duration = 0.0
    """How many seconds its own clock has already run when it appears."""
    opacity: Unit = 1.0
    """From 0, unseen, to 1."""
    gain: Annotated[float, Field(ge=-16, le=8, strict=True)] = 0.0
    """Brightens the layer, in stops."""
    blend: LayerBlend = "source-over"
    """How it is laid over the layers below."""
    transform: Transform = Field(default_factory=Transform)
    """Moves its picture: `{ x = 0, y = 0, scale = 1, rotate = 0 }`."""
    picture_effects: Effects = Field((), alias="effects")
    """Change its picture, in order, before it is moved."""
    matte: AnyLayer | None = None
    """Another layer, on the scene's clock and not moved with this one, that decides where this one shows."""
    matte_mode: MatteMode = "alpha"
    """Whether the matte's coverage or its brightness lets the layer through, or holds it back."""
    enter: _Transition | None = None
    """How it comes in, from `start`."""
    exit: _Transition | None = None
    """How it goes out, up to `end` or else the scene's end."""
    keys: Annotated[tuple[LayerKey, ...], Field(max_length=MAX_KEYS)] = ()
    """Keyframes, such as `[{ at = 1, over = 0.5, set = { opacity = 0 } }]`."""

    @classmethod
    def with_options(cls, table: dict[str, Any], options: "SceneOptions", assets: "Assets") -> dict[str, Any]:
        """The layer's table, with those of the command line's options that name one of its keys."""
        given = {key: value for key, value in options.layer_keys.items() if key in cls.model_fields}
        assets.options_taken |= given.keys()
        if options.fonts and "fonts" in cls.model_fields and isinstance(own := table.get("fonts", []), list):
            given["fonts"] = [*assets.fonts, *own]
        return table | given

    @property
    def finish(self) -> "Layer | None":
        """As `Scene.finish`, for the layers that it is made of."""
        return None

    def layers_for(self, size: Size) -> "tuple[Layer, ...]":
        """The layers that it is made of, back to front, if it draws others and nothing of its own."""
        return ()

    def sounds(self, size: Size) -> "Iterable[Sound]":
        """What it adds to the mix, on its own clock. By default, the sounds of the layers that it is made of."""
        return (sound for layer in self.layers_for(size) for sound in layer.timed_sounds(size))

    def timed_sounds(self, size: Size) -> "Iterator[Sound]":
        """Its sounds, moved from its own clock and cut to its `start` and `end`."""
        start_s, end_s = as_written(self.start), None if self.end is None else as_written(self.end)
        return (sound.delayed(self.zero_s).within(start_s, end_s) for sound in self.sounds(size))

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
            Key(
                (path,),
                as_written(key.at) - self.zero_s,
                value,
                as_written(key.over),
                key.ease,
                self._limits(key, path),
            )
            for key in self._all_keys()
            for path, value in key.set.items()
            if path.startswith(self.document_prefix) == in_document
        ]

    def glides_s(self) -> list[tuple[Fraction, Fraction]]:
        """When each of its keys starts and ends, in the scene's time."""
        return [(as_written(key.at), as_written(key.at) + as_written(key.over)) for key in self._all_keys()]

    def _all_keys(self) -> Iterator[LayerKey]:
        yield from self.keys
        for index, effect in enumerate(self.picture_effects):
            for key in effect.keys:
                values = {f"{_EFFECTS}{index}.{name}": value for name, value in key.set.items()}
                yield key.model_copy(update={"set": values})

    def _limits(self, key: LayerKey, path: str) -> tuple[float, float] | None:
        """Of a number or a pair, which an ease may carry past its target. Colours stop there."""
        if (isinstance(key.ease, str) and key.ease not in ("back", "spring")) or path.startswith(self.document_prefix):
            return None
        return range_of(self._key_reader(path, self.picture_effects))

    def piece_count(self, by: str) -> int | None:
        """The most letters, words or lines that it has. None if it is not text."""
        return None

    @model_validator(mode="before")
    @classmethod
    def _end_with_exit(cls, table: Any) -> Any:
        return {"end": END} | table if isinstance(table, dict) and "exit" in table else table

    @model_validator(mode="after")
    def _check_pieces(self) -> Self:
        for name in ("enter", "exit"):
            if (by := getattr(getattr(self, name), "by", None)) and self.piece_count(by) is None:
                raise fault_at((name, "by"), "only text has letters, words and lines")
        return self

    @model_validator(mode="after")
    def _check_matte(self) -> Self:
        if self.matte is None and self.matte_mode != "alpha":
            raise ValueError("matte_mode needs a matte")
        return self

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
    def _check_keys(cls, written: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        keyable = ["opacity", "gain", *(f"transform.{name}" for name in Transform.model_fields), *cls.paint_keys]
        if (effects := info.data.get("picture_effects")) is None:
            return ()  # Their own faults are reported.

        def read(path: str, value: Any) -> tuple[str, Any]:
            if path.startswith(cls.document_prefix):
                return path, value
            if _as_pattern(dotted := path.replace("[", ".").replace("]", "")) in cls.item_keys:
                path = dotted
            elif effects and path.startswith(("effects.", _EFFECTS)):
                path = _effect_path(path, effects)
            elif path not in keyable:
                raise ValueError(cls._why_not_keyable(path, [*keyable, *cls.item_keys]))
            return path, cls._key_reader(path, effects).validate_python(value)

        return read_keys(validate(written), read)

    @classmethod
    def _key_reader(cls, path: str, effects: Sequence["Effect"]) -> TypeAdapter[Any]:
        if not path.startswith(_EFFECTS):
            return field_reader(cls, path)
        _, index, name = path.split(".")
        return effects[int(index)].value_reader(name)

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


def _as_pattern(path: str) -> str:
    return ".".join("N" if part.isascii() and part.isdigit() else part for part in path.split("."))


def _effect_path(written: str, effects: Sequence["Effect"]) -> str:
    """An effect is named by its place in the list, or by its kind if no other has that."""
    which, _, name = written.partition(".")[2].partition(".")
    kinds = [effect.kind for effect in effects]
    places = {str(index): index for index in range(len(kinds))}
    places |= {kind: index for index, kind in enumerate(kinds) if kinds.count(kind) == 1}
    if which not in places:
        raise ValueError(f"the layer has no one effect {which!r}: {suggest(which, places)}")
    effects[places[which]].value_reader(name)
    return f"{_EFFECTS}{places[which]}.{name}"
