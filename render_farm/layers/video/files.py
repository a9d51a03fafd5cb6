"""Footage stays on disk. A scene holds only its path and the digest of its content."""

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from render_farm.core.errors import InputError
from render_farm.core.files import checksum_of, stamp_of
from render_farm.exact.hashes import digest
from render_farm.scene.assets import Asset, Assets

_NUMBER = re.compile(r"(.*?)(?:(##+)|%(\d{0,2})d)([^#]*)")


class StreamedFile(NamedTuple):
    path: Path
    stamp: tuple[int, ...]
    checksum: str

    @classmethod
    def at(cls, path: Path) -> "StreamedFile":
        stamp = stamp_of(path)
        return cls(path, stamp, _checksum(path, stamp))

    def check(self) -> None:
        """A file that was only copied or touched, as on another machine, passes."""
        if stamp_of(self.path) != self.stamp and self.at(self.path).checksum != self.checksum:
            raise InputError("it has changed since the scene was loaded")


@functools.lru_cache(1 << 17)  # A batch loads its scene for every row.
def _checksum(path: Path, stamp: tuple[int, ...]) -> str:
    try:
        if stamp and not path.is_file():
            raise InputError(f"cannot read {path}: it is not a file")
        return checksum_of(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"cannot read {str(path)!r}: {error}") from None


@dataclass(frozen=True)
class StreamedAsset(Asset):
    """A movie, or the frames of a sequence in order. It has no `data`."""

    files: tuple[StreamedFile, ...] = field(repr=False, compare=False)
    is_sequence: bool


def find_footage(name: str, assets: Assets) -> StreamedAsset:
    path = assets.locate(name)
    is_sequence = bool(_NUMBER.fullmatch(path.name)) and not stamp_of(path)
    paths = _frames(name, assets) if is_sequence else [path]
    assets.paths_read.update(paths)
    files = tuple(StreamedFile.at(path.absolute()) for path in paths)
    parts = [file.checksum for file in files]
    asset = assets.enter(StreamedAsset(str(name), digest(map(str.encode, parts)), b"", files, is_sequence))
    assert isinstance(asset, StreamedAsset)
    return asset


def _frames(name: str, assets: Assets) -> list[Path]:
    """`####` or `%04d` is a number of at least four digits. The numbers may start anywhere, and must have no gap."""
    patterns = [folder / name for folder in (*getattr(name, "folders", ()), assets.folder)]
    for pattern in patterns:
        before, hashes, digits, after = _NUMBER.findall(pattern.name)[0]
        width = len(hashes) or int(digits or 0) or 1
        fits = re.compile(f"{re.escape(before)}([0-9]{{{width}}}|[1-9][0-9]{{{width},}}){re.escape(after)}")
        frames = {int(match[1]): path for path in pattern.parent.glob("*") if (match := fits.fullmatch(path.name))}
        if frames:
            numbers = range(min(frames), min(frames) + len(frames))
            if (gap := next((number for number in numbers if number not in frames), None)) is not None:
                missing = pattern.with_name(f"{before}{gap:0{width}}{after}")
                raise InputError(f"{missing} is missing: it is frame {gap - numbers[0] + 1} of the sequence")
            return [frames[number] for number in numbers]
    raise InputError(f"no file fits {patterns[0]}")
