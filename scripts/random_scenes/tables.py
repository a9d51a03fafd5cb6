"""Random tables for any scene model, read off its annotations, so that a new field is tried from its first day."""

import contextlib
import math
import random
from collections.abc import Callable, Iterator, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from render_farm.core.errors import InputError
from render_farm.scene.assets import Asset, Assets

Table = dict[str, Any]
Maker = Callable[[], Any]

_ATTEMPTS = 200
_OPEN_END = 1e12  # Stands in for a bound that a field does not have.
_LONGEST_LIST = 40


class Tables:
    """`wildness` is the chance that a number is taken from the far ends of its range.

    Rules between fields are not known here: a table grows a field at a time, and keeps those that leave it valid.
    `makers`, `spans` and `chances` go by `Model.field` or `field`, and give a field's value, the usual range of its
    numbers and how often it is written. `checks` raise where a model's table breaks a rule that the model lacks.
    """

    def __init__(self, rng: random.Random, wildness: float, assets: Assets) -> None:
        self.rng, self.wildness, self._assets = rng, wildness, assets
        self.makers: dict[str, Maker] = {}
        self.spans: dict[str, tuple[float, float]] = {}
        self.chances: dict[str, float] = {}
        self.checks: dict[type, Callable[[Table], None]] = {}

    def table(self, model: type[BaseModel], **given: Any) -> Table:
        for _ in range(_ATTEMPTS):
            table, optional = dict(given), []
            for name, field in model.model_fields.items():
                if (key := field.alias or name) in given:
                    continue
                chance = _look_up(self.chances, model, name, 0.3)
                if field.is_required() or chance == 1:
                    table[key] = self.field(model, name)
                elif self.rng.random() < chance:
                    optional.append((key, name))
            if self._is_valid(model, table):
                for key, name in optional:
                    grown = table | {key: self.field(model, name)}
                    table = grown if self._is_valid(model, grown) else table
                return table
        raise RuntimeError(f"found no valid {model.__name__}; the last try was {table}")

    def field(self, model: type[BaseModel], name: str) -> Any:
        if maker := _look_up(self.makers, model, name, None):
            return maker()
        field = model.model_fields[name]
        default = field.default[0] if isinstance(field.default, tuple) and field.default else field.default
        usual = (default / 3, default * 2) if type(default) is float and default else None
        return self.value(field.rebuild_annotation(), _look_up(self.spans, model, name, usual))

    def value(self, annotation: Any, usual: tuple[float, float] | None = None, notes: tuple[Any, ...] = ()) -> Any:
        origin, members = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self.value(members[0], usual, (*notes, *_flattened(members[1:])))
        if origin in (Union, UnionType):
            return self.value(self.rng.choice([each for each in members if each is not NoneType]), usual, notes)
        if origin is Literal:
            return self.rng.choice(members)
        if origin is list or members[-1:] == (...,):
            fewest, most = max(_note(notes, "min_length", 1), 1), _note(notes, "max_length", _LONGEST_LIST)
            length = _LONGEST_LIST if self.rng.random() < self.wildness / 8 else fewest + self.rng.randrange(4)
            return [self.value(members[0], usual) for _ in range(min(length, most))]
        if origin is dict:
            return {self.value(str): self.value(members[1], usual)}
        if origin is tuple:
            values = [self.value(member, usual) for member in members]
            is_range = len(values) == 2 and notes and all(isinstance(value, float) for value in values)
            return sorted(values) if is_range else values
        if annotation is bool:
            return self.rng.random() < 0.5
        if annotation in (int, float):
            return self._number(annotation, usual, notes)
        if annotation in (str, Asset):  # A file with no maker is not found, so its field is left out.
            return f"n{self.rng.randrange(1 << 20)}"
        return self.table(annotation)

    def _number(self, kind: type, usual: tuple[float, float] | None, notes: tuple[Any, ...]) -> float:
        above = _note(notes, "gt", None)
        low = _note(notes, "ge", -_OPEN_END) if above is None else math.nextafter(above, math.inf)
        high = _note(notes, "le", _OPEN_END)
        if self.rng.random() < self.wildness:
            decades = self.rng.choice([-1, 1]) * 10 ** self.rng.uniform(-8, 6)
            number = self.rng.choice([low, high, 0, self.rng.uniform(low, high), decades])
        else:
            start, end = usual or ((low, high) if high - low <= 16 else (low, 4 * low) if low >= 1 else (-2, 2))
            number = round(self.rng.uniform(max(start, low), min(end, high)), 4)
        number = min(max(number, low), high)
        return round(number) if kind is int else float(number)

    def _is_valid(self, model: type[BaseModel], table: Table) -> bool:
        with contextlib.suppress(ValueError, InputError):
            model.model_validate(table, context=self._assets)
            if check := self.checks.get(model):
                check(table)
            return True
        return False


def _look_up(by_name: Mapping[str, Any], model: type, name: str, default: Any) -> Any:
    return by_name.get(f"{model.__name__}.{name}", by_name.get(name, default))


def _flattened(notes: tuple[Any, ...]) -> Iterator[Any]:
    for note in notes:
        yield from note.metadata if isinstance(note, FieldInfo) else [note]


def _note(notes: tuple[Any, ...], name: str, default: Any) -> Any:
    return next((getattr(note, name) for note in notes if getattr(note, name, None) is not None), default)
