"""Tells a file of ours that is damaged from one that its owner has edited, which decodes as well as ever."""

import contextlib
import mmap
from pathlib import Path

import av
import OpenEXR

from render_farm.core.errors import InputError
from render_farm.core.media import open_media
from render_farm.delivery.png import png_chunks
from render_farm.delivery.video.boxes import boxes_in

_PROVENANCE_START = b'{"renderer": "render-farm '
_MATROSKA, _MATROSKA_SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67\x01"
_MEDIA = (b"moov", b"mdat")


def is_broken(path: Path) -> bool:
    """Whether the file is empty, or carries our provenance but does not decode to its end. In doubt, it is not."""
    with path.open("rb") as file:
        if not (start := file.read(12)):
            return True
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(_PROVENANCE_START) < 0:
                return False
            if start.startswith(b"\x89PNG"):
                return b"IEND" not in dict(png_chunks(content[:]))
            if start.startswith(_MATROSKA) and _matroska_end(content[:128]) > len(content):
                return True
            if start[4:8] == b"ftyp" and any(box.end > len(content) for box in boxes_in(file) if box.kind in _MEDIA):
                return True
    if start.startswith((b"\xff\xd8", b"GIF8")) or start[8:] == b"WEBP":
        return _picture_fails(path)
    return _exr_fails(path) if start.startswith(b"v/1\x01") else _video_fails(path)


def _matroska_end(start: bytes) -> int:
    """Where the file says that it ends, or 0. FFmpeg takes a cut for the end."""
    before, found, after = start.partition(_MATROSKA_SEGMENT)
    return len(before + found) + 7 + int.from_bytes(after[:7]) if found and after[:7] != b"\xff" * 7 else 0


def _exr_fails(path: Path) -> bool:
    """`OpenEXR.File` would report the damage on standard output."""
    try:
        with contextlib.closing(OpenEXR.InputFile(str(path))) as file:
            file.channels(list(file.header()["channels"]))
    except OSError:
        return True
    except (TypeError, ValueError, RuntimeError):  # What a compositor has made of it.
        pass
    return False


def _picture_fails(path: Path) -> bool:
    from render_farm.delivery.pictures import decoded_frames, open_picture

    try:
        with open_picture(path) as image:
            for _ in decoded_frames(image):
                pass
    except InputError as error:
        return "truncated or damaged" in str(error)
    return False


def _video_fails(path: Path) -> bool:
    try:
        with open_media(path) as container:
            # A stream that we have no decoder for is not one that we wrote.
            for stream in (stream for stream in container.streams.video[:1] if stream.codec_context):
                for _ in container.decode(stream):
                    pass
    except av.InvalidDataError:
        return True
    except av.FFmpegError:
        pass
    return False
