"""Just enough of the MP4 and QuickTime box tree to reach a video's sample entry, which PyAV does not expose."""

import io
import struct
from collections.abc import Iterator, Mapping
from typing import BinaryIO, NamedTuple

_TO_SAMPLE_TABLE = (b"mdia", b"minf", b"stbl", b"stsd")
_STSD_FIELDS_BYTES, _VISUAL_FIELDS_BYTES = 8, 78


class Box(NamedTuple):
    """Positions are in the file."""

    kind: bytes
    start: int
    content: int
    end: int


def boxes_in(file: BinaryIO, start: int = 0, end: int | None = None) -> Iterator[Box]:
    """The boxes that follow one another from `start`. The last may claim to end beyond a truncated file."""
    end = file.seek(0, io.SEEK_END) if end is None else end
    while start + 8 <= end:
        file.seek(start)
        size, kind, long_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        content = start + (16 if size == 1 else 8)
        box = Box(kind, start, content, end if size == 0 else start + (long_size if size == 1 else size))
        if box.end < content:
            return
        yield box
        start = box.end


def _child(file: BinaryIO, parent: Box, kind: bytes) -> Box | None:
    return next((box for box in boxes_in(file, parent.content, parent.end) if box.kind == kind), None)


def _path_to_video_entry(file: BinaryIO) -> list[Box]:
    """From `moov` down to the first video track's sample entry, or nothing."""
    for movie in (box for box in boxes_in(file) if box.kind == b"moov"):
        for track in (box for box in boxes_in(file, movie.content, movie.end) if box.kind == b"trak"):
            path = [movie, track]
            for kind in _TO_SAMPLE_TABLE:
                if child := _child(file, path[-1], kind):
                    path.append(child)
            if path[-1].kind == b"stsd" and _child(file, path[-3], b"vmhd"):
                for entry in boxes_in(file, path[-1].content + _STSD_FIELDS_BYTES, path[-1].end):
                    return [*path, entry]
    return []


def video_entry_boxes(file: BinaryIO) -> dict[bytes, bytes]:
    """The content of each box that describes the video, such as `colr` and `clli`."""
    found = {}
    for entry in _path_to_video_entry(file)[-1:]:
        for box in boxes_in(file, entry.content + _VISUAL_FIELDS_BYTES, entry.end):
            file.seek(box.content)
            found[box.kind] = file.read(min(box.end, entry.end) - box.content)
    return found


def with_video_entry_boxes(movie: bytes, added: Mapping[bytes, bytes]) -> bytes:
    """`movie` with more boxes in its sample entry. Its `moov` must come last, so that no sample moves."""
    path = _path_to_video_entry(io.BytesIO(movie))
    extra = b"".join(struct.pack(">I4s", len(content) + 8, kind) + content for kind, content in added.items())
    patched = bytearray(movie)
    for box in path:
        struct.pack_into(">I", patched, box.start, box.end - box.start + len(extra))
    first_child = path[-1].content + _VISUAL_FIELDS_BYTES
    # After the last box, which in QuickTime is not the entry's end.
    at = max(box.end for box in boxes_in(io.BytesIO(movie), first_child, path[-1].end))
    return bytes(patched[:at] + extra + patched[at:])
