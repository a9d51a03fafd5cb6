"""Small jobs, and what a render in one process makes of them."""

import json
import subprocess
import sys
import wave
from fractions import Fraction

from render_farm import Clip, Picture, SceneOptions, Size, load_scene, render

COMMAND = [sys.executable, "-c", "from render_farm.cli.main import main; main()", "batch"]

# Three chunks of four frames each. TRAP_S is in the middle of the last.
FIREWORKS = """
version = 1
scenes = ["fireworks"]
outputs = ["out/{seed}.mp4", "out/{seed}/##.exr"]
size = "64x48"
fps = 2
duration = 6
matrix.seed = [1, 2, 3]
"""
TRAP_S = 5

TITLE = """
version = 1
duration = 1
[vars]
name = "Nobody"
size = 0.3
[[layers]]
kind = "text"
text = "${name}"
size = "${size}"
"""


def write_job(folder, text, **files):
    """`people_csv=...` is the file people.csv."""
    for name, content in {"job_toml": text, "title_toml": TITLE, **files}.items():
        (folder / name.replace("_", ".")).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "job.toml"


def write_tone(path):
    with wave.open(str(path), "wb") as music:
        music.setparams((1, 2, 8000, 0, "NONE", ""))
        music.writeframes(bytes(range(0, 64, 4)) * 15000)
    return path


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("[!.]*.*")}


def hidden_in(folder):
    return {path.name for path in folder.rglob(".*")} - {".render-farm.jsonl"}


def render_fireworks(folder):
    for seed in (1, 2, 3):
        outputs = [folder / f"{seed}.mp4", folder / f"{seed}/##.exr"]
        render(
            load_scene("fireworks", SceneOptions(seed=seed)),
            outputs,
            Picture(Size(64, 48)),
            Clip(range(12), Fraction(2)),
        )
    return files_in(folder)


def start(job, environment, *options, **popen):
    command = [*COMMAND, job, "--json", *options]
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen
    )


def finish(process, exit_code=0):
    """Gives the report. The pipes close only once every worker has ended too."""
    output, errors = process.communicate(timeout=400)  # A machine's first batch compiles every shader.
    assert process.returncode == exit_code, errors
    assert "Traceback" not in errors
    return json.loads(output) if output else None
