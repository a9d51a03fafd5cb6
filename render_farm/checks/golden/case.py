"""A case of a lock: a scene, the settings that it is drawn with, and what it gave.

`golden --help` reads the defaults from here, so the loader, with NumPy and pydantic, is imported late.
"""

import json
import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, Self

from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.core.picture import Picture, Range, Size
from render_farm.scene.model import Scene, SceneOptions
from render_farm.scene.presets import preset_paths

DEFAULT_SIZE = Size(320, 180)
DEFAULT_FRAME_COUNT = 8
MAX_FRAME_COUNT = 10_000


def relative_path(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()


@dataclass(frozen=True)
class Subject:
    """What a case draws. Paths are relative to one folder: in a lock, the lock's. Times are fractions, as text."""

    scene: str  # A preset's name, or a path.
    size: str = str(DEFAULT_SIZE)
    fps: str = "60"
    duration: str | None = None
    frames: str | None = None
    at: str | None = None
    count: int | None = None
    seed: int | None = None
    set: tuple[str, ...] = ()
    transparent: bool = False
    shutter: str = "0"
    shutter_samples: int = 8
    viewport: str | None = None
    headroom: float | None = None
    font: tuple[str, ...] = ()
    field_blocks: bool = False

    def arguments(self, *left_out: str) -> list[str]:
        """The scene and the command-line options that differ from `golden record`'s defaults."""
        words = [self.scene]
        for name, default in vars(Subject(self.scene)).items():
            if (value := getattr(self, name)) != default and name not in left_out:
                option = f"--{name.replace('_', '-')}"
                values = value if isinstance(value, tuple) else [value]
                words += [option] if value is True else [word for each in values for word in (option, str(each))]
        return words

    @property
    def name(self) -> str:
        return shlex.join(self.arguments())

    def is_gone(self, folder: Path) -> bool:
        return self.scene not in preset_paths() and not os.path.lexists(folder / self.scene)

    def load(self, folder: Path) -> Scene:
        from render_farm.scene.load import load_scene

        viewport = Size.parse(self.viewport) if self.viewport else None
        fonts = tuple(map(Path, self.font))
        options = SceneOptions(self.seed, self.set, viewport, self.headroom, fonts, self.field_blocks, folder)
        return load_scene(self.scene if self.scene in preset_paths() else folder / self.scene, options)

    def picture(self, range: Range) -> Picture:
        picture = Picture(Size.parse(self.size), range, self.transparent, shutter_samples=self.shutter_samples)
        return picture.with_shutter(self.shutter, self.fps)

    def times(self, scene: Scene) -> dict[int, Fraction]:
        """The chosen frames: all of `frames`, or else `count` spread over the clip."""
        clip = Clip.select(scene.duration_s, fps=self.fps, duration=self.duration, frames=self.frames, at=self.at)
        length = len(clip.frames)
        count = min(length, self.count if self.count is not None else length if self.frames else DEFAULT_FRAME_COUNT)
        if not 1 <= count <= MAX_FRAME_COUNT:
            raise InputError(f"a case holds from 1 to {MAX_FRAME_COUNT} frames, not {count}: set --count")
        numbers = (clip.frames[(2 * index + 1) * length // (2 * count)] for index in range(count))
        return {number: clip.time_of(number) for number in numbers}

    def moved(self, source: Path, target: Path, asset_names: Iterable[str]) -> Self:
        """The same subject, with its paths relative to `target` instead of `source`."""
        scene = self.scene
        if scene not in preset_paths():
            scene = relative_path(source / scene, target)
            scene = f"./{scene}" if scene in preset_paths() or scene.startswith("-") else scene
        renamed = {name: relative_path(source / name, target) for name in asset_names if (source / name).is_file()}
        overrides = tuple(_with_renamed(override, renamed) for override in self.set)
        return replace(
            self, scene=scene, set=overrides, font=tuple(relative_path(source / f, target) for f in self.font)
        )

    def for_lock(self, written_in: Path, lock_folder: Path) -> Self:
        """This subject as a lock holds it. Its paths were `written_in` a folder."""
        from render_farm.scene.load import find_scene

        if any("\ud800" <= character <= "\udfff" for character in self.name):
            raise InputError(f"a lock is UTF-8 text, which {self.name!a} is not: rename the file")
        if written_in == Path():
            find_scene(self.scene)  # Suggests the nearest preset for a misspelt one.
        names = self.load(written_in).assets if self.set else {}
        return replace(self, size=str(Size.parse(self.size))).moved(written_in, lock_folder, names)


def _with_renamed(override: str, renamed: Mapping[str, str]) -> str:
    path, _, value = override.partition("=")
    if value in renamed:
        return f"{path}={renamed[value]}"
    for old, new in renamed.items():
        quoted = json.dumps(new, ensure_ascii=False)
        value = value.replace(f'"{old}"', quoted).replace(f"'{old}'", quoted)
    return f"{path}={value}"


class RangeHashes(NamedTuple):
    pixels: str
    planes: str


class GoldenFrame(NamedTuple):
    state: str
    ranges: Mapping[Range, RangeHashes]  # Empty where only the state was taken.


@dataclass(frozen=True)
class Case:
    subject: Subject
    picture_version: int
    seed: int
    scene_digest: str
    assets: Mapping[str, str]
    frames: Mapping[int, GoldenFrame]
