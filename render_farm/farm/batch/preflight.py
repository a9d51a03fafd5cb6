"""Checks every variant before any is rendered, on all cores, and freezes what each one reads."""

import math
import queue
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

from render_farm.core.errors import InputError, RenderFarmError
from render_farm.core.files import file_identity
from render_farm.farm.batch.frozen import Spool
from render_farm.farm.batch.inspection import Finding, inspect
from render_farm.farm.batch.job_file import Batch
from render_farm.farm.batch.names import find_clashes
from render_farm.farm.batch.processes import Processes
from render_farm.farm.batch.variant import Variant
from render_farm.farm.batch.workers import Worker
from render_farm.farm.rules import ReplaceRules

# Few enough that their assets fit in one answer, and enough that the call itself costs nothing.
_VARIANTS_A_CALL = 20


def preflight(
    batch: Batch, chosen: Collection[int], processes: Processes, spool: Spool, rules: ReplaceRules
) -> list[Finding]:
    """The findings of the `chosen` variants, in order."""
    variants = batch.variants
    asked = [(variant, variant.number in chosen) for variant in variants]
    workers = processes.workers()
    share = min(_VARIANTS_A_CALL, math.ceil(len(asked) / len(workers)))
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def inspected(some: Sequence[tuple[Variant, bool]]) -> list[Finding]:
        worker = idle.get()
        try:
            findings, contents = worker.call(inspect, some, rules)
        except RenderFarmError as error:
            worker.restart()
            idle.put(worker)
            if len(some) == 1:
                return [Finding(some[0][0].number, fault=f"its preflight failed: {error}")]
            # One variant that crashes or hangs a library must not take its neighbours with it.
            return [finding for one in some for finding in inspected([one])]
        try:
            for name, content in contents.items():
                spool.put(name, content)
        finally:
            idle.put(worker)
        return findings

    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            answers = threads.map(inspected, (asked[start : start + share] for start in range(0, len(asked), share)))
            findings = [finding for answer in answers for finding in answer]
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            processes.close()
            raise
    _refuse_clashes(variants, findings)
    findings = [finding for finding in findings if finding.number in chosen]
    _refuse_inputs(batch, findings)
    for finding in findings:
        _freeze_music(finding, spool)
    return findings


def _refuse_clashes(variants: Sequence[Variant], findings: list[Finding]) -> None:
    """The earlier of two variants keeps the name."""
    for number, (earlier, path) in find_clashes({finding.number: finding.paths for finding in findings}).items():
        finding = findings[number - 1]
        finding.work, finding.results = None, []
        finding.fault = (
            f"{path} clashes with an output of variant {earlier} ({variants[earlier - 1].label}): "
            "put what differs between them in the name, such as {seed} or {row}"
        )


def _refuse_inputs(batch: Batch, findings: list[Finding]) -> None:
    """What one variant would replace, another may read."""
    inputs = {*batch.paths, *(path for finding in findings for path in finding.inputs)}
    read = {file_identity(path) for path in inputs} - {None}
    for finding in findings:
        if path := next((path for path in finding.doomed if file_identity(path) in read), None):
            finding.work, finding.fault = None, f"{path} is an input of this batch: give the output another name"


def _freeze_music(finding: Finding, spool: Spool) -> None:
    if finding.work and finding.work.music:
        try:
            spool.put_music(*finding.work.music)
        except InputError as error:
            finding.work, finding.fault = None, str(error)
