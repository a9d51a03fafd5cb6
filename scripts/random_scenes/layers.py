"""Random layers of a TOML scene. The files that they name are written beside it."""

import json
import random
from collections.abc import Callable
from typing import Any, get_args

from render_farm.effects.effect import Effect, effect_kinds, effect_model
from render_farm.layers.fireworks.model.cues import CLASSIC_SHELLS
from render_farm.layers.fireworks.model.shell_design import ShellDesign, stock_designs
from render_farm.layers.sparks.model.effect import ParticleEffect
from render_farm.layers.sparks.model.emitter import Emitter, Settle
from render_farm.layers.sparks.model.values import Amount, Key, Vector
from render_farm.scene.kinds import class_of
from render_farm.scene.layer import Transform
from render_farm.scene.layer_keys import LayerKey
from render_farm.scene.load import SceneReader
from scripts.random_scenes import artwork, footage
from scripts.random_scenes.saver import Savers
from scripts.random_scenes.tables import Table, Tables

_SPANS = {
    **dict.fromkeys(("start", "delay", "first_beat"), (0, 0.5)),
    **dict.fromkeys(("at", "burst", "over", "duration", "remove_after"), (0, 2.5)),
    **dict.fromkeys(("Transform.x", "Transform.y", "offset"), (-0.3, 0.3)),
    **dict.fromkeys(("salvo", "fan", "finale", "times"), (1, 6)),
    **dict.fromkeys(("rate", "max_particles", "Emitter.burst"), (20, 600)),
    **dict.fromkeys(("apex", "box", "ShellCue.points"), (0.1, 0.9)),
    **{
        "every": (0.3, 2),
        "end": (2, 6),
        "release": (2, 5),
        "loop": (1, 6),
        "tempo": (60, 200),
        "beat": (0, 6),
        "ambient_pace": (1, 6),
    },
    **{"gain": (-1, 2), "opacity": (0.3, 1), "rotate": (-180, 180), "area": (0, 0.3), "max_lines": (1, 4)},
    **{"Emitter.size": (0.05, 1), "pool": (50, 5000), "fog": (3, 30), "viewport": (100, 2000), "segment": (0, 1)},
    **{
        "stagger": (0, 0.2),
        "distance": (0, 0.5),
        "stroke_width": (0, 0.1),
        "Counter.value": (-50, 1e7),
        "angle": (0, 360),
    },
}


