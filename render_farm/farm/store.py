"""A job's files on disk: what is there already, what is left to make, and putting the pieces in their places."""

import functools
import logging
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av

from render_farm.core.errors import InputError, MachineError, RenderFarmError
from render_farm.core.files import write_error
from render_farm.delivery.flashes.report import FlashReport
from render_farm.delivery.flashes.screening import Screening
from render_farm.delivery.video.local_media import open_local
from render_farm.delivery.video.movie import Movie, write_movie
from render_farm.delivery.video.segment import Segment
from render_farm.farm.chunk import Chunk, Piece, cuts
from render_farm.farm.job import Job, Output
from render_farm.farm.manifest import Manifests, parts_folder
from render_farm.gpu.convert.converter import LightLevels


class Result(NamedTuple):
    """What became of one output. `written` and `kept` count files; `light` is that of a PQ video written now."""

    path: Path
    format: str
    frames: range
    written: int
    kept: int
    light: LightLevels | None = None
    flashes: FlashReport | None = None  # Of any video written now.

    def as_json(self) -> dict[str, Any]:
        facts = {
            "path": str(self.path),
            "format": self.format,
            "first_frame": self.frames.start,
            "frames": len(self.frames),
            "written": self.written,
            "kept": self.kept,
        }
        if self.light:
            facts["max_cll"], facts["max_fall"] = self.light.whole_nits
        if self.flashes:
            facts["flashes"] = self.flashes.as_json()
        return facts


