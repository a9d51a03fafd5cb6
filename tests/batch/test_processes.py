"""The command with real worker processes, harmed in the ways that a night can bring."""

import json
import signal
import threading

import pytest

from render_farm import load_scene, render
from render_farm.core.clip import Clip
from render_farm.core.picture import Picture, Size
from tests.batch.support import FIREWORKS, TRAP_S, files_in, finish, hidden_in, start, write_job
from tests.core.test_lost_device import MOMENTS, run_losing


def test_a_worker_that_hangs_is_replaced(tmp_path, harness, one_process):
    harness.trap.write_text(f"{TRAP_S} {signal.SIGSTOP}")
    report = finish(start(write_job(tmp_path, FIREWORKS), harness.environment, "--workers", "1", "--timeout", "10"))
    assert report["variants"][0]["retries"] == ["frames 8-11 on local-1: it did not answer in 10 s"]
    assert files_in(tmp_path / "out") == one_process
    assert harness.socket_log.read_text() == ""


def test_an_interrupt_leaves_a_report_and_two_runs_share_the_rest(tmp_path, harness, one_process):
    job = write_job(tmp_path, FIREWORKS)
    first = start(job, harness.environment, "--workers", "1")
    harness.trap.write_text(f"{TRAP_S} {signal.SIGTERM} {first.pid}")
    finish(first, 130)
    report = json.loads((tmp_path / "job.report/report.json").read_text())
    assert report["stopped_by"] == "interrupted" and report["counts"]["pending"]
    assert files_in(tmp_path / "out").items() < one_process.items()

    both = [start(job, harness.environment, "--workers", "1") for _ in range(2)]
    variants = [variant for process in both for variant in finish(process)["variants"]]
    assert sum(variant["status"] == "rendered" for variant in variants) == report["counts"]["pending"]
    assert files_in(tmp_path / "out") == one_process and not hidden_in(tmp_path / "out")


def test_a_second_render_waits_for_the_first_and_keeps_its_files(tmp_path):
    results = []

    def render_once(progress=None):
        scene, outputs = load_scene("fireworks"), [tmp_path / "a.mp4", tmp_path / "##.exr"]
        results.append(render(scene, outputs, Picture(Size(32, 32)), Clip(range(4)), progress=progress))

    second = threading.Thread(target=render_once)
    render_once(lambda done, total: done == 1 and (second.start(), second.join(0.2)))
    second.join()
    assert sorted([result.written for result in run] for run in results) == [[0, 0], [1, 4]]
    assert not hidden_in(tmp_path)


def test_a_name_that_the_locale_cannot_write_is_refused_before_any_drawing(tmp_path, harness):
    ascii_only = harness.environment | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    process = start(write_job(tmp_path, FIREWORKS.replace("out/", "fête/")), ascii_only)
    output, errors = process.communicate(timeout=120)
    assert process.returncode != 0 and "use a UTF-8 locale" in errors, errors
    assert not any(variant["frames_drawn"] for variant in json.loads(output)["variants"])


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_render_goes_on_after_its_device_is_lost(tmp_path, one_process, moment):
    clip = ["fireworks", "--seed", "1", "--size", "64x48", "--fps", "2", "--duration", "6"]
    done = run_losing("6", "render", *clip, "-o", "1.mp4", "-o", "1/##.exr", moment=moment, cwd=tmp_path)
    assert done.returncode == 0 and "was lost: opening it again" in done.stderr, done.stderr
    assert files_in(tmp_path) == {name: data for name, data in one_process.items() if name.startswith("1")}
