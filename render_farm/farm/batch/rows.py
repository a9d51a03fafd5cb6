"""Reads a job's rows, from CSV, a workbook or Python. Every cell is text."""

import csv
import functools
import io
import itertools
import logging
import numbers
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from render_farm.core.errors import InputError
from render_farm.exact import unicode
from render_farm.farm.batch.workbooks import SheetCell, SheetRows, Worksheet, opened_workbook
from render_farm.scene.assets import read_file
from render_farm.scene.suggest import suggest

_DELIMITERS = ",;\t|"
_TOTALS = ("total", "totals", "grand total", "sum")
_MAX_ROWS_ABOVE_HEADER = 20
_MOST_ERRORS_SHOWN = 5
_ZIP, _OLD_OFFICE = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_NO_HEADER = "has no header: its first row should name the scenes' variables, one for each column"
# As spreadsheets write them to CSV: in English, then German, French, Spanish, Italian, Portuguese and Dutch.
_ERROR_VALUE = re.compile(
    r"#(N/A|NAME\?|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN)!|GETTING_DATA|#{4,}"
    r"|NV|N/[DB]|¿?(NOM|NOMBRE|NOME|NAAM)\?|¡?(WERT|BEZUG|ZAHL|VALEUR|NOMBRE|VALOR|VALORE|RIF|WAARDE|VERW|DEEL/0)!"
    r"|¡(DIV/0|REF|NUM)!)|Err:[57]\d\d"
)


class DataRow(NamedTuple):
    """`number` counts the rows of data from 1. `cells` goes by `column_key`.

    `numbers` has the plain values of cells that a workbook shows through a format, as 1200 for $1,200.
    """

    number: int
    line: int
    cells: dict[str, str]
    numbers: Mapping[str, str] = {}


def column_key(name: str) -> str:
    """`First Name` and `first_name` are one column."""
    return re.sub(r"[\s_-]+", "_", unicode.casefold(unicode.nfc(name).strip()))


def read_rows(
    path: Path | str,
    known: Collection[str],
    limit: int,
    encoding: str | None = None,
    sheet: str | None = None,
    data: bytes | None = None,
    ignored: Collection[str] = (),
) -> list[DataRow]:
    """The header is the first row that holds one of the `known` column keys. It shows the delimiter or the sheet too.

    `data` is the file's content, if it has been fetched. The `ignored` columns may hold error values.
    """
    name, data = str(path), read_file(Path(path)) if data is None else data
    if data.startswith(_OLD_OFFICE):
        raise InputError(f"{name} is an .xls workbook, or has a password: save it as .xlsx without one, or as CSV")
    if data.startswith(_ZIP):
        if encoding:
            raise InputError(f"{name} is a workbook, which needs no encoding: delete that key")
        with opened_workbook(data, name) as sheets:
            chosen, header_line = _find_sheet(sheets, sheet, name, known)
            return _table(_cleaned(chosen.rows()), header_line, _Origin(name, None), limit, ignored)
    if sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheet {sheet!r}")
    text = _decoded(data, encoding, name)
    found = [
        (*header, index)
        for index, delimiter in enumerate(_DELIMITERS)
        if (header := _find_header(functools.partial(_records, text, delimiter, name, strict=False), known))
    ]
    if not found:
        raise InputError(f"{name} {_NO_HEADER}")
    header_line, _, index = min(found)
    records = _cleaned(_records(text, _DELIMITERS[index], name))
    return _table(records, header_line, _Origin(name, _DELIMITERS[index]), limit, ignored)


def rows_from_mappings(
    mappings: Iterable[Mapping[str, Any]], limit: int, ignored: Collection[str] = ()
) -> list[DataRow]:
    """All have the keys of the first. None is an empty cell, and any other value is written as text."""
    rows: list[DataRow] = []
    errors: list[str] = []
    for number, mapping in enumerate(mappings, 1):
        if number > limit:
            raise InputError(f"there are more than {limit:,} rows")
        if not isinstance(mapping, Mapping):
            raise InputError(f"row {number} should be a mapping of columns to values, not {type(mapping).__name__}")
        cells = {column_key(str(key)): _as_cell(value) for key, value in mapping.items()}
        if len(cells) < len(mapping):
            raise InputError(f"row {number}: two of its keys name the same column")
        if rows and (odd := cells.keys() ^ rows[0].cells.keys()):
            raise InputError(f"row {number} and row 1 differ in their columns: {', '.join(sorted(odd))}")
        errors += _error_values(cells, ignored, f"row {number}")
        rows.append(DataRow(number, number, {key: cell.text for key, cell in cells.items()}))
    if not rows:
        raise InputError("there are no rows")
    _refuse_errors(errors, "the rows")
    return rows


def _as_cell(value: Any) -> SheetCell:
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    is_missing = isinstance(value, numbers.Real) and value != value  # As pandas marks an empty cell.
    return SheetCell(unicode.nfc(text), is_error=is_missing)


class _Origin(NamedTuple):
    name: str
    delimiter: str | None  # None for a workbook.

    def place(self, line: int) -> str:
        return f"{'line' if self.delimiter else 'row'} {line}"

    def fault(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.place(line)}: {problem}")


def _decoded(data: bytes, encoding: str | None, name: str) -> str:
    """With a line feed for each kind of line ending. A byte-order mark overrides `encoding`."""
    advice = 'save it as UTF-8, or name its encoding in the job, as in encoding = "windows-1252"'
    try:
        text, _ = webencodings.decode(data, encoding or "utf-8", "strict")
    except LookupError:
        examples = "windows-1252, windows-1251, macintosh, shift_jis, gbk or utf-16"
        raise InputError(f"encoding {encoding!r} is unknown: give a name such as {examples}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not {encoding or 'UTF-8'} text (byte {error.start}): {advice}") from None
    if "\0" in text:
        raise InputError(f"{name} is not {encoding or 'UTF-8'} text: {advice}")
    return io.StringIO(text, None).read()


