"""What runs on a worker in another process, local or Dask's.

A chunk is run in short steps, each a call from the submitter. So pieces never pile up, a hang shows within a frame, and
work stops by itself when the submitter dies.
"""

import functools
import gc
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from render_farm.core.errors import MachineError
from render_farm.core.files import checksum_of, stamp_of
from render_farm.core.host import core_count
from render_farm.farm.chunk import Chunk
from render_farm.farm.job import Job
from render_farm.farm.keys import code_digest, library_versions
from render_farm.farm.output_files import WriteOptions
from render_farm.farm.scheduler.frozen import FrozenJob
from render_farm.farm.scheduler.gathered_warnings import gathered_warnings
from render_farm.farm.scheduler.local import encoder_thread_count
from render_farm.farm.scheduler.tasks import ChunkStep, ChunkTask, TaskRunner
from render_farm.farm.scheduler.uploads import Uploader
from render_farm.farm.scheduler.vetting import wrongly_drawn
from render_farm.farm.scheduler.workers import WorkerNeeds, WorkerSlot
from render_farm.gpu.adapters import matching_adapters
from render_farm.gpu.device import open_device
from render_farm.scene.kinds import plugin_digest

ADAPTER_VARIABLE = "RENDER_FARM_ADAPTER"

_STEP_S = 1.0
_CONTENTS_BYTES = 64 << 20
# State that has not been used for this long belongs to a submitter that has died.
_ABANDONED_S = 3600


class TaskRequest(NamedTuple):
    """A task without its job, if that is the one that the worker has open."""

    job: FrozenJob | None
    frames: range
    wanted: tuple[frozenset[int], ...]
    thumbnail: int | None
    writing: WriteOptions | None


class _WorkerState:
    def __init__(self, runner: TaskRunner, uploader: Uploader) -> None:
        self.runner, self.uploader, self.used_at_s = runner, uploader, time.monotonic()
        self.contents: dict[str, bytes] = {}
        self.copies: dict[str, Path] = {}  # Of streamed files that this machine lacks.
        self.job: Job | None = None
        self.steps: Iterator[ChunkStep] = iter(())

    @functools.cached_property
    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="render-farm-")


_states: dict[str, _WorkerState] = {}
_inexact: dict[str | None, list[str]] = {}


def software(plugins: tuple[str, ...]) -> dict[str, str | None]:
    """All that the workers of one job must have in common."""
    plugged = {f"plug-in {kind}": plugin_digest(kind) for kind in plugins}
    return {"render-farm code": code_digest(), **library_versions(), **plugged}


def enter(slot: WorkerSlot, needs: WorkerNeeds, is_after_fault: bool) -> tuple[str, list[str]]:
    """Starts the slot afresh. Gives its adapter's name, and the parts of the canary that it draws wrongly."""
    for token, state in list(_states.items()):
        if token == slot.token or time.monotonic() - state.used_at_s > _ABANDONED_S:
            _states.pop(token, None)
    adapter = needs.adapter if needs.is_own_adapter else adapter_of(slot, needs.adapter)
    if not needs.is_own_adapter and (is_after_fault or adapter not in _inexact):
        _inexact[adapter] = wrongly_drawn(adapter, is_after_fault=is_after_fault)
    device, encoder_threads = open_device(adapter), encoder_thread_count(slot.peer_count, core_count())
    _states[slot.token] = _WorkerState(TaskRunner(device, encoder_threads, _STEP_S), Uploader(needs.stores))
    return device.name, _inexact.get(adapter, [])


def begin(slot: WorkerSlot, request: TaskRequest, contents: dict[str, bytes]) -> ChunkStep | set[str]:
    """The task's first step, or else the digests of the files to send with it."""
    state = _state_of(slot)
    state.contents |= contents
    if request.job:
        streamed = request.job.streamed
        for name in state.copies.keys() - streamed.keys():
            state.copies.pop(name).unlink(missing_ok=True)
        shared = {name for name, path in streamed.items() if _holds(path, stamp_of(path), name)}
        if lacking := set(request.job.digests) - state.contents.keys() - state.copies.keys() - shared:
            return lacking
        if sum(map(len, state.contents.values())) > _CONTENTS_BYTES:
            state.contents = {
                digest: state.contents[digest] for digest in request.job.digests if digest not in streamed
            }
        state.job = request.job.thaw(state.contents.__getitem__, state.copies)
    assert state.job
    task = ChunkTask(Chunk(state.job, request.frames, request.wanted), request.thumbnail, request.writing)
    state.steps = (state.uploader.uploaded(task, step) for step in state.runner.run(task))
    return advance(slot)


def receive(slot: WorkerSlot, name: str, block: bytes) -> None:
    """The next block of a streamed file. An empty one ends it."""
    state = _state_of(slot)
    with (partial := Path(state.scratch.name, f"{name}.partial")).open("ab") as file:
        file.write(block)
    if not block:
        state.copies[name] = partial.replace(partial.with_suffix(""))


@functools.lru_cache(1 << 17)
def _holds(path: Path, stamp: tuple[int, ...], name: str) -> bool:
    return bool(stamp) and os.access(path, os.R_OK) and path.is_file() and name.startswith(checksum_of(path))


def advance(slot: WorkerSlot) -> ChunkStep:
    with gathered_warnings() as warnings:
        return next(_state_of(slot).steps)._replace(warnings=tuple(warnings))


def leave(slot: WorkerSlot) -> None:
    if _states.pop(slot.token, None):
        gc.collect()  # A cluster's worker lives on, and its memory is watched.


def _state_of(slot: WorkerSlot) -> _WorkerState:
    if not (state := _states.get(slot.token)):
        raise MachineError("it was restarted in the middle of its work")
    state.used_at_s = time.monotonic()
    return state


def adapter_of(slot: WorkerSlot, wanted: str | None) -> str | None:
    """The machine's own choice beats the job's. One GPU is listed once for each backend, so only the best is used."""
    adapters = matching_adapters(wanted := os.environ.get(ADAPTER_VARIABLE) or wanted)
    kinds = [(adapter.info["backend_type"], adapter.info["adapter_type"]) for adapter in adapters]
    places = [place for place, kind in enumerate(kinds) if kind == kinds[0]]
    return wanted if len(places) == 1 else f"{wanted or ''}#{places[slot.number % len(places)]}"
