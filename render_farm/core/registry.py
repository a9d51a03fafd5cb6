"""What installed packages, ours among them, register through entry points."""

import functools
from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points

LAYER_KINDS, PASSES = "render_farm.layers", "render_farm.passes"
# Each is named for a file's suffix, and is a function (text, name, options, assets) -> Scene.
SCENE_FORMATS = "render_farm.scene_formats"

installed = functools.cache(entry_points)


@functools.cache
def registered(group: str = LAYER_KINDS) -> Mapping[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(installed().select(group=group), key=lambda entry: entry.name)}
