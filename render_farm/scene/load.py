"""Reads a scene file or a preset."""

import contextlib
import copy
import functools
import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, TypeAdapter, ValidationError

from render_farm.core.clip import MAX_TIME_S, as_written
from render_farm.core.errors import InputError
from render_farm.core.files import file_identity
from render_farm.core.registry import SCENE_FORMATS, registered
from render_farm.exact.hashes import GOLDEN_RATIO_32
from render_farm.scene.assets import MAX_SCENE_BYTES, Assets, blame_field, decode_text, read_file, written_in
from render_farm.scene.clock import END, MARKER_NAME, SCENE_MOMENT, Clock
from render_farm.scene.faults import fault_at, faults_at, validate
from render_farm.scene.fields import Flag, Model, SceneTime, Seed
from render_farm.scene.kinds import class_of, kind_for_file, plugin_digest
from render_farm.scene.layer import Effects, Layer
from render_farm.scene.model import Aspect, Scene, SceneOptions
from render_farm.scene.overrides import Step, merged, parse_override, parse_value, set_value
from render_farm.scene.presets import preset_paths
from render_farm.scene.sound import MAX_SOUNDS, SoundFile
from render_farm.scene.suggest import suggest
from render_farm.scene.toml_text import parse_toml
from render_farm.scene.variables import filled, typed_value

logger = logging.getLogger(__name__)


MAX_LAYERS = 256
MAX_INCLUDES = 32
MAX_DEPTH = 16
MAX_MARKERS = 200
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)

USUAL_DURATION_S = 10.0
_SEED = TypeAdapter(Seed)

# A batch loads one file thousands of times. The result is shared, and must not be changed.
_parse_toml = functools.lru_cache(maxsize=16)(parse_toml)


class Meter(Model):
    """The keys of a scene that its times in beats depend on."""

    tempo: Annotated[float, Field(ge=1, le=1000, strict=True)] | None = None
    """Beats a minute, for times such as `"16b"`."""
    first_beat: Annotated[float, Field(ge=0, le=MAX_TIME_S, strict=True)] = 0.0
    """The time of beat 0, in seconds."""


class SceneFile(Meter):
    """The top level of a TOML scene."""

    version: Literal[1]
    """The version of the scene format."""
    description: str = ""
    """A line for people."""
    duration: Annotated[float, Field(gt=0, le=MAX_TIME_S, strict=True), SCENE_MOMENT] = USUAL_DURATION_S
    """The default length of a clip, in seconds. It is the marker `end`."""
    seed: Seed = 1
    """Decides everything random."""
    loop: Flag = False
    """The clip is meant to be played as a loop, so `check` looks at its seam."""
    expect: tuple[str, ...] = ()
    """Codes of advisories that `check --strict` lets pass."""
    markers: Annotated[dict[str, SceneTime], Field(max_length=MAX_MARKERS)] = Field(default_factory=dict)
    """Named moments, for times such as `"drop + 2b"`."""
    vars: dict[str, Any] = Field(default_factory=dict)
    """Values that `${name}` stands for in any string, and that `--set vars.NAME=VALUE` replaces."""
    layers: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=MAX_LAYERS)]
    """Back to front."""
    sounds: Annotated[tuple[SoundFile, ...], Field(max_length=MAX_SOUNDS)] = ()
    """Music and other tracks, which are mixed under every video."""
    effects: Effects = ()
    """Change the picture of the whole scene, in order."""


def find_scene(source: str | Path) -> Path:
    """The file of a scene. A bare word that names a preset is that preset; anything else is a path."""
    presets = preset_paths()
    if isinstance(source, str) and source in presets:
        return presets[source]
    path = Path(source)
    if not path.suffix and not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError(f"{str(source)!r} is neither a file nor a preset: {suggest(str(source), presets)}")
    return path


def load_scene(
    source: str | Path | Mapping[str, Any], options: SceneOptions | None = None, *, paths_read: set[Path] | None = None
) -> Scene:
    """Loads a TOML scene, a saver JSON scene, a preset or a dict like a TOML scene, with every file that it names.

    The path of each of those files is added to `paths_read`, even if loading then fails.
    """
    options = options or SceneOptions()
    try:
        if options.seed is not None:
            _SEED.validate_python(options.seed)
    except ValidationError:
        raise InputError(f"seed {options.seed} is not a whole number from 0 to 4294967295") from None
    document = None
    if isinstance(source, Mapping):
        document, source = source, "the scene"
    reader = SceneReader(find_scene(source) if document is None else options.folder / "scene", options)
    if paths_read is not None:
        reader.paths_read = paths_read
    scene = reader.read(source) if document is None else reader.read_document(document)
    for key in (key for key in options.layer_keys if key not in reader.options_taken):
        logger.warning("--%s changes nothing in %s: no layer of it takes that option", key.replace("_", "-"), source)
    if options.fonts and (options.folder / options.fonts[0]) not in reader.paths_read:
        logger.warning("--font changes nothing in %s: it has no text", source)
    paths = reader.paths_read | ({reader.path} if document is None else set())
    return replace(scene, paths=frozenset(path.absolute() for path in paths))


