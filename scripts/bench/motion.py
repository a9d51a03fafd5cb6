"""What moving type, a counter and a stroke that draws on cost a frame, and the presets that use them."""

from render_farm.scene.load import load_scene
from scripts.bench.fireworks import time_hashes
from scripts.bench.timing import Bench, report

_TITLE = {"kind": "text", "text": "One million downloads", "font": "700 sans-serif"}
_LAYERS = {
    "a still title": _TITLE,
    "the title, letter by letter": _TITLE | {"enter": {"kind": "slide", "by": "letter", "over": 1}},
    "a counter": _TITLE | {"text": "{counter}", "counter": {}, "keys": [{"at": 0, "set": {"counter.value": 1e6}}]},
    "a ring that draws on": {"kind": "shape", "shape": "ellipse", "stroke": "#fff", "stroke_end": 0}
    | {"keys": [{"at": 0, "set": {"stroke_end": 1}}]},
}


def run(bench: Bench) -> None:
    background, second = {"kind": "shape", "fill": ["#0b1026", "#31205c"]}, range(60)
    scenes = {name: load_scene({"version": 1, "layers": [background, layer]}) for name, layer in _LAYERS.items()}
    for label, scene in scenes.items():
        time_hashes(scene, bench, second[:5], 1)  # Compiles the shaders.
        report(label, len(second), time_hashes(scene, bench, second))
