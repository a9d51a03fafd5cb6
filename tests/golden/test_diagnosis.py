"""Each kind of change is diagnosed as itself."""

import shlex
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from render_farm.checks.golden import capture
from render_farm.checks.golden.lock import read_lock
from render_farm.cli.main import run
from render_farm.core import version
from render_farm.delivery.exr.reader import read_pixels
from render_farm.exact.hashes import digest
from render_farm.gpu import kernel
from render_farm.gpu.device import open_device
from render_farm.layers.fireworks.classic import particles, system
from render_farm.layers.fireworks.classic.kinds import Kind


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def change_shader(monkeypatch):
    read = kernel._read_shader

    def changed(shader):
        name, text = read(shader)
        return name, text.replace("t4 * 0.75", "t4 * 0.76")

    monkeypatch.setattr(kernel, "_read_shader", changed)
    monkeypatch.setattr(open_device(), "_shared", {})  # So that its kernels are compiled again.


def test_an_unchanged_scene_passes_whatever_its_comments(project, checked):
    edit("show.toml", "seed = 1", "# A note.\nseed   =   1")
    assert checked()[0] == 0


def test_a_changed_seed(project, checked):
    edit("show.toml", "seed = 1", "seed = 2")
    code, case = checked()
    assert (code, case["moved"], case["frame"]) == (1, "scene", 15)
    assert "seed went from 1 to 2" in case["message"]


def test_one_percent_more_exposure(project, checked):
    edit("show.toml", "cues", "exposure = 2.222\ncues")
    assert [checked()[1][key] for key in ("moved", "frame", "range")] == ["scene", 15, "hdr"]


def test_a_change_that_the_chosen_frames_miss(project, checked):
    edit("show.toml", "cues = [", "cues = [{ burst = 50 }, ")
    assert [checked()[1][key] for key in ("moved", "frame")] == ["scene", None]


def test_a_changed_asset(project, checked):
    edit("logo.svg", "L4 8", "L2 8")
    _, case = checked()
    assert (case["moved"], case["frame"]) == ("asset", 75)
    assert "logo.svg" in case["message"]


@pytest.mark.parametrize("options", [(), ("--state-only", "--adapter", "none at all")])
def test_a_changed_physics_constant(project, checked, monkeypatch, options):
    monkeypatch.setattr(particles, "GRAVITY", 3.601)
    assert checked(*options)[1]["moved"] == "simulation"


def test_a_single_missing_particle(project, checked, monkeypatch):
    build = system.build_particles

    def build_without_a_spark(shell, world):
        built = build(shell, world)
        lost = np.flatnonzero(built.kind == Kind.SPARK)[: shell.order.cue is not None]
        return built.take(np.delete(np.arange(len(built)), lost))

    monkeypatch.setattr(system, "build_particles", build_without_a_spark)
    assert [checked()[1][key] for key in ("moved", "frame")] == ["simulation", 75]


def test_a_changed_shader_constant(project, checked, monkeypatch):
    change_shader(monkeypatch)
    assert checked()[1]["moved"] == "pixels"
    assert checked("--state-only")[0] == 0


def test_a_changed_output_conversion(project, checked, monkeypatch):
    monkeypatch.setitem(capture._SIGNALS, "hdr", replace(capture.HDR10, white_nits=204))
    assert checked()[1]["moved"] == "planes"


def test_a_new_release_fails_only_where_it_changes_pictures(project, checked, monkeypatch):
    monkeypatch.setattr(version, "PICTURE_VERSION", version.PICTURE_VERSION + 1)
    assert checked()[0] == 0
    change_shader(monkeypatch)
    assert checked()[1]["moved"] == "release"


def test_the_printed_command_renders_the_frame_that_differs(project, checked, monkeypatch):
    recorded = read_lock(Path("ci/g.lock"))[0].frames[15].ranges["hdr"].pixels
    with monkeypatch.context() as patch:
        change_shader(patch)
        command = shlex.split(checked()[1]["command"])
    assert run(command[1:]) == 0
    assert digest([read_pixels(Path(command[-1]))]) == recorded


def test_whatever_is_missing_fails(project, checked):
    assert run(["golden", "check", "other.lock"]) == 2
    assert run(["golden", "check", "ci/g.lock", "--adapter", "abacus"]) == 3
    Path("show.toml").unlink()
    code, case = checked("--junit", "junit.xml")
    assert (code, case["moved"]) == (1, "error")
    assert "show.toml" in ElementTree.parse("junit.xml").find(".//testcase/error").get("message")


def test_recording_alone_accepts_and_says_what_changed(project, checked, capsys):
    before = set(Path("ci/g.lock.frames").iterdir())
    edit("logo.svg", "L4 8", "L2 8")
    assert checked("--junit", "junit.xml")[0] == 1
    assert ElementTree.parse("junit.xml").find(".//testsuite[@failures='1']/testcase/failure").get("type") == "asset"
    assert run(["golden", "record", "ci/g.lock"]) == 0
    assert "an asset changed: logo.svg" in capsys.readouterr().out
    assert checked()[0] == 0
    after = set(Path("ci/g.lock.frames").iterdir())
    assert len(after) == len(before) == 8
    assert len(after - before) == 4


def test_the_command_to_accept_works_for_a_lock_with_spaces_in_its_path(project, capsys):
    (project / "ci").rename(project / "my ci")
    (project / "show.toml").write_text((project / "show.toml").read_text().replace("seed = 1", "seed = 2"))
    assert run(["golden", "check", "my ci/g.lock", "--state-only"]) == 1
    assert run(shlex.split(capsys.readouterr().out.partition("to accept the changes: render-farm")[2])) == 0
    assert run(["golden", "check", "my ci/g.lock", "--state-only"]) == 0