def _records(text: str, delimiter: str, name: str, *, strict: bool = True) -> SheetRows:
    """Each row with the line that it starts on."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for record in reader:
            yield line, list(map(SheetCell, record))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: check the quotation marks of this row ({error})") from None


def _cleaned(records: SheetRows) -> SheetRows:
    """Those that are not blank."""
    for line, record in records:
        cells = [SheetCell(unicode.nfc(c.text).replace("\r\n", "\n").strip(), c.number, c.is_error) for c in record]
        if any(cell.text for cell in cells):
            yield line, cells


def _find_header(records: Callable[[], SheetRows], known: Collection[str]) -> tuple[int, int] | None:
    """Its line, and its count of known columns negated, so that the least is the best."""
    for line, cells in itertools.islice(_cleaned(records()), _MAX_ROWS_ABOVE_HEADER):
        if matches := sum(column_key(cell.text) in known for cell in cells):
            return line, -matches
    return None


def _find_sheet(
    sheets: list[Worksheet], wanted: str | None, name: str, known: Collection[str]
) -> tuple[Worksheet, int]:
    candidates = [sheet for sheet in sheets if (not sheet.is_hidden if wanted is None else sheet.name == wanted)]
    if wanted is not None and not candidates:
        raise InputError(f"{name} has no sheet {wanted!r}: {suggest(wanted, [sheet.name for sheet in sheets])}")
    found = [(sheet, header[0]) for sheet in candidates if (header := _find_header(sheet.rows, known))]
    if not found:
        raise InputError(f"{name} {_NO_HEADER}")
    if len(found) > 1:
        names = ", ".join(sheet.name for sheet, _ in found)
        raise InputError(f'{name} has rows on several sheets ({names}): choose one, as in sheet = "{found[0][0].name}"')
    return found[0]


def _table(
    records: SheetRows, header_line: int, origin: _Origin, limit: int, ignored: Collection[str]
) -> list[DataRow]:
    for line, header in records:
        if line == header_line:
            break
        if not header[0].text.lower().startswith("sep="):
            logging.getLogger(__name__).warning("%s", origin.fault(line, "skipped, as it is above the header"))
    keys = [column_key(cell.text) for cell in header]
    if twice := next((key for key, count in Counter(keys).items() if key and count > 1), None):
        raise origin.fault(header_line, f"there are two columns named {twice!r}")
    rows: list[DataRow] = []
    errors: list[str] = []
    for line, record in records:
        if record == header:
            raise origin.fault(line, "the header is there again: delete that line")
        if len(rows) == limit:
            raise InputError(f"{origin.name} has more than {limit:,} rows")
        cells = _by_column(keys, record, origin, line)
        errors += _error_values(cells, ignored, origin.place(line))
        plain = {key: cell.number for key, cell in cells.items() if cell.number and cell.number != cell.text}
        rows.append(DataRow(len(rows) + 1, line, {key: cell.text for key, cell in cells.items()}, plain))
    if not rows:
        raise InputError(f"{origin.name} has a header but no rows")
    _refuse_errors(errors, origin.name)
    if _holds_units(rows[0], rows[1:]):
        raise origin.fault(rows[0].line, "this seems to be a row of units: delete it, or fill every cell")
    last = list(rows[-1].cells.values())
    if unicode.casefold(last[0]) in _TOTALS and not all(last):
        place = f"{origin.name}, {origin.place(rows[-1].line)}"
        raise InputError(f"{place} seems to be a row of totals: delete it, or fill every cell")
    return rows


def _holds_units(first: DataRow, others: list[DataRow]) -> bool:
    """Whether it is empty but for short words, each above a column of numbers."""
    words = {key: text for key, text in first.cells.items() if text}
    return 0 < len(words) < len(first.cells) and all(
        re.fullmatch(r"\D{1,8}", text)
        and {bool(re.fullmatch(r"[-\d\s.,/:]+", row.cells[key])) for row in others} == {True}
        for key, text in words.items()
    )


def _error_values(cells: Mapping[str, SheetCell], ignored: Collection[str], place: str) -> Iterator[str]:
    for key, cell in cells.items():
        if key not in ignored and (cell.is_error or _ERROR_VALUE.fullmatch(cell.text)):
            yield f"{place} has {cell.text} for {key!r}"


def _refuse_errors(errors: list[str], name: str) -> None:
    if errors:
        rest = [f"and {len(errors) - _MOST_ERRORS_SHOWN:,} more"] * (len(errors) > _MOST_ERRORS_SHOWN)
        listed = "; ".join(errors[:_MOST_ERRORS_SHOWN] + rest)
        raise InputError(f"error values in {name}: {listed}: mend them, or put their column in ignore_columns")


def _by_column(keys: list[str], cells: list[SheetCell], origin: _Origin, line: int) -> dict[str, SheetCell]:
    if origin.delimiter and (missing := next(filter(None, keys[len(cells) :]), None)):
        raise origin.fault(line, f"the row ends before its {missing!r} cell")
    cells = cells + [SheetCell("")] * (len(keys) - len(cells))
    for key, cell in zip(itertools.chain(keys, itertools.repeat("")), cells, strict=False):
        if cell.text and not key:
            quoting = f", or quote a cell that holds {origin.delimiter!r}" if origin.delimiter else ""
            raise origin.fault(line, f"{cell.text!r} is under no heading: name its column{quoting}")
    return {key: cell for key, cell in zip(keys, cells, strict=False) if key}
