"""Each video format as a whole process, against its encoders alone on all cores. Meant for a GPU host.

BENCH_OUTPUTS picks some, by commas. `youtube-hdr` is `launch` for that target, against `--quality high`.
"""

import os

from render_farm.core.host import core_count
from render_farm.scene.load import load_scene
from scripts.bench.timing import Bench, Timing, process_s, report
from scripts.bench.trial import Trial

_OUTPUTS = "hdr10:a.mp4,sdr:a.mp4,prores:a.mov,av1:a.mp4,vp9:a.webm,youtube-hdr"


def run(bench: Bench) -> None:
    trial, count = Trial(load_scene("fireworks"), bench), bench.frame_count

    def whole(scene: str, seconds: float, *options: str) -> Timing:
        command = bench.command("render", scene, "--size", bench.size, "--duration", seconds, *options)
        return Timing(process_s(command, cwd=trial.folder()), 0)

    for name in os.environ.get("BENCH_OUTPUTS", _OUTPUTS).split(","):
        if name == "youtube-hdr":
            target = ("--target", name, "-o", "a.mp4")
            before_fps = (
                count / whole("launch", bench.seconds, *target, "--quality", "high").wall_s if bench.baselines else None
            )
            report(
                f"launch for {name}, against quality high", count, whole("launch", bench.seconds, *target), before_fps
            )
        else:
            trial.warm_up(name)
            alone_fps = trial.encoders_alone_fps(name, tries=[max(2, core_count() * 3 // 8)], rounds=1)
            report(
                f"{name}, against its encoders alone", count, whole("fireworks", bench.seconds, "-o", name), alone_fps
            )
