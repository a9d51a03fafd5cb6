"""What a logo costs at rest and in motion, and what it takes to open one."""

import tempfile
from pathlib import Path

from render_farm.scene.load import load_scene
from render_farm.scene.presets import preset_paths
from scripts.bench.fireworks import time_hashes
from scripts.bench.timing import Bench, process_s, report

_MOVES = {
    "a logo at rest": {},
    "turning": {"keys": [{"at": 0, "set": {"transform.rotate": 90}}]},
    "popping in": {"enter": {"kind": "pop", "over": 1}},
}


def run(bench: Bench) -> None:
    file = (preset_paths()["launch"].parent / "art" / "mark.svg").as_posix()
    logo, second = {"kind": "svg", "file": file, "height": 0.6}, range(60)
    for label, move in _MOVES.items():
        scene = load_scene({"version": 1, "layers": [logo | move]})
        time_hashes(scene, bench, second[:5], 1)  # Compiles the shaders.
        report(label, len(second), time_hashes(scene, bench, second, 1))

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "logo.toml")).write_text(f'version = 1\n[[layers]]\nfile = "{file}"\nheight = 0.3\n')
        still_s = process_s(bench.command("hash", path, "--at", 0, "--size", bench.size), bench.repeats)
    print(f"one frame of a logo takes {still_s:.2f} s as a whole process")
