"""The pieces of an output that wait to be joined."""

import functools
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from render_farm.core.errors import RenderFarmError
from render_farm.core.files import name_digest
from render_farm.exact.hashes import digest
from render_farm.farm.folder import Folder, open_folder
from render_farm.farm.shard import Shard


def parts_path(output: Path, shard: Shard | None = None) -> Path:
    """A shard's folder is there to be copied, so it is not hidden."""
    name = f"{output.name}.shard{shard.suffix}" if shard else f".render-farm-parts-{name_digest(output.name)}"
    return output.parent / name


class Parts:
    """Each is named by its output's key, its frames and its checksum, so unlike runs cannot mix theirs."""

    def __init__(self, folder: Folder, key: str) -> None:
        self.folder, self._key = folder, key

    def put(self, frames: range, data: bytes) -> None:
        self.folder.put(f"{self._key}-{frames.start}-{frames.stop}-{digest([data])}", data)

    def readers(self, *, checked: bool = False) -> dict[range, Callable[[], bytes]]:
        """For each, by its frames. If `checked`, those that are damaged are left out."""
        found = (re.fullmatch(r"\w+-(\d+)-(\d+)-(\w+)", name) for name in self.folder.names(f"{self._key}-"))
        return {
            range(int(name[1]), int(name[2])): functools.partial(self._read, name[0])
            for name in found
            if name and (not checked or self.folder.holds(name[0], name[3]))
        }

    def _read(self, name: str) -> bytes:
        if digest([data := self.folder.read(name)]) != name[-32:]:
            self.folder.delete(name)
            raise RenderFarmError(f"{self.folder.path / name} was damaged: run the command again")
        return data


def parts_of_shards(folder: Folder, name: str, key: str, roots: Iterable[Path]) -> dict[Shard, list[Parts]]:
    """Every copy of a shard's folder for the output `name`, in that output's `folder` or anywhere under `roots`."""
    prefix = f"{name}.shard"
    paths = folder.folders(prefix, is_deep=False)
    paths += [path for root in roots for path in open_folder(root).folders(prefix, is_deep=True)]
    found: dict[Shard, list[Parts]] = {}
    for path in paths:
        numbers = re.fullmatch(r"-([1-9]\d*)-of-([1-9]\d*)", path.name.removeprefix(prefix))
        if numbers and int(numbers[1]) <= int(numbers[2]):
            found.setdefault(Shard(*map(int, numbers.groups())), []).append(Parts(open_folder(path), key))
    return found
