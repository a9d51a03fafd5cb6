"""The batch: how busy it keeps the cores, its overhead, small clips, memory, a finished job, and planning.

Each figure is of a whole `render-farm batch` command, start-up included. It needs Linux, and neither Dask nor ffmpeg.
"""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from render_farm import Clip, Picture, SceneOptions, load_scene, render
from render_farm.core.host import core_count
from scripts.bench.timing import Bench, process_s, timed

_CLIP_S = 4
_SMALL = "320x180"
_COMMANDS_TIMED = 12


class Run(NamedTuple):
    wall_s: float
    cpu_s: float
    planned_s: float
    report: dict[str, Any]


def run(bench: Bench) -> None:
    for section in (_full_size, _small_clips, _many_variants, _planning):
        with tempfile.TemporaryDirectory() as folder:
            section(bench, Path(folder))


def _say(what: str, figure: str) -> None:
    print(f"{what:52} {figure}", flush=True)


def _job(folder: Path, seeds: int, size: object, duration_s: float, *outputs: str, more: str = "") -> Path:
    path = folder / "job.toml"
    path.write_text(
        f'version = 1\nscenes = ["fireworks"]\noutputs = {json.dumps(outputs or ["out/{seed}.mp4"])}\n'
        f'size = "{size}"\nduration = {duration_s}\n{more}\nmatrix.seed = {list(range(seeds))}\n'
    )
    return path


def _batch(bench: Bench, job: Path, *options: str, at_variant: Callable[[int], None] = lambda pid: None) -> Run:
    start_s, before, planned_s = time.perf_counter(), os.times(), 0.0
    command = bench.command("batch", job, "--json", "--json-progress", *options)
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        for event in map(json.loads, process.stdout):
            if event["event"] == "planned":
                planned_s = time.perf_counter() - start_s
            elif event["event"] == "variant":
                at_variant(process.pid)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    after = os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(time.perf_counter() - start_s, cpu_s, planned_s, event)


def _full_size(bench: Bench, folder: Path) -> None:
    cores = core_count()
    count = cores * 6
    done = _batch(bench, _job(folder, count, bench.size, _CLIP_S))
    workers = done.report["workers"]
    busy_s = sum(worker["busy_s"] for worker in workers) / len(workers)
    what = f"{count} HDR10 clips of {_CLIP_S} s at {bench.size}"
    _say(what, f"{count * _CLIP_S * 60 / done.wall_s:.1f} fps, {done.wall_s:.1f} s, {len(workers)} workers")
    megabytes = sum(path.stat().st_size for path in folder.glob("out/*.mp4")) / 1e6
    _say("  video made", f"{megabytes / count / _CLIP_S:.2f} MB for each 60 frames")
    _say(f"  share of {cores} cores kept busy", f"{done.cpu_s / done.wall_s / cores:.0%} (wanted: 85% on a GPU host)")
    _say("  time beyond the workers' own rendering", f"{done.wall_s / busy_s - 1:.1%} (wanted: under 10%)")
    if bench.baselines:

        def one_by_one() -> None:
            for seed in range(count):
                scene, clip = load_scene("fireworks", SceneOptions(seed=seed)), Clip(range(_CLIP_S * 60))
                render(scene, folder / f"alone/{seed}.mp4", Picture(bench.size), clip, adapter=bench.adapter)

        _say(
            "  time beyond render() in a loop", f"{done.wall_s / timed(one_by_one).wall_s - 1:.1%} (wanted: under 10%)"
        )


def _small_clips(bench: Bench, folder: Path) -> None:
    used_s: list[float] = []
    done = _batch(bench, _job(folder, 100, _SMALL, 1), at_variant=lambda pid: used_s.append(_own_cpu_s(pid)))
    _say(f"100 clips of 1 s at {_SMALL}", f"{done.wall_s:.1f} s")
    _say("  the submitter's CPU time for each chunk", f"{1000 * (used_s[90] - used_s[10]) / 80:.0f} ms")
    if bench.baselines:
        command = bench.command("render", "fireworks", "--size", _SMALL, "--duration", 1)
        each_s = statistics.mean(
            process_s([*command, "--seed", str(seed), "-o", f"{seed}.mp4"], cwd=folder)
            for seed in range(_COMMANDS_TIMED)
        )
        share = done.wall_s / (100 * each_s)
        _say(
            f"  against 100 commands ({_COMMANDS_TIMED} timed, {each_s:.2f} s each)", f"{share:.0%} (wanted: under 50%)"
        )


def _many_variants(bench: Bench, folder: Path) -> None:
    job = _job(folder, 500, _SMALL, 1, "out/{seed}.mp4", "out/{seed}/####.exr", more="fps = 6")
    held: list[int] = []
    done = _batch(bench, job, at_variant=lambda pid: held.append(_resident_bytes(pid)))
    early, late = (statistics.median(held[end - 20 : end]) / 1e6 for end in (100, 480))
    _say(f"500 variants at {_SMALL}, each a video and 6 EXRs", f"{done.wall_s:.1f} s")
    _say("  memory of all processes at variants 100 and 480", f"{early:.0f} MB, {late:.0f} MB (wanted: level)")
    again = _batch(bench, job)
    assert again.report["counts"]["kept"] == 500
    _say("  the finished job again", f"{again.wall_s:.1f} s (wanted: under 5 s)")


def _status(pid: int) -> list[int]:
    """The fields of /proc/PID/stat from the parent's number on, or zeros if the process has ended."""
    try:
        return [int(field) for field in Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1:]]
    except OSError:
        return [0] * 21


def _own_cpu_s(pid: int) -> float:
    return sum(_status(pid)[10:12]) / os.sysconf("SC_CLK_TCK")


def _resident_bytes(pid: int) -> int:
    """Of a process and its children."""
    statuses = {int(path.name): _status(int(path.name)) for path in Path("/proc").glob("[0-9]*")}
    pages = sum(status[20] for number, status in statuses.items() if pid in (number, status[0]))
    return pages * os.sysconf("SC_PAGE_SIZE")


def _planning(bench: Bench, folder: Path) -> None:
    seeds = _job(folder, 10_000, _SMALL, 1, "out/{seed}.mp4", "out/{seed}/####.exr")
    (folder / "people.csv").write_text("name\n" + "".join(f"Person {number}\n" for number in range(10_000)))
    (rows := folder / "rows.toml").write_text(
        f'version = 1\nscenes = ["launch"]\nrows = "people.csv"\noutputs = ["out/{{name}}.mp4"]\nsize = "{_SMALL}"\n'
        "duration = 1\n"
    )
    for what, job in (("seeds of fireworks", seeds), ("rows of launch", rows)):
        done = _batch(bench, job, "--dry-run", "--keep-going")
        _say(f"planning 10,000 {what}", f"{done.planned_s:.1f} s (wanted: under 10 s); --dry-run {done.wall_s:.1f} s")
