"""Reads a job file into its variants: every scene, with every row, with every combination of the matrix."""

import difflib
import itertools
import json
import logging
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from render_farm.core.clip import MAX_TIME_S
from render_farm.core.errors import InputError
from render_farm.core.registry import SCENE_FORMATS, registered
from render_farm.core.urls import is_url, path_or_url, without_secrets
from render_farm.farm.batch.names import NamePattern
from render_farm.farm.batch.python_jobs import HeldPictures, SceneDocument
from render_farm.farm.batch.rows import DataRow, column_key, read_rows, rows_from_mappings
from render_farm.farm.batch.settings import RenderSettings
from render_farm.farm.batch.variant import Variant
from render_farm.scene.assets import MAX_SCENE_BYTES, decode_text, read_file
from render_farm.scene.faults import validate
from render_farm.scene.load import USUAL_DURATION_S, find_scene
from render_farm.scene.presets import preset_paths
from render_farm.scene.suggest import suggest
from render_farm.scene.toml_text import parse_toml

logger = logging.getLogger(__name__)

MAX_VARIANTS = 100_000

_SETTINGS = tuple(RenderSettings.model_fields)
_Name = Annotated[str, BeforeValidator(lambda name: os.fspath(name) if isinstance(name, os.PathLike) else name)]


class JobFile(RenderSettings):
    """The top level of a job file. Its paths are relative to it."""

    version: Literal[1]
    scenes: Annotated[list[_Name], Field(min_length=1)]
    outputs: Annotated[list[_Name], Field(min_length=1)]
    rows: _Name | None = None
    encoding: str | None = None
    sheet: str | None = None
    ignore_columns: tuple[str, ...] = ()
    vars: dict[str, Any] = Field(default_factory=dict)
    set: dict[str, Any] = Field(default_factory=dict)
    matrix: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Batch:
    """A job file's variants, numbered from 1. No scene has been loaded yet."""

    path: Path | None  # None if the job was a dictionary.
    variants: tuple[Variant, ...]
    paths: tuple[Path, ...] = ()  # The job's own file, and that of its rows.

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()


