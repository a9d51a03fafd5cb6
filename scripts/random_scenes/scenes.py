"""A random scene on disk, and random settings to draw it with."""

import json
import random
from pathlib import Path
from typing import Any

import tomli_w

from render_farm.checks.golden.case import Subject
from render_farm.scene.load import ASPECTS, SceneReader
from render_farm.scene.model import SceneOptions
from scripts.random_scenes.layers import Layers

SYSTEMS = ("fireworks", "saver", "sparks", "layered")

_STILLS = ("text", "svg", "image", "shape")


def write_scene(folder: Path, seed: int) -> Subject:
    """The seeds go through `SYSTEMS` in turn. The subject's path is relative to `folder`, and it has two frames."""
    rng, system = random.Random(seed), SYSTEMS[seed % len(SYSTEMS)]
    path = folder / f"{system}-{seed}.{'json' if system == 'saver' else 'toml'}"
    path.touch()  # A scene that includes another looks itself up.
    layers = Layers(rng, rng.choice([0, 0.03, 0.1, 0.3]), SceneReader(path, SceneOptions()))
    if system == "saver":
        text = json.dumps(layers.savers.document(), indent=1)
    else:
        text = _toml(_stack(layers) if system == "layered" else [layers.layer(system)], seed, layers)
    path.write_text(text, encoding="utf-8")
    is_blurred = rng.random() < 0.15
    return Subject(
        path.name,
        size=f"{rng.choice([1, 9, 64, 67, 96, 131, 160, 203])}x{rng.choice([1, 17, 48, 54, 75, 90, 117, 128])}",
        fps=rng.choice(["60", "24", "30000/1001", "7"]),
        duration=rng.choice(["2", "3", "4"]),
        count=2,
        transparent=rng.random() < 0.25,
        shutter=rng.choice(["90", "360"]) if is_blurred else "0",
        shutter_samples=3 if is_blurred else Subject.shutter_samples,
    )


def _stack(layers: Layers) -> list[dict[str, Any]]:
    rng = layers.rng
    kinds = rng.choices([*_STILLS, *_STILLS, "fireworks", "saver", "sparks", "group", "video"], k=rng.randint(2, 4))
    stack = [layers.layer(kind) for kind in kinds]
    if rng.random() < 0.3:
        stack[:2] = [layers.layer("scene", file=layers.write(".toml", _toml(stack[:2], 1, layers).encode()))]
    if rng.random() < 0.3:
        stack[-1][rng.choice(ASPECTS)] = {"transform": {"rotate": 90.0}}
    return stack


def _toml(layers: list[dict[str, Any]], seed: int, makers: Layers) -> str:
    effects = [makers.effect()] if makers.rng.random() < 0.1 else []
    return tomli_w.dumps({"version": 1, "seed": seed, "effects": effects, "layers": layers})
