"""Makes a render's finished files from the folders that its shards wrote."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from render_farm.core.errors import InputError
from render_farm.core.urls import Url, path_or_url
from render_farm.farm.chunk import Piece
from render_farm.farm.claim import claim
from render_farm.farm.folder import open_folder
from render_farm.farm.job import Job
from render_farm.farm.output_files import OutputFiles, OutputResult, WriteOptions
from render_farm.farm.parts import Parts, parts_path
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.shard import Shard
from render_farm.farm.store import Store

_MOST_NAMED = 20


def join_job(job: Job, rules: ReplaceRules, places: Iterable[str | os.PathLike[str]] = ()) -> list[OutputResult]:
    """Shards' folders are looked for beside each output, and anywhere under `places`. They are left as they are."""
    roots = [path_or_url(place) for place in places]
    if absent := next((root for root in roots if not isinstance(root, Url) and not root.is_dir()), None):
        raise InputError(f"{absent} is not a folder")
    if (store := Store(job, WriteOptions(rules))).is_finished:
        return store.finish()
    with claim(job, wait=True):
        store = Store(job, WriteOptions(rules))
        outputs = [files for files in store.outputs if isinstance(files, OutputFiles)]
        shards = [_ShardFolders(files, roots) for files in outputs]
        faults = [fault for index, found in enumerate(shards) for fault in found.faults(store, index)]
        if faults:
            raise InputError("\n  ".join(["the shards cannot be joined:", *faults[:_MOST_NAMED]]))
        store.prepare()
        for index, (files, found) in enumerate(zip(outputs, shards, strict=True)):
            files.borrowed = found.readers
            for chunk in () if files.output.format.is_video else map(store.chunk, store.pending):
                for number in sorted(chunk.wanted[index]):
                    store.keep(Piece(index, number, found.readers[range(number, number + 1)]()), chunk.frames)
        return store.finish()


class _ShardFolders:
    """Those that bear one output's name, and the whole pieces of this render that they hold."""

    def __init__(self, files: OutputFiles, roots: list[Path]) -> None:
        self._files, path = files, files.output.path
        prefix = f"{path.name}.shard"
        found = [*files.folder.folders(prefix, is_deep=False)]
        found += [folder for root in roots for folder in open_folder(root).folders(prefix, is_deep=True)]
        self._parts: dict[Shard, list[Parts]] = {}
        self.readers: dict[range, Callable[[], bytes]] = {}
        for folder in found if files.missing_count else ():
            if numbers := re.fullmatch(r"-([1-9]\d*)-of-([1-9]\d*)", folder.name.removeprefix(prefix)):
                parts = Parts(open_folder(folder), files.key)
                self._parts.setdefault(Shard(*map(int, numbers.groups())), []).append(parts)
                whole = parts.whole()
                self.readers |= {frames: read for frames, read in parts.readers().items() if frames in whole}

    def faults(self, store: Store, index: int) -> list[str]:
        files, path = self._files, self._files.output.path
        lacking = [
            chunk_index
            for chunk_index in store.pending
            for chunk in [store.chunk(chunk_index)]
            if any(files.frames_of(number, chunk.frames) not in self.readers for number in chunk.wanted[index])
        ]
        if not lacking:
            return []
        if not self._parts:
            return [f"{path}: there is no folder such as {path.name}.shard-1-of-N beside it, or under --from"]
        # Where the work was split more than once, the split that has most of this render is the one meant.
        count = max(self._parts, key=lambda shard: sum(len(parts.readers()) for parts in self._parts[shard])).of
        shards = sorted({Shard.holding(chunk_index, count) for chunk_index in lacking}, key=lambda shard: shard.number)
        return [f"{path}: shard {shard} {self._fault_of(shard)}" for shard in shards]

    def _fault_of(self, shard: Shard) -> str:
        if not (copies := self._parts.get(shard)):
            return f"is missing: there is no {parts_path(self._files.output.path, shard).name}"
        if any(parts.readers() for parts in copies) or not any(parts.folder.names() for parts in copies):
            return f"is unfinished or damaged, in {copies[0].folder.path}: run it again"
        return f"is from another render, in {copies[0].folder.path}: its scene, options or release differ"
