"""Random saver scenes, timelines and sequences."""

import copy
import random
from typing import get_args

from render_farm.layers.saver.model import spec, sprites
from render_farm.layers.saver.model.findings import errors_in
from render_farm.layers.saver.model.paths import resolve_path, steerable_paths
from render_farm.layers.saver.model.validate_sequence import check_document
from render_farm.scene.assets import Assets
from render_farm.scene.keyframes import is_number, value_at
from scripts.random_scenes import artwork
from scripts.random_scenes.tables import Table, Tables

_HEAD = {"schemaVersion": 1, "id": "random", "label": "Random"}
_LENGTHS = {
    **dict.fromkeys(("radius", "length", "size", "gap", "max_dist", "wavelength", "height"), (0.02, 0.3)),
    **dict.fromkeys(("width", "thickness", "bob", "sway", "meander", "scatter", "dx", "dy"), (0.002, 0.1)),
    "speed": (0.01, 0.6),
    "max_width": (0.2, 1),
}


def _require_valid(document: Table) -> None:
    if errors := errors_in(check_document(document)):
        raise ValueError(errors[0])


class Savers(Tables):
    def __init__(self, rng: random.Random, wildness: float, assets: Assets) -> None:
        super().__init__(rng, wildness, assets)
        self.spans = _LENGTHS | dict.fromkeys(("spin", "rotate", "angle", "Orbit.speed"), (-180, 180))
        self.spans |= {"count": (1, 30), "alpha": (0.3, 1), "opacity": (0.3, 1), "aspect": (0.2, 4)}
        self.spans |= dict.fromkeys(("Trail.length", "enter", "exit", "Life.fade"), (0, 3000))
        self.spans |= {"Transform.x": (-0.3, 0.3), "Transform.y": (-0.3, 0.3), "Reveal.speed": (0, 30)}
        self.chances = {"color": 1, "background": 0.8, "path": 0.5, "fonts": 0, "expect": 0, "timeline": 0}
        self.chances |= {"units": 0.15, "ghosting": 0.15, "emit": 0.15, "life": 0.15, "group": 0, "groups": 0}
        self.makers = {
            "color": lambda: artwork.colour(rng),
            "colors": self._colours,
            "bands": self._colours,
            "text": lambda: artwork.words(rng),
            "Morph.text": lambda: rng.choice(["step", "crossfade", "dip"]),
            "Text.variants": lambda: [artwork.words(rng) for _ in range(rng.randint(1, 3))],
            "Emoji.variants": lambda: rng.sample(["🎈", "⭐", "🐟", "❄️"], rng.randint(1, 3)),
            "font": lambda: artwork.font(rng),
            "path": lambda: artwork.path_data(rng, 0.6),
            "Orbit.center": lambda: {"x": rng.random(), "y": rng.random()},
        }
        still = {"count": 1, "motion": {"type": "static"}}
        self.checks = {
            spec.LayerSpec: lambda layer: _require_valid(_HEAD | {"layers": [layer]}),
            sprites.Polygon: lambda sprite: _require_valid(_HEAD | {"layers": [still | {"sprite": sprite}]}),
            spec.SceneSpec: _require_valid,
            spec.SequenceSpec: _require_valid,
        }

    def document(self) -> Table:
        if self.rng.random() < 0.7:
            return self._scene()
        scenes = [self._scene()]
        for _ in range(self.rng.randint(1, 2)):
            scenes.append(self._scene() if self.rng.random() < 0.5 else self._recoloured(scenes[-1]))
        transitions = get_args(spec.CutSpec | spec.FadeSpec | spec.MorphSpec)
        segments = [
            {"key": f"s{index}", "scene": scene, "duration": self.rng.randint(1000, 2000)}
            | {"transition": self.table(self.rng.choice(transitions))}
            for index, scene in enumerate(scenes)
        ]
        self.makers["bed"] = self._scene
        return self.table(spec.SequenceSpec, **_HEAD, segments=segments)

    def _colours(self) -> list[str]:
        return [artwork.colour(self.rng) for _ in range(self.rng.randint(2, 4))]

    def _scene(self) -> Table:
        scene = self.table(spec.SceneSpec, **_HEAD)
        if self.rng.random() < 0.3:
            layers = [layer | self.rng.choice([{}, {"group": "g"}]) for layer in scene["layers"]]
            scene = _first_valid(scene | {"layers": layers, "groups": {"g": self.table(spec.GroupSpec)}}, scene)
        for _ in range(self.rng.choice([0, 0, 3, 8])):
            timeline = scene.get("timeline") or {"loop": self.rng.random() < 0.5, "duration": 3000, "keys": []}
            keys = [*timeline["keys"], self._key(scene)]
            scene = _first_valid(scene | {"timeline": timeline | {"keys": keys}}, scene)
        return scene

    def _key(self, scene: Table) -> Table:
        path = self.rng.choice(steerable_paths(scene))
        value = value_at(scene, resolve_path(scene, path) or ())
        if is_number(value):
            value *= self.rng.choice([0, 0.5, 1.5])
        elif path.endswith("color"):
            value = artwork.colour(self.rng)
        return self.table(spec.KeySpec, t=self.rng.randrange(3000), path=path, value=value)

    def _recoloured(self, scene: Table) -> Table:
        """A scene that the given one can morph into."""
        other = copy.deepcopy(scene)
        for layer in other["layers"]:
            layer["opacity"] = round(self.rng.random(), 2)
            layer["sprite"] |= {"color": artwork.colour(self.rng)} if "color" in layer["sprite"] else {}
        return other


def _first_valid(wanted: Table, fallback: Table) -> Table:
    return fallback if errors_in(check_document(wanted)) else wanted
