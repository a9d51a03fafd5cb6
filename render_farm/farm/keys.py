"""What decides an output's bytes, as a key; and what the workers of one job must have in common."""

import functools
import json
import re
from importlib import metadata
from pathlib import Path

from render_farm.core.files import name_digest
from render_farm.exact.hashes import digest
from render_farm.farm.job import Job, Output

# Any other library that we require is taken to reach pixels or bytes, so that a new one cannot be forgotten.
_OUTSIDE_THE_PICTURE = {
    *("click", "dask", "filelock", "fsspec", "jinja2", "lazy-loader", "psutil", "render-farm", "rich", "s3fs"),
    *("babel", "librosa", "odfdo", "openpyxl", "webencodings"),  # Only the submitter reads rows and beats.
}

_version = functools.cache(metadata.version)


def output_key(job: Job, output: Output) -> str:
    """A digest of inputs, settings, and the versions of the picture, the format and its encoders. Not of our code."""
    # Each file's provenance follows from its number and that of frame 0.
    facts = json.loads(job.provenance(output, 0))
    del facts["renderer"]
    versions = output.format.extension, output.format.codec.version, *map(_version, output.format.codec.libraries)
    return digest([json.dumps([facts, versions, dict(job.footage.plugin_digests)], sort_keys=True).encode()])


def file_key(key: str, output: Output, number: int) -> str:
    """Of the file that starts at frame `number` of the output whose key is `key`."""
    return f"{key}-{number}{_pattern_tag(output)}"


def output_key_in(file_key: str) -> str:
    return file_key.partition("-")[0]


def is_frame_of(output: Output, file_key: str) -> bool:
    """Whether a file was written under this sequence's pattern, and does not merely fit it."""
    return file_key.endswith(_pattern_tag(output)) or "-" not in file_key  # Release 0.1.0's keys do not say.


def _pattern_tag(output: Output) -> str:
    frames = output.sequence
    return f"-p{name_digest(f'{frames.prefix}/{frames.digits}/{frames.suffix}')[:8]}" if frames else ""


@functools.cache
def code_digest() -> str:
    package = Path(__file__).parents[1]
    sources = sorted((path for pattern in ("*.py", "*.wgsl") for path in package.rglob(pattern)), key=Path.as_posix)
    return digest(path.read_text("utf-8").encode() for path in sources)


@functools.cache
def library_versions() -> dict[str, str]:
    """Of those that are installed and may reach pixels or bytes."""
    required = (line for line in metadata.requires("render-farm") or () if not re.search(r"extra == .dev", line))
    names = {re.split(r"[^\w.-]", line)[0].lower() for line in required} - _OUTSIDE_THE_PICTURE
    return {name: found.version for name in sorted(names) for found in [*metadata.distributions(name=name)][:1]}
