"""How long `--watch` takes to show a saved change of each preset: a new seed, at 960x540, part of the way in."""

import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from render_farm.scene.load import load_scene
from render_farm.scene.presets import preset_paths
from scripts.bench.timing import Bench


def run(bench: Bench) -> None:
    for name, preset in preset_paths().items():
        with tempfile.TemporaryDirectory() as folder:
            scene = Path(shutil.copytree(preset.parent, Path(folder, "presets")), preset.name)
            at_s = f"{float(load_scene(name).duration_s) * 0.6:.1f}"
            command = bench.command("render", scene, "--watch", "--at", at_s, "--size", "960x540", "-o", "a.png")
            with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as watcher:
                idle = (line for line in watcher.stderr if line.startswith(b"watching"))
                next(idle)
                scene.write_text(_reseeded(scene.read_text("utf-8")), "utf-8")
                started_s = time.perf_counter()
                next(idle)
                print(f"{name:44} {time.perf_counter() - started_s:8.2f} s", flush=True)
                watcher.terminate()


def _reseeded(text: str) -> str:
    changed, count = re.subn(r'(seed = |"seed": )\w+', r"\g<1>9876", text, count=1)
    return changed if count else f"seed = 9876\n{text}"
