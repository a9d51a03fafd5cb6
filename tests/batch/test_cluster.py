"""A real Dask scheduler on loopback, with one worker on Vulkan and one on OpenGL."""

import contextlib
import json
import re
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from render_farm import BatchOptions, InputError, MachineError
from render_farm.cli.main import run
from render_farm.farm.scheduler import cluster
from render_farm.farm.scheduler.workers import RemoteWorker, WorkerNeeds
from render_farm.gpu.adapters import list_adapters
from tests.batch.support import COMMAND, FIREWORKS, TRAP_S, files_in, finish, hidden_in, start, write_job, write_tone

pytest.importorskip("distributed")

BACKENDS = ("Vulkan", "OpenGL")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def scheduler(harness, tmp_path_factory):
    """Its address. The workers run in a folder of their own."""
    if not set(BACKENDS) <= {adapter.info["backend_type"] for adapter in list_adapters()}:
        pytest.skip("this needs both a Vulkan and an OpenGL adapter")
    folder = tmp_path_factory.mktemp("cluster")
    with contextlib.ExitStack() as running:

        def dask(*arguments, **variables):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = running.enter_context(subprocess.Popen(command, env=harness.environment | variables, cwd=folder))
            running.callback(process.kill)
            return process

        process = dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        address = None
        while not address:
            assert process.poll() is None
            time.sleep(0.05)
            with contextlib.suppress(FileNotFoundError, ValueError):
                address = json.loads((folder / "scheduler.json").read_text())["address"]
        for backend in BACKENDS:
            options = ["--nthreads", "1", "--no-nanny", "--local-directory", folder]
            dask("worker", address, *options, RENDER_FARM_ADAPTER=backend)
        yield address
    assert {line.split()[2] for line in harness.socket_log.read_text().splitlines()} == {"127.0.0.1"}


def test_a_killed_submitter_resumes_and_damage_is_mended(tmp_path, harness, scheduler, one_process):
    job, out = write_job(tmp_path, FIREWORKS), tmp_path / "out"
    killed = start(job, harness.environment, "--scheduler", scheduler)
    harness.trap.write_text(f"{TRAP_S} {signal.SIGKILL} {killed.pid}")
    finish(killed, -signal.SIGKILL)
    assert files_in(out).items() < one_process.items()

    submitter = start(job, harness.environment, "--scheduler", scheduler)
    report = finish(submitter)
    assert 0 < sum(variant["frames_drawn"] for variant in report["variants"]) < 36
    assert {worker["adapter"].split()[-1] for worker in report["workers"] if worker["adapter"]} <= set(BACKENDS)
    assert files_in(out) == one_process and not hidden_in(out)
    sockets = {line for line in harness.socket_log.read_text().splitlines() if line.startswith(f"{submitter.pid} ")}
    assert sockets == {f"{submitter.pid} socket.connect 127.0.0.1"}

    (out / "1/05.exr").write_bytes(b"")
    (out / "3/11.exr").unlink()
    report = finish(start(job, harness.environment, "--scheduler", scheduler))
    assert [variant["frames_drawn"] for variant in report["variants"]] == [1, 0, 1]
    assert files_in(out) == one_process


def test_one_clip_on_two_workers_of_which_one_is_killed_has_the_bytes_of_a_local_render(tmp_path, harness, scheduler):
    music = write_tone(tmp_path / "music.wav")
    clip = ["render", "fireworks", "--size", "64x48", "--fps", "2", "--duration", "12", "--audio", str(music)]
    assert run([*clip, "-o", f"{tmp_path}/here/a.mp4", "-o", f"{tmp_path}/here/##.exr"]) == 0
    harness.trap.write_text(f"{TRAP_S} {signal.SIGKILL}")
    command = [*COMMAND[:-1], *clip, "-o", "far/a.mp4", "-o", "far/##.exr", "--scheduler", scheduler]
    done = subprocess.run(command, env=harness.environment, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0 and "trying again: frames 8-11" in done.stderr, done.stderr
    assert "adapter:" not in done.stderr and not re.search(r"[ ,]-\d", done.stderr)
    assert files_in(tmp_path / "far") == files_in(tmp_path / "here")


@pytest.mark.parametrize(
    ("limit", "admitted", "words"),
    [(400e6, 0, "needs a --memory-limit of about 1."), (1.4e9, 1, "with 2 threads at work")],
)
def test_work_is_sized_to_a_workers_memory_limit(monkeypatch, limit, admitted, words):
    monkeypatch.setattr(RemoteWorker, "admit", lambda worker, needs: "an adapter")
    threads = [cluster._DaskThread(SimpleNamespace(timeout_s=1), "w", number, number) for number in range(2)]
    for thread in threads:
        thread.facts = {"memory_limit": limit}
    needs = WorkerNeeds(None, {}, memory_bytes=600e6)
    assert [thread.admit(needs) for thread in threads[:admitted]] == ["an adapter"] * admitted
    with pytest.raises(MachineError, match=words):
        threads[admitted].admit(needs)


def test_a_worker_that_dask_pauses_stops_the_run_at_once_and_names_memory(tmp_path, scheduler, capsys):
    """It runs last, on the worker that is left."""
    from distributed import Client

    def pause_at_once(dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = 0.001

    with Client(scheduler, set_as_default=False) as client:
        client.run(pause_at_once)
    arguments = ["render", "fireworks", "--size", "64x48", "--duration", "600", "-o", str(tmp_path / "a.mp4")]
    assert run([*arguments, "--scheduler", scheduler]) == 3
    assert "--memory-limit" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize("address", ["", "tcp://:8786", "inproc://a/1/1", "8786"])
def test_an_address_without_a_host_never_reaches_dask(address):
    with pytest.raises(InputError, match="not an address"):
        BatchOptions(scheduler=address)


def test_without_dask_a_scheduler_is_refused_before_anything_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert run(["batch", str(write_job(tmp_path, FIREWORKS)), "--scheduler", "127.0.0.1:8786"]) == 2
    assert capsys.readouterr() == ("", "error: --scheduler needs Dask: pip install 'render-farm[cluster]'\n")
    assert not (tmp_path / "job.report").exists()
