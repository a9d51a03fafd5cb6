"""What runs on a worker, local or Dask's. It reads and writes no file of the job.

A chunk is run in short steps, each a call from the submitter. So pieces never pile up, a hang shows within a frame, and
work stops by itself when the submitter dies.
"""

import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from render_farm.core.errors import MachineError
from render_farm.core.version import VERSION
from render_farm.farm.batch.frozen import FrozenJob
from render_farm.farm.batch.gathered_warnings import gathered_warnings
from render_farm.farm.batch.thumbnail import thumbnail_of
from render_farm.farm.chunk import Chunk, ChunkRenderer, Drawn, Piece
from render_farm.farm.job import Job
from render_farm.farm.keys import code_digest, library_versions
from render_farm.gpu.adapters import matching_adapters
from render_farm.gpu.device import open_device
from render_farm.pipeline.canary import canary_hash
from render_farm.scene.kinds import plugin_digest

ADAPTER_VARIABLE = "RENDER_FARM_ADAPTER"

_STEP_S, _STEP_BYTES = 1.0, 32 << 20
_CONTENTS_BYTES = 64 << 20
# A desk that has not been used for this long belongs to a submitter that has died.
_ABANDONED_S = 3600


class Seat(NamedTuple):
    """Sent with each call. `token` names the worker's desk in this run, and `number` picks its GPU."""

    token: str
    number: int
    adapter: str | None
    encoder_threads: int


class Credentials(NamedTuple):
    adapter: str
    canary: str


class Task(NamedTuple):
    """A chunk of a frozen job. `thumbnail` is the frame to make a small picture of, if any."""

    job: FrozenJob
    frames: range
    wanted: tuple[frozenset[int], ...]
    thumbnail: int | None = None

    @property
    def frame_count(self) -> int:
        return len(frozenset().union(*self.wanted))


class Step(NamedTuple):
    """What a worker has made since it last answered."""

    pieces: list[Piece]
    frame_count: int
    thumbnail: bytes | None
    warnings: list[str]
    seconds: float
    is_last: bool


def release() -> tuple[str, str]:
    """A worker of any version must be able to answer this, so its name and signature cannot change."""
    return VERSION, code_digest()


def libraries() -> dict[str, str]:
    return library_versions()


def present(seat: Seat) -> Credentials:
    """Clears the seat's desk, and draws the canary on its adapter."""
    for token, desk in list(_desks.items()):
        if token == seat.token or time.monotonic() - desk.used_at_s > _ABANDONED_S:
            _desks.pop(token, None)
    adapter = _adapter_of(seat)
    return Credentials(open_device(adapter).name, canary_hash(adapter))


def begin(seat: Seat, task: Task, contents: dict[str, bytes]) -> Step | set[str]:
    """The task's first step, or else the digests of the files to send with it."""
    if seat.token not in _desks:
        _desks[seat.token] = _Desk(seat)
    return _desks[seat.token].begin(task, contents)


def advance(seat: Seat) -> Step:
    if seat.token not in _desks:
        raise MachineError("it was restarted in the middle of a chunk")
    return _desks[seat.token].step(time.monotonic())


def leave(seat: Seat) -> None:
    _desks.pop(seat.token, None)


def _adapter_of(seat: Seat) -> str | None:
    """The machine's own choice beats the job's. One GPU is listed once for each backend, so only the best is used."""
    wanted = os.environ.get(ADAPTER_VARIABLE) or seat.adapter
    adapters = matching_adapters(wanted)
    kinds = [(adapter.info["backend_type"], adapter.info["adapter_type"]) for adapter in adapters]
    peers = kinds.count(kinds[0])
    if peers == 1:
        return wanted
    places = [place for place, kind in enumerate(kinds) if kind == kinds[0]]
    return f"{wanted or ''}#{places[seat.number % peers]}"


class _Desk:
    """What a worker keeps between calls: the chunk under way, and its job's simulation, so the next needs no seek."""

    def __init__(self, seat: Seat) -> None:
        self.used_at_s = time.monotonic()
        self._device, self._encoder_threads = open_device(_adapter_of(seat)), seat.encoder_threads
        self._contents: dict[str, bytes] = {}
        self._open: tuple[FrozenJob, Job, ChunkRenderer] | None = None
        self._steps: Iterator[Piece | Drawn] = iter(())
        self._thumbnail: int | None = None

    def begin(self, task: Task, contents: dict[str, bytes]) -> Step | set[str]:
        started_s = time.monotonic()
        self._contents |= contents
        if lacking := set(task.job.digests) - self._contents.keys():
            return lacking
        if sum(map(len, self._contents.values())) > _CONTENTS_BYTES:
            self._contents = {digest: self._contents[digest] for digest in task.job.digests}
        if self._open is None or self._open[0] != task.job:
            self._open, self._steps = None, iter(())  # Frees the last job's buffers first.
            job = task.job.thaw(self._contents.__getitem__)
            for kind, code in job.footage.plugin_digests.items():
                if plugin_digest(kind) != code:
                    raise MachineError(f"its plug-in for {kind!r} layers is not the same as the submitter's")
            self._open = task.job, job, ChunkRenderer(job, self._device, self._encoder_threads)
        _, job, studio = self._open
        self._steps, self._thumbnail = studio.steps(Chunk(job, task.frames, task.wanted)), task.thumbnail
        return self.step(started_s)

    def step(self, started_s: float) -> Step:
        self.used_at_s = started_s
        pieces: list[Piece] = []
        frame_count, thumbnail, is_last = 0, None, True
        with gathered_warnings() as warnings:
            for made in self._steps:
                if isinstance(made, Piece):
                    pieces.append(made)
                    continue
                frame_count += 1
                if made.number == self._thumbnail:
                    thumbnail = thumbnail_of(made, self._device)
                if time.monotonic() - started_s > _STEP_S or sum(len(piece.data) for piece in pieces) > _STEP_BYTES:
                    is_last = False
                    break
        return Step(pieces, frame_count, thumbnail, warnings, time.monotonic() - started_s, is_last)


_desks: dict[str, _Desk] = {}
