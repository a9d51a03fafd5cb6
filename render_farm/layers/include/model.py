"""A layer that is another scene."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, field_serializer, model_validator

from render_farm.core.picture import Size
from render_farm.scene.assets import Assets, FileName
from render_farm.scene.keyframes import ValuePath
from render_farm.scene.layer import Layer
from render_farm.scene.load import SceneReader
from render_farm.scene.model import Scene, SceneOptions

if TYPE_CHECKING:
    from render_farm.sound.track import Sound


class SceneLayer(Layer):
    """Another scene's layers, timed and moved together."""

    kind: Literal["scene"]
    file: FileName
    """A scene's file, or a preset's name."""
    vars: dict[str, Any] = Field(default_factory=dict)
    """Values for that scene's variables."""

    _scene: Scene = PrivateAttr()

    @property
    def finish(self) -> Layer | None:
        return self._scene.finish

    def layers_for(self, size: Size) -> tuple[Layer, ...]:
        return self._scene.layers_for(size)

    def sounds(self, size: Size) -> "list[Sound]":
        return self._scene.sounds_for(size)

    def laps_s(self) -> Sequence[Fraction | None]:
        return self._scene.laps_s()

    def expectations(self) -> Iterator[tuple[ValuePath, str]]:
        return (((), entry) for entry in self._scene.expected)

    @classmethod
    def with_options(cls, table: dict[str, Any], options: SceneOptions, assets: Assets) -> dict[str, Any]:
        return table if options.seed is None else table | {"seed": options.seed}

    @model_validator(mode="after")
    def _include(self, info: ValidationInfo) -> Self:
        assert isinstance(info.context, SceneReader)
        self._scene = info.context.include(self.file, self.vars, self.seed)
        inner = [layer for layers in (self._scene.layers, *self._scene.layers_by_aspect.values()) for layer in layers]
        if unable := [layer.kind for layer in inner if self.blend not in layer.blends]:
            raise ValueError(f"its {unable[0]} layer cannot be blended as {self.blend}")
        return self

    @field_serializer("file")
    def _dump_file(self, file: str) -> str:
        return self._scene.digest
