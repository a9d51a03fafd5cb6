"""One render of a batch, as the job file describes it."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.core.urls import without_secrets
from render_farm.delivery.formats import Format, parse_output
from render_farm.farm.batch.names import NamePattern
from render_farm.farm.batch.python_jobs import SceneDocument
from render_farm.farm.batch.rows import DataRow, column_key
from render_farm.farm.batch.settings import RenderSettings
from render_farm.scene.assets import HeldFileName
from render_farm.scene.faults import describe_faults
from render_farm.scene.model import Scene, SceneOptions

# From a scene's source and options to the scene, as `load_scene` goes.
Loader = Callable[[str | Path | SceneDocument, SceneOptions], Scene]

_MAX_LABEL_CELL = 40


@dataclass(frozen=True)
class Variant:
    """`values` holds settings by name, `vars.NAME` and `set.PATH`; `varied` names those that the matrix chose."""

    number: int
    source: str | Path | SceneDocument
    folder: Path
    patterns: tuple[NamePattern, ...]
    values: Mapping[str, Any]
    varied: tuple[str, ...]
    row: DataRow | None
    overrides: tuple[str, ...]
    duration_s: float = 1.0  # As far as the scene's file says it plainly.
    held: tuple[HeldFileName, ...] = ()  # The pictures in memory that `overrides` name.

    @property
    def scene_name(self) -> str:
        return self.source.name if isinstance(self.source, SceneDocument) else Path(self.source).stem

    @property
    def label(self) -> str:
        """One line, such as `launch, line 3 ('Ada'), seed=2`."""
        parts = [self.scene_name]
        if self.row:
            parts.append(f"line {self.row.line} ({next(iter(self.shown_values.values()), '')[:_MAX_LABEL_CELL]!r})")
        parts += [f"{name}={self.values[name]}" for name in self.varied]
        return " ".join(", ".join(map(without_secrets, parts)).split())

    @property
    def shown_values(self) -> dict[str, str]:
        """Its row's cells, and what the matrix chose."""
        values = {**(self.row.cells if self.row else {}), **{name: self.values[name] for name in self.varied}}
        return {name: without_secrets(str(value)) for name, value in values.items()}

    @property
    def excerpt(self) -> range | None:
        if not (settings := self.settings).is_excerpt:
            return None
        fps = settings.fps or settings.delivery(self.folder).destination.fps
        return Clip.select(1, fps=fps, frames=settings.frames, at=settings.at).frames

    @functools.cached_property
    def settings(self) -> RenderSettings:
        try:
            return RenderSettings.model_validate(
                {name: value for name, value in self.values.items() if "." not in name}
            )
        except ValidationError as error:
            fault = f"{describe_faults(error, ())} (it is {error.errors()[0]['input']!r})"
            raise InputError(without_secrets(fault)) from None

    def scene(self, load: Loader) -> Scene:
        return load(self.source, replace(self.settings.scene_options(self.overrides, self.folder), held=self.held))

    def outputs(self, load: Loader) -> list[tuple[Format, Path]]:
        """Loads the scene only if a name needs its own seed or duration."""
        mp4_format = self.settings.delivery(self.folder).destination.mp4_format
        names = (pattern.filled(lambda field: self._field(field, load)) for pattern in self.patterns)
        return [(format, self.folder / path) for format, path in (parse_output(name, mp4_format) for name in names)]

    def _field(self, name: str, load: Loader) -> Any:
        if name == "scene":
            return self.scene_name
        if name == "row" and self.row:
            return self.row.number
        if name in self.values and "." not in name:
            return getattr(self.settings, name)
        column = column_key(name.removeprefix("vars."))
        # An empty cell leaves a setting as it was.
        if (
            self.row
            and column in self.row.cells
            and (self.row.cells[column] or name not in RenderSettings.model_fields)
        ):
            return self.row.cells[column]
        for given in (name, f"vars.{name}"):
            if given in self.values:
                return self.values[given]
        return self._default(name, load)

    def _default(self, name: str, load: Loader) -> Any:
        if name == "seed":
            return self.scene(load).seed
        if name == "duration":
            return float(self.scene(load).duration_s)
        value = getattr(self.settings, name)
        if name in ("size", "fps", "quality"):
            value = str(getattr(self.settings.delivery(self.folder).destination, name))
        if value is None:
            raise InputError(f"an output's name holds {{{name}}}, which the job does not set")
        return value
