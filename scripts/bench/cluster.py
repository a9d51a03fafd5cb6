"""One clip on Dask workers of this machine against a local render, and what a chunk and a megabyte cost the cluster.

Everything listens on 127.0.0.1 alone. Each figure is of a whole `render-farm render` command.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from render_farm.core.host import core_count
from scripts.bench.timing import Bench

_MOST_WORKERS = 8
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cost(NamedTuple):
    wall_s: float
    submitter_s: float
    scheduler_s: float
    megabytes: float


def run(bench: Bench) -> None:
    workers = min(_MOST_WORKERS, core_count())
    with tempfile.TemporaryDirectory() as name, _cluster(Path(name), workers) as (address, scheduler):

        def cost(output: str, size: object, frames: int, *, is_local: bool = False) -> Cost:
            folder = Path(tempfile.mkdtemp(dir=name))
            where = [] if is_local else ["--scheduler", address]
            command = bench.command("render", "fireworks", "--size", size, "--frames", f"0-{frames - 1}", *where)
            before = time.perf_counter(), sum(os.times()[2:4]), sum(scheduler.cpu_times()[:2])
            subprocess.run([*command, "-o", folder / output], check=True, capture_output=True)
            after = time.perf_counter(), sum(os.times()[2:4]), sum(scheduler.cpu_times()[:2])
            megabytes = sum(path.stat().st_size for path in folder.glob("[!.]*")) / 1e6
            return Cost(*(end - start for start, end in zip(before, after, strict=True)), megabytes)

        first = cost("a.mp4", "64x64", 60 * workers)
        _say("a tiny clip, as the workers' first job", f"{first.wall_s:.1f} s")
        frames = 60 * workers * max(1, round(bench.seconds * 0.3))
        local, spread = (cost("a.mp4", bench.size, frames, is_local=is_local) for is_local in (True, False))
        _say(f"{frames} frames of HDR10, locally", f"{local.wall_s:.1f} s")
        ratio = spread.wall_s / local.wall_s
        _say(f"  on {workers} Dask workers", f"{spread.wall_s:.1f} s, {ratio:.2f}x (wanted: at most 1.15x)")
        _say("  video in each chunk", f"{spread.megabytes * 60 / frames:.2f} MB")

        few, many = (cost("a.mp4", "64x64", 60 * chunks) for chunks in (workers, 11 * workers))
        _say_extra("each further chunk of video", few, many, 10 * workers)
        few, many = (cost("####.exr", bench.size, 10 * chunks) for chunks in (workers, 8 * workers))
        _say_extra("each further megabyte of EXR", few, many, many.megabytes - few.megabytes)
        _say("  in each frame", f"{many.megabytes / (80 * workers):.2f} MB")


def _say(what: str, figure: str) -> None:
    print(f"{what:44} {figure}", flush=True)


def _say_extra(what: str, few: Cost, many: Cost, count: float) -> None:
    submitter_ms = 1000 * (many.submitter_s - few.submitter_s) / count
    scheduler_ms = 1000 * (many.scheduler_s - few.scheduler_s) / count
    _say(what, f"{submitter_ms:.1f} CPU ms of the submitter, {scheduler_ms:.1f} of the scheduler")


@contextlib.contextmanager
def _cluster(folder: Path, workers: int) -> Iterator[tuple[str, psutil.Process]]:
    from distributed import Client

    with contextlib.ExitStack() as running:

        def dask(*arguments: object) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *_LOOPBACK]
            process = running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            running.callback(process.kill)
            return process

        scheduler, address = dask("scheduler", "--port", 0, "--scheduler-file", folder / "scheduler.json"), None
        while not address:
            if scheduler.poll() is not None:
                raise RuntimeError("Dask's scheduler did not start")
            time.sleep(0.1)
            with contextlib.suppress(FileNotFoundError, ValueError):
                address = json.loads((folder / "scheduler.json").read_text())["address"]
        limit = psutil.virtual_memory().total // workers
        for _ in range(workers):
            dask("worker", address, "--nthreads", 1, "--no-nanny", "--memory-limit", limit, "--local-directory", folder)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, psutil.Process(scheduler.pid)
