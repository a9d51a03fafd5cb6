"""A folder of outputs: whose each file is, and the only way that ours get their final names."""

import bisect
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from render_farm.core.errors import InputError
from render_farm.core.files import checksum_of, move_over, name_digest, through_link, write_error, write_whole
from render_farm.core.urls import OBJECT_STORES, Url
from render_farm.farm.manifest import MANIFEST_NAME, Manifest

_PARTIAL_PREFIX = ".render-farm-partial-"
_COARSEST_TICK_NS = 2_000_000_000


class FileFacts(NamedTuple):
    size_bytes: int
    checksum: str

    @classmethod
    def of(cls, path: Path) -> "FileFacts":
        return cls(path.stat().st_size, checksum_of(path))


class ExistingFile(NamedTuple):
    """It is ours if we wrote its content under any `keys`. If it is neither ours nor broken, it is the user's."""

    keys: tuple[str, ...] = ()
    facts: FileFacts | None = None
    is_broken: Callable[[], bool] = lambda: False  # It may have to be decoded.


class Folder(Protocol):
    """Threads may share it, and so may the jobs that write to it."""

    path: Path

    def names(self, prefix: str = "") -> list[str]:
        """Of what is in it now, in order."""

    def folders(self, prefix: str, *, is_deep: bool) -> list[Path]:
        """Those in it, or anywhere under it, whose names start so."""

    def look_at(self, name: str) -> ExistingFile | None:
        """None if the name is free."""

    def prepare(self) -> None:
        """Makes the folder, and raises unless files can be made in it."""

    def write(
        self, name: str, key: str, fill: Callable[[Path], object], may_replace: Callable[[ExistingFile], object]
    ) -> FileFacts:
        """`fill` writes to a hidden path. If that ends well, the file is recorded and takes `name`.

        `may_replace` raises if what has the name by then must stay, since a long render gives people time to save.
        """

    def clear_leftovers(self, written: Iterable[str]) -> None:
        """Removes what killed runs left of the files that have now been `written`. Others may still be in use."""

    def holds(self, name: str, checksum: str) -> bool: ...

    def read(self, name: str) -> bytes: ...

    def put(self, name: str, data: bytes) -> None:
        """Whole or not at all, and with no record."""

    def delete(self, name: str) -> None: ...

    def remove(self) -> None:
        """With all that is in it."""


def open_folder(path: Path) -> Folder:
    if not isinstance(path, Url):
        return DiskFolder(path)
    if len(path.parts) < 2:
        raise InputError("an output's address needs a bucket and a name, as in s3://bucket/clip.mp4")
    if path.protocol not in OBJECT_STORES:
        raise InputError(f"cannot write in {path}: an output's address starts with one of {', '.join(OBJECT_STORES)}")
    from render_farm.farm.object_folder import ObjectFolder

    return ObjectFolder(path)


class DiskFolder(Folder):
    def __init__(self, path: Path) -> None:
        self.path, self._manifest = path, Manifest(path)
        self._listing: tuple[int | None, list[str]] = None, []

    def names(self, prefix: str = "") -> list[str]:
        """Hundreds of sequences may share a folder, so it is listed only if it has changed."""
        if not self.path.is_dir():
            return []
        changed_ns, (listed_ns, names) = self.path.stat().st_mtime_ns, self._listing
        if changed_ns != listed_ns:
            # A second change within the same tick of the disk's clock would not show.
            is_settled = time.time_ns() - changed_ns > _COARSEST_TICK_NS
            names = sorted(os.listdir(self.path))  # noqa: PTH208 (paths cost ten times as much)
            self._listing = changed_ns if is_settled else None, names
        return names[bisect.bisect_left(names, prefix) : bisect.bisect_left(names, prefix + chr(sys.maxunicode))]

    def folders(self, prefix: str, *, is_deep: bool) -> list[Path]:
        if not is_deep:
            return [self.path / name for name in self.names(prefix) if (self.path / name).is_dir()]
        return [Path(found) for found, _, _ in os.walk(self.path) if Path(found).name.startswith(prefix)]

    def look_at(self, name: str) -> ExistingFile | None:
        if not (path := self.path / name).exists():
            return None
        if not path.is_file():
            raise InputError(f"{path} exists and is not a file")
        if not self._manifest.has_name(name):
            return ExistingFile()
        if keys := self._manifest.keys_of(name, (facts := FileFacts.of(path)).checksum):
            return ExistingFile(keys, facts)
        from render_farm.delivery.damage import is_broken

        return ExistingFile(is_broken=lambda: is_broken(path))

    def prepare(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        probe = _partial_path(self.path / "probe")
        probe.touch()
        probe.unlink(missing_ok=True)
        if (manifest := self.path / MANIFEST_NAME).exists() and not os.access(manifest, os.W_OK):
            raise InputError(f"cannot write {manifest}, which lists our files: permission denied")

    def write(
        self, name: str, key: str, fill: Callable[[Path], object], may_replace: Callable[[ExistingFile], object]
    ) -> FileFacts:
        path = self.path / name
        partial = _partial_path(target := through_link(path))
        try:
            fill(partial)
            facts = FileFacts.of(partial)
            if existing := self.look_at(name):
                may_replace(existing)
            # Recorded first: a kill in between then leaves no file of ours that seems the user's.
            self._manifest.record(name, key, facts.checksum)
            move_over(partial, target)
        except OSError as error:
            raise write_error(error, path) from None
        finally:
            partial.unlink(missing_ok=True)
        return facts

    def clear_leftovers(self, written: Iterable[str]) -> None:
        if leftovers := [name for name in os.listdir(self.path) if name.startswith(_PARTIAL_PREFIX)]:  # noqa: PTH208
            digests = set(map(name_digest, written))
            for name in leftovers:
                if name.split("-")[-2] in digests:
                    self.delete(name)

    def holds(self, name: str, checksum: str) -> bool:
        return checksum_of(self.path / name) == checksum

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def put(self, name: str, data: bytes) -> None:
        write_whole(self.path / name, data)

    def delete(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def _partial_path(file: Path) -> Path:
    return file.parent / f"{_PARTIAL_PREFIX}{name_digest(file.name)}-{os.urandom(4).hex()}"
