"""Files that a scene names. Each is read once, at loading, so that a loaded scene needs no disk."""

import contextlib
import functools
import io
import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer, PlainValidator, ValidationInfo, WithJsonSchema

from render_farm.core.errors import InputError
from render_farm.core.urls import fetched, is_url, path_or_url, without_secrets
from render_farm.exact.hashes import digest

_logger = logging.getLogger(__name__)
# For warnings that `check` gives as advice instead.
advice_logger = logging.getLogger("render_farm.advice")

MAX_FILE_BYTES = 256 << 20
MAX_SCENE_BYTES = 16 << 20  # Parsed, a scene takes many times its size.


@dataclass(frozen=True)
class Asset:
    """A file's content, under the name that the scene gave it."""

    name: str
    digest: str
    data: bytes = field(repr=False, compare=False)


def read_file(path: Path, most_bytes: int = MAX_FILE_BYTES) -> bytes:
    try:
        with fetched(path).open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"cannot read {str(path)!r}: {error}") from None
    if len(data) > most_bytes:
        raise InputError(f"{path} is over the limit of {most_bytes >> 20} MiB")
    return data


def decode_text(data: bytes, name: str | Path) -> str:
    """With a line feed for each kind of line ending."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text (byte {error.start}): save it as UTF-8") from None


class ForeignText(str):
    """Text that was written outside the scene that holds it. As a path, it is looked for in `folders` first."""

    folders: tuple[Path, ...] = ()
    is_typed = False  # On the command line or in a job, which alone may name an address.


class HeldFileName(str):
    """Stands where a path would for a file that Python gave as bytes."""

    asset: Asset


def written_in(folder: Path, value: Any, *, is_typed: bool = False) -> Any:
    """`value`, with each string in it marked as handed on from `folder`."""
    if isinstance(value, dict):
        return {key: written_in(folder, member, is_typed=is_typed) for key, member in value.items()}
    if isinstance(value, list):
        return [written_in(folder, member, is_typed=is_typed) for member in value]
    if not isinstance(value, str) or isinstance(value, HeldFileName):
        return value
    text = ForeignText(value)
    text.folders = (*getattr(value, "folders", ()), folder)
    text.is_typed = is_typed or getattr(value, "is_typed", False)
    return text


class Assets:
    """Collects what one scene reads. It is the validation context of the scene's models."""

    def __init__(self, folder: Path, typed_in: Path = Path(), fonts: tuple[Path, ...] = ()) -> None:
        self.folder, self._typed_in, self._fonts = folder, typed_in, fonts
        self.by_name: dict[str, Asset] = {}
        self._by_source: dict[tuple[str, Path], Asset] = {}
        self._fetched = functools.cache(fetched)
        self.warnings: set[str] = set()
        self.paths_read: set[Path] = set()
        self.options_taken: set[str] = set()  # Those of `SceneOptions.layer_keys` that some layer has.

    def load(self, name: str, path: Path | None = None) -> Asset:
        """The file `name`, relative to whoever wrote that, or the one at `path` under that name."""
        if isinstance(name, HeldFileName):
            return self.enter(name.asset)
        path = path or self.locate(name)
        if (name, path) not in self._by_source:
            self.paths_read.add(path)
            data = read_file(path)
            self._by_source[name, path] = self.enter(Asset(without_secrets(str(name)), digest([data]), data))
        return self._by_source[name, path]

    def enter(self, asset: Asset) -> Asset:
        """Lists an asset. Where another file has its name, it becomes `./NAME`."""
        while self.by_name.setdefault(asset.name, asset) != asset:
            asset = replace(asset, name=f"./{asset.name}")
        return asset

    def warn_once(self, message: str, logger: logging.Logger = _logger) -> None:
        """A layer is read again for each aspect that it has a table for."""
        if message not in self.warnings:
            self.warnings.add(message)
            logger.warning("%s", message)

    def path_of(self, asset: Asset) -> Path:
        return next(path for (_, path), other in self._by_source.items() if other == asset)

    def load_typed(self, path: Path) -> Asset:
        """A file that was named on the command line."""
        return self.load(str(path), self._typed_in / path)

    @property
    def fonts(self) -> tuple[Asset, ...]:
        """Those that `--font` names."""
        return tuple(map(self.load_typed, self._fonts))

    def locate(self, name: str) -> Path:
        """A name from elsewhere is looked for there first, and then beside the scene."""
        if is_url(name):
            if not getattr(name, "is_typed", False):
                raise InputError(f"a scene cannot name an address: give {without_secrets(name)} with --set or in a job")
            return self._fetched(path_or_url(name))
        if isinstance(name, HeldFileName):
            raise InputError("this must be a file's path, and cannot be bytes or an array")
        places = [folder / name for folder in (*getattr(name, "folders", ()), self.folder)]
        return next(filter(os.path.exists, places), places[0])


@contextlib.contextmanager
def blame_field() -> Iterator[None]:
    """Inside a validator, makes an InputError the ValueError that pydantic reports with the field's path."""
    try:
        yield
    except InputError as error:
        raise ValueError(str(error)) from None


def readable_by(read: Callable[[Asset], object]) -> AfterValidator:
    """Checks a file's content as the scene loads."""

    def check(asset: Asset) -> Asset:
        with blame_field():
            read(asset)
        return asset

    return AfterValidator(check)


def _checked_name(name: Any) -> str:
    if not isinstance(name, str):
        raise ValueError("should be a file's path")
    return name


def _load_named(name: Any, info: ValidationInfo) -> Asset:
    if isinstance(name, Asset):
        return name
    assert isinstance(info.context, Assets)
    with blame_field():
        return info.context.load(_checked_name(name))


# For `Assets.locate`. A plain `str` field would forget who wrote it.
FileName = Annotated[str, PlainValidator(_checked_name), WithJsonSchema({"type": "string", "format": "path"})]

# Written as a path relative to the scene, held as the file's content.
AssetFile = Annotated[
    Asset,
    PlainValidator(_load_named),
    PlainSerializer(lambda asset: asset.name, return_type=str),
    WithJsonSchema({"type": "string", "format": "path"}),
]
