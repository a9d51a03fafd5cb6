"""Lets a worker that can reach an object store write to it, so that its pieces do not pass through the submitter."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from render_farm.core.errors import InputError
from render_farm.core.urls import Url
from render_farm.farm.chunk import Piece
from render_farm.farm.object_folder import ObjectFolder
from render_farm.farm.output_files import PieceWriter
from render_farm.farm.scheduler.tasks import ChunkStep, ChunkTask
from render_farm.farm.store import StoredPiece

_UPLOADS_AT_ONCE = 8


def store_identities(outputs: Iterable[Path]) -> dict[Url, bytes]:
    """For the submitter: of one folder in each bucket."""
    folders = {_bucket(path): path.parent for path in outputs if isinstance(path, Url)}
    return {folder: ObjectFolder(folder).identity() for folder in folders.values()}


class Uploader:
    """A worker's settings may lead the same address to another store, so it must find the submitter's mark there."""

    def __init__(self, identities: Mapping[Url, bytes]) -> None:
        self._buckets = {_bucket(folder) for folder, token in identities.items() if _is_reached(folder, token)}

    def uploaded(self, task: ChunkTask, step: ChunkStep) -> ChunkStep:
        """The step, without the pieces that are now in their places."""
        job, options = task.chunk.job, task.writing
        if not (options and self._buckets and step.pieces):
            return step
        reached = {index: o for index, o in enumerate(job.outputs) if _bucket(o.path) in self._buckets}
        writers = {index: PieceWriter(job, output, options) for index, output in reached.items()}

        def upload(piece: Piece) -> StoredPiece:
            facts = writers[piece.output_index].put(piece, task.chunk.frames)
            return StoredPiece(piece.output_index, piece.number, facts)

        with ThreadPoolExecutor(_UPLOADS_AT_ONCE) as threads:
            stored = tuple(threads.map(upload, [piece for piece in step.pieces if piece.output_index in writers]))
        return step._replace(pieces=[p for p in step.pieces if p.output_index not in writers], stored=stored)


def _bucket(path: Path) -> tuple[str, ...]:
    return path.parts[:2] if isinstance(path, Url) else ()


def _is_reached(folder: Url, token: bytes) -> bool:
    try:
        return ObjectFolder(folder).has_identity(token)
    except InputError:  # It lacks the store's package.
        return False