class Layers(Tables):
    def __init__(self, rng: random.Random, wildness: float, reader: SceneReader) -> None:
        super().__init__(rng, wildness, reader)
        self._scene_path, self._file_count = reader.path, 0
        self.savers = Savers(rng, wildness, reader)
        self.spans = dict(_SPANS)
        self.chances = {"fonts": 0, "font_file": 0, "vars": 0, "set": 0, "scene": 0, "SaverLayer.file": 1}
        self.chances |= {
            "effects": 1,
            "matte": 0.08,
            "VideoLayer.fps": 0,
            "picture_effects": 0.2,
            "counter": 0.8,
            "by": 0.7,
            "fill": 0.7,
            "stroke": 0.5,
            "cues": 0.9,
            "draw": 0.9,
            "shell": 0.6,
            "shape": 0.8,
            "panel": 0.1,
        }
        self.chances |= {
            "ShellCue.burst": 0.8,
            "rate": 0.6,
            "Emitter.burst": 0.6,
            "Emitter.size": 0.8,
            "ambient_pace": 0.7,
        }
        self.chances |= dict.fromkeys(("ShellCue.points", "ShellCue.text", "svg", "start", "end", "remove_after"), 0.15)
        self.chances |= {"look": 1} | dict.fromkeys(("smoke", "haze", "water", "shells", "tail"), 0.5)
        self.spans |= {"StarLayer.count": (1, 60), "horizon": (0.7, 1)}
        self.chances |= {"ParticleEffect.ink": 0, "Emitter.sprite": 0, "settle": 0}
        self.makers = {
            "Emitter.sprite": lambda: self.write(".png", artwork.png(rng)),
            "Emitter.palette": lambda: [self._light() for _ in range(rng.choice([1, 3, 16]))],
            "aperture": lambda: self._stops(lambda: self.value(Amount, (0, 0.4))),
            "SparksCamera.focus": lambda: self._stops(lambda: self.value(Amount, (2, 12))),
            **dict.fromkeys(
                ("color", "tint", "outline_color", "SparksLayer.ambient", "Stage.background"), self._colour
            ),
            **dict.fromkeys(("size_curve", "Emitter.emission", "Emitter.opacity", "Light.intensity"), self._curve),
            **dict.fromkeys(("origin", "target"), lambda: self._stops(lambda: self.value(Vector))),
            **dict.fromkeys(("svg", "SvgLayer.file"), lambda: self.write(".svg", artwork.svg(rng).encode())),
            "ImageLayer.file": lambda: self.write(".png", artwork.png(rng)),
            "VideoLayer.file": lambda: self.write(".mkv", footage.movie(rng)),
            "VideoLayer.trim": lambda: rng.choice([0.01, [0.02, 1.2]]),
            "SaverLayer.file": lambda: self.write(".json", json.dumps(self.savers.document()).encode()),
            "eye": lambda: self._stops(lambda: self.value(Vector, (-8, 8))),
            "field": lambda: self._stops(lambda: rng.choice([0.01, 0.6, 0.8, 1.2, 2.8])),
            "Emitter.color": lambda: self._stops(lambda: [*self._light(), rng.choice([0.0, 0.5, 1.0, 1.0])]),
            "Sun.color": self._light,
            "skip": lambda: rng.choice([0.5, 1.5, 20]) * rng.random(),  # A seek takes time in step with its length.
            "palette": lambda: [self._colour() for _ in range(rng.choice([1, 3, 16]))],
            "keep_clear": lambda: rng.choice(
                ["desktop", "mobile", "none", [0.0, 0.0, 1.0, 1.0], [0.4, 0.1, 0.41, 0.6]]
            ),
            "text": lambda: artwork.words(rng),
            "TextLayer.text": lambda: artwork.words(rng) + rng.choice(["", " {counter}"]),
            **dict.fromkeys(("separator", "point"), lambda: rng.choice(",. '")),
            **dict.fromkeys(
                ("fill", "stroke"), lambda: [self._colour(), "transparent", "#40c0ff80"][: rng.choice([1, 3])]
            ),
            "ShapeLayer.path": lambda: rng.choice(["M0 0H5", "M0 0C9 9 -5 9 4 0Z", "M1 1A3 2 20 1 1 2 1M0 0L3 4L0 4"]),
            "picture_effects": lambda: [self.effect() for _ in range(rng.randint(1, 2))],
            "matte": lambda: self.layer(rng.choice(["text", "shape", "svg"])),
            "GroupLayer.layers": lambda: [self.layer(kind) for kind in rng.choices(["text", "shape", "image"], k=2)],
            "shell": self._shell,
            "ambient_shells": lambda: [self._shell() for _ in range(rng.randint(1, 3))],
            "shells": lambda: {"own": self.table(ShellDesign)},
            **dict.fromkeys(("sky", "colors"), self._colour),
            "font": lambda: artwork.font(rng),
        }

    def table(self, model: Any, **given: Any) -> Table:
        if model is ParticleEffect:
            given["emitters"] = emitters = self.field(model, "emitters")
            if self.rng.random() < 0.25:
                emitters[0]["settle"] = self.table(Settle)
            if any("settle" in emitter or emitter.get("shape") == "ink" for emitter in emitters):
                given["ink"] = {"kind": "text", "text": "Ink", "size": self.rng.uniform(0.1, 0.6)}
        if model is Emitter:
            source = self.rng.choice(["burst", "rate"])
            given[source] = self.field(model, source)
            if self.rng.random() < 0.03:  # Seldom, as each file takes a while to read.
                given |= {"draw": self.rng.choice(["flake", "billboard"]), "sprite": self.field(model, "sprite")}
        elif "burst" in model.model_fields:
            given["burst"] = self.field(model, "burst")
        return super().table(model, **given)

    def layer(self, kind: str, **given: Any) -> Table:
        model = class_of(kind, "model")
        paths = ["opacity", "gain", *(f"transform.{name}" for name in Transform.model_fields), *model.paint_keys]
        return self._keyed_table(model, paths, **given)

    def effect(self) -> Table:
        model = effect_model(self.rng.choice(effect_kinds()))
        return self._keyed_table(model, [name for name in model.model_fields if name not in Effect.model_fields])

    def _keyed_table(self, model: Any, paths: list[str], **given: Any) -> Table:
        self.makers[f"{model.__name__}.keys"] = lambda: [self._key(model, paths) for _ in range(self.rng.randint(1, 3))]
        return self.table(model, **given)

    def write(self, suffix: str, data: bytes) -> str:
        self._file_count += 1
        path = self._scene_path.with_name(f"{self._scene_path.stem}-{self._file_count}{suffix}")
        path.write_bytes(data)
        return path.name

    def _key(self, model: Any, paths: list[str]) -> Table:
        values = {}
        for path in self.rng.choices(paths, k=2):
            holder, (*tables, name) = model, path.split(".")
            for table in tables:
                annotation = holder.model_fields[table].annotation
                holder = next(iter(get_args(annotation)), annotation)
            values[path] = self.field(holder, name)
        return self.table(LayerKey, set=values)

    def _shell(self) -> str:
        return self.rng.choice(self.rng.choice([CLASSIC_SHELLS, [*stock_designs(), "own", "own"]]))

    def _colour(self) -> str:
        wide = f"color(display-p3 {' '.join(self.rng.choices(['0', '0.4', '1'], k=3))})"
        return wide if self.rng.random() < 0.15 else artwork.colour(self.rng)

    def _light(self) -> list[float]:
        return [self.value(Amount, (0, 3)) for _ in range(3)]

    def _curve(self) -> list[list[Any]]:
        return self._stops(lambda: self.value(Amount))

    def _stops(self, make: Callable[[], Any]) -> list[list[Any]]:
        keys = sorted(self.value(Key, (0, 1.5)) for _ in range(self.rng.choice([1, 1, 2, 4])))
        return [[key, make()] for key in keys]
