"""Opens users' media files with FFmpeg, which by default would take a name or a playlist for a network address."""

from pathlib import Path

import av
from av.container import InputContainer


def file_url(path: Path) -> str:
    return f"file:{path.absolute()}"


def open_local(path: Path) -> InputContainer:
    return av.open(file_url(path), "r", container_options={"protocol_whitelist": "file"}, metadata_errors="replace")
