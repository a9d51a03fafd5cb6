"""A job as bytes, apart from the files that it holds, so that each is kept, and sent to a worker, once."""

import dataclasses
import io
import os
import pickle
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from render_farm.drawing.text.fonts import FontFile
from render_farm.farm.job import Job
from render_farm.scene.assets import Asset


class FrozenJob(NamedTuple):
    """A pickled job without its assets and fonts, and their digests in the order that it needs them.

    Those in `streamed`, such as footage, are too large to hold: the job needs only a path to each. Their names start
    with their checksums.
    """

    pickled: bytes
    digests: tuple[str, ...]
    streamed: Mapping[str, Path]

    def thaw(self, content_of: Callable[[str], bytes], copies: Mapping[str, Path] = {}) -> Job:
        paths = {**self.streamed, **copies}
        buffers = (os.fsencode(paths[name]) if name in self.streamed else content_of(name) for name in self.digests)
        job: Job = pickle.loads(self.pickled, buffers=buffers)
        return job


def freeze(job: Job) -> tuple[FrozenJob, dict[str, bytes]]:
    """Also gives the contents that were left out, by digest."""
    digests: list[str] = []
    contents: dict[str, bytes] = {}
    streamed: dict[str, Path] = {}

    def reduce_held(file: Asset | FontFile) -> tuple[Any, ...]:
        digests.append(file.digest)
        contents[file.digest] = file.data
        return type(file), (file.name, file.digest, pickle.PickleBuffer(file.data))

    def reduce_streamed(asset: Any) -> tuple[Any, ...]:
        names = [f"{file.checksum}-streamed{file.path.suffix}" for file in asset.files]
        digests.extend(names)
        streamed.update(zip(names, (file.path for file in asset.files), strict=True))
        fields = {field.name: getattr(asset, field.name) for field in dataclasses.fields(asset)}
        return _streamed_asset, (type(asset), fields, *(pickle.PickleBuffer(b"") for _ in names))

    pickler = pickle.Pickler(pickled := io.BytesIO(), protocol=5, buffer_callback=lambda buffer: False)
    streaming = {kind: reduce_streamed for kind in Asset.__subclasses__() if "files" in kind.__dataclass_fields__}
    pickler.dispatch_table = {Asset: reduce_held, FontFile: reduce_held, **streaming}
    pickler.dump(job)
    return FrozenJob(pickled.getvalue(), tuple(digests), streamed), contents


def _streamed_asset(kind: type[Asset], fields: dict[str, Any], *paths: bytes) -> Asset:
    files = (file._replace(path=Path(os.fsdecode(path))) for file, path in zip(fields["files"], paths, strict=True))
    moved: dict[str, Any] = {"files": tuple(files)}
    return kind(**fields | moved)
