"""Each system's fresh scene to each output at each size, against the usual way to make that output."""

from render_farm.scene.load import load_scene
from scripts.bench.fireworks import time_hashes
from scripts.bench.plain_baseline import plain_fps
from scripts.bench.timing import FRESH, Bench, report
from scripts.bench.trial import Trial
from scripts.bench.usual import OUTPUTS, yardstick_fps


def run(bench: Bench) -> None:
    for sized in bench.at_each_size():
        count = sized.frame_count
        for name, path in FRESH.items():
            trial = Trial(load_scene(path), sized)
            time_hashes(trial.scene, sized, range(6), 1)  # Compiles the shaders.
            report(
                f"{sized.size} {name} hashes", count, time_hashes(trial.scene, sized, range(count)), plain_fps(sized)
            )
            for output in OUTPUTS:
                trial.warm_up(output)
                report(f"{sized.size} {name} {output}", count, trial.render(output)[0], yardstick_fps(sized, output))
