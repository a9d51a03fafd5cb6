"""The kinds of layer that are installed. Ours register as an outside package's do, through entry points."""

import functools
import importlib.util
import pkgutil
import re
from pathlib import Path
from typing import Any, NamedTuple

from render_farm.core.errors import InputError
from render_farm.core.registry import LAYER_KINDS, installed, registered
from render_farm.exact.hashes import digest


class LayerKind(NamedTuple):
    """What an entry point leads to. A member is a class, or `.module:Class` in its package, to import it late."""

    model: Any
    """A `Layer`: the keys that a scene may write, and the length of its loop."""
    system: Any
    """A `System`, which draws it."""
    probe: Any = "render_farm.checks.perception.probe:LayerProbe"
    """A `LayerProbe`: its parts and its advice, for `inspect` and `check`."""
    files: str | None = None
    """A pattern for the ends of the names of files that it shows. A layer with such a `file` needs no `kind`."""


@functools.cache
def class_of(kind: str, member: str) -> Any:
    """A member of a kind's record."""
    if kind not in registered():
        raise InputError(f"no installed package provides layers of kind {kind!r}")
    if len(rivals := {entry.value for entry in installed().select(group=LAYER_KINDS, name=kind)}) > 1:
        raise InputError(f"both {' and '.join(sorted(rivals))} provide layers of kind {kind!r}: uninstall one")
    try:
        named = getattr((entry := registered()[kind]).load(), member)
        is_name = isinstance(named, str) and member != "files"
        return pkgutil.resolve_name(importlib.util.resolve_name(named, entry.module)) if is_name else named
    except (ImportError, AttributeError) as error:
        raise InputError(f"cannot load the {member} of the kind {kind!r}: {error}") from error


def kind_for_file(name: str) -> str | None:
    """The kind whose pattern takes the most of the name."""
    patterns = ((kind, class_of(kind, "files")) for kind in registered())
    found = {
        kind: match.start() for kind, end in patterns if end and (match := re.search(f"(?i)(?:{end})$", name[-255:]))
    }
    return min(found, key=found.__getitem__, default=None)


@functools.cache
def plugin_digest(kind: str) -> str | None:
    """Of the files of the package that provides a kind. None for one of ours, which the picture version stands for."""
    class_of(kind, "model")
    package = registered()[kind].module.partition(".")[0]
    if package == __name__.partition(".")[0]:
        return None
    module = importlib.import_module(package)
    roots = [Path(folder) for folder in getattr(module, "__path__", ())] or [Path(module.__file__ or "")]
    files = {path.relative_to(root.parent).as_posix(): path for root in roots for path in (root, *root.rglob("*"))}
    own = (name for name in sorted(files) if files[name].is_file() and "/__pycache__/" not in name and "/." not in name)
    return digest(f"{name} {digest([files[name].read_bytes()])}\n".encode() for name in own)
