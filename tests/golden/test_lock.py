import re
import shutil
from pathlib import Path

import pytest

from render_farm.checks.golden import record
from render_farm.checks.golden.lock import read_lock
from render_farm.cli.main import run
from render_farm.core.errors import InputError, MachineError

LOCK = Path("ci/g.lock")


def line_named_for(data):
    LOCK.write_bytes(data)
    with pytest.raises(InputError) as caught:
        read_lock(LOCK)
    return int(re.search(r"g\.lock, line (\d+): ", str(caught.value))[1])


def test_a_lock_cut_anywhere_names_its_last_line(project):
    data = LOCK.read_bytes()
    for length in range(0, len(data) - 1, 7):
        assert line_named_for(data[:length]) == data[:length].rstrip().count(b"\n") + 1


def test_a_mangled_line_is_named(project):
    lines = LOCK.read_text().splitlines()
    for index in range(2, len(lines) - 2):
        line = lines[index]
        edited = line[:-8] + ("0" if line[-8] != "0" else "1") + line[-7:]
        for replacement in [edited], ["<<<<<<< HEAD", line]:
            assert line_named_for("\n".join(lines[:index] + replacement + lines[index + 1 :]).encode()) == index + 1
        assert line_named_for("\n".join(lines[:index] + lines[index + 1 :]).encode()) >= index + 1


@pytest.mark.parametrize("ending", [b" \r\n", b"\r"])
def test_a_lock_saved_on_another_system_reads_the_same(project, ending):
    cases = read_lock(LOCK)
    LOCK.write_bytes(b"\xef\xbb\xbf" + LOCK.read_bytes().replace(b"\n", ending))
    assert read_lock(LOCK) == cases


def test_the_order_of_recording_does_not_show(project):
    for lock, seeds in ("a.lock", "12"), ("b.lock", "21"):
        for seed in seeds:
            assert run(["golden", "record", lock, "fireworks", "--at", "1", "--seed", seed]) == 0
    assert Path("a.lock").read_text() == Path("b.lock").read_text()
    assert len(read_lock(Path("a.lock"))) == 2


def test_a_project_can_move_with_the_files_that_set_names(project, checked, monkeypatch, tmp_path_factory):
    Path("brand").mkdir()
    shutil.copy("logo.svg", "brand/mine.svg")
    assert (
        run(["golden", "record", "ci/set.lock", "show.toml", "--at", "1.5", "--set", "vars.logo=brand/mine.svg"]) == 0
    )
    moved = shutil.move(project, tmp_path_factory.mktemp("elsewhere") / "clone")
    monkeypatch.chdir(moved.parent)
    assert checked(lock="clone/ci/set.lock")[0] == 0


@pytest.mark.parametrize("failure", [MachineError("the device was lost"), KeyboardInterrupt()])
def test_a_recording_that_fails_midway_leaves_the_lock_and_its_frames(project, monkeypatch, failure):
    before = {path: path.read_bytes() for path in Path("ci").rglob("*") if path.is_file()}
    capture, calls = record.capture, []

    def fail_second(*arguments):
        if calls:
            raise failure
        calls.append(arguments)
        return capture(*arguments)

    monkeypatch.setattr(record, "capture", fail_second)
    assert run(["golden", "record", str(LOCK), "show.toml", "fireworks", "--at", "1"]) != 0
    assert {path: path.read_bytes() for path in before} == before


def test_a_scene_named_in_place_of_the_lock_is_not_overwritten(project, capsys):
    text = Path("show.toml").read_text()
    assert run(["golden", "record", "show.toml", "fireworks"]) == 2
    assert "not a golden lock" in capsys.readouterr().err
    assert Path("show.toml").read_text() == text


def test_recording_only_empty_frames_warns(project, capsys):
    assert run(["golden", "record", "empty.lock", "fireworks", "--set", "ambient=false", "--count", "2"]) == 0
    assert "every recorded frame is empty" in capsys.readouterr().err
