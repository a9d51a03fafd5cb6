"""Reports that carry their own checksum, so that one which a user has edited is never replaced."""

import re
from pathlib import Path

import xxhash

from render_farm.core.errors import InputError
from render_farm.core.files import check_is_file, write_error, write_whole

_SEAL = re.compile(rb"render-farm report ([0-9a-f]{32})")
_BLANK_SEAL = b"render-farm report " + b"0" * 32


def check_report(path: Path, unsealed: bytes | None = None) -> None:
    """Raises unless `path` is free, empty, or a report of ours that nobody has edited.

    Reports from release 0.1.0 carry no seal: `unsealed` is a pattern that only they match.
    """
    try:
        check_is_file(path)
        old = path.read_bytes() if path.exists() else b""
    except OSError as error:
        raise write_error(error, path) from None
    if seals := list(_SEAL.finditer(old)):
        is_ours = _sealed(old[: seals[-1].start()], old[seals[-1].end() :]) == old
    else:
        is_ours = not old or bool(unsealed and re.match(unsealed, old, re.DOTALL))
    if not is_ours:
        raise InputError(
            f"{path} exists and is not a report of ours, or has been edited: move it, or give another name"
        )


def write_report(path: Path, data: bytes, unsealed: bytes | None = None) -> None:
    """Writes HTML, XML or a JSON object, sealed with its own checksum, over nothing but a report of ours."""
    check_report(path, unsealed)
    if (data := data.rstrip()).endswith(b"}"):
        write_whole(path, _sealed(data[:-1].rstrip() + b',\n  "seal": "', b'"\n}\n'))
    else:
        write_whole(path, _sealed(data + b"\n<!-- ", b" -->\n"))


def filled_page(module: str, **values: object) -> bytes:
    """The `report.html` beside a module, with users' text escaped."""
    import jinja2

    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    template = pages.from_string(Path(module).with_name("report.html").read_text("utf-8"))
    return template.render(values).encode(errors="replace")


def _sealed(before: bytes, after: bytes) -> bytes:
    return before + _BLANK_SEAL[:-32] + xxhash.xxh3_128_hexdigest(before + _BLANK_SEAL + after).encode() + after
