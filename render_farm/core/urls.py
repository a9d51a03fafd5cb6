"""Addresses that a command line or a job names, reached through fsspec."""

import contextlib
import functools
import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from render_farm.core.errors import InputError, MachineError

T = TypeVar("T")

# In these an object appears whole or not at all.
OBJECT_STORES = ("s3", "gs", "gcs", "az", "abfs")
DOWNLOAD_PREFIX = "render-farm-url-"
PATIENCE_S = 120.0

_PROTOCOLS = (*OBJECT_STORES, "http", "https")
_URL = re.compile(r"([A-Za-z][\w+.-]+)://")
# A scheme, a user with a password that may hold a slash or one with none, the rest, and a query.
_SECRETS = re.compile(r"(\w://)(?:[^\s@/:]{0,300}:[^\s@?]{0,300}@|[^\s/@]{1,300}@)?([^\s?]*)(\?[^\s'\"]*)?")
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 10.0

_downloads: ContextVar[Path | None] = ContextVar("downloads", default=None)

if TYPE_CHECKING:
    _NativePath = Path
else:
    _NativePath = type(Path())  # Python 3.11 cannot subclass Path itself.


class Url(_NativePath):
    """An address whose name, parent and so on are a path's. It prints without credentials, and opens no local file."""

    @property
    def protocol(self) -> str:
        return self.parts[0].removesuffix(":")

    @property
    def address(self) -> str:
        return f"{self.parts[0]}//{'/'.join(self.parts[1:])}"

    def absolute(self) -> Self:
        return self

    def __rtruediv__(self, folder: object) -> Self:
        return self

    def __str__(self) -> str:
        return without_secrets(self.address)

    def __fspath__(self) -> str:
        raise ValueError(f"{self} is not a local file")


def is_url(text: object) -> bool:
    return isinstance(text, Url) or (isinstance(text, str) and bool(_URL.match(text)))


def without_secrets(text: str) -> str:
    """With no user, password or query in any address that it holds."""
    return _SECRETS.sub(r"\1\2", text) if "://" in text else text


def path_or_url(named: str | os.PathLike[str]) -> Path:
    if isinstance(named, Url):
        return named
    if not (match := _URL.match(text := os.fspath(named))):
        # A Path has made one slash of an address's two.
        scheme, slash, _ = text.replace("\\", "/").partition(":/")
        return Url(text) if slash and scheme in _PROTOCOLS else Path(text)
    if match[1] not in _PROTOCOLS:
        raise InputError(f"{without_secrets(text)}: an address must start with one of {', '.join(_PROTOCOLS)}")
    if (url := Url(text)).address != text.rstrip("/") or len(url.parts) < 2 or ".." in url.parts:
        raise InputError(f"{without_secrets(text)}: an address needs a bucket or host, and can hold no // or /../")
    return url


def file_system(url: Url) -> Any:
    """With credentials and endpoints from the environment, as the store's own tools take them."""
    if url.protocol in OBJECT_STORES and str(url) != url.address:
        raise InputError(f"{url}: keep credentials and options out of the address, and in the environment")
    try:
        import fsspec

        return fsspec.filesystem(url.protocol, use_listings_cache=False)
    except ImportError as error:
        raise InputError(f"{url} needs more packages: pip install 'render-farm[storage]' ({error})") from None


def patiently(url: Url, request: Callable[[], T]) -> T:
    """Tries again while the store fails. Raises FileNotFoundError for what is not there."""
    due_s, pause_s = time.monotonic() + PATIENCE_S, _FIRST_PAUSE_S
    while True:
        try:
            return request()
        except (FileNotFoundError, InputError):
            raise
        except Exception as error:  # Each store's client has errors of its own.
            problem = without_secrets(str(error) or type(error).__name__)
            is_refusal = 400 <= getattr(error, "status", 0) < 429 or re.search("Credential|Param", type(error).__name__)
            if is_refusal or isinstance(error, PermissionError | ValueError):
                raise InputError(f"cannot use {url}: {problem}") from None
            if time.monotonic() + pause_s > due_s:
                raise MachineError(f"cannot reach {url}, after trying for {PATIENCE_S:g} s: {problem}") from None
            if pause_s == _FIRST_PAUSE_S:
                logging.getLogger(__name__).info("cannot reach %s, and will keep trying: %s", url, problem)
        time.sleep(pause_s)
        pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)


def download_name(url: Url) -> str:
    """Of the folder that its downloads go in, by which they are known for inputs."""
    return DOWNLOAD_PREFIX + _digest(str(url))


def _digest(text: str) -> str:
    import xxhash  # Like tempfile, not at the top: `--help` loads this module.

    return xxhash.xxh3_128_hexdigest(text.encode(errors="replace"))


def fetched(path: Path) -> Path:
    """The file itself, or a download of it that lasts as long as the process, or the block of `downloads_in`."""
    if not isinstance(path, Url):
        return path
    import tempfile

    shared, store = _downloads.get(), file_system(path)
    (folder := (shared or Path(_own_downloads().name)) / download_name(path)).mkdir(exist_ok=True)
    name = str(path).rpartition("/")[2]
    once = folder / _digest(path.address)
    if not (shared and once.exists()):
        own = Path(tempfile.mkdtemp(dir=folder))
        try:
            patiently(path, lambda: store.get_file(path.address, str(own / name)))
        except FileNotFoundError:
            raise InputError(f"cannot read {path}: there is no such object") from None
        if not (own / name).is_file():
            raise InputError(f"cannot read {path}: it is not a file")
        if not shared:
            return own / name
        with contextlib.suppress(OSError):  # The first process to finish decides what all of them read.
            own.rename(once)
    return once / name


@contextlib.contextmanager
def downloads_in(folder: Path) -> Iterator[None]:
    """Within it each address is fetched once, by all the processes that share the folder."""
    token = _downloads.set(folder)
    try:
        yield
    finally:
        _downloads.reset(token)


@functools.cache
def _own_downloads() -> Any:
    import tempfile

    return tempfile.TemporaryDirectory(prefix="render-farm-")
