"""A job's files: what is there already, what is left to make, and putting the pieces in their places."""

import contextlib
import functools
import logging
import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from render_farm.core.errors import RenderFarmError
from render_farm.core.files import InputFile, file_identity, refuse_inputs, write_error
from render_farm.delivery.flashes.report import FlashReport
from render_farm.farm.chunk import Chunk, Piece, cuts
from render_farm.farm.folder import Folder
from render_farm.farm.job import Job, Output
from render_farm.farm.joining import write_video
from render_farm.farm.keys import file_key, is_frame_of, output_key
from render_farm.farm.parts import Parts, hidden_parts_path
from render_farm.farm.rules import ReplaceRules
from render_farm.gpu.convert.converter import LightLevels

logger = logging.getLogger(__name__)

_NAMES_SHOWN = 3


class OutputResult(NamedTuple):
    """What became of one output. `written` and `kept` count files; `light` is that of a PQ video written now."""

    path: Path
    format: str
    frames: range
    written: int
    kept: int
    light: LightLevels | None = None
    flashes: FlashReport | None = None  # Of any video written now.
    deleted: tuple[Path, ...] = ()  # Our own frames beyond the ends of the clip.

    def as_json(self) -> dict[str, Any]:
        facts = {
            "path": str(self.path),
            "format": self.format,
            "first_frame": self.frames.start,
            "frames": len(self.frames),
            "written": self.written,
            "kept": self.kept,
            "deleted": [path.name for path in self.deleted],
        }
        if self.light:
            facts["max_cll"], facts["max_fall"] = self.light.whole_nits
        if self.flashes:
            facts["flashes"] = self.flashes.as_json()
        return facts


Result = OutputResult


def input_paths(job: Job) -> list[Path]:
    return [*job.footage.paths, *([Path(job.delivery.music.path)] if job.delivery.music else [])]


class Store:
    """Looks at the outputs' folders when it is made, raises if `rules` forbid the job, and so far changes nothing."""

    def __init__(self, job: Job, rules: ReplaceRules, folders: Callable[[Path], Folder] = Folder) -> None:
        self.job, self._cuts = job, cuts(job)
        try:
            self._outputs = [_OutputFiles(job, output, rules, folders, self._cuts) for output in job.outputs]
        except OSError as error:
            raise write_error(error, error.filename) from None
        if replaced := [path for files in self._outputs for path in files.replaced]:
            refuse_inputs(replaced, input_paths(job))
        if rules.own_keys is not None:
            rules.own_keys.update(files.key for files in self._outputs)
        self.pending, self.frame_count = array("q"), 0
        for index in range(len(self._cuts)):
            if count := len(frozenset().union(*self.chunk(index).wanted)):
                self.pending.append(index)
                self.frame_count += count

    def chunk(self, index: int) -> Chunk:
        """With only what is missing of it. `pending` holds the index of each that lacks anything."""
        frames = self._cuts[index]
        return Chunk(self.job, frames, tuple(files.wanted(frames) for files in self._outputs))

    @property
    def doomed(self) -> list[Path]:
        """The files that will be replaced or deleted."""
        return [path for files in self._outputs for path in (*files.replaced, *files.stale)]

    @property
    def is_finished(self) -> bool:
        """Whether there is nothing to write, to join or to delete."""
        return not any(files.missing_count or files.stale for files in self._outputs)

    def prepare(self) -> None:
        """Makes the folders, and proves that they can be written to."""
        for files in self._outputs:
            try:
                if files.missing_count:
                    files.folder.prepare()
            except OSError as error:
                raise write_error(error, files.output.path) from None

    def keep(self, piece: Piece, chunk_frames: range) -> None:
        """May be called from several threads."""
        self._outputs[piece.output_index].keep(piece, chunk_frames)

    def finish(self) -> list[OutputResult]:
        """Joins the videos and tidies up, once every chunk's pieces have been kept."""
        return [files.finish() for files in self._outputs]


