"""A saver JSON file as a scene of one layer."""

from render_farm.layers.saver.model.layer import SaverLayer, parse_document
from render_farm.layers.saver.model.overrides import read_value
from render_farm.layers.saver.model.sequence import is_sequence
from render_farm.scene.assets import Assets
from render_farm.scene.faults import validate
from render_farm.scene.model import Scene, SceneOptions
from render_farm.scene.overrides import format_path, parse_override

# For a scene that has no seed of its own.
HOST_SEED = 42

_PLAYBACK_PATHS = {"sequence.segment": "segment", "sequence.seamless": "seamless"}


def load_saver_scene(text: str, name: str, options: SceneOptions, assets: Assets) -> Scene:
    document = parse_document(text)
    table = SaverLayer.with_options({"kind": "saver", "scene": document, "set": []}, options, assets)
    for override in options.overrides:
        steps, value = parse_override(override)
        if (path := format_path(steps)) in _PLAYBACK_PATHS and is_sequence(document):
            table[_PLAYBACK_PATHS[path]] = read_value(value)
        else:
            table["set"].append(override)
    layer = validate(SaverLayer, table, assets)
    seed = (layer.seed or HOST_SEED) if options.seed is None else options.seed
    return Scene(name, layer.duration_s, seed, (layer.model_copy(update={"seed": seed}),), assets.by_name)
