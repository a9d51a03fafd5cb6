"""Renders a scene to files."""

import functools
import logging
import os
import threading
from collections.abc import Iterable

from render_farm.core.clip import Clip, Number, Progress
from render_farm.core.errors import InputError
from render_farm.core.picture import Picture, Range
from render_farm.delivery.settings import Delivery
from render_farm.farm.claim import claim
from render_farm.farm.folder import Folder
from render_farm.farm.footage import SceneFootage
from render_farm.farm.job import Job
from render_farm.farm.plan import OutputName, plan
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.scheduler.scheduler import ChunkScheduler
from render_farm.farm.scheduler.tasks import ChunkStep, ChunkTask, Submission
from render_farm.farm.scheduler.threads import ThreadPool
from render_farm.farm.scheduler.workers import WorkerNeeds
from render_farm.farm.store import OutputResult, Store
from render_farm.gpu.device import open_device
from render_farm.gpu.recovery import attempts
from render_farm.scene.model import Scene

Outputs = OutputName | Iterable[OutputName]


def render(
    scene: Scene,
    outputs: Outputs,
    picture: Picture | None = None,
    clip: Clip | None = None,
    delivery: Delivery | None = None,
    *,
    range: Range | None = None,
    poster_at: Number | None = None,
    update: bool = False,
    overwrite: bool = False,
    adapter: str | None = None,
    progress: Progress | None = None,
) -> list[OutputResult]:
    """Renders `clip`, by default the whole scene, to each `[FORMAT:]PATH` of `outputs`, from one simulation.

    Each output is drawn for its format's range, unless `range` or `picture.range` names one for all. A still with no
    frame number in its name shows the frame nearest to `poster_at` seconds, by default the middle one.

    Files that this same render has made are kept. Ours from other renders are replaced only with `update`, and the
    user's only with `overwrite`. Either also deletes our frames beyond the ends of a whole clip.
    """
    delivery = delivery or Delivery()
    picture = picture or Picture(delivery.destination.size)
    clip = clip or Clip.select(scene.duration_s, fps=delivery.destination.fps)
    job = plan_render(scene, outputs, picture, clip, delivery, range=range, poster_at=poster_at)
    return run(job, ReplaceRules(update, overwrite), adapter, progress)


def plan_render(
    scene: Scene,
    outputs: Outputs,
    picture: Picture,
    clip: Clip,
    delivery: Delivery,
    *,
    range: Range | None = None,
    poster_at: Number | None = None,
    wants_every_frame: bool = False,
) -> Job:
    footage, range = SceneFootage(scene, picture), picture.drawn_for(range)
    job = plan(footage, clip, as_list(outputs), delivery, range=range, poster_at=poster_at)
    check_nothing_is_lost(job, wants_every_frame=wants_every_frame and poster_at is None)
    return job


def check_nothing_is_lost(job: Job, *, wants_every_frame: bool) -> None:
    """Refuses a render whose outputs cannot hold the transparency or the frames that were asked for."""
    if job.footage.transparent and not any(output.signal.has_alpha for output in job.outputs):
        raise InputError("no output can be transparent: use .mov, .png or .exr")
    if wants_every_frame and all(len(output.frames) < len(job.clip.frames) for output in job.outputs):
        raise InputError(f"{job.outputs[0].path} holds one frame: put #### in its name, or choose one with --at")


def as_list(outputs: Outputs) -> list[OutputName]:
    return [outputs] if isinstance(outputs, str | os.PathLike) else list(outputs)


def run(
    job: Job, rules: ReplaceRules, adapter: str | None = None, progress: Progress | None = None
) -> list[OutputResult]:
    """Makes whatever is missing of a job, on this machine. If another run is writing one of its outputs, it waits."""
    folders = functools.cache(Folder)
    store = Store(job, rules, folders)
    open_device(adapter)
    if store.is_finished:
        return store.finish()
    store.prepare()
    with claim(job, wait=True):
        for attempt in attempts(adapter):
            with attempt as device:
                # Surveyed again, since another run or the last attempt may have written in the meantime.
                store = Store(job, rules, folders)
                if store.pending:
                    pool, needs = ThreadPool(job, len(store.pending), device), WorkerNeeds(adapter, {})
                    ChunkScheduler(pool, needs).run([_JobSubmission(store, progress)])
        return store.finish()


class _JobSubmission(Submission):
    """The only job of a run, so that its failure is the run's."""

    def __init__(self, store: Store, progress: Progress | None) -> None:
        self._store, self._progress = store, progress
        self._frames_done, self._counting = 0, threading.Lock()

    def open(self) -> int:
        return len(self._store.pending)

    def task(self, index: int) -> ChunkTask:
        return ChunkTask(self._store.chunk(self._store.pending[index]))

    def receive(self, task: ChunkTask, step: ChunkStep, worker: str) -> None:
        for piece in step.pieces:
            self._store.keep(piece, task.chunk.frames)
        with self._counting:
            self._frames_done += step.frame_count
            if self._progress and step.frame_count:
                self._progress(self._frames_done, self._store.frame_count)

    def note_retry(self, problem: str, frames_lost: int) -> None:
        logging.getLogger(__name__).warning("trying again: %s", problem)
        with self._counting:
            self._frames_done -= frames_lost

    def fail(self, error: Exception) -> None:
        raise error
