"""Frames and hashes of fireworks, against the plain baseline."""

from fractions import Fraction

from render_farm.core.clip import Clip
from render_farm.core.picture import Picture
from render_farm.pipeline.sampling import hashes
from render_farm.scene.load import load_scene
from render_farm.scene.model import Scene, SceneOptions
from render_farm.scene.stack import LayerStack
from scripts.bench.plain_baseline import plain_fps, plain_hashes
from scripts.bench.timing import Bench, Timing, report, timed

# So many launches that the pool of 4,096 particles stays full.
CROWDED = SceneOptions(overrides=("ambient_pace=30",))


def time_hashes(scene: Scene, bench: Bench, frames: range, repeats: int | None = None) -> Timing:
    return timed(
        lambda: list(hashes(scene, Picture(bench.size), Clip(frames), adapter=bench.adapter)), repeats or bench.repeats
    )


def run(bench: Bench) -> None:
    count = bench.frame_count
    frames = range(count)
    show = load_scene("fireworks")
    time_hashes(show, bench, range(60), 1)  # Compiles the shaders.
    report("fireworks", count, time_hashes(show, bench, frames), plain_fps(bench))
    other = load_scene("fireworks", SceneOptions(seed=20270102))
    report("fireworks, another seed", count, time_hashes(other, bench, frames), plain_fps(bench))

    crowded = load_scene("fireworks", CROWDED)
    baseline = bench.baselines and timed(lambda: plain_hashes(crowded, bench.size, count, bench.adapter))
    stack = LayerStack(crowded, bench.size)
    live = max(stack.describe(Fraction(number, 60))[0]["live"] for number in frames[::10])
    ours = time_hashes(crowded, bench, frames, 1)
    report("crowded", count, ours, baseline and count / baseline.wall_s, f"up to {live} particles")

    film = load_scene("fireworks", SceneOptions(overrides=('quality="film"',)))
    report("film quality", count, time_hashes(film, bench, frames, 1), plain_fps(bench))

    hour = 3600 * 60
    first, late = (time_hashes(show, bench, range(number, number + 1)).wall_s for number in (0, hour))
    print(f"the first frame at one hour takes {late - first:.2f} s more than at zero")
