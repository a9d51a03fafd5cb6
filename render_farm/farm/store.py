"""A job's files: what is there already, what is left to make, and putting the pieces in their places."""

import itertools
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from render_farm.core.files import write_error
from render_farm.farm.aliases import refuse_aliases
from render_farm.farm.chunk import Chunk, Piece, cuts
from render_farm.farm.folder import FileFacts, open_folder
from render_farm.farm.job import Job
from render_farm.farm.output_files import Folders, OutputFiles, OutputResult, ShardFiles, WriteOptions


class StoredPiece(NamedTuple):
    """One that a worker has put in its place. `facts` are there if it is a finished file."""

    output_index: int
    number: int
    facts: FileFacts | None


class Store:
    """Looks at the outputs' folders when it is made, raises if the rules forbid the job, and so far changes nothing."""

    def __init__(self, job: Job, options: WriteOptions, folders: Folders = open_folder) -> None:
        self.job, self.options, self._cuts = job, options, cuts(job)
        refuse_aliases(job.outputs, job.footage.sequence_patterns)
        kind, shard = ShardFiles if options.shard else OutputFiles, options.shard
        self.outputs = [kind(job, output, options, folders) for output in job.outputs]
        indices = shard.chunk_indices(len(self._cuts)) if shard else range(len(self._cuts))
        try:
            for files in self.outputs:
                files.survey([self._cuts[index] for index in indices] if shard else self._cuts)
        except OSError as error:
            raise write_error(error, error.filename) from None
        if options.rules.own_keys is not None:
            options.rules.own_keys.update(files.key for files in self.outputs)
        self.pending: Sequence[int] = indices
        self.frame_count = len(job.clip.frames)
        if not any(files.lacks_every_frame for files in self.outputs):
            counts = array("i", (len(frozenset().union(*self.chunk(index).wanted)) for index in indices))
            self.pending, self.frame_count = array("i", itertools.compress(indices, counts)), sum(counts)

    def chunk(self, index: int) -> Chunk:
        """With only what is missing of it. `pending` holds the index of each that lacks anything."""
        frames = self._cuts[index]
        return Chunk(self.job, frames, tuple(files.wanted(frames) for files in self.outputs))

    @property
    def doomed(self) -> list[Path]:
        """The files that will be replaced or deleted."""
        return [path for files in self.outputs for path in (*files.replaced, *files.stale)]

    @property
    def is_finished(self) -> bool:
        """Whether there is nothing to write, to join or to delete."""
        return not any(files.missing_count or files.stale for files in self.outputs)

    def prepare(self) -> None:
        """Makes the folders, and proves that they can be written to."""
        for files in self.outputs:
            try:
                if files.missing_count:
                    files.folder.prepare()
            except OSError as error:
                raise write_error(error, files.output.path) from None

    def keep(self, piece: Piece | StoredPiece, chunk_frames: range) -> None:
        """May be called from several threads."""
        files = self.outputs[piece.output_index]
        if facts := piece.facts if isinstance(piece, StoredPiece) else files.put(piece, chunk_frames):
            files.note(piece.number, facts)

    def finish(self) -> list[OutputResult]:
        """Joins the videos and tidies up, once every chunk's pieces have been kept."""
        return [files.finish() for files in self.outputs]
