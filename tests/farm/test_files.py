"""What happens to files that exist, and what an interrupt, a kill or a full disk leaves."""

import os
import resource
import signal
import subprocess
import sys
import time
from fractions import Fraction

import pytest

from render_farm import Clip, Picture, SceneOptions, Size, load_scene, render
from render_farm.checks.verify.file import verify
from tests.batch.support import write_tone

TINY = Picture(Size(32, 32))
COMMAND = [sys.executable, "-c", "from render_farm.cli.main import main; main()", "render", "fireworks"]


def render_frames(outputs, frames, seed=1, **options):
    return render(load_scene("fireworks", SceneOptions(seed=seed)), outputs, TINY, Clip(frames, Fraction(2)), **options)


def names(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def test_the_same_render_keeps_what_is_whole_and_mends_the_rest(tmp_path):
    outputs = [tmp_path / "a.mp4", tmp_path / "##.exr"]
    render_frames(outputs, range(4))
    whole = {name: (tmp_path / name).read_bytes() for name in names(tmp_path)}
    assert [(result.written, result.kept) for result in render_frames(outputs, range(4))] == [(0, 1), (0, 4)]
    (tmp_path / "01.exr").unlink()
    for name in ("02.exr", "a.mp4"):
        (tmp_path / name).write_bytes(whole[name][:-20])
    with (tmp_path / ".render-farm.jsonl").open("ab") as manifest:
        manifest.write(b'\n["torn')
    assert [(result.written, result.kept) for result in render_frames(outputs, range(4))] == [(1, 0), (2, 2)]
    assert {name: (tmp_path / name).read_bytes() for name in names(tmp_path)} == whole
    assert [path.name for path in tmp_path.glob(".*")] == [".render-farm.jsonl"]


def test_an_interrupted_video_resumes_from_its_last_chunk(tmp_path, monkeypatch):
    def interrupt(done, total):
        if done == 6:
            raise KeyboardInterrupt

    monkeypatch.setattr("render_farm.farm.scheduler.local.core_count", lambda: 1)
    with pytest.raises(KeyboardInterrupt):
        render_frames(tmp_path / "a.mp4", range(10), progress=interrupt)
    assert names(tmp_path) == []
    totals = set()
    render_frames(tmp_path / "a.mp4", range(10), progress=lambda done, total: totals.add(total))
    render_frames(tmp_path / "b.mp4", range(10))
    assert totals == {6}
    assert (tmp_path / "a.mp4").read_bytes() == (tmp_path / "b.mp4").read_bytes()


@pytest.mark.parametrize(("stop", "exit_code"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_render_leaves_only_whole_files(tmp_path, stop, exit_code):
    arguments = ["--size", "64x64", "--duration", "3600", "-o", tmp_path / "a.mp4", "-o", tmp_path / "######.exr"]
    with subprocess.Popen(
        [*COMMAND, *arguments], stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while len(names(tmp_path)) < 5 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == exit_code
    assert "a.mp4" not in names(tmp_path)
    assert not any(verify(tmp_path / name).faults for name in names(tmp_path))


@pytest.mark.parametrize("name", ["a.mov", "a.exr"])
def test_a_disk_that_fills_leaves_the_old_file(tmp_path, name):
    """A limit on file size stands in for the disk. A video's segments fit under it, and the joined file does not."""
    (tmp_path / name).write_text("old")
    # Uncompressed sound and pixels, so that the sizes do not depend on what the scene shows.
    video = ["--duration", "4", "--audio", write_tone(tmp_path / "tone.wav")]
    options, limit = (video, 500_000) if name == "a.mov" else (["--at", "1", "--exr-compression", "none"], 4000)
    done = subprocess.run(
        [*COMMAND, "--size", "32x32", "--fps", "1", *options, "-y", "-o", tmp_path / name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        env=os.environ | {"MESA_SHADER_CACHE_DISABLE": "true", "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3
    assert done.stderr.splitlines()[-1] == f"error: cannot write {tmp_path / name}: File too large"
    assert (tmp_path / name).read_text() == "old"
    assert not list(tmp_path.glob(".render-farm-partial*"))
