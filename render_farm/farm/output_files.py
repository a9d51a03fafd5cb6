"""The files of one output: which are there, which are missing, and writing them."""

import contextlib
import functools
import logging
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.errors import InputError, RenderFarmError
from render_farm.core.files import InputFile, file_identity, refuse_inputs
from render_farm.core.urls import Url
from render_farm.delivery.flashes.report import FlashReport
from render_farm.exact.hashes import digest
from render_farm.farm.chunk import Piece
from render_farm.farm.folder import FileFacts, Folder, open_folder
from render_farm.farm.job import Job, Output
from render_farm.farm.joining import write_video
from render_farm.farm.keys import file_key, is_frame_of, output_key
from render_farm.farm.parts import Parts, parts_of_shards, parts_path
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.shard import Shard
from render_farm.gpu.convert.converter import LightLevels

logger = logging.getLogger(__name__)

Folders = Callable[[Path], Folder]

_NAMES_SHOWN = 3
_LONGEST_NAME_BYTES = 255


class OutputResult(NamedTuple):
    """What became of one output. `written` and `kept` count files; `light` is that of a PQ video written now.

    `checksum` is the file's XXH3-128, or for a sequence that of its frames' checksums, as text, one after another.
    """

    path: Path
    format: str
    frames: range
    written: int
    kept: int
    light: LightLevels | None = None
    flashes: FlashReport | None = None  # Of any video written now.
    deleted: tuple[Path, ...] = ()  # Our own frames beyond the ends of the clip.
    size_bytes: int | None = None
    checksum: str | None = None

    def as_json(self) -> dict[str, Any]:
        facts = {
            "path": str(self.path),
            "format": self.format,
            "first_frame": self.frames.start,
            "frames": len(self.frames),
            "written": self.written,
            "kept": self.kept,
            "deleted": [path.name for path in self.deleted],
            "bytes": self.size_bytes,
            "xxh128": self.checksum,
        }
        if self.light:
            facts["max_cll"], facts["max_fall"] = self.light.whole_nits
        if self.flashes:
            facts["flashes"] = self.flashes.as_json()
        return facts


class WriteOptions(NamedTuple):
    """With a `shard`, every piece goes into that shard's folder, to be joined later.

    With `shard_roots`, even if empty, the pieces in shards' folders beside the outputs or under those are used.
    """

    rules: ReplaceRules = ReplaceRules()
    shard: Shard | None = None
    shard_roots: tuple[Path, ...] | None = None


class PieceWriter:
    """Puts the pieces of one output in their places. It needs no survey, so a worker can have one too."""

    def __init__(self, job: Job, output: Output, options: WriteOptions, folders: Folders = open_folder) -> None:
        self.job, self.output, self.rules, self._shard = job, output, options.rules, options.shard
        self._shard_roots = options.shard_roots
        self.key, self.folder = output_key(job, output), folders(output.path.parent)

    @functools.cached_property
    def parts(self) -> Parts:
        return Parts(open_folder(parts_path(self.output.path, self._shard)), self.key)

    def frames_of(self, number: int, chunk_frames: range) -> range:
        """Those in the piece that starts at `number`."""
        return chunk_frames if self.output.format.is_video else range(number, number + 1)

    def put(self, piece: Piece, chunk_frames: range) -> FileFacts | None:
        """Gives the facts of the file, if the piece is a finished one."""
        if self.output.format.is_video or self._shard:
            self.parts.put(self.frames_of(piece.number, chunk_frames), piece.data)
            return None
        return self._write_data(piece.number, piece.data)

    def _write_data(self, number: int, data: bytes) -> FileFacts:
        return self.write(number, lambda partial: partial.write_bytes(data))

    def write(self, number: int, fill: Callable[[Path], object]) -> FileFacts:
        path, key = self.output.path_of(number), file_key(self.key, self.output, number)
        return self.folder.write(path.name, key, fill, functools.partial(self.rules.keeps, path, key))

    def _shown_in(self, chunk_frames: range) -> range:
        frames = self.output.frames
        return range(max(chunk_frames.start, frames.start), min(chunk_frames.stop, frames.stop))


class ShardFiles(PieceWriter):
    """An output's pieces in one shard's folder. `cuts` are that shard's alone."""

    replaced: Sequence[Path] = ()
    stale: Sequence[Path] = ()
    shards: Mapping[Shard, list[Parts]] = {}
    lacks_every_frame = False

    def survey(self, cuts: Sequence[range]) -> None:
        self._whole = self.parts.readers(checked=True)
        self._count = sum(len(self._pieces(frames)) for frames in cuts)
        self._frame_count = sum(len(self._shown_in(frames)) for frames in cuts)
        self.missing_count = sum(piece not in self._whole for frames in cuts for piece in self._pieces(frames))

    def wanted(self, frames: range) -> frozenset[int]:
        return frozenset(number for piece in self._pieces(frames) if piece not in self._whole for number in piece)

    def note(self, number: int, facts: FileFacts) -> None:
        """A shard finishes no file."""

    def finish(self) -> OutputResult:
        """Its `frames` only count the shard's, which are not neighbours."""
        written, format = self.missing_count, self.output.format.name
        return OutputResult(self.parts.folder.path, format, range(self._frame_count), written, self._count - written)

    def _pieces(self, frames: range) -> set[range]:
        return {self.frames_of(number, frames) for number in self._shown_in(frames)}


