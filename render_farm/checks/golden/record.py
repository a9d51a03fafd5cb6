"""Records cases into a lock."""

import functools
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from render_farm.checks.golden.capture import capture
from render_farm.checks.golden.case import Case, Subject
from render_farm.checks.golden.diagnosis import diagnose
from render_farm.checks.golden.lock import read_merged_lock, write_lock
from render_farm.checks.golden.references import References
from render_farm.core.arrays import F16
from render_farm.core.errors import InputError
from render_farm.core.files import write_error
from render_farm.core.locks import locked
from render_farm.core.picture import Range
from render_farm.gpu.device import Device
from render_farm.gpu.recovery import on_device
from render_farm.scene.model import Scene


class Recorded(NamedTuple):
    name: str
    status: Literal["added", "changed", "unchanged", "merged", "pruned"]
    message: str = ""


def record(
    lock: Path,
    subjects: Sequence[Subject] = (),
    *,
    references: bool = False,
    prune: bool = False,
    adapter: str | None = None,
) -> list[Recorded]:
    """Records `subjects`, whose paths are relative to the lock, and leaves its other cases; with none, all of them.

    A case that is in a merge conflict is recorded too. `prune` drops those whose scene has gone. The lock is replaced
    only once every case is drawn. One that has reference frames goes on having them. Other recordings wait their turn.
    """
    if not subjects and not lock.exists():
        raise InputError(f"there is no lock at {lock}: name the scenes to record")
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)  # A case's paths start from it, as in ../show.toml.
    except OSError as error:
        raise write_error(error, lock) from None
    with locked(lock):
        old = read_merged_lock(lock) if lock.exists() else {}
        gone = [subject for subject in old if subject.is_gone(lock.parent)]
        results = [Recorded(subject.name, "pruned", "its scene has gone") for subject in gone if prune]
        old = {subject: case for subject, case in old.items() if not (prune and subject in gone)}
        wanted = [*subjects, *(subject for subject, case in old.items() if not subjects or not case)]
        if missing := next((subject for subject in wanted if subject in gone), None):
            raise InputError(f"the scene of the case `{missing.name}` has gone: restore it, or add --prune")
        scenes = {subject: subject.load(lock.parent) for subject in wanted}
        cases = {subject: case for subject, case in old.items() if case}
        frames = References(lock)
        kept = frames if references or frames.folder.is_dir() else None
        for subject, scene in scenes.items():
            cases[subject] = on_device(adapter, functools.partial(_captured, subject, scene, kept))
            results.append(_compared(old, cases[subject]))
        write_lock(lock, cases.values())
        frames.keep_only(cases.values())
    return results


def _captured(subject: Subject, scene: Scene, references: References | None, device: Device) -> Case:
    is_empty = True

    def look(number: int, range: Range, pixel_hash: str, pixels: F16) -> None:
        nonlocal is_empty
        is_empty = is_empty and bool((pixels == pixels[0, 0]).all())
        if references:
            references.save(pixel_hash, pixels)

    case = capture(subject, scene, subject.times(scene), device, look)
    if is_empty:
        advice = "choose others with --at, --frames or --count"
        logging.getLogger(__name__).warning(
            "%s: every recorded frame is empty, and guards little: %s", subject.name, advice
        )
    return case


def _compared(recorded: Mapping[Subject, Case | None], new: Case) -> Recorded:
    name = new.subject.name
    if new.subject not in recorded:
        return Recorded(name, "added")
    if (old := recorded[new.subject]) is None:
        return Recorded(name, "merged", "the two sides of the conflict differed, so it was drawn again")
    if difference := diagnose(old, new):
        return Recorded(name, "changed", difference.message.replace("; the recorded frames are the same", ""))
    if old.frames.keys() != new.frames.keys():
        return Recorded(name, "changed", "the scene's duration changed, and with it the chosen frames")
    return Recorded(name, "unchanged")
