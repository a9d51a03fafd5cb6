"""Checks a lock's cases."""

import functools
import logging
import shlex
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from render_farm.checks.golden.capture import capture
from render_farm.checks.golden.case import Case
from render_farm.checks.golden.diagnosis import Difference, diagnose
from render_farm.checks.golden.lock import read_lock
from render_farm.checks.golden.references import References
from render_farm.core.arrays import F16
from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.core.files import real_path
from render_farm.core.picture import Range
from render_farm.gpu.device import Device, open_device
from render_farm.gpu.recovery import on_device
from render_farm.scene.load import find_scene
from render_farm.scene.presets import preset_paths


class Comparison(NamedTuple):
    """The first frame whose pixels differ, as recorded and as drawn now."""

    frame: int
    range: Range
    old: F16
    new: F16


@dataclass(frozen=True)
class CaseResult:
    name: str
    seconds: float
    difference: Difference | None = None
    command: str | None = None  # Renders the first frame that differs, from the current folder.
    comparison: Comparison | None = None

    @property
    def passed(self) -> bool:
        return self.difference is None

    @property
    def explanation(self) -> str:
        lines = [self.difference.message] if self.difference else []
        return "\n".join([*lines, f"to see it: {self.command}"] if self.command else lines)


def check(
    lock: Path, cases: Sequence[Case] | None = None, *, adapter: str | None = None, state_only: bool = False
) -> Iterator[CaseResult]:
    """An outcome for each of `cases`, by default all of the lock's. `state_only` opens no adapter."""
    cases = read_lock(lock) if cases is None else cases
    if not cases:
        raise InputError(f"{lock} has no cases, so it guards nothing")
    if not state_only:
        open_device(adapter)  # An unknown adapter is the run's fault, and no case's.
    for case in cases:
        started_s, check_case = time.perf_counter(), functools.partial(_check_case, lock, case)
        try:
            outcome = check_case(None) if state_only else on_device(adapter, check_case)
        except InputError as error:
            outcome = CaseResult(case.subject.name, 0, Difference("error", str(error)))
        yield replace(outcome, seconds=time.perf_counter() - started_s)


def unrecorded(lock: Path, cases: Sequence[Case], sources: Iterable[str]) -> Iterator[CaseResult]:
    """A failure for each of `sources`, presets or paths from the current folder, that no case draws."""

    def file_of(source: str, folder: Path) -> Path:
        return real_path(preset_paths().get(source) or folder / source)

    recorded = {file_of(case.subject.scene, lock.parent) for case in cases}
    for source in dict.fromkeys(sources):
        if file_of(source, Path()) not in recorded:
            if not find_scene(source).is_file():
                raise InputError(f"{source} is not a scene's file")
            command = shlex.join(["render-farm", "golden", "record", str(lock), source])
            yield CaseResult(source, 0, Difference("unrecorded", f"it is not in the lock; to add it: {command}"))


def _check_case(lock: Path, old: Case, device: Device | None) -> CaseResult:
    subject = old.subject
    changed: list[tuple[int, Range, F16]] = []

    def look(number: int, range: Range, pixel_hash: str, pixels: F16) -> None:
        if not changed and pixel_hash != old.frames[number].ranges[range].pixels:
            changed.append((number, range, pixels.copy()))

    # The lock's own frames, even if the scene's duration has changed. A clip of each checks that it is in range.
    clock = Clip.select(1, fps=subject.fps, at=subject.at)
    times_s = {number: replace(clock, frames=range(number, number + 1)).time_of(number) for number in old.frames}
    new = capture(subject, subject.load(lock.parent), times_s, device, look)
    difference = diagnose(old, new)
    if not difference or difference.frame is None:
        return CaseResult(subject.name, 0, difference)
    comparison = _comparison(References(lock), old, *changed[0]) if changed else None
    return CaseResult(subject.name, 0, difference, _command(lock, old, difference), comparison)


def _comparison(references: References, old: Case, number: int, range: Range, pixels: F16) -> Comparison | None:
    if not references.folder.is_dir():
        return None
    if (reference := references.load(old.frames[number].ranges[range].pixels)) is None:
        warn = logging.getLogger(__name__).warning
        warn("%s: the reference for frame %d is missing or damaged in %s", old.subject.name, number, references.folder)
        return None
    return Comparison(number, range, reference, pixels)


def _command(lock: Path, case: Case, difference: Difference) -> str:
    subject = case.subject.moved(lock.parent, Path(), case.assets)
    words = subject.arguments("size", "duration", "frames", "count")
    words += ["--size", subject.size, *(() if subject.at else ("--frames", f"{difference.frame}-{difference.frame}"))]
    output = f"frame-{difference.frame}.{'exr' if difference.range == 'hdr' else 'png'}"
    return shlex.join(["render-farm", "render", *words, "-o", output])
