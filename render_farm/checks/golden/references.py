"""Reference frames beside a lock. Each is named by its pixel hash, so a stale one can never be mistaken for another."""

import contextlib
import logging
import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from render_farm.checks.golden.case import Case
from render_farm.core.arrays import F16
from render_farm.core.errors import InputError
from render_farm.core.files import write_whole
from render_farm.exact.hashes import digest
from render_farm.scene.assets import read_file


class References:
    def __init__(self, lock: Path) -> None:
        self.folder = lock.with_name(f"{lock.name}.frames")

    def load(self, pixel_hash: str) -> F16 | None:
        """None if the frame is missing or damaged."""
        from render_farm.delivery.exr.reader import read_pixels

        if (path := self.folder / f"{pixel_hash}.exr").is_file():
            with contextlib.suppress(InputError):
                pixels = read_pixels(path)
                return pixels if digest([pixels]) == pixel_hash else None
        return None

    def save(self, pixel_hash: str, pixels: F16) -> None:
        from render_farm.delivery.colour.signal import Signal
        from render_farm.delivery.exr.writer import encode_exr
        from render_farm.exact.primaries import REC709

        if self.load(pixel_hash) is None:
            if (path := self.folder / f"{pixel_hash}.exr").exists() and not _is_broken(path):
                raise InputError(f"{path} is not the frame that was recorded under that name: move it away")
            signal = Signal("linear", REC709, "rgb", 16, has_alpha=True)
            write_whole(path, encode_exr(pixels, signal, "zip", Fraction(60), 0, "{}"))

    def keep_only(self, cases: Iterable[Case]) -> None:
        used = {hashes.pixels for case in cases for frame in case.frames.values() for hashes in frame.ranges.values()}
        for path in self.folder.glob("*.exr"):
            if re.fullmatch(r"[0-9a-f]{32}", path.stem) and path.stem not in used:
                if self.load(path.stem) is not None or _is_broken(path):
                    path.unlink()
                else:
                    logging.getLogger(__name__).warning("%s is not a recorded frame, so it stays", path)


def _is_broken(path: Path) -> bool:
    """Empty, or written by us and no longer readable."""
    from render_farm.delivery.exr.reader import read_pixels
    from render_farm.delivery.exr.writer import PROVENANCE_ATTRIBUTE

    try:
        read_pixels(path)
    except InputError:
        return path.is_file() and (not (data := read_file(path)) or PROVENANCE_ATTRIBUTE.encode() in data)
    return False
