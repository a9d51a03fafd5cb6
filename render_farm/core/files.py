"""Writing a file so that its name never shows half of it."""

import errno
import secrets
from pathlib import Path

from render_farm.core.errors import InputError, MachineError, RenderFarmError

_MACHINE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EIO)


def write_error(error: OSError, path: Path) -> RenderFarmError:
    """A full or failing disk is the machine's fault; any other refusal, the path's."""
    return (MachineError if error.errno in _MACHINE_FAULTS else InputError)(f"cannot write {path}: {error.strerror}")


def write_whole(path: Path, data: bytes) -> None:
    """Makes the folder, writes under a hidden name, and renames. On any failure the old file is untouched."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.parent / f".render-farm-{secrets.token_hex(6)}"
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise write_error(error, path) from None
