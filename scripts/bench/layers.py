"""What layers that do not change add to the fireworks' frame time, and a still as a whole process."""

import dataclasses
import statistics
import tempfile

from render_farm.scene.load import load_scene
from scripts.bench.fireworks import time_hashes
from scripts.bench.timing import Bench, process_s, report

# The title of the preset has settled by then.
_FIRST_FRAME = 180


def run(bench: Bench) -> None:
    frames = range(_FIRST_FRAME, _FIRST_FRAME + bench.frame_count)
    skyline = load_scene("skyline")
    sky, fireworks, _, title, *_ = skyline.layers
    time_hashes(skyline, bench, frames[:10], 1)  # Compiles the shaders.
    alone, titled, layered = (
        time_hashes(dataclasses.replace(skyline, layers=layers, layers_by_aspect={}), bench, frames)
        for layers in ((fireworks,), (sky, fireworks, title), skyline.layers)
    )
    report("the skyline's fireworks alone", len(frames), alone)
    for label, timing in ("with its sky and title", titled), ("with all five still layers", layered):
        report(label, len(frames), timing, note=f"{timing.wall_s / alone.wall_s - 1:+.0%} frame time")

    with tempfile.TemporaryDirectory() as folder:
        command = bench.command("render", "skyline", "--at", 5, "--size", bench.size, "-o")
        still_s = statistics.median(process_s([*command, f"{n}.png"], cwd=folder) for n in range(bench.repeats))
    print(f"a still of the skyline takes {still_s:.2f} s as a whole process")
