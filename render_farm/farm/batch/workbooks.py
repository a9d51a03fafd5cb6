"""Reads the sheets of .xlsx and .ods files as the text that they show."""

import contextlib
import functools
import io
import itertools
import logging
import warnings
import zipfile
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from render_farm.core.errors import InputError
from render_farm.farm.batch import number_formats

MAX_UNPACKED_BYTES = 256 << 20

_MOST_ROWS, _MOST_COLUMNS = 1 << 20, 1 << 14  # Of a sheet, in Excel and LibreOffice.
# Built-in formats that stand for the reader's own regional settings, which the file does not hold.
_REGIONAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}


class SheetCell(NamedTuple):
    text: str
    number: str | None = None  # Its value, where a format dresses one.
    is_error: bool = False


# The rows of a sheet, each with its number from 1. Blank ones may be left out.
SheetRows = Iterator[tuple[int, list[SheetCell]]]


class Worksheet(NamedTuple):
    name: str
    is_hidden: bool
    rows: Callable[[], SheetRows]


@contextlib.contextmanager
def opened_workbook(data: bytes, name: str) -> Iterator[list[Worksheet]]:
    """Its sheets. They are parsed as they are read, so that must be done inside the block."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB: save just the rows as CSV")
            if "content.xml" in (members := archive.namelist()):
                yield _ods_sheets(data)
            elif "xl/workbook.xml" in members:
                yield _xlsx_sheets(data, name)
            else:
                raise InputError(f"{name} is neither an .xlsx nor an .ods workbook: save it as one, or as CSV")
    except (InputError, ImportError):
        raise
    except Exception as error:  # The libraries let through whatever a damaged file sets off.
        raise InputError(f"cannot read the workbook {name}: it is damaged or encrypted ({error})") from None


def _xlsx_sheets(data: bytes, name: str) -> list[Worksheet]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    regional: set[str] = set()

    def cells_of(sheet: Any) -> Iterator[Any]:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        return itertools.islice(sheet.iter_rows(), _MOST_ROWS)

    @functools.cache
    def formulas(title: str) -> set[str]:
        rows = cells_of(openpyxl.load_workbook(io.BytesIO(data), read_only=True)[title])
        return {cell.coordinate for row in rows for cell in row if cell.data_type == "f"}

    def shown(cell: Any, title: str) -> SheetCell:
        if cell.value is None:
            if cell.data_type == "n" and hasattr(cell, "row") and cell.coordinate in formulas(title):
                advice = "open the workbook in a spreadsheet program and save it"
                raise InputError(f"{name}: the formula in {cell.coordinate} has never been worked out: {advice}")
            return SheetCell("")
        if cell.is_date and cell.number_format in _REGIONAL_DATES and not regional:
            regional.add(cell.coordinate)
            logging.getLogger(__name__).warning(
                "%s: dates such as %s follow each reader's regional settings, so they are written as 2027-12-31: "
                "for another form, give them a format with no * before it",
                name,
                cell.coordinate,
            )
        return _formatted(cell)

    def rows(sheet: Any) -> SheetRows:
        return enumerate(([shown(cell, sheet.title) for cell in row] for row in cells_of(sheet)), 1)

    return [Worksheet(s.title, s.sheet_state != "visible", functools.partial(rows, s)) for s in book.worksheets]


def _formatted(cell: Any) -> SheetCell:
    from openpyxl.utils.escape import unescape

    value, code = cell.value, cell.number_format or "General"
    if cell.data_type == "e" or isinstance(value, bool):
        return SheetCell(str(value).upper(), is_error=cell.data_type == "e")
    number = f"{value:.15g}" if isinstance(value, int | float) else None
    try:
        text = number_formats.shown(value, _REGIONAL_DATES.get(code, code))
    except (ValueError, ArithmeticError):
        if isinstance(value, str):
            return SheetCell(unescape(value))
        return SheetCell(f"a format that cannot be shown ({code})", is_error=True)
    return SheetCell(unescape(text), number)


def _ods_sheets(data: bytes) -> list[Worksheet]:
    from odfdo import Document

    document = Document(io.BytesIO(data))
    tables = document.body.tables
    return [
        Worksheet(table.name or "", not document.get_table_displayed(index), functools.partial(_ods_rows, table))
        for index, table in enumerate(tables)
    ]


def _ods_rows(table: Any) -> SheetRows:
    """The file holds each cell's text as it was shown. Blanks repeat to the sheet's edges, so they are only counted."""
    line = 1
    for row in table.get_elements("descendant::table:table-row"):
        cells: list[SheetCell] = []
        column = 0
        for element in row.get_elements("table:table-cell | table:covered-table-cell"):
            count = element.repeated or 1
            if (cell := _ods_cell(element)).text and column + count <= _MOST_COLUMNS:
                cells += [SheetCell("")] * (column - len(cells)) + [cell] * count
            column += count
        count = min(row.repeated or 1, _MOST_ROWS)
        yield from ((line + repeat, cells) for repeat in range(count if cells else 0))
        line += count


def _ods_cell(cell: Any) -> SheetCell:
    number = cell.get_attribute_string("office:value")
    text = "\n".join(paragraph.inner_text.removesuffix("\n") for paragraph in cell.get_elements("text:p"))
    return SheetCell(text, number, cell.get_attribute_string("calcext:value-type") == "error")
