"""Frames and hashes of sparks: the presets against the plain baseline, large counts, greed and seeking."""

import tracemalloc
from fractions import Fraction
from itertools import islice
from pathlib import Path

from render_farm.core.clip import Clip
from render_farm.core.picture import Picture
from render_farm.gpu.device import open_device
from render_farm.pipeline.sampling import hashes
from render_farm.scene.load import load_scene
from render_farm.scene.model import Scene, SceneOptions
from render_farm.scene.stack import LayerStack
from scripts.bench.plain_baseline import plain_fps
from scripts.bench.timing import SCENES, Bench, Timing, report, timed

FOUNTAIN = SCENES / "fountain.toml"
_LOOKS = {
    "cubes": (),
    "additive sprites": ('draw="stretched"', "emission=0.2"),
    "sorted sprites": ('draw="billboard"', 'blend="alpha"', "albedo=1"),
}
_FULL_AT_FRAME = 150
_WARM_UP_FRAMES = 8


def fountain(count: int, *look: str, scene: Path = FOUNTAIN) -> Scene:
    """It asks for a little more than its share, so exactly `count` particles are alive once it has filled."""
    own = (f"max_particles={count}", f"rate={count * 0.7}", *look)
    return load_scene(scene, SceneOptions(overrides=tuple(f"effects[0].emitters[0].{value}" for value in own)))


def time_running(scene: Scene, bench: Bench, first: int, count: int) -> Timing:
    """Of `count` frames, after the seek, the compiling of shaders and the growing of buffers."""
    # The clip runs on past them, so that as many frames are in flight when the clock stops as when it starts.
    clip = Clip(range(first, first + count + 2 * _WARM_UP_FRAMES))
    frames = hashes(scene, Picture(bench.size), clip, adapter=bench.adapter)
    list(islice(frames, _WARM_UP_FRAMES))
    timing = timed(lambda: list(islice(frames, count)))
    frames.close()
    return timing


def _host_peak_mib(scene: Scene, bench: Bench) -> float:
    tracemalloc.start()
    time_running(scene, bench, _FULL_AT_FRAME, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / (1 << 20)


def run(bench: Bench) -> None:
    count, baseline = bench.frame_count, plain_fps(bench)
    demo = load_scene("sparks")
    time_running(demo, bench, 0, min(count, 200))  # Compiles every shader that the demo needs.
    report("sparks", count, time_running(demo, bench, 0, count), baseline)
    greedier = load_scene("sparks", SceneOptions(overrides=("effects[2].emitters[0].rate=1e9",)))
    report("sparks, asking for a billion a second", count, time_running(greedier, bench, 0, count), baseline)
    for name in ("fire", "explosion", "magic-swirl", "rocket-trail", "confetti", "assemble"):
        report(name, min(count, 120), time_running(load_scene(name), bench, 30, min(count, 120)), baseline)

    replay = timed(lambda: LayerStack(demo, bench.size).state_hash(Fraction(600)))
    print(f"replaying the demo to 600 s runs at {600 / replay.wall_s:.0f}x real time")

    run_counts(bench)


def run_counts(bench: Bench) -> None:
    count, is_software = bench.frame_count, open_device(bench.adapter).is_software
    for live in (1_000_000,) if is_software else (1_000_000, 10_000_000):
        scene, frames = fountain(live, scene=SCENES / "storm.toml"), min(count, 4 if is_software else 120)
        ours = time_running(scene, bench, _FULL_AT_FRAME, frames)
        report(
            f"{live:,} sprites in turbulence", frames, ours, note=f"{_host_peak_mib(scene, bench):.0f} MiB on the host"
        )
    for look, overrides in _LOOKS.items():
        for live in (100_000,) if is_software else (100_000, 1_000_000):
            scene, frames = fountain(live, *overrides), min(count, 4 if is_software else 120)
            ours = time_running(scene, bench, _FULL_AT_FRAME, frames)
            report(f"{live:,} {look}", frames, ours, note=f"{_host_peak_mib(scene, bench):.0f} MiB on the host")