class OutputFiles(PieceWriter):
    """An output's finished files, each known by the number of its first frame."""

    def survey(self, cuts: Sequence[range]) -> None:
        output, self._cuts = self.output, cuts
        self._numbers = output.frames if output.sequence else output.frames[:1]
        # Zeros take no memory until they are written to.
        self._facts = np.zeros(len(self._numbers), [("size_bytes", "u8"), ("checksum", "S32")])
        self._kept: set[int] = set()
        self.replaced: list[Path] = []
        self.stale: list[Path] = []
        self._bystanders: list[Path] = []
        last = output.path_of(output.frames[-1])
        if not isinstance(last, Url) and max(len(os.fsencode(part)) for part in last.parts) > _LONGEST_NAME_BYTES:
            raise InputError(f"cannot write {last}: file name too long, at over {_LONGEST_NAME_BYTES} bytes")
        present = list(self._numbers[:1])
        if output.sequence:
            numbers = map(output.sequence.number_of, self.folder.names(output.sequence.prefix))
            present = sorted(number for number in numbers if number is not None)
        for number in present:
            self._classify(number, output.path_of(number))
        self.missing_count = len(self._numbers) - len(self._kept)
        self._whole_parts = self.parts.readers(checked=True) if output.format.is_video and self.missing_count else {}
        self.shards: Mapping[Shard, list[Parts]] = {}
        if self.missing_count and self._shard_roots is not None:
            self.shards = parts_of_shards(self.folder, output.path.name, self.key, self._shard_roots)
        copies = (parts for copies in self.shards.values() for parts in copies)
        self._borrowed = {frames: read for parts in copies for frames, read in parts.readers(checked=True).items()}
        has_any = self._kept or self._whole_parts or self._borrowed
        self.lacks_every_frame = output.frames == self.job.clip.frames and not has_any

    def wanted(self, frames: range) -> frozenset[int]:
        if self.output.format.is_video:
            is_there = not self.missing_count or frames in self._whole_parts or frames in self._borrowed
            return frozenset(() if is_there else frames)
        return frozenset(n for n in self._shown_in(frames) if range(n, n + 1) not in self._borrowed) - self._kept

    def note(self, number: int, facts: FileFacts) -> None:
        self._facts[number - self._numbers.start] = facts

    def finish(self) -> OutputResult:
        output, written = self.output, self.missing_count
        light, flashes = self._join() if output.format.is_video and written else (None, None)
        for frames, read in () if output.format.is_video else self._borrowed.items():
            if frames.start in self._numbers and frames.start not in self._kept:
                self.note(frames.start, self._write_data(frames.start, read()))
        if written:
            self.folder.clear_leftovers(output.path_of(n).name for n in self._numbers if n not in self._kept)
        # Looked at again, since the survey may have been hours ago.
        deleted = tuple(filter(self._is_our_frame, self.stale))
        for path in deleted:
            self.folder.delete(path.name)
        if deleted:
            logger.info("deleted our frames beyond the ends of %s: %s", output.path, _some(deleted))
        if self._bystanders:
            logger.warning("%s also fits files that are not of this clip: %s", output.path, _some(self._bystanders))
        size_bytes, checksums = int(self._facts["size_bytes"].sum()), self._facts["checksum"]
        checksum = digest([checksums]) if output.sequence else checksums[0].decode()
        kept, format = len(self._kept), output.format.name
        return OutputResult(
            output.path, format, output.frames, written, kept, light, flashes, deleted, size_bytes, checksum
        )

    def _classify(self, number: int, path: Path) -> None:
        if number not in self._numbers:
            if self.job.clip.is_whole:
                is_stale = self.rules.replaces_ours and self._is_our_frame(path)
                (self.stale if is_stale else self._bystanders).append(path)
        elif existing := self.folder.look_at(path.name):
            # First, since no option that the rules would suggest allows it.
            if file_identity(path) in self._input_identities:
                refuse_inputs([path], self.job.input_paths)
            if self.rules.keeps(path, file_key(self.key, self.output, number), existing) and existing.facts:
                self._kept.add(number)
                self.note(number, existing.facts)
            else:
                self.replaced.append(path)

    def _is_our_frame(self, path: Path) -> bool:
        if not isinstance(path, Url) and (path.is_symlink() or not path.is_file()):
            return False
        existing = None if file_identity(path) in self._input_identities else self.folder.look_at(path.name)
        return existing is not None and any(is_frame_of(self.output, key) for key in existing.keys)

    @functools.cached_property
    def _input_identities(self) -> set[object]:
        return set(map(file_identity, self.job.input_paths)) - {None}

    def _join(self) -> tuple[LightLevels | None, FlashReport]:
        job, readers, measured = self.job, self.parts.readers() | self._borrowed, []
        if any(frames not in readers for frames in self._cuts):
            raise RenderFarmError(f"part of {self.output.path} has gone: is another render writing it?")

        def fill(partial: Path) -> None:
            with contextlib.ExitStack() as reading:
                segments = [readers[frames] for frames in self._cuts]
                if isinstance(self.output.path, Url):  # They are read more than once.
                    segments = _downloaded(segments, Path(reading.enter_context(tempfile.TemporaryDirectory())))
                for path, checksum in job.music_files.items():
                    reading.enter_context(InputFile(path, checksum).unchanged())
                measured.append(write_video(job, self.output, partial, lambda: (read() for read in segments)))
            with partial.open("ab") as file:
                os.fsync(file.fileno())  # The segments are about to go.

        self.note(self._numbers.start, self.write(self._numbers.start, fill))
        self.parts.folder.remove()
        return measured[0]


def _downloaded(readers: Sequence[Callable[[], bytes]], folder: Path) -> list[Callable[[], bytes]]:
    copies = [folder / str(index) for index in range(len(readers))]
    for copy, read in zip(copies, readers, strict=True):
        copy.write_bytes(read())
    return [copy.read_bytes for copy in copies]


def _some(paths: Sequence[Path]) -> str:
    names = [path.name for path in paths]
    if len(names) > _NAMES_SHOWN:
        return f"{len(names):,} files, from {names[0]} to {names[-1]}"
    return ", ".join(names)
