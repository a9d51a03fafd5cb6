"""What layers that do not change add to the fireworks' frame time, and a still as a whole process."""

import dataclasses
import subprocess
import sys
import tempfile
from pathlib import Path

from render_farm.scene.load import load_scene
from scripts.bench.fireworks import time_hashes
from scripts.bench.timing import Bench, report, timed

# The title of the preset has settled by then.
_FIRST_FRAME = 180


def run(bench: Bench) -> None:
    frames = range(_FIRST_FRAME, _FIRST_FRAME + bench.frame_count)
    skyline = load_scene("skyline")
    fireworks = tuple(layer for layer in skyline.layers if layer.kind == "fireworks")
    time_hashes(skyline, bench, frames[:10], 1)  # Compiles the shaders.
    alone = time_hashes(dataclasses.replace(skyline, layers=fireworks, layers_by_aspect={}), bench, frames)
    layered = time_hashes(skyline, bench, frames)
    report("the skyline's fireworks alone", len(frames), alone)
    report("with five still layers", len(frames), layered, note=f"{layered.wall_s / alone.wall_s - 1:+.0%} frame time")

    with tempfile.TemporaryDirectory() as folder:
        command = [str(Path(sys.executable).with_name("render-farm")), "render", "skyline", "--at", "5"]
        command += ["--size", str(bench.size), *(["--adapter", bench.adapter] if bench.adapter else [])]
        names = (f"{folder}/{number}.png" for number in range(bench.repeats))
        still = timed(
            lambda: subprocess.run([*command, "-o", next(names)], check=True, capture_output=True), bench.repeats
        )
    print(f"a still of the skyline takes {still.wall_s:.2f} s as a whole process")
