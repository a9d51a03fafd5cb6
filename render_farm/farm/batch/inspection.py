"""The preflight of some variants, as one worker process does it: load, plan, and see what is left to make."""

import functools
import os
import pickle
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from render_farm.core.errors import InputError
from render_farm.delivery.formats import Format
from render_farm.exact.hashes import digest
from render_farm.farm.batch.variant import Variant
from render_farm.farm.folder import Folder
from render_farm.farm.footage import SceneFootage
from render_farm.farm.job import Job
from render_farm.farm.keys import output_key
from render_farm.farm.plan import check_soundtrack, frame_nearest, plan
from render_farm.farm.render import check_nothing_is_lost
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.scheduler.frozen import freeze
from render_farm.farm.scheduler.gathered_warnings import gathered_warnings
from render_farm.farm.scheduler.threads import worker_bytes
from render_farm.farm.scheduler.workers import describe_error
from render_farm.farm.store import OutputResult, Store, input_paths
from render_farm.scene.load import load_scene


class DiskTarget(NamedTuple):
    """Where new pixels will go: a disk, a folder of it that exists, and a format."""

    disk: int
    folder: Path
    format: Format


class PendingWork(NamedTuple):
    """What is left of a variant. `new_pixels` leaves out those that only replace a file."""

    job_name: str  # Of its frozen job in the spool.
    thumbnail_frame: int
    chunk_count: int
    frame_count: int
    frame_pixels: int
    new_pixels: dict[DiskTarget, int]
    worker_bytes: float
    plugins: Mapping[str, str]
    music: tuple[Path, str] | None


@dataclass
class VariantCheck:
    """A `fault`, or `work`, or else the `results` of a variant that is finished."""

    number: int
    paths: list[Path] = field(default_factory=list)
    fault: str | None = None
    work: PendingWork | None = None
    results: list[OutputResult] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    thumbnail_key: str | None = None
    inputs: list[Path] = field(default_factory=list)
    doomed: list[Path] = field(default_factory=list)


class PreflightAnswer(NamedTuple):
    """`contents` is for the spool: each frozen job, and by digest the files that they read, unless sent before."""

    checks: list[VariantCheck]
    contents: dict[str, bytes]


# A process serves one batch, so these last as long as its preflight.
_folders = functools.lru_cache(64)(Folder)
_given: set[str] = set()
_load_scene = functools.lru_cache(4)(load_scene)
_check_music = functools.cache(check_soundtrack)


def inspect(variants: Sequence[tuple[Variant, bool]], rules: ReplaceRules) -> PreflightAnswer:
    """Each variant comes with whether it is to be run. Of the others only the names count, since they may clash."""
    inspection = PreflightAnswer([], {})
    for variant, is_chosen in variants:
        inspection.checks.append(check := VariantCheck(variant.number))
        with gathered_warnings() as check.warnings:
            try:
                outputs = variant.outputs(_load_scene)
                check.paths = [path for _, path in outputs]
                if is_chosen:
                    _survey(variant, _plan(variant, outputs), rules, check, inspection.contents)
            except Exception as error:  # Even a fault of ours costs only the variant that meets it.
                check.fault = describe_error(error)
    return inspection


def _plan(variant: Variant, outputs: list[tuple[Format, Path]]) -> Job:
    settings, scene = variant.settings, variant.scene(_load_scene)
    delivery = settings.delivery(variant.folder)
    job = plan(
        SceneFootage(scene, settings.picture(delivery)),
        settings.clip(scene, delivery),
        [f"{format.name}:{path}" for format, path in outputs],
        delivery,
        range=settings.range,
        poster_at=settings.poster_at,
        check_music=_check_music,
    )
    check_nothing_is_lost(job, wants_every_frame=settings.is_excerpt and settings.poster_at is None)
    return job


def _survey(variant: Variant, job: Job, rules: ReplaceRules, check: VariantCheck, contents: dict[str, bytes]) -> None:
    settings = variant.settings
    check.inputs = input_paths(job)
    store = Store(job, rules, _folders)
    check.doomed = store.doomed
    thumbnail_frame = frame_nearest(job.clip, settings.thumbnail_at or settings.poster_at, "thumbnail_at")
    if not any(thumbnail_frame in output.frames for output in job.outputs):
        raise InputError("thumbnail_at is a moment that no output shows: for a still, give poster_at")
    check.thumbnail_key = digest([output_key(job, job.outputs[0]).encode(), b"%d" % thumbnail_frame])
    if store.is_finished:
        check.results = store.finish()
        return
    frozen, files = freeze(job)
    contents[job_name := f"job-{variant.number}"] = pickle.dumps(frozen)
    contents |= {name: files[name] for name in files.keys() - _given}
    _given.update(files)
    frame_pixels = job.footage.size.width * job.footage.size.height
    new_pixels: Counter[DiskTarget] = Counter()
    for index, output in enumerate(job.outputs):
        if frame_count := sum(len(store.chunk(chunk).wanted[index]) for chunk in store.pending):
            destination = DiskTarget(*_disk_of(output.path.parent), output.format)
            if output.path_of(output.frames[-1]) not in check.doomed:
                new_pixels[destination] += frame_count * frame_pixels
    check.work = PendingWork(
        job_name,
        thumbnail_frame,
        len(store.pending),
        store.frame_count,
        frame_pixels,
        dict(new_pixels),
        worker_bytes(job),
        job.footage.plugin_digests,
        (job.soundtrack.music.path, job.music_digest) if job.soundtrack and job.music_digest else None,
    )


@functools.lru_cache(256)
def _disk_of(folder: Path) -> tuple[int, Path]:
    """The device of the nearest folder that exists, and that folder, once it is known to take files."""
    if not os.path.lexists(folder) and folder.parent != folder:
        return _disk_of(folder.parent)
    if not folder.is_dir():
        raise InputError(f"cannot write in {folder}: it is not a folder")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {folder}: permission denied")
    return folder.stat().st_dev, folder
