"""Makes whatever is missing of one job, on this machine's threads or on a Dask cluster."""

import contextlib
import functools
import logging
import threading
from dataclasses import dataclass

from render_farm.core.clip import Progress
from render_farm.core.errors import InputError
from render_farm.farm.claim import claim
from render_farm.farm.folder import open_folder
from render_farm.farm.job import Job
from render_farm.farm.output_files import OutputResult, WriteOptions
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.scheduler import DEFAULT_TIMEOUT_S
from render_farm.farm.scheduler.local import LocalPool, worker_bytes
from render_farm.farm.scheduler.scheduler import ChunkScheduler
from render_farm.farm.scheduler.tasks import ChunkStep, ChunkTask, Submission
from render_farm.farm.scheduler.workers import WorkerNeeds, check_cluster_options
from render_farm.farm.shard import Shard
from render_farm.farm.store import Store
from render_farm.gpu.device import Device, open_device
from render_farm.gpu.recovery import attempts

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    """Where a job is drawn, and which part of it. `timeout_s` is how long a cluster's worker may take over a frame."""

    adapter: str | None = None
    scheduler: str | None = None
    shard: Shard | None = None
    timeout_s: float = DEFAULT_TIMEOUT_S

    def __post_init__(self) -> None:
        check_cluster_options(self.scheduler, self.timeout_s)
        if self.scheduler is None and self.timeout_s != DEFAULT_TIMEOUT_S:
            raise InputError("a time-out is for a cluster's workers: give --scheduler")


def run(job: Job, rules: ReplaceRules, options: RunOptions, progress: Progress | None = None) -> list[OutputResult]:
    """If another run is writing one of its outputs, it waits."""
    survey = functools.partial(Store, job, WriteOptions(rules, options.shard), functools.cache(open_folder))
    store = survey()
    if options.scheduler is None:
        open_device(options.adapter)
    if store.is_finished:
        return store.finish()
    store.prepare()
    # Shards' pieces are named by their content, so they need no claim.
    with contextlib.nullcontext() if options.shard else claim(job, wait=True):
        # Surveyed again, since another run or the last attempt may have written in the meantime.
        if options.scheduler is None:
            for attempt in attempts(options.adapter):
                with attempt as device:
                    if (store := survey()).pending:
                        _run_here(store, device, options.adapter, progress)
        elif (store := survey()).pending:
            _run_on_cluster(_JobSubmission(store, progress), job, options.scheduler, options)
        return store.finish()


def _run_here(store: Store, device: Device, adapter: str | None, progress: Progress | None) -> None:
    needs = WorkerNeeds(adapter, store.job.footage.plugin_digests, is_own_adapter=True)
    with contextlib.closing(LocalPool(store.job, len(store.pending), store.frame_count, device)) as pool:
        ChunkScheduler(pool, needs).run([_JobSubmission(store, progress)])


def _run_on_cluster(submission: Submission, job: Job, address: str, options: RunOptions) -> None:
    from render_farm.farm.scheduler.cluster import Cluster
    from render_farm.farm.scheduler.uploads import store_identities

    stores = store_identities(output.path for output in job.outputs)
    needs = WorkerNeeds(options.adapter, job.footage.plugin_digests, worker_bytes(job), stores)
    with contextlib.closing(Cluster(address, options.timeout_s)) as cluster:
        ChunkScheduler(cluster, needs, options.timeout_s).run([submission])


class _JobSubmission(Submission):
    """The only job of a run, so that its failure is the run's."""

    def __init__(self, store: Store, progress: Progress | None) -> None:
        self._store, self._progress = store, progress
        self._frames_done, self._counting = 0, threading.Lock()
        self._warned: set[str] = set()

    def open(self) -> int:
        return len(self._store.pending)

    def task(self, index: int) -> ChunkTask:
        return ChunkTask(self._store.chunk(self._store.pending[index]), writing=self._store.options)

    def receive(self, task: ChunkTask, step: ChunkStep, worker: str) -> None:
        for piece in step.all_pieces:
            self._store.keep(piece, task.chunk.frames)
        with self._counting:
            for warning in set(step.warnings) - self._warned:
                logger.warning("%s", warning)
            self._warned.update(step.warnings)
            self._frames_done += step.frame_count
            if self._progress and step.frame_count:
                self._progress(self._frames_done, self._store.frame_count)

    def note_retry(self, problem: str, frames_lost: int) -> None:
        logger.warning("trying again: %s", problem)
        with self._counting:
            self._frames_done -= frames_lost

    def fail(self, error: Exception) -> None:
        raise error
