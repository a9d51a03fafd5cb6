"""Frames and hashes of saver scenes, against the plain baseline."""

import statistics
from pathlib import Path

from render_farm.scene.load import load_scene
from render_farm.scene.presets import preset_paths
from scripts.bench.fireworks import time_hashes
from scripts.bench.plain_baseline import plain_fps
from scripts.bench.timing import Bench, report

CORE_CASES = Path(__file__).resolve().parents[3] / "shared" / "saver-cases" / "core"


def run(bench: Bench) -> None:
    cases = [path for path in sorted(CORE_CASES.glob("*.json")) if not path.name.endswith(".entities.json")]
    if not cases:
        print("the format's reference scenes are not in ../shared/saver-cases, so only presets are timed")
    presets = [path for path in preset_paths().values() if path.suffix == ".json"]
    count, baseline_fps = bench.shortened(0.5).frame_count, plain_fps(bench)
    for group, paths in (("core", cases), ("preset", presets)):
        rates = []
        for path in paths:
            scene = load_scene(path)
            time_hashes(scene, bench, range(8), 1)  # Compiles the shaders.
            timing = time_hashes(scene, bench, range(count), 1)
            report(f"saver {group} {path.stem}", count, timing, baseline_fps)
            rates.append(count / timing.wall_s)
        for name, pick in (("median", statistics.median), ("slowest", min)) if rates else ():
            against = f", {pick(rates) / baseline_fps:.2f}x the baseline" if baseline_fps else ""
            print(f"{name} {group} scene: {pick(rates):.1f} fps{against}")
