"""A TOML layer's keys on values inside its document, such as `set = { scene.sun.sprite.color = "#f00" }`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from render_farm.layers.saver.model.findings import errors_in
from render_farm.layers.saver.model.mixing import mix_keyed
from render_farm.layers.saver.model.paths import dotted_form, path_hint, resolve_path, signature
from render_farm.layers.saver.model.sequence import is_sequence, scenes_of
from render_farm.layers.saver.model.spec import DEFAULT_BACKGROUND, SceneSpec
from render_farm.layers.saver.model.timeline import without_timeline
from render_farm.layers.saver.model.validate import check_scene
from render_farm.layers.saver.model.values import Json
from render_farm.scene.keyframes import Key, Track, ValuePath, value_at, with_value
from render_farm.scene.overrides import parse_path

PREFIX = "scene."

# What a table that is left out stands for.
_IMPLIED: dict[str | int, Json] = {"transform": {}, "finish": {}, "background": DEFAULT_BACKGROUND}
_NOT_PAINT = ("kind", "type", "key", "seed")
_COUNTED = ("colors", "strings", "glyphs")


class PaintKeys:
    """Those of a layer's keys that reach one scene of its document.

    They lie over the scene's timeline and morphs, and glide from what those make of a value.
    """

    def __init__(self, scene: Json, keys: Sequence[Key], *, is_bed: bool = False) -> None:
        """The path of each of `keys` has one part: the dotted path that was written."""
        self.scene = scene
        self.spelt_out = _spelt_out(scene) if keys else {}
        self._prefix = f"{PREFIX}bed." if is_bed else PREFIX
        self.paths = {name: path for (name,) in dict.fromkeys(key.path for key in keys) if (path := self._find(name))}
        self.keys: dict[ValuePath, list[Key]] = {path: [] for path in self.paths.values()}
        for key in keys:
            if path := self.paths.get(key.path[0]):
                self.keys[path].append(replace(key, path=path))
        self._tracks: dict[ValuePath, tuple[Any, Track]] = {}

    def applied(self, moment: Json, time_s: Fraction) -> Json:
        """A moment of the scene, or some of its members, with the values that the keys have at a time."""
        for path, keys in self.keys.items():
            try:
                base = value_at(moment, path)
            except LookupError:
                base = value_at(self.spelt_out, path)
            if path not in self._tracks or self._tracks[path][0] != base:
                self._tracks[path] = base, Track(keys, base, mix_keyed(path), loops=False)
            if (value := self._tracks[path][1].at(time_s)) != base:
                moment = _written(moment, path, value)
        return moment

    def versions(self) -> Iterator[Json]:
        """The scene with each key's value in turn."""
        return (_written(self.scene, path, key.value) for path, keys in self.keys.items() for key in keys)

    def fault(self, name: str, value: Any) -> str | None:
        """Why a path that this scene has cannot be keyed to a value."""
        path = self.paths[name]
        current = value_at(self.spelt_out, path)
        if any(isinstance(member, dict) for member in (current if isinstance(current, list) else [current])):
            return "cannot be keyed as a whole: key its members"
        if longer := [other for other, held in self.paths.items() if held != path == held[: len(path)]]:
            return f"holds {longer[0]}, which is keyed too: key one or the other"
        if path[2:] == ("sprite", "color") and "colors" in value_at(self.spelt_out, path[:3]):
            return "has no effect beside the sprite's colors: key those"
        if path[-1] in _COUNTED and not (isinstance(value, list) and len(value) == len(current)):
            return f"must be a list as long as the scene's ({len(current)}), since entities pick from it"
        if path[-1] not in _COUNTED and self._is_structure(path):
            return "cannot be keyed, since it is not paint: entities are built from it"
        errors = errors_in(check_scene(_written(without_timeline(self.scene), path, value)))
        return f"makes the scene invalid: {errors[0]}" if errors else None

    def hint(self, name: str) -> str:
        return path_hint(self.spelt_out, dotted_form(parse_path(name)).removeprefix(self._prefix), self._prefix)

    def _is_structure(self, path: ValuePath) -> bool:
        return path[-1] in _NOT_PAINT or signature(with_value(self.spelt_out, path, None)) != signature(self.spelt_out)

    def _find(self, name: str | int) -> ValuePath | None:
        dotted = dotted_form(parse_path(str(name)))
        return (
            resolve_path(self.spelt_out, dotted.removeprefix(self._prefix)) if dotted.startswith(self._prefix) else None
        )


def keys_by_scene(document: Json, keys: Sequence[Key]) -> list[PaintKeys]:
    """One for each of `scenes_of`. As with `--set`, `scene.bed.PATH` goes to the bed and any other to the segments."""
    scenes = scenes_of(document)
    bed = len(scenes) - 1 if is_sequence(document) and "bed" in document else None
    return [PaintKeys(scene, keys, is_bed=index == bed) for index, scene in enumerate(scenes)]


def key_fault(reached: Sequence[PaintKeys], name: str, value: Any) -> str | None:
    if not any(name in keys.paths for keys in reached):
        hints = [keys.hint(name) for keys in (reversed(reached) if name.startswith(f"{PREFIX}bed.") else reached)]
        hint = next(filter(None, hints), " (one with no fixed default must be written in the scene)")
        return f"cannot be keyed: the scene has no such value{hint}"
    return next(filter(None, (keys.fault(name, value) for keys in reached if name in keys.paths)), None)


def _spelt_out(scene: Json) -> Json:
    """The scene with every fixed default written in."""
    placed: Json = {"transform": {}}
    layers = [placed | layer for layer in scene["layers"]]
    groups = {name: placed | group for name, group in scene.get("groups", {}).items()}
    whole: Json = {"finish": {}} | without_timeline(scene) | {"layers": layers, "groups": groups}
    return SceneSpec.model_validate(whole).model_dump(mode="json", by_alias=True, exclude_none=True)


def _written(tree: Any, path: ValuePath, value: Any) -> Any:
    """Also where the tree leaves the value out. It is unchanged if a timeline or a morph has taken away its holder."""
    name, rest = path[0], path[1:]
    if isinstance(tree, dict) and isinstance(name, str) and name not in tree:
        if not rest:
            return tree | {name: value}
        return tree | {name: _written(_IMPLIED[name], rest, value)} if name in _IMPLIED else tree
    try:
        inner = value_at(tree, path[:1])
    except LookupError:
        return tree
    return with_value(tree, path[:1], _written(inner, rest, value) if rest else value)
