"""Reads a job's CSV file. Every cell is text."""

import csv
import io
import itertools
import logging
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from render_farm.core.errors import InputError
from render_farm.scene.assets import decode_text, read_file

_DELIMITERS = ",;\t|"
_TOTALS = ("total", "totals", "grand total", "sum")
_MAX_ROWS_ABOVE_HEADER = 20


class Row(NamedTuple):
    """`number` counts the rows of data from 1. `cells` goes by `column_key`."""

    number: int
    line: int
    cells: dict[str, str]


def column_key(name: str) -> str:
    """`First Name` and `first_name` are one column."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", name).strip().casefold())


def read_rows(path: Path, known: Collection[str], limit: int) -> list[Row]:
    """The header is the first row that holds one of the `known` column keys, and it shows the delimiter too."""
    text = decode_text(read_file(path), path)
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text: save it as CSV in UTF-8")
    delimiter, header_line = _find_header(text, path, known)
    records = _records(text, delimiter, path)
    for line, header in records:
        if line == header_line:
            break
        if not header[0].lower().startswith("sep="):
            logging.getLogger(__name__).warning("%s, line %d: skipped, as it is above the header", path, line)
    keys = [column_key(name) for name in header]
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        raise InputError(f"{path}, line {header_line}: there are two columns named {twice!r}")
    rows: list[Row] = []
    for line, cells in records:
        if cells == header:
            raise InputError(f"{path}, line {line}: the header is there again: delete that line")
        if len(rows) == limit:
            raise InputError(f"{path} has more than {limit:,} rows")
        rows.append(Row(len(rows) + 1, line, _by_column(keys, cells, f"{path}, line {line}", delimiter)))
    if not rows:
        raise InputError(f"{path} has a header but no rows")
    last = list(rows[-1].cells.values())
    if last[0].casefold() in _TOTALS and not all(last):
        raise InputError(f"{path}, line {rows[-1].line} seems to be a row of totals: delete it, or fill every cell")
    return rows


def _records(text: str, delimiter: str, path: Path, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line that it starts on."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for record in reader:
            if any(cells := [unicodedata.normalize("NFC", cell).strip() for cell in record]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: check the quotation marks of this row ({error})") from None


def _find_header(text: str, path: Path, known: Collection[str]) -> tuple[str, int]:
    found = []
    for delimiter in _DELIMITERS:
        for line, cells in itertools.islice(_records(text, delimiter, path, strict=False), _MAX_ROWS_ABOVE_HEADER):
            if matches := sum(column_key(cell) in known for cell in cells):
                found.append((line, -matches, _DELIMITERS.index(delimiter)))
                break
    if not found:
        raise InputError(f"{path} has no header: its first row should name the scenes' variables, one for each column")
    line, _, index = min(found)
    return _DELIMITERS[index], line


def _by_column(keys: list[str], cells: list[str], place: str, delimiter: str) -> dict[str, str]:
    if missing := next(filter(None, keys[len(cells) :]), None):
        raise InputError(f"{place}: the row ends before its {missing!r} cell")
    for key, cell in itertools.zip_longest(keys, cells):
        if cell and not key:
            raise InputError(
                f"{place}: {cell!r} is under no heading: name its column, or quote a cell that holds {delimiter!r}"
            )
    return {key: cell for key, cell in zip(keys, cells, strict=False) if key}
