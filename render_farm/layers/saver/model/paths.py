"""Dotted paths into a scene, and which of its values entities are built from."""

import difflib
import json
from collections.abc import Iterable, Iterator
from typing import Any

from render_farm.layers.saver.model.spec import DEFAULT_REFERENCE_PX
from render_farm.layers.saver.model.values import Json
from render_farm.scene.keyframes import ValuePath
from render_farm.scene.overrides import Step

_SCENE_ROOTS = ("ghosting", "referenceViewport", "finish", "groups")
_RESERVED = {"__proto__", "constructor", "prototype"}
_LISTED_ARRAYS = ("layers", "stops", "bands", "parts")
_UNLISTED = {"kind", "type", "key", "seed", "units", "mode", "curve", "layer", "group", "origin"}
_STRUCTURAL = (
    *("count", "size", "region", "position", "motion", "wrap", "flip", "alpha"),
    *("pulse", "spin", "rotate", "grow", "layout", "emit", "clock"),
)
_STRUCTURAL_BY_KIND = {"rect": ("width", "aspect"), "bar": ("thickness",), "textBlock": ("fontSize", "anchor")}


def dotted_form(steps: Iterable[Step]) -> str:
    """As a timeline's keys write a path, with no brackets."""
    return ".".join(map(str, steps))


def resolve_path(scene: Json, dotted: str) -> ValuePath | None:
    """The canonical form of a path such as `sun.sprite.color`, or None if the scene does not hold that value."""
    parts = dotted.split(".")
    if parts[0] not in ("layers", "background"):
        keys = [layer.get("key") for layer in _layers(scene)]
        if parts[0] in keys:
            parts[:1] = ["layers", str(keys.index(parts[0]))]
        elif parts[0] not in _SCENE_ROOTS:
            return None
    if _RESERVED & set(parts) or parts[-2:] == ["transform", "origin"] or (parts[0], *parts[2:]) == ("layers", "group"):
        return None
    node: Any = scene
    path: list[str | int] = []
    for part in parts:
        if isinstance(node, dict) and part in node:
            path.append(part)
        elif isinstance(node, list) and part in map(str, range(len(node))):
            path.append(int(part))
        else:
            return None
        node = node[path[-1]]
    return tuple(path)


def unresolved(scene: Json, dotted: str) -> str:
    """Why a path does not resolve, with the nearest one that does."""
    return f"{dotted!r} is not a steerable value that is written in the scene{path_hint(scene, dotted)}"


def path_hint(scene: Json, dotted: str, prefix: str = "") -> str:
    keys = {f"layers.{index}.": f"{layer['key']}." for index, layer in enumerate(_layers(scene)) if "key" in layer}
    known = steerable_paths(scene)
    known += [key + path.removeprefix(start) for start, key in keys.items() for path in known if path.startswith(start)]
    return "".join(f" (did you mean {prefix + near!r}?)" for near in difflib.get_close_matches(dotted, known, n=1))


def steerable_paths(scene: Json) -> list[str]:
    """The leaves that `--set` and timeline keys can reach, with layers by index."""
    roots = [root for root in scene if root in ("layers", "background", *_SCENE_ROOTS)]
    return [path for root in roots for path in _leaves(scene[root], root)]


def _leaves(node: Any, path: str) -> Iterator[str]:
    if isinstance(node, dict):
        for name, member in node.items():
            if name not in _UNLISTED:
                yield from _leaves(member, f"{path}.{name}")
    elif isinstance(node, list) and path.rpartition(".")[2] in _LISTED_ARRAYS:
        for index, member in enumerate(node):
            yield from _leaves(member, f"{path}.{index}")
    else:
        yield path


def _layers(scene: Json) -> list[Json]:
    # Overrides are resolved before validation, so nothing about the scene can be taken for granted.
    layers = scene.get("layers")
    return [layer if isinstance(layer, dict) else {} for layer in layers] if isinstance(layers, list) else []


def words_of(layer: Json) -> Json:
    """The member of a valid layer's sprite that holds its words. It is empty unless the sprite is text."""
    name = {"text": "strings", "textBlock": "text"}.get(layer["sprite"]["kind"])
    return {name: layer["sprite"][name]} if name else {}


def layer_structure(layer: Json) -> list[Any]:
    """The values that a valid layer's entities are built from. All else is paint."""
    sprite = layer["sprite"]
    names = ("kind", "radius", "length", "colorWeights", *_STRUCTURAL_BY_KIND.get(sprite["kind"], ()))
    lengths = [len(sprite[name]) for name in ("colors", "glyphs", "strings") if isinstance(sprite.get(name), list)]
    period = sprite["cycle"]["period"] if sprite["kind"] in ("emoji", "text") and "cycle" in sprite else None
    return [*map(layer.get, _STRUCTURAL), *map(sprite.get, names), lengths, period]


def signature(scene: Json) -> str:
    """Equal for scenes that can morph into each other. As in the format, the order of an object's members counts."""
    structure = [scene.get("units"), scene.get("referenceViewport", DEFAULT_REFERENCE_PX)]
    written = json.dumps([*structure, *map(layer_structure, scene["layers"])], default=str)
    return json.dumps(json.loads(written, parse_int=float))  # So that 1 equals 1.0.
