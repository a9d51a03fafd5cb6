"""A clip's hashes, from several processes where one would leave the GPU idle."""

from __future__ import annotations

import contextlib
import itertools
import logging
import math
import statistics
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from render_farm.core.clip import Clip
from render_farm.core.picture import Picture
from render_farm.farm import spreading
from render_farm.farm.scheduler.gathered_warnings import gathered_warnings
from render_farm.gpu.device import open_device
from render_farm.pipeline import sampling
from render_farm.pipeline.sampling import FrameHashes
from render_farm.scene.model import Scene

_FRAMES_TIMED = 6
_BLOCK_FRAMES, _MOST_BLOCKS = 8, 4096
_CANVAS_BYTES_PER_PIXEL = 48  # The frames that a process has in flight.
_LEAST_HOST_SHARE = 0.3  # Of a frame's time. Below it the GPU is the limit.


def hashes(
    scene: Scene, picture: Picture | None = None, clip: Clip | None = None, *, adapter: str | None = None
) -> Iterator[FrameHashes]:
    """The hashes of `frames`, in order, without the cost of copying each one."""
    clip = clip or Clip.select(scene.duration_s)
    here, asked = _Hasher(scene, picture or Picture(), clip, adapter), spreading.asked_count()
    left, count = clip.frames, asked or 0
    costs: deque[tuple[float, float]] = deque(maxlen=_FRAMES_TIMED)
    while left and not count:
        started_s = time.perf_counter(), time.thread_time()
        (hashed,), left = here.hashes(left[:1]), left[1:]
        costs.append((time.perf_counter() - started_s[0], time.thread_time() - started_s[1]))
        yield hashed
        if asked is None and len(costs) == _FRAMES_TIMED:
            count = _helper_count(here, len(left), *map(statistics.median, zip(*costs, strict=True)))
    if left:
        with contextlib.closing(_spread(here, left, count)) as spread:
            for hashed in spread:
                left = left[1:]
                yield hashed
    # What a helper failed at is drawn here, so that any error is this process's own, and comes at its frame.
    if left:
        yield from sampling.hashes(scene, picture, replace(clip, frames=left), adapter=adapter)


def _helper_count(here: _Hasher, frame_count: int, frame_s: float, host_s: float) -> int:
    left_s = frame_count * frame_s
    if left_s < 2 * spreading.START_S or host_s < _LEAST_HOST_SHARE * frame_s:
        return 0
    room = spreading.room_for(open_device(here.adapter), math.prod(here.picture.size) * _CANVAS_BYTES_PER_PIXEL)
    return max(0, min(room, math.ceil(left_s - spreading.START_S)))


@dataclass
class _Hasher:
    """Goes on from where it was if it can, since a seek costs more than a frame."""

    scene: Scene
    picture: Picture
    clip: Clip
    adapter: str | None
    _next: tuple[int, Iterator[FrameHashes]] | None = None

    def hashes(self, frames: range) -> list[FrameHashes]:
        if self._next and self._next[0] == frames.start:
            stream = self._next[1]
        else:
            self._next, rest = None, replace(self.clip, frames=range(frames.start, self.clip.frames.stop))
            stream = sampling.hashes(self.scene, self.picture, rest, adapter=self.adapter)
        self._next = frames.stop, stream
        return list(itertools.islice(stream, len(frames)))


class _Blocks:
    """Runs of frames, as the backlog takes them, and the answer for each."""

    has_failed = False

    def __init__(self, frames: range) -> None:
        length = max(_BLOCK_FRAMES, math.ceil(len(frames) / _MOST_BLOCKS))
        self.frames = [frames[start : start + length] for start in range(0, len(frames), length)]
        self.answers: list[Future[list[FrameHashes]]] = [Future() for _ in self.frames]

    def open(self) -> int:
        return len(self.frames)

    def close(self) -> None:
        """The answers are all there is."""


def _spread(here: _Hasher, frames: range, helper_count: int) -> Generator[FrameHashes, None, None]:
    """This process goes on from the first frame, and each helper joins when it is ready. It ends early at any fault."""
    from render_farm.farm.scheduler.backlog import Backlog
    from render_farm.farm.scheduler.processes import ProcessPool, ProcessWorker

    blocks: Any = _Blocks(frames)
    backlog, warned = Backlog([blocks]), set[str]()

    def work(hash_block: Callable[[range], list[FrameHashes]], worker: Any) -> None:
        while task := backlog.take(worker):
            try:
                blocks.answers[task.index].set_result(hash_block(blocks.frames[task.index]))
            except Exception as error:
                blocks.answers[task.index].set_exception(error)
                return
            backlog.finish(task)

    def help_out(helper: ProcessWorker) -> None:
        def hash_block(block: range) -> list[FrameHashes]:
            hashed, warnings = helper.call(_hash_block, block)
            for warning in set(warnings) - warned:
                logging.getLogger(__name__).warning("%s", warning)
            warned.update(warnings)
            return hashed

        with contextlib.suppress(Exception):  # One that cannot start has taken no work.
            helper.call(_prepare, replace(here, _next=None))
            work(hash_block, helper)

    own = threading.Thread(target=work, args=(here.hashes, threading.current_thread()), daemon=True)
    with contextlib.closing(ProcessPool(preloaded=[__name__])) as pool:
        try:
            own.start()
            pool.resize(helper_count)
            for helper in pool.workers():
                threading.Thread(target=help_out, args=(helper,), daemon=True).start()
            for answer in blocks.answers:
                if answer.exception():
                    return
                yield from answer.result()
                answer.result().clear()
        finally:
            backlog.stop()
            if own.is_alive():
                own.join()


_helper: list[_Hasher] = []


def _prepare(hasher: _Hasher) -> None:
    """In a helper. It compiles its kernels before it takes work that the others would then wait for."""
    hasher.hashes(hasher.clip.frames[:1])
    _helper[:] = [hasher]


def _hash_block(frames: range) -> tuple[list[FrameHashes], list[str]]:
    with gathered_warnings() as warnings:
        return _helper[0].hashes(frames), warnings
