"""Default HDR10 beside the usual pipeline, on the same frames of five kinds of scene: speed, PSNR and size.

The usual pipeline draws with our renderer, and pipes the light to ffmpeg for `zscale` and x265 `medium` at CRF 18.
Each PSNR is of luma over lit pixels, against what that side's encoder was given. BENCH_FOOTAGE names a real clip.
"""

import math
import os
import subprocess
import tempfile
import threading
from fractions import Fraction
from pathlib import Path
from unittest import mock

import numpy as np

from render_farm import Clip, Picture, frames, load_scene, render
from render_farm.delivery.video.segment import FrameEncoder
from render_farm.farm.chunk import ChunkRenderer
from scripts.bench.delivery import lit_psnr_db
from scripts.bench.timing import SCENES, Bench, report, timed
from scripts.bench.usual import FFMPEG, pipe_hdr10

_PHOTO = Path(__file__).parents[2] / "docs/images/presets.jpg"


def run(bench: Bench) -> None:
    """Six frames for each of `--seconds`, so that the default is one chunk. BENCH_KINDS picks some, by commas."""
    count = round(6 * bench.seconds)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        kinds = {
            "sparks": ("fireworks", 4, 60),
            "night": ("finale", 7, 60),
            "graphics": (SCENES / "graphics.toml", 3, 30),
            "fire": ("fire", 2, 60),
            "footage": (folder / "footage.toml", 0, 30),
        }
        for kind in os.environ.get("BENCH_KINDS", ",".join(kinds)).split(","):
            source, start_s, fps = kinds[kind]
            if kind == "footage":
                _write_footage(source, bench, count)
            clip = Clip(range(start_s * fps, start_s * fps + count), Fraction(fps))
            _compare(kind, load_scene(source), clip, bench, Path(tempfile.mkdtemp(dir=folder)))


def _write_footage(scene: Path, bench: Bench, count: int) -> None:
    if not (clip := os.environ.get("BENCH_FOOTAGE")):
        (width, height), clip = bench.size, scene.with_suffix(".mp4")
        pan = f"scale={width * 2}:{height * 2},crop={width}:{height}:n*5:n*2,noise=c0s=4:c0f=t,format=yuv420p"
        source = ["-loop", "1", "-r", "30", "-i", _PHOTO, "-frames:v", str(count), "-vf", pan]
        subprocess.run([*FFMPEG, *source, "-preset", "ultrafast", "-crf", "14", clip], check=True)
    scene.write_text(f"version = 1\n[[layers]]\nkind = 'video'\nfile = '{Path(clip).absolute()}'\n")


def _compare(kind: str, scene, clip: Clip, bench: Bench, folder: Path) -> None:
    picture, count = Picture(bench.size), len(clip.frames)
    render(scene, folder / "warm.mp4", picture, Clip(clip.frames[:4], clip.fps), adapter=bench.adapter)

    given: dict[int, np.ndarray] = {}
    steps, add, starts = ChunkRenderer.steps, FrameEncoder.add, {}

    def noting_start(renderer, chunk):
        starts[threading.get_ident()] = chunk.frames.start
        return steps(renderer, chunk)

    def noting_luma(encoder, planes):
        given[starts[threading.get_ident()] + encoder._count] = planes[0].copy()
        add(encoder, planes)

    with mock.patch.object(ChunkRenderer, "steps", noting_start), mock.patch.object(FrameEncoder, "add", noting_luma):
        ours = timed(lambda: render(scene, folder / "ours.mp4", picture, clip, adapter=bench.adapter))
    ours_db = lit_psnr_db(folder / "ours.mp4", (given[number] for number in clip.frames))

    drawn = (frame.pixels for frame in frames(scene, picture, clip, adapter=bench.adapter))
    usual = timed(lambda: pipe_hdr10(bench, drawn, clip.fps, folder / "usual.mp4", folder / "given.yuv"))
    usual_given = np.memmap(folder / "given.yuv", "<u2", "r").reshape(count, -1)[:, : math.prod(bench.size)]
    usual_db = lit_psnr_db(folder / "usual.mp4", usual_given.reshape(count, *bench.size[::-1]))
    ours_bytes, usual_bytes = ((folder / name).stat().st_size for name in ("ours.mp4", "usual.mp4"))
    (folder / "given.yuv").unlink()
    note = f"{ours_db:.2f} dB, the usual {usual_db:.2f}; {ours_bytes // 1000} kB, {ours_bytes / usual_bytes:.2f}x"
    report(f"{kind}: HDR10", count, ours, count / usual.wall_s, note)
