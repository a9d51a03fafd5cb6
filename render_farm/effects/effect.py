"""What every effect has, and how one is found by its kind."""

import functools
import importlib
import inspect
import pkgutil
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter, field_validator

from render_farm.core.picture import Range, Size
from render_farm.drawing.group import Box, Filter, Group, extent_of
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.scene.fields import Model
from render_farm.scene.layer_keys import MAX_KEYS, LayerKey, field_reader, read_keys
from render_farm.scene.suggest import suggest

# As a share of the frame's short side.
Radius = Annotated[float, Field(ge=0, le=0.25, strict=True)]
Strength = Annotated[float, Field(ge=0, le=16, strict=True)]
Degrees = Annotated[float, Field(ge=-1e6, le=1e6, strict=True)]


class EffectContext(NamedTuple):
    size: Size
    time_s: Fraction = Fraction(0)  # On the layer's own clock.
    range: Range = "hdr"
    seed: int = 1
    fills_frame: bool = False  # It is an effect on the whole scene.

    def px(self, share: float) -> float:
        return float(share * min(self.size))

    def extent_px(self, drawing: Drawing) -> Box:
        """The box round what is drawn, or else the frame."""
        return (not self.fills_frame and extent_of(drawing)) or (0.0, 0.0, *self.size)


class Effect(Model):
    """Keys can animate each of its values."""

    kind: str
    keys: Annotated[tuple[LayerKey, ...], Field(max_length=MAX_KEYS)] = ()
    """Keyframes of its own values, as a layer's."""

    @field_validator("keys")
    @classmethod
    def _check_keys(cls, keys: tuple[LayerKey, ...]) -> tuple[LayerKey, ...]:
        return read_keys(keys, lambda name, value: (name, cls.value_reader(name).validate_python(value)))

    @classmethod
    def value_reader(cls, name: str) -> TypeAdapter[Any]:
        if name not in (values := [own for own in cls.model_fields if own not in Effect.model_fields]):
            raise ValueError(f"the effect has no value {name!r}: {suggest(name, values)}")
        return field_reader(cls, name)

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        raise NotImplementedError

    def filtered(self, drawing: Drawing, values: dict[str, Any], **settings: Any) -> Drawing:
        """The drawing through the shader that lies beside this class's file. `settings` are those of a `Filter`."""
        return [Group.of(drawing).filtered(Filter(_shader_of(type(self)), values, **settings))]


@functools.cache
def _shader_of(effect: Any) -> Path:
    return Path(inspect.getfile(effect)).with_suffix(".wgsl")


def ramp_across(extent: Box, degrees: float, margin_px: float) -> tuple[float, float, float]:
    """(a, b, c), so that a x + b y + c runs from 0 to 1 over the box, in a direction clockwise from the right."""
    (left, top, right, bottom), (x, y, *_) = extent, Affine.rotation_degrees(degrees)
    length = max(abs(x) * (right - left) + abs(y) * (bottom - top) + 2 * margin_px, 1e-6)
    return x / length, y / length, 0.5 - (x * (left + right) + y * (top + bottom)) / 2 / length


@functools.cache
def effect_kinds() -> tuple[str, ...]:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    return tuple(module.name for module in modules if module.name != "effect")


def effect_model(kind: Any) -> type[Effect]:
    if kind not in effect_kinds():
        problem = f"unknown effect {kind!r}" if kind else "has no kind"
        raise ValueError(f"{problem}: {suggest(str(kind or ''), effect_kinds())}")
    model: type[Effect] = getattr(importlib.import_module(f"{__package__}.{kind}"), f"{kind.title()}Effect")
    return model