def load_batch(job: Mapping[str, Any] | str | os.PathLike[str]) -> Batch:
    """Refuses what is wrong with the job as a whole. What is wrong with one variant shows in the preflight."""
    if isinstance(job, Mapping):
        return _expanded({"version": 1, **job}, None)
    text = decode_text(read_file(path := Path(job), MAX_SCENE_BYTES), path)
    try:
        return _expanded(parse_toml(text), path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _expanded(document: dict[str, Any], path: Path | None) -> Batch:
    folder = path.parent if path else Path()
    mappings, pictures, documents = None, HeldPictures(), {}
    if path is None:
        if not isinstance(document.get("rows"), str | os.PathLike | None):
            if not isinstance(rows := document.pop("rows"), Iterable):
                raise InputError("rows: should be a file's path, or an iterable of mappings")
            mappings = map(pictures.named, rows)
        if isinstance(scenes := document.get("scenes"), list | tuple):
            named = [(f"scene-{number}", scene) for number, scene in enumerate(scenes, 1)]
            documents = {name: SceneDocument.of(name, scene) for name, scene in named if isinstance(scene, Mapping)}
            document["scenes"] = [name if name in documents else scene for name, scene in named]
        document = pictures.named(document)
    job = validate(JobFile, document)
    read = filter(None, [path, folder / path_or_url(job.rows) if job.rows else None])
    return Batch(path, tuple(_Expansion(job, folder, mappings, documents, pictures).variants()), tuple(read))


class _Expansion:
    """Values go by one flat name: a setting's, `vars.NAME` or `set.PATH`."""

    def __init__(
        self,
        job: JobFile,
        folder: Path,
        mappings: Iterable[Mapping[str, Any]] | None,
        documents: Mapping[str, SceneDocument],
        pictures: HeldPictures,
    ) -> None:
        self._job, self._folder, self._pictures = job, folder, pictures
        self._patterns = tuple(map(NamePattern, job.outputs))
        self._fields = {field for pattern in self._patterns for field in pattern.fields}
        self._named = {column_key(field.removeprefix("vars.")) for field in self._fields - {"scene", "row"}}
        if address := next(filter(is_url, job.scenes), None):
            raise InputError(f"scenes: {without_secrets(address)} is an address, but a scene is a preset or a file")
        self._sources = [
            documents.get(name) or (name if name in preset_paths() else folder / name) for name in job.scenes
        ]
        self._declared, self._durations_s = zip(*map(_declared, self._sources), strict=True)
        self._variables = {name for declared in self._declared for name in declared or ()}
        self._matrix = dict(_flattened(job.matrix))
        self._fixed = {name: getattr(job, name) for name in _SETTINGS if name in job.model_fields_set}
        self._fixed |= _flattened({"vars": job.vars, "set": job.set})
        self._check_values()
        self._ignored = set(map(column_key, job.ignore_columns))
        if not job.rows and (job.encoding or job.sheet):
            raise InputError("encoding and sheet are for a file of rows, and there is none")
        self._rows_name = without_secrets(job.rows or "the rows")
        if mappings is not None:
            rows = rows_from_mappings(mappings, MAX_VARIANTS, self._ignored)
        else:
            rows = self._read_rows(folder / path_or_url(job.rows)) if job.rows else []
        self._rows = [
            row._replace(cells={k: v for k, v in row.cells.items() if k not in self._ignored}) for row in rows
        ]
        self._columns = list(self._rows[0].cells) if self._rows else []
        self._setting_columns = self._check_columns()
        self._check_fields()

    def variants(self) -> Iterator[Variant]:
        count = len(self._sources) * max(1, len(self._rows)) * math.prod(map(len, self._matrix.values()))
        if count > MAX_VARIANTS:
            raise InputError(f"it makes {count:,} variants, over the limit of {MAX_VARIANTS:,}")
        scenes = zip(self._sources, self._declared, self._durations_s, strict=True)
        rows: list[DataRow | None] = [*self._rows] or [None]
        for number, ((source, declared, duration_s), row, *chosen) in enumerate(
            itertools.product(scenes, rows, *self._matrix.values()), start=1
        ):
            varied = dict(zip(self._matrix, chosen, strict=True))
            values = self._fixed | varied
            if row:
                values |= {
                    name: row.numbers.get(name, row.cells[name]) for name in self._setting_columns if row.cells[name]
                }
            overrides = tuple(_overrides(values, row, declared or {}))
            names = re.findall(r"<bytes \w+>", " ".join(overrides)) if self._pictures else ()
            held = tuple(self._pictures[name] for name in names if name in self._pictures)
            yield Variant(
                number, source, self._folder, self._patterns, values, tuple(varied), row, overrides, duration_s, held
            )

    def _check_values(self) -> None:
        for name, choices in self._matrix.items():
            if name not in _SETTINGS and not name.startswith(("vars.", "set.")):
                known = [*_SETTINGS, *(f"vars.{variable}" for variable in self._variables)]
                raise InputError(f"matrix.{name} is not a setting, vars.NAME or set.PATH: {suggest(name, known)}")
            if not isinstance(choices, list) or not choices:
                raise InputError(f"matrix.{name}: should be a list of one or more values")
            if name in self._fixed:
                raise InputError(f"{name} is given both in the matrix and outside it")
        for name in (*self._fixed, *self._matrix):
            kind, _, variable = name.partition(".")
            if kind == "vars" and variable not in self._variables and None not in self._declared:
                advice = suggest(variable, self._variables) if self._variables else "they declare none"
                raise InputError(f"{name}: no scene has such a variable: {advice}")

    def _read_rows(self, path: Path) -> list[DataRow]:
        known = {*map(column_key, self._variables), *self._named, *self._ignored, "seed"}
        return read_rows(path, known, MAX_VARIANTS, self._job.encoding, self._job.sheet, read_file(path), self._ignored)

    def _check_columns(self) -> list[str]:
        """Gives the columns that are settings."""
        variables = {column_key(name): f"vars.{name}" for name in self._variables}
        if twice := next((column for column in self._columns if variables.get(column, column) in self._matrix), None):
            raise InputError(f"{twice!r} is both a column of {self._rows_name} and in the matrix")
        settings = [column for column in self._columns if column in _SETTINGS and column not in variables]
        unfilled = [key for key in variables if key not in self._columns]
        if None not in self._declared:
            unused = [column for column in self._columns if column not in {*variables, *self._named, *settings}]
            self._check_unused(unused, unfilled, is_any_used=bool(settings) or len(unfilled) < len(variables))
        return settings

    def _check_unused(self, unused: list[str], unfilled: list[str], *, is_any_used: bool) -> None:
        """Spreadsheets have columns to spare, but a misnamed one would leave every clip with the scene's default."""
        rows, ignoring = self._rows_name, f"ignore_columns = {json.dumps([*self._job.ignore_columns, *unused])}"
        for column in unused:
            alike = [key for key in unfilled if key in column] or difflib.get_close_matches(column, unfilled, 1, 0.7)
            if alike or not is_any_used:
                advice = f"rename it to {' or '.join(alike or unfilled)}, or " if unfilled else ""
                raise InputError(f"{rows}: column {column!r} is no variable of the scenes: {advice}write {ignoring}")
        if unused:
            logger.warning("%s has columns that nothing uses: if that is right, write %s", rows, ignoring)
        elif self._rows and not is_any_used:
            logger.warning("no column of %s fills a variable of the scenes", rows)

    def _check_fields(self) -> None:
        known = {"scene", *_SETTINGS, *self._fixed, *self._matrix, *self._columns, *["row"] * bool(self._rows)}
        columns = f" (the rows have {', '.join(self._columns)})" if self._columns else ""
        for field in sorted(self._fields - known):
            variable = field.removeprefix("vars.")
            if f"vars.{field}" in known or column_key(variable) in self._columns:
                continue
            advice = "give it a value under [vars]" if variable in self._variables else suggest(field, known)
            raise InputError(f"outputs: {{{field}}} is not the scene, a setting or a column{columns}: {advice}")


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys nest in TOML. A variable that is a table stays whole."""
    for name, value in table.items():
        if isinstance(value, dict) and prefix != "vars.":
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _declared(source: str | Path | SceneDocument) -> tuple[dict[str, Any] | None, float]:
    """Its variables, and its length if that is a plain number. None for a scene whose preflight will fail."""
    try:
        if isinstance(source, SceneDocument):
            document = source.document
        else:
            text = decode_text(read_file(path := find_scene(source), MAX_SCENE_BYTES), path)
            document = {} if path.suffix.lower()[1:] in registered(SCENE_FORMATS) else parse_toml(text)
    except InputError:
        return None, USUAL_DURATION_S
    variables, duration_s = document.get("vars", {}), document.get("duration")
    if not (isinstance(duration_s, int | float) and 0 < duration_s <= MAX_TIME_S):
        duration_s = USUAL_DURATION_S
    return variables if isinstance(variables, dict) else None, duration_s


def _overrides(values: Mapping[str, Any], row: DataRow | None, declared: Mapping[str, Any]) -> Iterator[str]:
    """As `--set` takes them. Each scene gets only the variables that it declares."""
    for name, default in declared.items():
        cell = row.cells.get(column_key(name)) if row else None
        if cell is not None and isinstance(default, str):
            yield f"vars.{name}={_as_toml(cell)}"
        elif row and cell:
            cell = row.numbers.get(column_key(name), cell)
            yield f"vars.{name}={cell.lower() if isinstance(default, bool) else cell}"
        elif f"vars.{name}" in values:
            yield f"vars.{name}={_as_toml(values[f'vars.{name}'])}"
    for name, value in values.items():
        if name.startswith("set."):
            yield f"{name.removeprefix('set.')}={_as_toml(value)}"


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_toml(key)} = {_as_toml(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")
