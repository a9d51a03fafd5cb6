"""Time and peak memory at ten times the length, the particles and the path detail, each run in a new process."""

import json
import math
import multiprocessing
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from render_farm import Clip, Picture, SceneOptions, hashes, load_scene, render
from scripts.bench.timing import FRESH, Bench, timed


class Work(NamedTuple):
    scene: Path
    frames: int
    overrides: tuple[str, ...] = ()
    output: str | None = None  # Else hashes.


def _measure(work: Work, bench: Bench) -> tuple[float, float]:
    """Seconds, loading included, and peak MB."""

    def make(frames: int) -> None:
        scene = load_scene(work.scene, SceneOptions(overrides=work.overrides))
        picture, clip = Picture(bench.size), Clip(range(frames))
        if work.output:
            with tempfile.TemporaryDirectory() as folder:
                render(scene, Path(folder, work.output), picture, clip, adapter=bench.adapter)
        else:
            list(hashes(scene, picture, clip, adapter=bench.adapter))

    make(2)  # Imports the code and compiles the shaders.
    wall_s = timed(lambda: make(work.frames)).wall_s
    return wall_s, int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def _coast(segments: int) -> str:
    """A closed curve that stays the same to the eye as it gains detail."""
    angles = (math.tau * step / segments for step in range(segments))
    radii = ((a, 0.65 + 0.15 * math.sin(7 * a) + 10 / segments * math.sin(a * segments / 5)) for a in angles)
    return "M" + " ".join(f"{r * math.cos(a):.5f} {r * math.sin(a):.5f}" for a, r in radii) + "Z"


def _turning_svg(folder: Path, segments: int) -> Path:
    (folder / f"{segments}.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 2 2">'
        f'<path d="{_coast(segments)}" fill="teal" stroke="white" stroke-width=".01"/></svg>'
    )
    (scene := folder / f"{segments}.toml").write_text(
        f'version = 1\n[[layers]]\nkind = "svg"\nfile = "{segments}.svg"\nheight = 0.8\n'
        "keys = [{ at = 0, over = 10, set = { transform.rotate = 90 } }]\n"
    )
    return scene


def _cases(bench: Bench, folder: Path, times: int) -> dict[str, Work]:
    short = bench.shortened(0.1).frame_count
    emitters = "effects[0].emitters"
    sparks = [(f"{emitters}[0]", 900, 1200), (f"{emitters}[1]", 60, 100)]
    return {
        **{f"length: {name}": Work(path, short * times) for name, path in FRESH.items()},
        "length: fireworks to HDR10": Work(FRESH["fireworks"], 4 * short * times, output="clip.mp4"),
        "length: saver to EXR": Work(FRESH["saver"], short * times, output="####.exr"),
        "particles: fireworks": Work(FRESH["fireworks"], 4 * short, (f"quality={'film' if times > 1 else 'high'}",)),
        "particles: saver": Work(
            FRESH["saver"], 2 * short, tuple(f"layers[{i}].count={n * times}" for i, n in enumerate((2, 33, 5)))
        ),
        "particles: sparks": Work(
            FRESH["sparks"],
            short,
            tuple(
                f"{at}.{key}={n * times}"
                for at, *ns in sparks
                for key, n in zip(("rate", "max_particles"), ns, strict=True)
            ),
        ),
        "path detail: saver": Work(
            FRESH["saver"], 2 * short, (f"layers[2].sprite.path={json.dumps(_coast(100 * times))}",)
        ),
        "path detail: a turning SVG": Work(_turning_svg(folder, 2000 * times), short),
    }


def run(bench: Bench) -> None:
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        usual, tenfold = (_cases(bench, Path(folder), times) for times in (1, 10))
        for name in usual:
            (time_s, peak_mb), (more_s, more_mb) = (
                pool.submit(_measure, cases[name], bench).result() for cases in (usual, tenfold)
            )
            print(
                f"{name:32}{time_s:6.2f} s to {more_s:6.2f} s, {more_s / time_s:4.1f}x;"
                f"{peak_mb:6.0f} MB to {more_mb:5.0f} MB, {more_mb / peak_mb:4.2f}x",
                flush=True,
            )
