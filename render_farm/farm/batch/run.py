"""Starts a batch. It imports nothing heavy until the local workers have started, so that they load side by side."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from render_farm.core.clip import Progress
from render_farm.core.host import core_count
from render_farm.farm.batch.options import BatchOptions
from render_farm.farm.scheduler.processes import ProcessPool

if TYPE_CHECKING:
    from render_farm.farm.batch.events import Listener
    from render_farm.farm.batch.job_file import Batch
    from render_farm.farm.batch.results import BatchReport


def run_batch(
    job: Batch | Mapping[str, Any] | str | os.PathLike[str],
    options: BatchOptions | None = None,
    *,
    progress: Progress | None = None,
    listener: Listener | None = None,
) -> BatchReport:
    """Makes what is missing of a job file's renders, and writes the report.

    The job may be a dictionary of a job file's keys, whose scenes may be dictionaries, its `rows` any iterable of
    mappings, and its pictures bytes or arrays. Its paths start from the working folder, and it gets a report on disk
    only if the options name a folder.

    A job file that is wrong as a whole raises InputError. After that, nothing but an interrupt is raised: see the
    report's `failures` and `stopped_by`. `progress` is given the frames done and to do; `listener`, each event.
    """
    options, cores = options or BatchOptions(), core_count()
    preloaded = ["render_farm.farm.batch.inspection", "render_farm.farm.scheduler.remote"]
    with contextlib.closing(ProcessPool(options.timeout_s, preloaded=preloaded)) as processes:
        processes.resize(min(options.workers or cores, cores))

        from render_farm.farm.batch.events import BatchEvents
        from render_farm.farm.batch.job_file import Batch, load_batch
        from render_farm.farm.batch.runner import BatchRunner

        batch = job if isinstance(job, Batch) else load_batch(job)
        return BatchRunner(batch, options, processes, BatchEvents(listener, progress, batch.folder)).complete()
