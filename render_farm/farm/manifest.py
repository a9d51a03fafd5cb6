"""A folder's record of the files that we made in it, and the only way that they get their final names."""

import contextlib
import json
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import xxhash

from render_farm.errors import MachineError
from render_farm.exact.hashes import digest

MANIFEST_NAME = ".render-farm.jsonl"

_PARTIAL_PREFIX = ".render-farm-partial-"


class Entry(NamedTuple):
    key: str
    checksum: str


def checksum_of(path: Path) -> str:
    state = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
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
        self._written: set[str] = set()
        with contextlib.suppress(FileNotFoundError), (folder / MANIFEST_NAME).open("rb") as lines:
            for line in lines:
                with contextlib.suppress(ValueError, TypeError):
                    name, key, checksum = json.loads(line)
                    self._entries[name] = Entry(key, checksum)

    def has_key(self, name: str, key: str) -> bool:
        return name in self._entries and self._entries[name].key == key

    def is_intact(self, name: str, key: str) -> bool:
        path = self._folder / name
        return self.has_key(name, key) and path.is_file() and checksum_of(path) == self._entries[name].checksum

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
        self._written.add(_name_digest(name))

    def clear_leftovers(self) -> None:
        """Removes what killed runs left of the files that have now been written. Others may still be in use."""
        for path in self._folder.glob(f"{_PARTIAL_PREFIX}*"):
            if path.name.split("-")[-2] in self._written:
                path.unlink(missing_ok=True)

    def _partial_path(self, name: str) -> Path:
        return self._folder / f"{_PARTIAL_PREFIX}{_name_digest(name)}-{secrets.token_hex(4)}"


def parts_folder(video: Path) -> Path:
    """Where a video's segments wait to be joined."""
    return video.parent / f".render-farm-parts-{_name_digest(video.name)}"
