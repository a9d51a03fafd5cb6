"""The launch preset: frames at both qualities, and HDR10 against its encoder alone."""

from dataclasses import replace

from render_farm.scene.load import load_scene
from render_farm.scene.model import SceneOptions
from scripts.bench.fireworks import time_hashes
from scripts.bench.timing import Bench, report
from scripts.bench.trial import Trial

_FINALE = range(7 * 60, 9 * 60)


def run(bench: Bench) -> None:
    bench = replace(bench, seconds=15)
    frames = range(bench.frame_count)
    high, film = (load_scene("launch", SceneOptions(overrides=(f"vars.quality={q}",))) for q in ("high", "film"))
    time_hashes(high, bench, range(790, 800), 1)  # Compiles the shaders.
    report("launch", len(frames), time_hashes(high, bench, frames, 1))
    report("launch, film", len(frames), time_hashes(film, bench, frames, 1))
    report("launch, film, the finale alone", len(_FINALE), time_hashes(film, bench, _FINALE, 1))
    trial = Trial(high, bench)
    report("launch: HDR10, encoders alone", len(frames), trial.render("a.mp4")[0], trial.encoders_alone_fps("a.mp4"))
