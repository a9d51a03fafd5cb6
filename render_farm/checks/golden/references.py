"""Reference frames beside a lock. Each is named by its pixel hash, so a stale one can never be mistaken for another."""

import contextlib
import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from render_farm.checks.golden.case import Case
from render_farm.core.arrays import F16
from render_farm.core.errors import InputError
from render_farm.core.files import write_whole
from render_farm.exact.hashes import digest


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
        from render_farm.delivery.colour.primaries import REC709
        from render_farm.delivery.colour.signal import Signal
        from render_farm.delivery.exr.writer import encode_exr

        if self.load(pixel_hash) is None:
            signal = Signal("linear", REC709, "rgb", 16, has_alpha=True)
            write_whole(self.folder / f"{pixel_hash}.exr", encode_exr(pixels, signal, "zip", Fraction(60), 0, "{}"))

    def keep_only(self, cases: Iterable[Case]) -> None:
        used = {hashes.pixels for case in cases for frame in case.frames.values() for hashes in frame.ranges.values()}
        for path in self.folder.glob("*.exr"):
            if re.fullmatch(r"[0-9a-f]{32}", path.stem) and path.stem not in used:
                path.unlink()
