"""Reads a scene file or a preset."""

import pkgutil
import tomllib
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from render_farm.clip import MAX_TIME_S
from render_farm.errors import InputError
from render_farm.scene.assets import Assets, decode_text, read_file
from render_farm.scene.fields import Layer, Model, Seed, suggest
from render_farm.scene.model import Scene, SceneOptions
from render_farm.scene.overrides import Step, format_path, parse_override, parse_value, set_value
from render_farm.scene.presets import preset_paths

M = TypeVar("M", bound=Model)

MAX_LAYERS = 256

# By name, so that a scene imports only the models that it needs.
LAYER_MODELS = {
    "fireworks": "render_farm.scene.fireworks:FireworksLayer",
    "saver": "render_farm.scene.saver.layer:SaverLayer",
    "sparks": "render_farm.scene.sparks:SparksLayer",
}

_GOLDEN_RATIO_32 = 0x9E3779B9


class SceneFile(Model):
    """The top level of a TOML scene."""

    version: Literal[1]
    """The version of the scene format."""
    description: str = ""
    """A line for people."""
    duration: Annotated[float, Field(gt=0, le=MAX_TIME_S, strict=True)] = 10.0
    """The default length of a clip, in seconds."""
    seed: Seed = 1
    """Decides everything random."""
    layers: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=MAX_LAYERS)]
    """Back to front."""


def find_scene(source: str | Path) -> Path:
    """The file of a scene. A bare word that names a preset is that preset; anything else is a path."""
    presets = preset_paths()
    if isinstance(source, str) and source in presets:
        return presets[source]
    path = Path(source)
    if not path.suffix and not path.exists():
        raise InputError(f"{str(source)!r} is neither a file nor a preset: {suggest(str(source), presets)}")
    return path


def load_scene(source: str | Path, options: SceneOptions | None = None) -> Scene:
    """Loads a TOML scene, a saver JSON scene or a preset, with every file that it names."""
    options = options or SceneOptions()
    path = find_scene(source)
    text = decode_text(read_file(path), path)
    assets = Assets(path.parent)
    try:
        if options.seed is not None:
            TypeAdapter(Seed).validate_python(options.seed)
    except ValidationError:
        raise InputError(f"seed {options.seed} is not a whole number from 0 to 4294967295") from None
    try:
        if path.suffix.lower() == ".json":
            from render_farm.scene.saver.load import load_saver_scene

            return load_saver_scene(text, path.stem, options, assets)
        return _load_toml(text, path.stem, options, assets)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _load_toml(text: str, name: str, options: SceneOptions, assets: Assets) -> Scene:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None
    for override in options.overrides:
        steps, value = parse_override(override)
        # In a scene of one layer, that layer's keys need no prefix.
        if (
            steps[0] not in SceneFile.model_fields
            and isinstance(only := document.get("layers"), list)
            and len(only) == 1
        ):
            steps = ["layers", 0, *steps]
        set_value(document, steps, parse_value(value))
    file = validate(SceneFile, document, (), assets)
    seed = file.seed if options.seed is None else options.seed
    layers: list[Layer] = []
    for index, table in enumerate(file.layers):
        layer = _validate_layer(table, ("layers", index), assets)
        if layer.seed is None or options.seed is not None:
            # Counted within a kind, so that adding a backdrop leaves the fireworks as they were.
            ordinal = sum(other.kind == layer.kind for other in layers)
            layer = layer.model_copy(update={"seed": (seed + ordinal * _GOLDEN_RATIO_32) & 0xFFFFFFFF})
        layers.append(layer)
    return Scene(name, Fraction(str(file.duration)), seed, tuple(layers), assets.by_name)


def _validate_layer(table: dict[str, Any], place: tuple[Step, ...], assets: Assets) -> Layer:
    kind = str(table.get("kind", ""))
    if kind not in LAYER_MODELS:
        problem = f"unknown kind {kind!r}" if kind else "has no kind"
        raise InputError(f"{format_path(place)}: {problem}: {suggest(kind, LAYER_MODELS)}")
    layer: Layer = validate(pkgutil.resolve_name(LAYER_MODELS[kind]), table, place, assets)
    return layer


def validate(model: type[M], table: Any, place: tuple[Step, ...], assets: Assets) -> M:
    """`table` as a `model`. The error is one line that gives every fault with its path."""
    try:
        return model.model_validate(table, context=assets)
    except ValidationError as error:
        faults = [
            (format_path((*place, *fault["loc"])), fault["msg"].removeprefix("Value error, ").replace("Input s", "s"))
            for fault in error.errors()
        ]
        raise InputError("; ".join(f"{path}: {text}" if path else text for path, text in faults)) from None
