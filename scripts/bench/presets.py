"""Frames and hashes of every preset through the Python API. BENCH_PRESETS picks some, by commas."""

import os

from render_farm import Clip, Picture, hashes, list_presets, load_scene
from render_farm.gpu.device import open_device
from scripts.bench.plain_baseline import plain_fps
from scripts.bench.timing import Bench, report, timed

_SOFTWARE_FPS = 15


def run(bench: Bench) -> None:
    """Each is drawn from end to end, or for `--seconds`. A software adapter draws every fourth frame."""
    fps = _SOFTWARE_FPS if open_device(bench.adapter).is_software else 60
    for name in os.environ.get("BENCH_PRESETS", ",".join(list_presets())).split(","):
        _time_preset(bench, name, fps)


def _time_preset(bench: Bench, name: str, fps: int) -> None:
    scene = load_scene(name)

    def hash_all(clip: Clip) -> None:
        list(hashes(scene, Picture(bench.size), clip, adapter=bench.adapter))

    seconds = min(scene.duration_s, bench.seconds)
    hash_all(Clip.select(seconds, fps=2))  # Compiles the shaders.
    clip = Clip.select(seconds, fps=fps)
    report(name, len(clip.frames), timed(lambda: hash_all(clip)), plain_fps(bench))
