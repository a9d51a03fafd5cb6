"""Each system's fresh scene through each interface at each size: one HDR10 clip, and one golden guard."""

import json
import sys

from render_farm.scene.load import load_scene
from scripts.bench.timing import FRESH, Bench, process_s
from scripts.bench.trial import Trial
from scripts.bench.usual import HDR10, yardstick_fps


def run(bench: Bench) -> None:
    print(f"{'seconds':22}{'API':>8}{'render':>8}{'batch':>8}{'usual':>8}{'golden':>8}{'pytest':>8}")
    for sized in bench.at_each_size():
        usual_fps = yardstick_fps(sized, HDR10)
        for name, path in FRESH.items():
            trial = Trial(load_scene(path), sized)
            trial.warm_up(HDR10)
            folder, size, scene = trial.folder(), str(sized.size), json.dumps(str(path))
            (folder / "job.toml").write_text(
                f'version = 1\nscenes = [{scene}]\noutputs = ["b.mp4"]\nsize = "{size}"\nduration = {sized.seconds}\n'
            )
            (folder / "test_it.py").write_text(
                f'def test_it(golden_frames):\n    golden_frames({scene}, size="{size}")\n'
            )
            pytest = [
                sys.executable,
                "-m",
                "pytest",
                "-q",
                *(["--golden-adapter", bench.adapter] if bench.adapter else []),
            ]
            process_s([*pytest, "--golden-accept"], cwd=folder)
            render = sized.command("render", path, "--size", size, "--duration", sized.seconds, "-o", "a.mp4")
            times_s = [
                trial.render(HDR10)[0].wall_s,
                process_s(render, cwd=folder),
                process_s(sized.command("batch", "job.toml"), cwd=folder),
                usual_fps and sized.frame_count / usual_fps,
                process_s(sized.command("golden", "check", "goldens.lock"), cwd=folder),
                process_s(pytest, cwd=folder),
            ]
            print(f"{size:10}{name:12}" + "".join(f"{s:8.2f}" if s else f"{'-':>8}" for s in times_s), flush=True)
