"""The preflight of some variants, as one worker process does it: load, plan, and see what is left to make."""

import contextlib
import functools
import os
import pickle
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from render_farm.core.errors import InputError, MachineError
from render_farm.core.urls import Url, downloads_in, path_or_url
from render_farm.delivery.formats import Format
from render_farm.exact.hashes import digest
from render_farm.farm.batch.dealing import needs_join, part_of
from render_farm.farm.batch.python_jobs import SceneDocument
from render_farm.farm.batch.settings import as_sequence
from render_farm.farm.batch.variant import Variant
from render_farm.farm.folder import open_folder
from render_farm.farm.footage import SceneFootage
from render_farm.farm.job import Job
from render_farm.farm.keys import output_key
from render_farm.farm.output_files import OutputResult, WriteOptions
from render_farm.farm.plan import frame_nearest, plan
from render_farm.farm.render import check_nothing_is_lost
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.scheduler.frozen import freeze
from render_farm.farm.scheduler.gathered_warnings import gathered_warnings
from render_farm.farm.scheduler.local import worker_bytes
from render_farm.farm.scheduler.workers import describe_error
from render_farm.farm.shard import Shard
from render_farm.farm.store import Store
from render_farm.scene.load import load_scene
from render_farm.scene.model import Scene, SceneOptions


class DiskTarget(NamedTuple):
    """Where new pixels will go: a disk, a folder of it that exists, and a format."""

    disk: int | None  # None for an object store, which does not fill.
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
    music: Mapping[Path, str]
    writing: WriteOptions


@dataclass
class VariantCheck:
    """A `fault`, or `work`, or else the `results` of a variant that is finished."""

    number: int
    paths: list[Path] = field(default_factory=list)
    excerpt: range | None = None  # Its frames, if it may share a sequence with variants that have others.
    fault: str | None = None
    work: PendingWork | None = None
    results: list[OutputResult] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    thumbnail_key: str | None = None
    inputs: list[Path] = field(default_factory=list)
    doomed: list[Path] = field(default_factory=list)


class PreflightRequest(NamedTuple):
    """Of a variant that is not to be run only the names count, since they may clash. `part` is this shard's of it."""

    variant: Variant
    is_chosen: bool
    part: Shard | None


class PreflightAnswer(NamedTuple):
    """`contents` is for the spool: each frozen job, and by digest the files that they read, unless sent before."""

    checks: list[VariantCheck]
    contents: dict[str, bytes]


# A process serves one batch, so these last as long as its preflight.
_folders = functools.lru_cache(64)(open_folder)
_given: set[str] = set()


@functools.lru_cache(4)
def _load_scene(source: str | Path | SceneDocument, options: SceneOptions) -> Scene:
    return load_scene(source.document if isinstance(source, SceneDocument) else source, options)


def inspect(requests: Sequence[PreflightRequest], rules: ReplaceRules, downloads: Path) -> PreflightAnswer:
    answer = PreflightAnswer([], {})
    for request in requests:
        answer.checks.append(check := VariantCheck((variant := request.variant).number))
        with gathered_warnings() as check.warnings, downloads_in(downloads):
            try:
                outputs = variant.outputs(_load_scene)
                check.paths, check.excerpt = [path for _, path in outputs], variant.excerpt
                # --overwrite must spare the inputs of variants that are left out, or fail later on, too.
                if request.is_chosen or rules.overwrite:
                    check.inputs += variant.scene(_load_scene).paths
                    music = variant.settings.delivery(variant.folder).tracks
                    check.inputs += (path_or_url(track.path) for track in music)
                if request.is_chosen:
                    chunks, frames = (request.part, None) if needs_join(check.paths) else (None, request.part)
                    job = _plan(variant, outputs, frames)
                    _survey(request, job, _store(job, rules, chunks, check), check, answer.contents)
            except MachineError:  # A store that cannot be reached would keep each variant waiting in turn.
                raise
            except Exception as error:  # Even a fault of ours costs only the variant that meets it.
                check.fault = describe_error(error)
                if rules.replaces_ours:
                    check.inputs += _inputs_despite_fault(variant)
    return answer


