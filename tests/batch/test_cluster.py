"""A real Dask scheduler on loopback, with one worker on Vulkan and one on OpenGL."""

import contextlib
import json
import signal
import subprocess
import sys
import time

import pytest

from render_farm import BatchOptions, InputError
from render_farm.cli.main import run
from render_farm.gpu.adapters import list_adapters
from tests.batch.support import FIREWORKS, TRAP_S, files_in, finish, hidden_in, start, write_job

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
    assert 0 < sum(variant["frames_drawn"] for variant in finish(submitter)["variants"]) < 36
    assert files_in(out) == one_process and not hidden_in(out)
    sockets = {line for line in harness.socket_log.read_text().splitlines() if line.startswith(f"{submitter.pid} ")}
    assert sockets == {f"{submitter.pid} socket.connect 127.0.0.1"}

    (out / "1/05.exr").write_bytes(b"")
    (out / "3/11.exr").unlink()
    report = finish(start(job, harness.environment, "--scheduler", scheduler))
    assert [variant["frames_drawn"] for variant in report["variants"]] == [1, 0, 1]
    assert files_in(out) == one_process


def test_a_killed_workers_chunk_goes_to_the_other_adapter(tmp_path, harness, scheduler, one_process):
    harness.trap.write_text(f"{TRAP_S} {signal.SIGKILL}")
    report = finish(start(write_job(tmp_path, FIREWORKS), harness.environment, "--scheduler", scheduler))
    assert files_in(tmp_path / "out") == one_process
    (retried,) = (variant for variant in report["variants"] if variant["retries"])
    assert "frames 8-11" in retried["retries"][0] and len(retried["workers"]) == 2
    assert {worker["adapter"].split()[-1] for worker in report["workers"] if worker["chunks"]} == set(BACKENDS)


@pytest.mark.parametrize("address", ["", "tcp://:8786", "inproc://a/1/1", "8786"])
def test_an_address_without_a_host_never_reaches_dask(address):
    with pytest.raises(InputError, match="not an address"):
        BatchOptions(scheduler=address)


def test_without_dask_a_scheduler_is_refused_before_anything_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert run(["batch", str(write_job(tmp_path, FIREWORKS)), "--scheduler", "127.0.0.1:8786"]) == 2
    assert capsys.readouterr() == ("", "error: --scheduler needs Dask: pip install 'render-farm[cluster]'\n")
    assert not (tmp_path / "job.report").exists()
