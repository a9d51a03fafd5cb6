"""A folder of outputs in an object store, where nothing can be appended to, renamed or locked.

Its manifest is a set of empty objects, `.render-farm/NAME/KEY_CHECKSUM_VERSION`. One is put before the file, and
another after it with the store's own version of it, which spares a later run the download.
"""

import contextlib
import secrets
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from render_farm.core.errors import InputError
from render_farm.core.files import checksum_of, write_error
from render_farm.core.urls import Url, file_system, patiently
from render_farm.exact.hashes import digest
from render_farm.farm.folder import ExistingFile, FileFacts, Folder

_RECORDS = ".render-farm"
_VERSION_FIELDS = ("ETag", "etag", "generation")


class ObjectFolder(Folder):
    def __init__(self, path: Url) -> None:
        self.path, self._url, self._store = path, path, file_system(path)
        # What the last listings showed, so that a sequence's survey is not two requests for each frame.
        self._listed: dict[str, tuple[dict[str, Any], list[str]]] = {}

    def names(self, prefix: str = "") -> list[str]:
        files = self._find("", prefix, maxdepth=1)
        records = defaultdict(list)
        for record in (
            self._find(_RECORDS, prefix) if files and not self.path.name.startswith(f"{_RECORDS}-parts") else ()
        ):
            name, _, fields = record.partition("/")
            records[name].append(fields)
        self._listed |= {name: (facts, records[name]) for name, facts in files.items()}
        return sorted(files)

    def folders(self, prefix: str, *, is_deep: bool) -> list[Path]:
        parents = {(self.path / name).parent for name in self._find("", "" if is_deep else prefix)}
        return sorted(parent for parent in parents if parent.name.startswith(prefix))

    def look_at(self, name: str) -> ExistingFile | None:
        if not (listed := self._listed.pop(name, None)):
            if not (facts := self._facts(name)):
                return None
            listed = facts, list(self._find(f"{_RECORDS}/{name}"))
        facts, records = listed[0], [fields for record in listed[1] if len(fields := record.split("_")) == 3]
        if not records:
            return ExistingFile()
        checksum = next((checksum for _, checksum, version in records if version == _version(facts)), None)
        checksum = checksum or self._inspected(name, checksum_of)
        if keys := tuple(key for key, recorded, _ in records if recorded == checksum):
            return ExistingFile(keys, FileFacts(facts["size"], checksum))
        from render_farm.delivery.damage import is_broken

        return ExistingFile(is_broken=lambda: self._inspected(name, is_broken))

    def prepare(self) -> None:
        self.identity()

    def identity(self) -> bytes:
        """Tells this folder from one of the same address in another store. It proves that we can write there too."""
        try:
            token = self.read(f"{_RECORDS}/.identity")
        except FileNotFoundError:
            token = secrets.token_hex(16).encode()
        self.put(f"{_RECORDS}/.identity", token)
        return token

    def has_identity(self, token: bytes) -> bool:
        """For a worker. It asks only once, since the submitter can write in its stead."""
        try:
            if is_same := self._store.cat_file(address := (self._url / _RECORDS / ".identity").address) == token:
                self._store.pipe_file(address, token)
        except Exception:  # Each store's client has errors of its own.
            return False
        return bool(is_same)

    def write(
        self, name: str, key: str, fill: Callable[[Path], object], may_replace: Callable[[ExistingFile], object]
    ) -> FileFacts:
        with self._scratch(name) as partial:
            fill(partial)
            facts = FileFacts.of(partial)
            self._listed.pop(name, None)
            if existing := self.look_at(name):
                may_replace(existing)
            record = f"{_RECORDS}/{name}/{key}_{facts.checksum}_"
            self.put(record, b"")
            self._ask(name, lambda address: self._store.put_file(str(partial), address))
        if (stored := self._facts(name)) and stored["size"] == facts.size_bytes and (version := _version(stored)):
            self.put(record + version, b"")
        return facts

    def clear_leftovers(self, written: Iterable[str]) -> None:
        """An upload that is cut short leaves no object."""

    def holds(self, name: str, checksum: str) -> bool:
        return True  # The store keeps checksums of its own, and ours is checked when the object is read.

    def read(self, name: str) -> bytes:
        return bytes(self._ask(name, self._store.cat_file))

    def put(self, name: str, data: bytes) -> None:
        try:
            self._ask(name, lambda address: self._store.pipe_file(address, data))
        except FileNotFoundError:
            raise InputError(f"cannot write in {self.path}: there is no such bucket") from None

    def delete(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            self._ask(name, self._store.rm_file)

    def remove(self) -> None:
        for name in self._find(""):
            self.delete(name)

    def _ask(self, name: str, request: Callable[[str], Any]) -> Any:
        url = self._url / name
        return patiently(url, lambda: request(url.address))

    def _facts(self, name: str) -> dict[str, Any] | None:
        try:
            facts: dict[str, Any] = self._ask(name, self._store.info)
        except FileNotFoundError:
            return None
        return facts if facts["type"] == "file" else None

    def _find(self, folder: str, prefix: str = "", maxdepth: int | None = None) -> dict[str, dict[str, Any]]:
        """What the store says of each object under `folder`, by the rest of its name."""
        options = {"prefix": prefix} if prefix else {}
        try:
            found = self._ask(folder, lambda address: self._store.find(address, maxdepth, detail=True, **options))
        except FileNotFoundError:
            return {}
        start = "/".join((self._url / folder).parts[1:]) + "/"
        return {name.removeprefix(start): facts for name, facts in found.items() if name.startswith(start + prefix)}

    def _inspected(self, name: str, inspect: Callable[[Path], Any]) -> Any:
        with self._scratch(name) as copy:
            self._ask(name, lambda address: self._store.get_file(address, str(copy)))
            return inspect(copy)

    @contextlib.contextmanager
    def _scratch(self, name: str) -> Iterator[Path]:
        """With the name's extension, from which the store takes the object's media type."""
        try:
            with tempfile.TemporaryDirectory(prefix="render-farm-") as folder:
                yield Path(folder, f"file{Path(name).suffix}")
        except OSError as error:
            raise write_error(error, f"a copy of {self.path / name} in {tempfile.gettempdir()}") from None


def _version(facts: dict[str, Any]) -> str | None:
    stated = next(filter(None, map(facts.get, _VERSION_FIELDS)), None)
    return stated and digest([f"{facts['size']} {stated}".encode()])
