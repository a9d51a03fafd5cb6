"""A job as bytes, apart from the files that it holds, so that each is kept, and sent to a worker, once."""

import io
import pickle
from collections.abc import Callable
from typing import Any, NamedTuple

from render_farm.drawing.text.fonts import FontFile
from render_farm.farm.job import Job
from render_farm.scene.assets import Asset


class FrozenJob(NamedTuple):
    """A pickled job without the content of its assets and fonts, and their digests in the order that it needs them."""

    pickled: bytes
    digests: tuple[str, ...]

    def thaw(self, content_of: Callable[[str], bytes]) -> Job:
        job: Job = pickle.loads(self.pickled, buffers=map(content_of, self.digests))
        return job


def freeze(job: Job) -> tuple[FrozenJob, dict[str, bytes]]:
    """Also gives the contents that were left out, by digest."""
    files: list[Asset | FontFile] = []

    def reduce(file: Asset | FontFile) -> tuple[Any, ...]:
        files.append(file)
        return type(file), (file.name, file.digest, pickle.PickleBuffer(file.data))

    pickler = pickle.Pickler(pickled := io.BytesIO(), protocol=5, buffer_callback=lambda buffer: False)
    pickler.dispatch_table = {Asset: reduce, FontFile: reduce}
    pickler.dump(job)
    frozen = FrozenJob(pickled.getvalue(), tuple(file.digest for file in files))
    return frozen, {file.digest: file.data for file in files}
