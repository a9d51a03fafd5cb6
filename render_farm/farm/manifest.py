"""A folder's record of the files that we made in it, and the only way that they get their final names."""

import bisect
import contextlib
import functools
import json
import os
import secrets
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import xxhash

from render_farm.core.errors import MachineError
from render_farm.exact.hashes import digest

MANIFEST_NAME = ".render-farm.jsonl"

_PARTIAL_PREFIX = ".render-farm-partial-"
_RECENT_FOLDERS = 64
_COARSEST_TICK_NS = 2_000_000_000


class Entry(NamedTuple):
    key: str
    checksum: str


def checksum_of(path: Path) -> str:
    state = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 16):
            state.update(block)
    return state.hexdigest()


def _name_digest(name: str) -> str:
    return digest([os.fsencode(name)])[:16]


class Manifest:
    """A line of JSON for each file written, of which the last for a name counts.

    Lines are only ever appended, so threads and processes need no lock, and a kill costs at most a torn line.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._entries: dict[str, Entry] = {}
        self._last_line, self._last_line_at = b"", 0
        self._listing: tuple[int | None, list[str]] = None, []
        self._reading = threading.Lock()
        self.refresh()

    def refresh(self) -> None:
        """Reads what has been appended, from the last line seen, which may have been unfinished."""
        with self._reading, contextlib.suppress(FileNotFoundError), (self._folder / MANIFEST_NAME).open("rb") as lines:
            lines.seek(self._last_line_at)
            is_same_file = lines.read(len(self._last_line)) == self._last_line
            at = lines.seek(self._last_line_at if is_same_file else 0)
            for line in lines:
                self._last_line, self._last_line_at, at = line, at, at + len(line)
                with contextlib.suppress(ValueError, TypeError):
                    name, key, checksum = json.loads(line)
                    self._entries[name] = Entry(key, checksum)

    def has_key(self, name: str, key: str) -> bool:
        return name in self._entries and self._entries[name].key == key

    def is_intact(self, name: str, key: str) -> bool:
        if not self.has_key(name, key):
            return False
        path = self._folder / name
        return path.is_file() and checksum_of(path) == self._entries[name].checksum

    def names_starting(self, prefix: str) -> list[str]:
        """Of what is in the folder now. Hundreds of sequences may share one, so it is listed only if it has changed."""
        if not self._folder.is_dir():
            return []
        changed_ns, (listed_ns, names) = self._folder.stat().st_ctime_ns, self._listing
        if changed_ns != listed_ns:
            # A second change within the same tick of the disk's clock would not show.
            is_settled = time.time_ns() - changed_ns > _COARSEST_TICK_NS
            names = sorted(os.listdir(self._folder))  # noqa: PTH208 (paths cost ten times as much)
            self._listing = changed_ns if is_settled else None, names
        return names[bisect.bisect_left(names, prefix) : bisect.bisect_left(names, prefix + chr(sys.maxunicode))]

    def has_changed(self, name: str) -> bool:
        """Whether we wrote a file of this name, and it now holds something that we never wrote here."""
        if name not in self._entries:
            return False
        checksum = checksum_of(self._folder / name)
        return checksum != self._entries[name].checksum and all(checksum != e.checksum for e in self._entries.values())

    def prepare(self) -> None:
        """Makes the folder, and raises OSError unless files can be made in it."""
        self._folder.mkdir(parents=True, exist_ok=True)
        probe = self._partial_path("")
        probe.touch()
        probe.unlink(missing_ok=True)

    @contextlib.contextmanager
    def writing(self, name: str, key: str) -> Iterator[Path]:
        """Gives a hidden path to write to. If the block ends well, that file is recorded and takes `name`."""
        partial = self._partial_path(name)
        try:
            yield partial
            entry = Entry(key, checksum_of(partial))
            # Recorded first: a kill in between then leaves a file to be made again, not one that seems a stranger's.
            with (self._folder / MANIFEST_NAME).open("ab") as lines:
                lines.write(b"\n" + json.dumps([name, *entry]).encode())
            partial.replace(self._folder / name)
        except OSError as error:
            raise MachineError(f"cannot write {self._folder / name}: {error.strerror}") from None
        finally:
            partial.unlink(missing_ok=True)
        self._entries[name] = entry

    def clear_leftovers(self, written: Iterable[str]) -> None:
        """Removes what killed runs left of the files that have now been `written`. Others may still be in use."""
        if leftovers := [name for name in os.listdir(self._folder) if name.startswith(_PARTIAL_PREFIX)]:  # noqa: PTH208
            digests = set(map(_name_digest, written))
            for name in leftovers:
                if name.split("-")[-2] in digests:
                    (self._folder / name).unlink(missing_ok=True)

    def _partial_path(self, name: str) -> Path:
        return self._folder / f"{_PARTIAL_PREFIX}{_name_digest(name)}-{secrets.token_hex(4)}"


class Manifests:
    """The manifests of the folders last used, so that the many jobs of one folder do not each read all of it."""

    def __init__(self) -> None:
        self._recent = functools.lru_cache(_RECENT_FOLDERS)(Manifest)

    def of(self, folder: Path) -> Manifest:
        manifest = self._recent(folder)
        manifest.refresh()
        return manifest


def lock_path(file: Path) -> Path:
    return file.parent / f".render-farm-lock-{_name_digest(file.name)}"


def parts_folder(video: Path) -> Path:
    """Where a video's segments wait to be joined."""
    return video.parent / f".render-farm-parts-{_name_digest(video.name)}"
