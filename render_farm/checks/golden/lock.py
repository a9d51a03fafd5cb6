"""The lock file: sorted text, in which every line ends with a check of itself.

So a line that was edited, cut or merged badly is named as such, and is never taken for a change in the pictures.
"""

import contextlib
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
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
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

    def __init__(self, path: Path, numbered: list[tuple[int, str]]) -> None:
        self._path, self._rest = path, numbered[::-1]
        self._number = 1

    def fault(self, problem: str) -> InputError:
        return InputError(f"{self._path}, line {self._number}: {problem}")

    def damage(self, problem: str) -> InputError:
        return self.fault(f"{problem}; restore the lock from version control, or delete it and record it again")

    def is_next(self, opening: str) -> bool:
        return bool(self._rest) and self._rest[-1][1].startswith(opening)

    def skip_to(self, *openings: str) -> None:
        while self._rest and not any(map(self.is_next, openings)):
            self.plain()

    def plain(self) -> str | None:
        if not self._rest:
            return None
        self._number, line = self._rest.pop()
        return line

    def take(self, opening: str) -> str:
        """What follows `opening` on the next line."""
        if not self._rest:
            raise self.damage("the lock is cut short after this line")
        self._number, line = self._rest[-1]
        body = line.rpartition(" #")[0]
        if _checked(body) != line:
            raise self.damage("this line was changed or cut")
        if not body.startswith(opening):
            raise self.damage(f"a line is missing or out of place: {opening.strip()!r} should come here")
        self._rest.pop()
        return body.removeprefix(opening)


def read_lock(path: Path) -> list[Case]:
    numbered = _numbered_lines(path)
    if conflict := next((number for number, line in numbered if line.startswith(_CONFLICT_MARKS)), None):
        advice = f"`render-farm golden record {shlex.quote(str(path))}` resolves it, and keeps the cases of both sides"
        raise InputError(f"{path}, line {conflict}: the lock has a merge conflict: {advice}")
    lines = _Lines(path, numbered)
    cases: dict[Subject, Case] = {}
    while not lines.is_next(_ENDING):
        with _values_checked(lines):
            subject = _read_subject(lines)
            if subject in cases:
                raise lines.damage("this case is in the lock twice")
            cases[subject] = _read_case(subject, lines)
    if lines.plain() != _ENDING or lines.plain() is not None:
        raise lines.damage(f"nothing should follow {_ENDING!r}")
    return list(cases.values())


def read_merged_lock(path: Path) -> dict[Subject, Case | None]:
    """Reads through a merge conflict: every case of either side, with None for one on which they disagree."""
    numbered = _numbered_lines(path)
    if not any(line.startswith(_CONFLICT_MARKS) for _, line in numbered):
        return {case.subject: case for case in read_lock(path)}
    cases: dict[Subject, Case | None] = {}
    for side in ("<<<<<<<", "======="):
        lines = _Lines(path, _side_of_conflicts(numbered, side))
        while not lines.is_next(_ENDING):
            with _values_checked(lines):
                subject = _read_subject(lines)
            try:
                case = _read_case(subject, lines)
            except (InputError, ValueError, RecursionError):  # A merge by lines can splice two recordings.
                case = None
                lines.skip_to("case ", _ENDING)
            cases[subject] = case if cases.get(subject, case) == case else None
    return cases


def _side_of_conflicts(numbered: list[tuple[int, str]], side: str) -> list[tuple[int, str]]:
    kept, mark = [], ">>>>>>>"
    for number, line in numbered:
        if line.startswith(_CONFLICT_MARKS):
            mark = line[: len(side)]
        elif mark in (side, ">>>>>>>"):
            kept.append((number, line))
    return kept


def _numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Those that hold something, after the heading."""
    if not path.exists():
        command = f"render-farm golden record {shlex.quote(str(path))} SCENE"
        raise InputError(f"there is no lock at {path}: make one with `{command}`")
    text = decode_text(read_file(path), path).split("\n")
    numbered = [(number, line.strip()) for number, line in enumerate(text, 1) if line.strip()]
    lines = _Lines(path, numbered)
    heading, _, version = (lines.plain() or "").rpartition(" ")
    if heading != _HEADING:
        raise lines.fault(f"this is not a golden lock, which begins {_HEADING!r}")
    if version != str(LOCK_VERSION):
        raise lines.fault(f"this release reads lock version {LOCK_VERSION}, not {version}: upgrade render-farm")
    return numbered[1:]


@contextlib.contextmanager
def _values_checked(lines: _Lines) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError):
        raise lines.damage("a value on this line is of the wrong kind") from None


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
