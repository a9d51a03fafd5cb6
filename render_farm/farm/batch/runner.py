"""Runs a batch from its preflight to its report."""

import contextlib
import functools
import logging
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from render_farm.core.errors import InputError, MachineError, RenderFarmError
from render_farm.core.host import core_count, spare_memory_bytes
from render_farm.farm.batch.dealing import deal
from render_farm.farm.batch.estimate import estimate, surely_fits
from render_farm.farm.batch.events import BatchEvents
from render_farm.farm.batch.inspection import PendingWork, VariantCheck
from render_farm.farm.batch.job_file import Batch
from render_farm.farm.batch.options import BatchOptions
from render_farm.farm.batch.preflight import preflight
from render_farm.farm.batch.report import ReportFolder
from render_farm.farm.batch.results import BatchReport, VariantResult
from render_farm.farm.batch.spool import Spool
from render_farm.farm.batch.submission import BatchContext, VariantSubmission
from render_farm.farm.folder import open_folder
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.scheduler.cluster import Cluster
from render_farm.farm.scheduler.processes import ProcessPool
from render_farm.farm.scheduler.scheduler import ChunkScheduler
from render_farm.farm.scheduler.uploads import store_identities
from render_farm.farm.scheduler.workers import PROCESS_BYTES, WorkerNeeds, WorkerPool


class BatchRunner:
    def __init__(self, batch: Batch, options: BatchOptions, processes: ProcessPool, events: BatchEvents) -> None:
        self._batch, self._options, self._processes, self._events = batch, options, processes, events
        count, shard = len(batch.variants), options.shard
        if absent := [number for number in options.only if not 1 <= number <= count]:
            raise InputError(f"{batch.path or 'the job'} has no variant {absent[0]}: they run from 1 to {count}")
        dealt = deal(batch.variants, shard) if shard else dict.fromkeys(range(1, count + 1))
        self._chosen = {number: dealt[number] for number in sorted(set(options.only)) or dealt if number in dealt}
        variants = (batch.variants[number - 1] for number in self._chosen)
        self._outcomes = {v.number: VariantResult(v.number, v.label, v.shown_values) for v in variants}
        self._report = BatchReport(batch.path, datetime.now().astimezone(), list(self._outcomes.values()))
        folder = options.report_folder or (batch.path and batch.path.with_name(f"{batch.path.stem}.report"))
        self._folder = ReportFolder(folder, options) if folder and not options.dry_run else None
        self._named: list[Path] | None = None  # Every output of the job, once that is known.

    def complete(self) -> BatchReport:
        report = self._report
        if self._folder:
            self._folder.prepare()
        try:
            with contextlib.ExitStack() as cleanup:
                self._run(cleanup)
        except (RenderFarmError, KeyboardInterrupt) as error:
            report.stopped_by = error
        except OSError as error:
            report.stopped_by = MachineError(str(error))
        report.seconds = self._events.elapsed_s
        self._suggest_retries()
        if self._folder:
            self._write_report(self._folder)
        page = report.page and str(report.page)
        self._events.tell("finished", counts=report.counts, stopped_by=report.stop_reason, report=page)
        if isinstance(report.stopped_by, KeyboardInterrupt):
            raise report.stopped_by
        return report

    def _run(self, cleanup: contextlib.ExitStack) -> None:
        options, report, processes = self._options, self._report, self._processes
        spool = cleanup.enter_context(Spool())
        pool: WorkerPool = processes
        if options.scheduler is not None:
            pool = cleanup.enter_context(contextlib.closing(Cluster(options.scheduler, options.timeout_s)))
        rules = ReplaceRules(options.update, options.overwrite)
        works = self._take_in(preflight(self._batch, self._chosen, processes, spool, rules))
        if report.failures and not options.keep_going:
            raise InputError("the preflight found faults, so nothing was rendered: --keep-going renders the rest")
        if not works:
            return
        processes.resize(self._local_worker_count(list(works.values())) if pool is processes else 0)
        plugins = {kind: code for work in works.values() for kind, code in work.plugins.items()}
        outputs = () if options.dry_run else (path for number in works for path in self._outcomes[number].paths)
        memory_bytes = max(work.worker_bytes for work in works.values())
        needs = WorkerNeeds(options.adapter, plugins, memory_bytes, store_identities(outputs))
        scheduler = ChunkScheduler(pool, needs, options.timeout_s, self._events.worker)
        cleanup.callback(lambda: report.workers.extend(scheduler.records.values()))
        self._check_disks([work for work in works.values() if work.chunk_count], scheduler, spool)
        if not options.dry_run:
            context = BatchContext(spool, functools.lru_cache(64)(open_folder), self._events)
            submissions = [VariantSubmission(work, self._outcomes[number], context) for number, work in works.items()]
            try:
                scheduler.run(submissions)
            finally:
                for submission in submissions:
                    submission.release()

    def _take_in(self, checks: list[VariantCheck]) -> dict[int, PendingWork]:
        if all(check.paths for check in checks):
            self._named = [path for check in checks for path in check.paths]
        checks = [check for check in checks if check.number in self._chosen]
        for check in checks:
            outcome = self._outcomes[check.number]
            outcome.paths, outcome.results = check.paths, check.results
            self._events.warn(outcome, check.warnings)
            if check.fault:
                outcome.fail(check.fault)
            elif check.thumbnail_key:
                outcome.status = "pending" if check.work else "kept"
                outcome.thumbnail = self._folder.thumbnail_path(check.thumbnail_key) if self._folder else None
        works = {check.number: check.work for check in checks if check.work}
        self._report.preflight_s = self._events.elapsed_s
        self._events.planned(self._report.counts, sum(work.frame_count for work in works.values()))
        for outcome in self._outcomes.values():
            if outcome.status != "pending":
                self._events.variant(outcome)
        return works

    def _local_worker_count(self, works: list[PendingWork]) -> int:
        """One for each core, unless memory is short or there are fewer chunks."""
        fitting = spare_memory_bytes() / (PROCESS_BYTES + max(work.worker_bytes for work in works))
        most = self._options.workers or min(core_count(), fitting)
        return max(1, int(min(most, sum(work.chunk_count for work in works))))

    def _check_disks(self, works: list[PendingWork], scheduler: ChunkScheduler, spool: Spool) -> None:
        if not works or (not self._options.dry_run and surely_fits(works)):
            return
        self._report.estimate, shortage = estimate(works, scheduler, spool)
        if shortage and not self._options.keep_going:
            raise MachineError(f"{shortage}: make room, or give --keep-going to render until it is full")
        if shortage:
            logging.getLogger(__name__).warning("%s", shortage)

    def _suggest_retries(self) -> None:
        report, options = self._report, self._options
        if not report.job:
            return
        for outcome in report.failures:
            outcome.retry_command = replace(options, only=[outcome.number], shard=None).command(report.job)
        if report.failures or report.stopped_by:
            report.retry_command = options.command(report.job)

    def _write_report(self, folder: ReportFolder) -> None:
        try:
            self._report.page = folder.write(self._report, self._named)
        except RenderFarmError as error:
            if self._report.stopped_by:
                logging.getLogger(__name__).warning("%s", error)
            else:
                self._report.stopped_by = error
