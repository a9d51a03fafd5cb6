"""Outputs' names with `{fields}`, and the clashes between them."""

import bisect
import functools
import re
import string
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

from render_farm.core.errors import InputError
from render_farm.core.files import real_path, through_link
from render_farm.core.urls import without_secrets
from render_farm.delivery.sequence import Sequence
from render_farm.exact import unicode

# What would make a folder, a format's prefix or a frame number, and what some file system refuses.
_UNSAFE = re.compile(r'[/\\:#%*?"<>|\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|^\.+')
_LONGEST_NAME = 255


class NamePattern:
    """A name such as `out/{scene}-{seed:04}.mp4`. Only the pattern itself can make folders."""

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self._parts = list(string.Formatter().parse(text))
        except ValueError:
            raise InputError(f"output {text!r} has a brace with no partner: write {{{{ or }}}} for one") from None
        for _, field, padding, conversion in self._parts:
            if field == "" or conversion or not re.fullmatch(r"(0[1-9])?", padding or ""):
                raise InputError(f"output {text!r}: write a field as {{name}}, or as {{name:04}} to pad it with zeros")
        self.fields = [field for _, field, _, _ in self._parts if field]

    def filled(self, value_of: Callable[[str], Any]) -> str:
        values = {field: _UNSAFE.sub("_", without_secrets(_as_text(value_of(field)))) for field in self.fields}
        name = self._joined(values)
        # An empty value must not take a folder away, nor leave `..` or a hidden file behind.
        if _shape(name) != _shape(self._joined({field: value or "x" for field, value in values.items()})):
            empty = next(field for field, value in values.items() if not value)
            raise InputError(f"output {self.text!r} needs a value for {{{empty}}}, which is empty")
        return name

    def _joined(self, values: Mapping[str, str]) -> str:
        return "".join(
            text + (values[field].rjust(int(padding or 0), "0") if field else "")
            for text, field, padding, _ in self._parts
        )


def _shape(name: str) -> list[str]:
    return [part if not part.strip(".") else "." * part.startswith(".") + "x" for part in re.split(r"[/\\:]", name)]


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "-".join(map(_as_text, value))
    if isinstance(value, PurePath):
        return value.stem
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def find_clashes(paths: Mapping[int, list[Path]], excerpts: Mapping[int, range] = {}) -> dict[int, tuple[int, Path]]:
    """For each variant that would write a file of an earlier one: that variant, and the output at fault.

    Case is ignored, since many disks ignore it. A sequence owns every number, so `a1####` clashes with `a11####`.
    But variants that are `excerpts` may share one pattern, where their frames do not overlap.
    """
    real_folder = functools.cache(lambda folder: _folded(str(real_path(folder))))
    owners: dict[tuple[str, ...], list[tuple[int, Path, Sequence | None]]] = {}
    files = []
    clashes: dict[int, tuple[int, Path]] = {}
    shared: dict[tuple[str, str], list[tuple[int, int, int]]] = {}
    for variant, outputs in paths.items():
        for path in outputs:
            if len(path.name) > _LONGEST_NAME:  # No disk takes it, so its variant has failed already.
                continue
            target = through_link(path)
            folder, name = real_folder(target.parent), _folded(target.name)
            if sequence := Sequence.parse(Path(name)):
                if variant in excerpts:
                    is_first = not (spans := shared.setdefault((folder, path.name), []))
                    if other := _add_span(spans, excerpts[variant], variant):
                        clashes.setdefault(variant, (other, path))
                    if not is_first:  # The first stands for all of them against other names.
                        continue
                owners.setdefault((folder, sequence.prefix, sequence.suffix), []).append((variant, path, sequence))
                name = sequence.path_of(0).name
            else:
                owners.setdefault((folder, name), []).append((variant, path, None))
            files.append((variant, path, folder, name))
    for variant, path, folder, name in files:
        for reading in _readings(name):
            for owner, owned, sequence in owners.get((folder, *reading), ())[:1]:
                if owner != variant and (sequence is None or sequence.number_of(name) is not None):
                    clashes.setdefault(max(owner, variant), (min(owner, variant), path if variant > owner else owned))
    return clashes


def _add_span(spans: list[tuple[int, int, int]], frames: range, variant: int) -> int | None:
    """To a list that is in order, unless it overlaps one there: then gives that one's variant."""
    at = bisect.bisect(spans, span := (frames.start, frames.stop, variant))
    for start, stop, other in spans[max(0, at - 1) : at + 1]:
        if start < frames.stop and frames.start < stop:
            return other
    spans.insert(at, span)
    return None


def _folded(text: str) -> str:
    return unicode.casefold(unicode.nfc(text))


def _readings(name: str) -> Iterator[tuple[str, ...]]:
    """The name itself, then each way to read it as a prefix and a suffix round a frame number."""
    yield (name,)
    for digits in re.finditer(r"[0-9]+", name):
        for start in range(*digits.span()):
            for end in range(start + 1, digits.end() + 1):
                yield name[:start], name[end:]
