"""What is asked of a worker, what it gives back, and who receives that."""

import time
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from render_farm.farm.chunk import Chunk, ChunkRenderer, Piece
from render_farm.farm.job import Job
from render_farm.farm.output_files import WriteOptions
from render_farm.farm.scheduler.thumbnail import thumbnail_of
from render_farm.farm.store import StoredPiece
from render_farm.gpu.device import Device

_STEP_BYTES = 32 << 20


class ChunkTask(NamedTuple):
    """`thumbnail` is a frame to make a small picture of. With `writing`, a worker may store its own pieces."""

    chunk: Chunk
    thumbnail: int | None = None
    writing: WriteOptions | None = None


class ChunkStep(NamedTuple):
    """What a worker has made since it last answered. `warnings` are those that another process logged."""

    pieces: list[Piece]
    frame_count: int
    thumbnail: bytes | None
    seconds: float
    is_last: bool
    warnings: tuple[str, ...] = ()
    stored: tuple[StoredPiece, ...] = ()

    @property
    def all_pieces(self) -> list[Piece | StoredPiece]:
        return [*self.pieces, *self.stored]


class Submission(Protocol):
    """Some chunks of one job, and where their pieces go. Its methods are called from many threads."""

    has_failed: bool = False

    def open(self) -> int:
        """Gives the number of its tasks. Raises BusyError if it has to wait for another run."""

    def task(self, index: int) -> ChunkTask: ...

    def receive(self, task: ChunkTask, step: ChunkStep, worker: str) -> None: ...

    def note_retry(self, problem: str, frames_lost: int) -> None: ...

    def fail(self, error: Exception) -> None:
        """It may raise, which ends the run."""

    def close(self) -> None:
        """Called once none of its tasks is left or under way."""
        return


class TaskRunner:
    """Runs one worker's tasks in steps of about `step_s`. It keeps a job's simulation, so its next needs no seek."""

    def __init__(self, device: Device, encoder_threads: int, step_s: float) -> None:
        self._device, self._encoder_threads, self._step_s = device, encoder_threads, step_s
        self._open: tuple[Job, ChunkRenderer] | None = None

    def run(self, task: ChunkTask) -> Iterator[ChunkStep]:
        started_s, job = time.monotonic(), task.chunk.job
        if self._open is None or self._open[0] is not job:
            self._open = None  # Frees the last job's buffers first.
            self._open = job, ChunkRenderer(job, self._device, self._encoder_threads)
        pieces: list[Piece] = []
        frame_count, thumbnail = 0, None
        for made in self._open[1].steps(task.chunk):
            if isinstance(made, Piece):
                pieces.append(made)
                continue
            frame_count += 1
            if made.number == task.thumbnail:
                thumbnail = thumbnail_of(made, self._device)
            if (spent_s := time.monotonic() - started_s) >= self._step_s or _size(pieces) > _STEP_BYTES:
                yield ChunkStep(pieces, frame_count, thumbnail, spent_s, is_last=False)
                pieces, frame_count, thumbnail, started_s = [], 0, None, time.monotonic()
        yield ChunkStep(pieces, frame_count, thumbnail, time.monotonic() - started_s, is_last=True)


def _size(pieces: list[Piece]) -> int:
    return sum(len(piece.data) for piece in pieces)
