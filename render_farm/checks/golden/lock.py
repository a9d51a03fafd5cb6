"""The lock file: sorted text, in which every line ends with a check of itself.

So a line that was edited, cut or merged badly is named as such, and is never taken for a change in the pictures.
"""

import json
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter

from render_farm.checks.golden.case import Case, GoldenFrame, RangeHashes, Subject
from render_farm.core.errors import InputError
from render_farm.core.files import write_whole
from render_farm.core.picture import Range
from render_farm.exact.hashes import digest
from render_farm.scene.assets import decode_text, read_file

LOCK_VERSION = 1

_HEADING = "render-farm golden lock"
_ENDING = "end of lock"
_SUBJECT = TypeAdapter(Subject)
_ALWAYS_STATED = ("scene", "size", "fps")


def _checked(line: str) -> str:
    return f"{line} #{digest([line.strip().encode()])[:4]}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _case_lines(case: Case) -> Iterator[str]:
    defaults = asdict(Subject(""))
    stated = {
        key: value for key, value in asdict(case.subject).items() if key in _ALWAYS_STATED or value != defaults[key]
    }
    yield f"case {_json(stated)}"
    yield f"  picture-version {case.picture_version}"
    yield f"  seed {case.seed}"
    yield f"  scene {case.scene_digest}"
    for name, content in sorted(case.assets.items()):
        yield f"  asset {content} {_json(name)}"
    for number, frame in sorted(case.frames.items()):
        yield f"  frame {number} state {frame.state}"
        for range, hashes in frame.ranges.items():
            yield f"  frame {number} {range} pixels {hashes.pixels} planes {hashes.planes}"
    yield f"  end {len(case.assets)} assets {len(case.frames)} frames"


def write_lock(path: Path, cases: Iterable[Case]) -> None:
    blocks = ["\n".join(map(_checked, _case_lines(case))) for case in sorted(cases, key=lambda case: case.subject.name)]
    write_whole(path, "\n\n".join([f"{_HEADING} {LOCK_VERSION}", *blocks, f"{_ENDING}\n"]).encode())


class _Lines:
    """The lines that hold something, one at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        lines = decode_text(read_file(path), path).split("\n")
        self._rest = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()][::-1]
        self._number = 1

    def fault(self, problem: str) -> InputError:
        return InputError(f"{self._path}, line {self._number}: {problem}")

    def damage(self, problem: str) -> InputError:
        return self.fault(f"{problem}; restore the lock from version control, or delete it and record it again")

    def is_next(self, opening: str) -> bool:
        return bool(self._rest) and self._rest[-1][1].startswith(opening)

    def plain(self) -> str | None:
        if not self._rest:
            return None
        self._number, line = self._rest.pop()
        return line

    def take(self, opening: str) -> str:
        """What follows `opening` on the next line."""
        if (line := self.plain()) is None:
            raise self.damage("the lock is cut short after this line")
        body = line.rpartition(" #")[0]
        if _checked(body) != line:
            raise self.damage("this line was changed or cut")
        if not body.startswith(opening):
            raise self.damage(f"a line is missing or out of place: {opening.strip()!r} should come here")
        return body.removeprefix(opening)


def read_lock(path: Path) -> list[Case]:
    if not path.exists():
        command = f"render-farm golden record {shlex.quote(str(path))} SCENE"
        raise InputError(f"there is no lock at {path}: make one with `{command}`")
    lines = _Lines(path)
    heading, _, version = (lines.plain() or "").rpartition(" ")
    if heading != _HEADING:
        raise lines.fault(f"this is not a golden lock, which begins {_HEADING!r}")
    if version != str(LOCK_VERSION):
        raise lines.fault(f"this release reads lock version {LOCK_VERSION}, not {version}: upgrade render-farm")
    cases: dict[Subject, Case] = {}
    while not lines.is_next(_ENDING):
        try:
            subject = _read_subject(lines)
            if subject in cases:
                raise lines.damage("this case is in the lock twice")
            cases[subject] = _read_case(subject, lines)
        except (ValueError, RecursionError):
            raise lines.damage("a value on this line is of the wrong kind") from None
    if lines.plain() != _ENDING or lines.plain() is not None:
        raise lines.damage(f"nothing should follow {_ENDING!r}")
    return list(cases.values())


def _read_subject(lines: _Lines) -> Subject:
    stated = lines.take("case ")
    subject = _SUBJECT.validate_json(stated, strict=True)
    if json.loads(stated).keys() - vars(subject).keys():
        raise lines.fault("this case has a setting that this release does not know: upgrade render-farm")
    return subject


def _read_case(subject: Subject, lines: _Lines) -> Case:
    picture_version = int(lines.take("picture-version "))
    seed = int(lines.take("seed "))
    scene_digest = lines.take("scene ")
    assets, frames = {}, {}
    while lines.is_next("asset "):
        content, name = lines.take("asset ").split(" ", 1)
        assets[json.loads(name)] = content
    while lines.is_next("frame "):
        number, kind, state = lines.take("frame ").split(" ", 2)
        if kind != "state" or int(number) in frames:
            raise lines.damage("a line is missing or out of place: a new frame's state should come here")
        hashes: dict[Range, RangeHashes] = {}
        for range in get_args(Range):
            pixels, planes = lines.take(f"frame {number} {range} pixels ").split(" planes ")
            hashes[range] = RangeHashes(pixels, planes)
        frames[int(number)] = GoldenFrame(state, hashes)
    lines.take(f"end {len(assets)} assets {len(frames)} frames")
    return Case(subject, picture_version, seed, scene_digest, assets, frames)
