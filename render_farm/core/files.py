"""Writing a file so that its name never shows half of it, and so that nothing of a user's is lost."""

import contextlib
import errno
import os
import shutil
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import xxhash

from render_farm.core.errors import InputError, MachineError, RenderFarmError
from render_farm.core.urls import DOWNLOAD_PREFIX, Url, download_name, path_or_url

_MACHINE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EFBIG)


def write_error(error: OSError, path: object) -> RenderFarmError:
    """A full or failing disk is the machine's fault; any other refusal, the path's."""
    return (MachineError if error.errno in _MACHINE_FAULTS else InputError)(f"cannot write {path}: {error.strerror}")


def real_path(path: Path) -> Path:
    """With its links followed, even one that leads to no file yet."""
    return path if isinstance(path, Url) else Path(os.path.realpath(path))


def through_link(path: Path) -> Path:
    """The file that writing to `path` makes. Unless it is itself a link, that is `path` as it was written."""
    return real_path(path) if not isinstance(path, Url) and os.path.islink(path) else path  # noqa: PTH114 (never raises)


def checksum_of(path: Path) -> str:
    state = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 16):
            state.update(block)
    return state.hexdigest()


def move_over(partial: Path, target: Path) -> None:
    """Renames a finished file to `target`, a real path, and gives it the mode of the file that it replaces."""
    with contextlib.suppress(FileNotFoundError):
        shutil.copymode(target, partial)
    partial.replace(target)


def write_whole(path: Path, data: bytes) -> None:
    """Makes the folder, writes under a hidden name, and renames. On any failure the old file is untouched.

    A link is followed, and a file that is replaced keeps its mode. Whether it may be replaced is the caller's to check.
    """
    try:
        check_is_file(path)
        (target := real_path(path)).parent.mkdir(parents=True, exist_ok=True)
        partial = target.parent / f".render-farm-{os.urandom(6).hex()}"
        try:
            partial.write_bytes(data)
            move_over(partial, target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise write_error(error, path) from None


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raises if an output is one of the run's inputs, under any name or link. No option allows that."""
    read = {identity: path for path in inputs if (identity := file_identity(path))}
    for output in outputs:
        if source := read.get(file_identity(output) or ""):
            alias = "" if source == output.absolute() or isinstance(output, Url) else f" ({source})"
            raise InputError(f"{output} is an input of this run{alias}: give the output another name")


def file_identity(path: Path) -> Hashable | None:
    """The same for every name of one file, and for an address and its downloads. None if there is no such file."""
    if isinstance(path, Url):
        return download_name(path)
    if path.parent.parent.name.startswith(DOWNLOAD_PREFIX):
        return path.parent.parent.name
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else real_path(path)  # Some shares number no file.


def check_is_local(path: Path) -> None:
    if isinstance(address := path_or_url(path), Url):
        raise InputError(f"cannot write {address}: only a render's outputs may be addresses")


def check_is_file(path: Path) -> None:
    check_is_local(path)
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it exists and is not a file")


def name_digest(name: str) -> str:
    """Stands for a file's name in those of our hidden files, which would otherwise grow too long."""
    return xxhash.xxh3_128_hexdigest(os.fsencode(name))[:16]


class InputFile(NamedTuple):
    """A file that is too large to hold, and is read during a run. `checksum` is what the run's keys count."""

    path: Path
    checksum: str

    @contextlib.contextmanager
    def unchanged(self) -> Iterator[Path]:
        """Gives the path to read, and raises afterwards unless it held the same content throughout."""
        before = stamp_of(self.path)
        try:
            yield self.path
        finally:
            # A reader's own error about a swapped file would only mislead.
            if not stamp_of(self.path) or checksum_of(self.path) != self.checksum or stamp_of(self.path) != before:
                raise InputError(f"{self.path} changed during the run: run it again")


def stamp_of(path: Path) -> tuple[int, ...]:
    """Differs once the file has been saved or replaced. Empty if there is none."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
