"""Makes a render's finished files from the folders that its shards wrote."""

import os
from collections.abc import Iterable
from pathlib import Path

from render_farm.core.errors import InputError
from render_farm.core.urls import Url, path_or_url
from render_farm.farm.claim import claim
from render_farm.farm.job import Job
from render_farm.farm.output_files import OutputResult, WriteOptions
from render_farm.farm.parts import Parts, parts_path
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.shard import Shard
from render_farm.farm.store import Store

_MOST_NAMED = 20


def join_job(job: Job, rules: ReplaceRules, places: Iterable[str | os.PathLike[str]] = ()) -> list[OutputResult]:
    """Shards' folders are looked for beside each output, and anywhere under `places`. They are left as they are."""
    roots = tuple(map(path_or_url, places))
    if absent := next((root for root in roots if not isinstance(root, Url) and not root.is_dir()), None):
        raise InputError(f"{absent} is not a folder")
    if (store := Store(job, WriteOptions(rules))).is_finished:
        return store.finish()
    with claim(job, wait=True):
        store = Store(job, WriteOptions(rules, shard_roots=roots))
        if faults := [fault for index in range(len(job.outputs)) for fault in _faults(store, index)]:
            raise InputError("\n  ".join(["the shards cannot be joined:", *faults[:_MOST_NAMED]]))
        store.prepare()
        return store.finish()


def _faults(store: Store, output_index: int) -> list[str]:
    """One for each shard that holds less of an output than it should."""
    found, path = store.outputs[output_index].shards, store.job.outputs[output_index].path
    if not (lacking := [index for index in store.pending if store.chunk(index).wanted[output_index]]):
        return []
    if not found:
        return [f"{path}: there is no folder such as {path.name}.shard-1-of-N beside it, or under --from"]
    # Where the work was split more than once, the split that has most of this render is the one meant.
    count = max(found, key=lambda shard: sum(len(parts.readers()) for parts in found[shard])).of
    shards = sorted({Shard.holding(index, count) for index in lacking}, key=lambda shard: shard.number)
    return [f"{path}: shard {shard} {_fault_of(path, shard, found.get(shard, []))}" for shard in shards]


def _fault_of(output: Path, shard: Shard, copies: list[Parts]) -> str:
    if not copies:
        return f"is missing: there is no {parts_path(output, shard).name}"
    if any(parts.readers() for parts in copies) or not any(parts.folder.names() for parts in copies):
        return f"is unfinished or damaged, in {copies[0].folder.path}: run it again"
    return f"is from another render, in {copies[0].folder.path}: its scene, options or release differ"