class _OutputFiles:
    """The files of one output, each known by the number of its first frame."""

    def __init__(
        self, job: Job, output: Output, rules: ReplaceRules, folders: Callable[[Path], Folder], cuts: Sequence[range]
    ) -> None:
        self._job, self.output, self._rules, self._cuts = job, output, rules, cuts
        self.key, self.folder = output_key(job, output), folders(output.path.parent)
        self._numbers = output.frames if output.sequence else output.frames[:1]
        self._kept: set[int] = set()
        self.replaced: list[Path] = []
        self.stale: list[Path] = []
        self._bystanders: list[Path] = []
        self._survey()
        self.missing_count = len(self._numbers) - len(self._kept)
        self._parts = Parts(Folder(hidden_parts_path(output.path)), self.key)
        self._whole_parts = self._parts.whole() if output.format.is_video and self.missing_count else set()

    def wanted(self, frames: range) -> frozenset[int]:
        if self.output.format.is_video:
            return frozenset(frames if self.missing_count and frames not in self._whole_parts else ())
        start, stop = max(frames.start, self._numbers.start), min(frames.stop, self._numbers.stop)
        return frozenset(range(start, stop)) - self._kept

    def keep(self, piece: Piece, chunk_frames: range) -> None:
        if self.output.format.is_video:
            self._parts.put(chunk_frames, piece.data)
            return
        with self._writing(piece.number) as partial:
            partial.write_bytes(piece.data)

    def finish(self) -> OutputResult:
        output = self.output
        light, flashes = self._join() if output.format.is_video and self.missing_count else (None, None)
        if self.missing_count:
            self.folder.clear_leftovers(output.path_of(n).name for n in self._numbers if n not in self._kept)
        # Looked at again, since the survey may have been hours ago.
        deleted = tuple(filter(self._is_our_frame, self.stale))
        for path in deleted:
            self.folder.delete(path.name)
        if deleted:
            logger.info("deleted our frames beyond the ends of %s: %s", output.path, _some(deleted))
        if self._bystanders:
            logger.warning("%s also fits files that are not of this clip: %s", output.path, _some(self._bystanders))
        written, kept = self.missing_count, len(self._kept)
        return OutputResult(output.path, output.format.name, output.frames, written, kept, light, flashes, deleted)

    def _survey(self) -> None:
        output, present = self.output, list(self._numbers[:1])
        if output.sequence:
            numbers = map(output.sequence.number_of, self.folder.names(output.sequence.prefix))
            present = sorted(number for number in numbers if number is not None)
            self.folder.look_at(output.path_of(output.frames[-1]).name)  # Raises if the name is too long.
        for number in present:
            path = output.path_of(number)
            if number in self._numbers:
                if existing := self.folder.look_at(path.name):
                    if self._rules.keeps(path, file_key(self.key, output, number), existing):
                        self._kept.add(number)
                    else:
                        self.replaced.append(path)
            elif self._job.clip.is_whole:
                is_stale = self._rules.replaces_ours and self._is_our_frame(path)
                (self.stale if is_stale else self._bystanders).append(path)

    def _is_our_frame(self, path: Path) -> bool:
        if path.is_symlink() or not path.is_file() or file_identity(path) in self._input_identities:
            return False
        existing = self.folder.look_at(path.name)
        return existing is not None and any(is_frame_of(self.output, key) for key in existing.keys)

    @functools.cached_property
    def _input_identities(self) -> set[tuple[int, int] | None]:
        return set(map(file_identity, input_paths(self._job)))

    def _writing(self, number: int) -> contextlib.AbstractContextManager[Path]:
        path, key = self.output.path_of(number), file_key(self.key, self.output, number)
        return self.folder.writing(path.name, key, functools.partial(self._rules.keeps, path, key))

    def _join(self) -> tuple[LightLevels | None, FlashReport]:
        job, names = self._job, self._parts.listed()
        if any(frames not in names for frames in self._cuts):
            raise RenderFarmError(f"part of {self.output.path} has gone: is another render writing it?")

        def segments() -> Iterator[bytes]:
            return (self._parts.read(names[frames]) for frames in self._cuts)

        with self._writing(self.output.frames.start) as partial, contextlib.ExitStack() as reading:
            if job.soundtrack and job.music_digest:
                reading.enter_context(InputFile(Path(job.soundtrack.music.path), job.music_digest).unchanged())
            measured = write_video(job, self.output, partial, segments)
            with partial.open("ab") as file:
                os.fsync(file.fileno())  # The segments are about to go.
        self._parts.folder.remove()
        return measured


def _some(paths: Sequence[Path]) -> str:
    names = [path.name for path in paths]
    if len(names) > _NAMES_SHOWN:
        return f"{len(names):,} files, from {names[0]} to {names[-1]}"
    return ", ".join(names)