class SceneReader(Assets):
    """Reads one scene file. As the context of the layers' models, it lets a layer include another scene."""

    def __init__(self, path: Path, options: SceneOptions, includer: "SceneReader | None" = None) -> None:
        super().__init__(path.parent, options.folder, options.fonts)
        self.path, self.options = path, options
        self._includers: tuple[SceneReader, ...] = (*includer._includers, includer) if includer else ()
        self._included = self._depth = 0
        self.clock = Clock({END: USUAL_DURATION_S})
        self.layer_table: Mapping[str, Any] = {}  # That is being read. Times in it are held on its own clock.
        self._seed, self._ordinals, self._plugin_digests = 0, Counter[str](), dict[str, str]()
        self._aspect: Aspect | None = None  # That layers are being read for,
        self._aspects_met: set[Aspect] = set()  # and those that they have tables for.

    def read(self, name: str | Path, variables: Mapping[str, Any] | None = None) -> Scene:
        """`name` is what errors call the file. `variables` replace its own."""
        text = decode_text(read_file(self.path, MAX_SCENE_BYTES), self.path)
        try:
            if not (format := registered(SCENE_FORMATS).get(self.path.suffix.lower()[1:])):
                return self._read_document(lambda: _parse_toml(text), variables or {})
            if variables:
                raise InputError("only a TOML scene has variables")
            scene: Scene = format.load()(text, self.path.stem, self.options, self)
            return scene
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    def read_document(self, document: Mapping[str, Any]) -> Scene:
        from render_farm.scene.python_values import as_document

        return self._read_document(lambda: as_document(document), {})

    def include(self, name: str, variables: Mapping[str, Any], seed: int | None) -> Scene:
        """The scene that a layer names, by a preset's name or a path. Its assets join ours."""
        path = preset_paths().get(name) or self.locate(name)
        name = self.load(name, path).name
        readers = (*self._includers, self)
        if any(file_identity(path) == file_identity(reader.path) for reader in readers):
            raise InputError(f"a scene cannot include itself: {' -> '.join(r.path.name for r in readers)} -> {name}")
        readers[0]._included += 1
        if readers[0]._included > MAX_INCLUDES:
            raise InputError(f"more than {MAX_INCLUDES} scenes are included")
        inner = SceneReader(path, replace(self.options, seed=seed, overrides=()), self)
        inner.warnings, inner.paths_read, inner.options_taken = self.warnings, self.paths_read, self.options_taken
        scene = inner.read(name, written_in(self.folder, dict(variables)))
        for own_name, asset in scene.assets.items():
            self.enter(replace(asset, name=f"{name}/{own_name}"))
        self._plugin_digests |= scene.plugin_digests
        return scene

    def _read_document(self, parse: Callable[[], dict[str, Any]], variables: Mapping[str, Any]) -> Scene:
        try:
            document = self._edited(parse(), variables)
        except RecursionError:
            raise InputError("its values nest too deeply") from None
        self.clock = self._read_clock(document)
        file = validate(SceneFile, document, self)
        seed = self._seed = file.seed if self.options.seed is None else self.options.seed
        variants = [self._variants(table, ("layers", index)) for index, table in enumerate(file.layers)]
        by_aspect = {
            aspect: tuple(layer.get(aspect, layer[None]) for layer in variants)
            for aspect in ASPECTS
            if any(aspect in layer for layer in variants)
        }
        layers = tuple(layer[None] for layer in variants)
        duration_s = as_written(file.duration)
        facts = by_aspect, file.expect, file.loop, self._plugin_digests
        finish = Layer.model_construct(kind="", seed=seed, effects=file.effects) if file.effects else None
        return Scene(self.path.stem, duration_s, seed, layers, self.by_name, *facts, sounds=file.sounds, finish=finish)

    def _read_clock(self, document: dict[str, Any]) -> Clock:
        meter = validate(Meter, {key: document[key] for key in Meter.model_fields if key in document}, self)
        if not isinstance(markers := document.get("markers", {}), dict) or len(markers) > MAX_MARKERS:
            raise InputError(f"markers: should be a table of up to {MAX_MARKERS} times")
        for name in markers:
            if name == END or not re.fullmatch(MARKER_NAME, name):
                raise InputError(f"markers.{name}: a name has letters, digits and _, and `{END}` is the duration")
        return Clock(markers | {END: document.get("duration", USUAL_DURATION_S)}, meter.tempo, meter.first_beat)

    def _edited(self, document: dict[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
        """The document with its variables filled in and `--set` applied. Neither kind of value is searched for more."""
        declared = copy.deepcopy(document.get("vars", {}))
        document = document | {"vars": declared}
        if not isinstance(declared, dict):
            raise InputError("vars: should be a table")
        given, edits = dict(variables), []
        for steps, text in map(parse_override, self.options.overrides):
            is_variable = steps[0] == "vars" and len(steps) == 2
            value = typed_value(declared.get(str(steps[1])), text) if is_variable else parse_value(text)
            value = next((name for name in self.options.held if name == value), value)
            value = written_in(self.options.folder, value, is_typed=True)
            if is_variable:
                given[str(steps[1])] = value
            elif steps == ["vars"] and isinstance(value, dict):
                given |= value
            else:
                edits.append((steps, value))
        if unknown := [name for name in given if name not in declared]:
            advice = suggest(unknown[0], declared) if declared else "it declares none"
            raise InputError(f"vars.{unknown[0]}: the scene has no such variable: {advice}")
        declared |= given
        for steps, value in (edit for edit in edits if edit[0][0] == "vars"):
            set_value(document, steps, value)
        document = filled(document, declared)
        lone = layers[0] if isinstance(layers := document.get("layers"), list) and len(layers) == 1 else None
        for steps, value in (edit for edit in edits if edit[0][0] != "vars"):
            # In a scene of one layer, that layer's keys need no prefix.
            prefix: list[Step] = ["layers", 0] if isinstance(lone, dict) and _is_for(lone, steps[0], value) else []
            set_value(document, prefix + steps, value)
        return document

    def _variants(self, table: dict[str, Any], place: tuple[Step, ...]) -> dict[Aspect | None, Layer]:
        """The layer as it is written, and as it is at each aspect that it or a layer inside it has a table for."""
        ordinals, self._aspects_met = self._ordinals, set()
        variants: dict[Aspect | None, Layer] = {}
        for self._aspect in (aspect for aspect in (None, *ASPECTS) if not aspect or aspect in self._aspects_met):
            self._ordinals = ordinals.copy()
            with faults_at((*place, self._aspect) if self._aspect in table else place):
                variants[self._aspect] = self.layer(table)
        return variants

    def layer(self, table: Any) -> Layer:
        """A layer of any kind from its table. It raises what a validator may."""
        if not isinstance(table, dict):
            raise ValueError("should be a layer's table")
        for aspect in (aspect for aspect in ASPECTS if aspect in table):
            if not isinstance(table[aspect], dict) or "kind" in table[aspect]:
                raise fault_at((aspect,), "should be a table of the layer's keys, except kind")
            self._aspects_met.add(aspect)
        table = merged({key: table[key] for key in table if key not in ASPECTS}, table.get(self._aspect, {}))
        if "kind" not in table and isinstance(name := table.get("file"), str):
            if not (implied := kind_for_file(name)):
                raise ValueError(f"has no kind, and the name {name!r} implies none: {suggest('', registered())}")
            table["kind"] = implied
        if (kind := str(table.get("kind", ""))) not in registered():
            raise ValueError(f"{f'unknown kind {kind!r}' if kind else 'has no kind'}: {suggest(kind, registered())}")
        # Counted within a kind, so that adding a backdrop, or putting layers in a group, leaves each as it was.
        seed = (self._seed + self._ordinals[kind] * GOLDEN_RATIO_32) & 0xFFFFFFFF
        self._ordinals[kind] += 1
        if self._depth == MAX_DEPTH:
            raise ValueError(f"groups and mattes nest more than {MAX_DEPTH} deep")
        holder, self.layer_table, self._depth = self.layer_table, table, self._depth + 1
        with blame_field(), contextlib.ExitStack() as afterwards:
            afterwards.callback(setattr, self, "layer_table", holder)
            afterwards.callback(setattr, self, "_depth", self._depth - 1)
            model: type[Layer] = class_of(kind, "model")
            layer = model.model_validate(model.with_options(table, self.options, self), context=self)
            if code := plugin_digest(kind):
                self._plugin_digests[kind] = code
        return layer.model_copy(update={"seed": seed}) if layer.seed is None or self.options.seed is not None else layer


def _is_for(layer: dict[str, Any], key: Step, value: Any) -> bool:
    """A key that scenes have too goes to the layer if that gives its own, which would hide the scene's."""
    if key == "loop":  # A scene's is true or false; a layer's is a length.
        return not isinstance(value, bool)
    return key not in SceneFile.model_fields or (key in layer and key not in ("layers", "vars"))
