"""Several people, runs and releases share one lock, and nobody's files are lost."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from render_farm.checks.golden.lock import read_lock, write_lock
from render_farm.cli.main import run
from render_farm.core import version

LOCK = Path("ci/g.lock")
SMALL = "--size", "64x36", "--at", "1.4"


def record(*words, lock=LOCK):
    assert run(["golden", "record", str(lock), *words]) == 0


def reseed(path, seed):
    Path(path).write_text(Path("show.toml").read_text().replace("seed = 1", f"seed = {seed}"))


def test_recordings_at_once_lose_no_case_and_no_reference(project, checked):
    command = [sys.executable, "-m", "render_farm", "golden", "record", str(LOCK), "show.toml", *SMALL, "--seed"]
    runs = [subprocess.Popen([*command, seed]) for seed in "234"]
    assert [each.wait() for each in runs] == [0, 0, 0]
    cases = read_lock(LOCK)
    assert sorted(case.seed for case in cases) == [1, 2, 3, 4]
    named = {hashes.pixels for case in cases for frame in case.frames.values() for hashes in frame.ranges.values()}
    assert {path.stem for path in Path("ci/g.lock.frames").iterdir()} == named


def test_recording_through_a_link_keeps_the_link_and_the_mode(project):
    LOCK.chmod(0o640)
    (link := Path("ci/link.lock")).symlink_to("g.lock")
    record("fireworks", *SMALL, lock=link)
    assert link.is_symlink()
    assert (len(read_lock(LOCK)), LOCK.stat().st_mode & 0o777) == (2, 0o640)


@pytest.mark.parametrize(("option", "name"), [("--junit", "pom.xml"), ("--report", "index.html")])
def test_a_report_replaces_only_an_unedited_report(project, option, name):
    reseed("show.toml", 2)
    command = ["golden", "check", str(LOCK), "--state-only", option, name]
    assert run(command) == run(command) == 1
    for mine in Path(name).read_text().replace("seed", "SEED"), '<testsuites><testsuite name="pytest"/></testsuites>':
        Path(name).write_text(mine)
        assert run(command) == 2
        assert Path(name).read_text() == mine


def test_a_users_page_at_the_default_name_stays_and_the_check_still_fails(project, checked):
    reseed("show.toml", 2)
    Path("ci/g.lock.html").write_text("mine")
    assert checked()[0] == 1
    assert Path("ci/g.lock.html").read_text() == "mine"


def test_only_our_references_are_replaced_or_deleted(project, capsys):
    first, second, *_ = sorted(Path("ci/g.lock.frames").iterdir())
    whole = first.read_bytes()
    first.write_bytes(whole[:-40])
    record()
    assert first.read_bytes() == whole
    shutil.copy(second, first)
    assert run(["golden", "record", str(LOCK)]) == 2
    reseed("show.toml", 2)
    record()
    assert (first.exists(), second.exists()) == (True, False)
    assert "so it stays" in capsys.readouterr().err


def test_a_scene_that_is_not_in_the_lock_fails(project, capsys):
    reseed("new.toml", 2)
    check = ["golden", "check", str(LOCK), "--state-only", "--json", "./show.toml"]
    assert run(check) == 0
    capsys.readouterr()
    assert run([*check, "new.toml", "fireworks"]) == 1
    cases = json.loads(capsys.readouterr().out)["cases"]
    assert [case.get("moved") for case in cases] == [None, "unrecorded", "unrecorded"]
    assert run([*check, "scenes/*.toml"]) == 2


def test_pruning_drops_only_the_cases_whose_scene_has_gone(project, capsys):
    reseed("old.toml", 2)
    record("old.toml", *SMALL)
    Path("old.toml").unlink()
    assert run(["golden", "record", str(LOCK)]) == 2
    assert "--prune" in capsys.readouterr().err
    record("--prune")
    assert [case.subject.scene for case in read_lock(LOCK)] == ["../show.toml"]
    assert len(list(Path("ci/g.lock.frames").iterdir())) == 8


@pytest.mark.parametrize("style", [[], ["--diff3"]])
def test_a_merge_conflict_is_named_and_recording_resolves_it(project, checked, capsys, style):
    reseed("both.toml", 2)
    record("both.toml", *SMALL)
    for side, seed in ("ours", 3), ("theirs", 4):
        shutil.copy(LOCK, lock := Path(f"ci/{side}.lock"))
        reseed("both.toml", seed)
        reseed(f"only-{side}.toml", seed + 2)
        record("both.toml", f"only-{side}.toml", *SMALL, lock=lock)
    merge = ["git", "merge-file", "-p", *style, "ci/ours.lock", str(LOCK), "ci/theirs.lock"]
    LOCK.write_bytes(subprocess.run(merge, capture_output=True).stdout)
    assert run(["golden", "check", str(LOCK)]) == 2
    assert "merge conflict" in capsys.readouterr().err
    record("fireworks", *SMALL)
    assert "merged    ../both.toml" in capsys.readouterr().out
    assert sorted(case.seed for case in read_lock(LOCK) if case.subject.scene != "fireworks") == [1, 4, 5, 6]
    assert checked()[0] == 0


@pytest.mark.parametrize("scene", ["launch", "outer.toml"])
def test_a_preset_that_a_release_edited_is_the_releases_change(project, checked, scene):
    Path("outer.toml").write_text('version = 1\n[[layers]]\nkind = "scene"\nfile = "launch"\n')
    record(scene, *SMALL, lock="p.lock")
    (case,) = read_lock(lock := Path("p.lock"))
    assets = {name: content if "font:" in name else "0" * 32 for name, content in case.assets.items()}
    case = replace(case, picture_version=version.PICTURE_VERSION - 1, scene_digest="0" * 32, assets=assets)
    write_lock(lock, [case])
    assert checked("--state-only", lock="p.lock")[0] == 0
    write_lock(lock, [replace(case, frames={n: frame._replace(state="0") for n, frame in case.frames.items()})])
    assert checked("--state-only", lock="p.lock")[1]["moved"] == "release"