def _inputs_despite_fault(variant: Variant) -> set[Path]:
    """Any file that one of its cells or settings names, and those that its scene reads before a fault stops that."""
    paths: set[Path] = set()
    for value in (*variant.values.values(), *(variant.row.cells.values() if variant.row else ())):
        with contextlib.suppress(InputError):  # It is no address of ours.
            paths.update(
                variant.folder / path_or_url(each) for each in as_sequence(value) if isinstance(each, str | Path)
            )
    source = variant.source.document if isinstance(variant.source, SceneDocument) else variant.source
    options = SceneOptions(overrides=variant.overrides, folder=variant.folder, held=variant.held)
    with gathered_warnings(), contextlib.suppress(Exception):
        load_scene(source, options, paths_read=paths)
    return paths


def _plan(variant: Variant, outputs: list[tuple[Format, Path]], part: Shard | None) -> Job:
    settings, scene = variant.settings, variant.scene(_load_scene)
    delivery = settings.delivery(variant.folder)
    job = plan(
        SceneFootage(scene, settings.picture(delivery)),
        part_of(settings.clip(scene.duration_s, delivery), part),
        [f"{format.name}:{path}" for format, path in outputs],
        delivery,
        range=settings.range,
        poster_at=settings.poster_at,
    )
    check_nothing_is_lost(job, wants_every_frame=settings.is_excerpt and settings.poster_at is None)
    return job


def _store(job: Job, rules: ReplaceRules, shard: Shard | None, check: VariantCheck) -> Store:
    """A shard meets the rules for the finished files too, or a file in the way would show only when it is joined."""
    # Only what needs a join has shards' folders, and looking for them costs an object store a request.
    may_join = not shard and len(job.clip.frames) > 1 and needs_join(check.paths)
    store = Store(job, WriteOptions(rules, shard_roots=() if may_join else None), _folders)
    check.doomed = store.doomed
    if not shard or store.is_finished:
        return store
    check.warnings.append(f"it is split: once all shards have run, `batch --only {check.number}` joins it")
    return Store(job, WriteOptions(rules, shard), _folders)


def _survey(request: PreflightRequest, job: Job, store: Store, check: VariantCheck, contents: dict[str, bytes]) -> None:
    settings, shard = request.variant.settings, store.options.shard
    shown_at = None if request.part and not needs_join(check.paths) else settings.thumbnail_at or settings.poster_at
    thumbnail_frame = frame_nearest(job.clip, shown_at, "thumbnail_at")
    if not any(thumbnail_frame in output.frames for output in job.outputs):
        raise InputError("thumbnail_at is a moment that no output shows: for a still, give poster_at")
    check.thumbnail_key = digest([output_key(job, job.outputs[0]).encode(), b"%d" % thumbnail_frame])
    if store.is_finished:
        check.results = store.finish()
        return
    frozen, files = freeze(job)
    contents[job_name := f"job-{check.number}"] = pickle.dumps(frozen)
    contents |= {name: files[name] for name in files.keys() - _given}
    _given.update(files)
    frame_pixels = job.footage.size.width * job.footage.size.height
    new_pixels: Counter[DiskTarget] = Counter()
    for index, output in enumerate(job.outputs):
        if missing := store.outputs[index].missing_count:
            frame_count = len(output.frames) // (shard.of if shard else 1) if output.format.is_video else missing
            destination = DiskTarget(*_disk_of(output.path.parent), output.format)
            if shard or output.path_of(output.frames[-1]) not in check.doomed:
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
        job.music_files,
        # Most variants have no shards, and need not list their folders again.
        store.options if any(files.shards for files in store.outputs) else store.options._replace(shard_roots=None),
    )


@functools.lru_cache(256)
def _disk_of(folder: Path) -> tuple[int | None, Path]:
    """The device of the nearest folder that exists, and that folder, once it is known to take files."""
    if isinstance(folder, Url):
        return None, folder
    if not os.path.lexists(folder) and folder.parent != folder:
        return _disk_of(folder.parent)
    if not folder.is_dir():
        raise InputError(f"cannot write in {folder}: it is not a folder")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {folder}: permission denied")
    return folder.stat().st_dev, folder
