"""Checks every variant before any is rendered, on all cores, and freezes what each one reads."""

import math
import queue
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from render_farm.core.errors import InputError, MachineError, RenderFarmError
from render_farm.core.files import file_identity
from render_farm.farm.batch.inspection import PreflightRequest, VariantCheck, inspect
from render_farm.farm.batch.job_file import Batch
from render_farm.farm.batch.names import find_clashes
from render_farm.farm.batch.spool import Spool
from render_farm.farm.batch.variant import Variant
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.scheduler.processes import ProcessPool
from render_farm.farm.scheduler.workers import RemoteWorker
from render_farm.farm.shard import Shard

# Few enough that their assets fit in one answer, and enough that the call itself costs nothing.
_VARIANTS_A_CALL = 20


def preflight(
    batch: Batch, chosen: Mapping[int, Shard | None], processes: ProcessPool, spool: Spool, rules: ReplaceRules
) -> list[VariantCheck]:
    """A check of each variant, in order. `chosen` has those to run, each with its part if it is split."""
    variants = batch.variants
    asked = [PreflightRequest(variant, variant.number in chosen, chosen.get(variant.number)) for variant in variants]
    workers = processes.workers()
    share = min(_VARIANTS_A_CALL, math.ceil(len(asked) / len(workers)))
    idle: queue.SimpleQueue[RemoteWorker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def inspected(some: Sequence[PreflightRequest]) -> list[VariantCheck]:
        worker = idle.get()
        try:
            checks, contents = worker.call(inspect, some, rules, spool.downloads)
        except RenderFarmError as error:
            worker.restart()
            idle.put(worker)
            if type(error) is MachineError:
                raise
            if len(some) == 1:
                return [VariantCheck(some[0].variant.number, fault=f"its preflight failed: {error}")]
            # One variant that crashes or hangs a library must not take its neighbours with it.
            return [check for one in some for check in inspected([one])]
        try:
            for name, content in contents.items():
                spool.put(name, content)
        finally:
            idle.put(worker)
        return checks

    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            answers = threads.map(inspected, (asked[start : start + share] for start in range(0, len(asked), share)))
            checks = [check for answer in answers for check in answer]
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            processes.close()
            raise
    _refuse_clashes(variants, checks)
    _refuse_inputs(batch, checks)
    for check in checks:
        _freeze_music(check, spool)
    return checks


def _refuse_clashes(variants: Sequence[Variant], checks: list[VariantCheck]) -> None:
    """The earlier of two variants keeps the name."""
    excerpts = {check.number: check.excerpt for check in checks if check.excerpt}
    for number, (earlier, path) in find_clashes({check.number: check.paths for check in checks}, excerpts).items():
        check = checks[number - 1]
        check.work, check.results = None, []
        check.fault = (
            f"{path} clashes with an output of variant {earlier} ({variants[earlier - 1].label}): "
            "put what differs between them in the name, such as {seed} or {row}"
        )


def _refuse_inputs(batch: Batch, checks: list[VariantCheck]) -> None:
    """What one variant would replace, another may read."""
    inputs = {*batch.paths, *(path for check in checks for path in check.inputs)}
    read = {file_identity(path) for path in inputs} - {None}
    for check in checks:
        if path := next((path for path in check.doomed if file_identity(path) in read), None):
            check.work, check.fault = None, f"{path} is an input of this batch: give the output another name"


def _freeze_music(check: VariantCheck, spool: Spool) -> None:
    try:
        for path, digest in check.work.music.items() if check.work else ():
            spool.put_music(path, digest)
    except InputError as error:
        check.work, check.fault = None, str(error)
