"""Frames and hashes of the night look, against the plain baseline."""

from fractions import Fraction

from render_farm import SceneOptions, load_scene
from render_farm.gpu.device import open_device
from render_farm.scene.stack import LayerStack
from scripts.bench.fireworks import time_hashes
from scripts.bench.plain_baseline import plain_fps
from scripts.bench.sparks import time_running
from scripts.bench.timing import Bench, report

_BUSIEST_SECOND = range(612, 672)
_AMBIENT = ('look="night"', "smoke=true", "haze=true", "sky=true", "water=true")


def run(bench: Bench) -> None:
    finale = load_scene("finale")
    whole = range(int(finale.duration_s * 60))
    time_hashes(finale, bench, _BUSIEST_SECOND[:3], 1)  # Compiles the shaders.
    report("finale", len(whole), time_hashes(finale, bench, whole, 1), plain_fps(bench))
    for quality in "low", "high", "film":
        scene = load_scene("finale", SceneOptions(overrides=(f"vars.quality={quality}",)))
        stack = LayerStack(scene, bench.size)
        points = min(stack.describe(Fraction(number, 60))[0]["live"] for number in _BUSIEST_SECOND[::10])
        count = 10 if quality == "film" and open_device(bench.adapter).is_software else len(_BUSIEST_SECOND)
        timing = time_running(scene, bench, _BUSIEST_SECOND.start, count)
        report(f"its busiest second at {quality}", count, timing, plain_fps(bench), f"{points:,} points or more")

    ambient = load_scene("fireworks", SceneOptions(overrides=_AMBIENT))
    time_hashes(ambient, bench, range(120, 122), 1)
    report("an ambient show over water", 180, time_hashes(ambient, bench, range(600, 780), 1), plain_fps(bench))
    first, late = (time_hashes(ambient, bench, range(number, number + 1)).wall_s for number in (0, 3600 * 60))
    print(f"the first frame at one hour takes {late - first:.2f} s more than at zero")
