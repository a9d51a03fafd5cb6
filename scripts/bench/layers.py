"""What layers that do not change add to the fireworks' frame time, and a still as a whole process."""

import dataclasses
import statistics
import tempfile

from render_farm.scene.load import load_scene
from scripts.bench.fireworks import time_hashes
from scripts.bench.timing import FRESH, Bench, process_s, report


def run(bench: Bench) -> None:
    frames = range(bench.frame_count)
    greeting = load_scene(FRESH["layers"])
    _, fireworks, _ = greeting.layers
    time_hashes(greeting, bench, frames[:10], 1)  # Compiles the shaders.
    alone = time_hashes(dataclasses.replace(greeting, layers=(fireworks,), layers_by_aspect={}), bench, frames)
    layered = time_hashes(greeting, bench, frames)
    report("classic fireworks alone", len(frames), alone)
    report("between a sky and a title", len(frames), layered, note=f"{layered.wall_s / alone.wall_s - 1:+.0%} time")

    with tempfile.TemporaryDirectory() as folder:
        command = bench.command("render", "skyline", "--at", 5, "--size", bench.size, "-o")
        still_s = statistics.median(process_s([*command, f"{n}.png"], cwd=folder) for n in range(bench.repeats))
    print(f"a still of the skyline takes {still_s:.2f} s as a whole process")
