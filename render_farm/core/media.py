"""Opens users' media with FFmpeg, which by default would take a name or a playlist for a network address."""

import io
from pathlib import Path

import av
from av.container import InputContainer


def file_url(path: Path) -> str:
    return f"file:{path.absolute()}"


def open_media(file: Path | bytes, **options: str) -> InputContainer:
    """A playlist that is given as bytes reaches no file either."""
    source, protocols = (file_url(file), "file") if isinstance(file, Path) else (io.BytesIO(file), "none")
    return av.open(
        source, "r", container_options={"protocol_whitelist": protocols, **options}, metadata_errors="replace"
    )
