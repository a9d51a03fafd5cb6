"""A folder's record of the files that we made in it."""

import contextlib
import json
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from render_farm.core.files import checksum_of
from render_farm.core.locks import locked

MANIFEST_NAME = ".render-farm.jsonl"


@contextlib.contextmanager
def _appending(path: Path) -> Iterator[BinaryIO]:
    """Under a lock, since appends are not atomic on Windows or NFS."""
    if sys.platform == "win32":  # There a lock on the file itself would keep its readers out.
        with locked(path, quietly=True), path.open("ab") as file:
            yield file
    else:
        import fcntl

        with path.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # A lock file would treble the cost of writing a small frame.
            yield file


class Manifest:
    """A line of JSON for each file written: its name, key and checksum.

    Lines are only appended, so a kill costs at most a torn one. Each stays true: that content came from that key.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / MANIFEST_NAME
        self._keys: dict[tuple[str, str], tuple[str, ...]] = {}
        self._names: set[str] = set()
        self._last_line, self._last_line_at = b"", 0
        self._lock = threading.Lock()

    def has_name(self, name: str) -> bool:
        if name not in self._names:
            self._refresh()
        return name in self._names

    def keys_of(self, name: str, checksum: str) -> tuple[str, ...]:
        """Those under which we wrote this content to this name."""
        if (name, checksum) not in self._keys:
            self._refresh()
        return self._keys.get((name, checksum), ())

    def has_changed(self, name: str) -> bool:
        """Whether we wrote a file of this name, and it now holds something that we never wrote here."""
        if not self.has_name(name):
            return False
        checksum = checksum_of(self._path.with_name(name))
        return not self.keys_of(name, checksum) and all(checksum != written for _, written in self._keys)

    def record(self, name: str, key: str, checksum: str) -> None:
        with self._lock, _appending(self._path) as lines:
            lines.write(b"\n" + json.dumps([name, key, checksum]).encode())
            if (name, checksum) in self._keys:
                self._keys[name, checksum] += (key,)

    def _refresh(self) -> None:
        """Reads what has been appended, from the last line seen, which may have been unfinished."""
        with self._lock, contextlib.suppress(FileNotFoundError), self._path.open("rb") as lines:
            lines.seek(self._last_line_at)
            is_same_file = lines.read(len(self._last_line)) == self._last_line
            at = lines.seek(self._last_line_at if is_same_file else 0)
            for line in lines:
                self._last_line, self._last_line_at, at = line, at, at + len(line)
                with contextlib.suppress(ValueError, TypeError):
                    name, key, checksum = map(str, json.loads(line))
                    if key not in (keys := self._keys.get((name, checksum), ())):
                        self._keys[name, checksum] = (*keys, key)
                        self._names.add(name)