class Store:
    """Looks at the outputs' folders when it is made, and changes nothing until `prepare`.

    A file with the right key is kept, or made again if it is damaged. Any other is refused unless `overwrite`,
    which also clears frames of a sequence that lie outside the clip. Where the clip `is_excerpt`, those with the right
    key are not stale, but belong to another part of the same render.
    """

    def __init__(
        self, job: Job, *, overwrite: bool = False, is_excerpt: bool = False, manifests: Manifests | None = None
    ) -> None:
        self._job, self._overwrite, self._is_excerpt = job, overwrite, is_excerpt
        self._manifest = functools.cache((manifests or Manifests()).of)
        self._cuts = cuts(job)
        self._stale: list[Path] = []
        try:
            self._intact = [self._survey(output) for output in job.outputs]
            wanted = zip(*map(self._wanted, job.outputs, self._intact), strict=True)
            chunks = [Chunk(job, frames, numbers) for frames, numbers in zip(self._cuts, wanted, strict=True)]
        except OSError as error:
            raise write_error(error, error.filename) from None
        self.chunks = [chunk for chunk in chunks if any(chunk.wanted)]

    @property
    def is_finished(self) -> bool:
        """Whether there is nothing to write, to join or to clear."""
        return not self._stale and not any(map(self._is_unfinished, self._job.outputs))

    def prepare(self) -> None:
        """Makes the folders, and proves that they can be written to."""
        for output in filter(self._is_unfinished, self._job.outputs):
            try:
                self._manifest(output.path.parent).prepare()
            except OSError as error:
                raise write_error(error, output.path) from None

    def keep(self, piece: Piece) -> None:
        """May be called from several threads."""
        output = self._job.outputs[piece.output_index]
        path = self._piece_path(output, piece.number)
        if output.format.is_video:
            path.parent.mkdir(exist_ok=True)
        with self._manifest(path.parent).writing(path.name, self._job.key(output, piece.number)) as partial:
            partial.write_bytes(piece.data)

    def finish(self) -> list[Result]:
        """Joins the videos and tidies up, once every chunk's pieces have been kept."""
        results = []
        for output, intact in zip(self._job.outputs, self._intact, strict=True):
            measured = self._join(output) if output.format.is_video and not intact else (None, None)
            written = _file_count(output) - len(intact)
            results.append(Result(output.path, output.format.name, output.frames, written, len(intact), *measured))
            if written:
                names = (output.path_of(number).name for number in output.frames if number not in intact)
                self._manifest(output.path.parent).clear_leftovers(names)
        for path in self._stale:
            path.unlink(missing_ok=True)
        return results

    def _survey(self, output: Output) -> set[int]:
        """The first frame of each of the output's files that can be kept."""
        manifest, intact = self._manifest(output.path.parent), set()
        if output.sequence:
            numbers = map(output.sequence.number_of, manifest.names_starting(output.sequence.prefix))
            present = sorted(number for number in numbers if number is not None)
            output.path_of(output.frames[-1]).exists()  # Raises if the name is too long.
        else:
            present = [output.frames.start] if output.path.exists() or output.path.is_symlink() else []
        for number in present:
            path, key = output.path_of(number), self._job.key(output, number)
            if number in output.frames and manifest.is_intact(path.name, key):
                intact.add(number)
                continue
            is_ours = manifest.has_key(path.name, key)
            if path.exists() and not path.is_file():
                raise InputError(f"{path} exists and is not a file")
            if not is_ours and not self._overwrite:
                raise InputError(f"{path} exists and is not from this render: give another name, or --overwrite")
            if number not in output.frames and self._overwrite and not (is_ours and self._is_excerpt):
                self._stale.append(path)
        return intact

    def _wanted(self, output: Output, intact: set[int]) -> list[frozenset[int]]:
        """For each cut, the frames that this output still needs."""
        if not output.format.is_video:
            missing = set(output.frames) - intact
            return [frozenset(missing.intersection(frames)) for frames in self._cuts]
        if intact:
            return [frozenset()] * len(self._cuts)
        parts, key = self._manifest(parts_folder(output.path)), self._job.key(output, output.frames.start)
        return [frozenset(() if parts.is_intact(self._part_name(key, cut.start), key) else cut) for cut in self._cuts]

    def _is_unfinished(self, output: Output) -> bool:
        return len(self._intact[self._job.outputs.index(output)]) < _file_count(output)

    def _piece_path(self, output: Output, number: int) -> Path:
        if not output.format.is_video:
            return output.path_of(number)
        return parts_folder(output.path) / self._part_name(self._job.key(output, number), number)

    def _part_name(self, key: str, first_frame: int) -> str:
        """Holds the key and the length of a cut, so that unlike runs towards one name cannot mix their segments."""
        return f"{key}-{len(self._cuts[0])}-{first_frame}"

    def _segments(self, output: Output) -> Iterator[Segment]:
        for frames in self._cuts:
            try:
                yield Segment.unpack(self._piece_path(output, frames.start).read_bytes())
            except FileNotFoundError:
                raise RenderFarmError(f"part of {output.path} has gone: is another render writing it?") from None

    def _join(self, output: Output) -> tuple[LightLevels | None, FlashReport]:
        job, path = self._job, output.path
        light, flashes = self._measure(output)
        mastering, provenance = job.mastering(output, light), job.provenance(output, output.frames.start)
        movie = Movie(job.stream(output), mastering, job.soundtrack, job.delivery.destination, provenance)
        with self._manifest(path.parent).writing(path.name, job.key(output, output.frames.start)) as partial:
            try:
                write_movie(partial, movie, self._segments(output))
                with open_local(partial) as written:
                    frame_count = written.streams.video[0].frames
            except av.FFmpegError as error:
                raise MachineError(f"cannot write {path}: {error.strerror}") from None
            if frame_count != len(output.frames):
                raise RenderFarmError(f"{path} came out with {frame_count} frames, not {len(output.frames)}")
            with partial.open("ab") as file:
                os.fsync(file.fileno())  # The segments are about to go.
        shutil.rmtree(parts_folder(path), ignore_errors=True)
        if not flashes.passes:
            logging.getLogger(__name__).warning("%s may cause seizures: %s", path, flashes.summary())
        return light if mastering else None, flashes

    def _measure(self, output: Output) -> tuple[LightLevels, FlashReport]:
        job, light = self._job, LightLevels()
        start_s = job.clip.time_of(output.frames.start)
        screening = Screening.of_signal(output.signal, job.footage.size, job.clip.fps, start_s)
        for segment in self._segments(output):
            light = light.merged(segment.light)
            screening.add(segment.cells)
        return light, screening.report(loops=job.loops)


def _file_count(output: Output) -> int:
    return len(output.frames) if output.sequence else 1
