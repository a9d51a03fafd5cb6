"""Rows from workbooks, from text in any encoding, and from Python."""

import datetime
import io
import random
import zipfile
from pathlib import Path

import openpyxl
import pytest

from render_farm import InputError
from render_farm.farm.batch.rows import read_rows, rows_from_mappings

PEOPLE = "name\tnote\r\nZoë Müller\t1\r\nRenée O\u2019Neil\t2\r\n"
NAMES = ["Zoë Müller", "Renée O\u2019Neil"]
NEW_YEAR = datetime.datetime(2027, 1, 2, 18, 5)
# What LibreOffice Calc shows for each.
SHOWN = [
    (7, "000", "007"),
    (0.1 + 0.2, "General", "0.3"),
    (447700900123, "General", "447700900123"),
    (2.675, "0.00", "2.68"),
    (0.256, "0.0%", "25.6%"),
    (1234.5, "#,##0.00 [$€-407]", "1,234.50 €"),
    (-1200, '"$"#,##0_);[Red]\\("$"#,##0\\)', "($1,200)"),
    (1.5, "# ?/?", "1 1/2"),
    (2500000, '0.0,,"M"', "2.5M"),
    (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
    (-12345.678, "0.00E+00", "-1.23E+04"),
    (0.5, "#.00", ".50"),
    (0, '#,##0;(#,##0);"-"', "-"),
    (5, 'General" km"', "5 km"),
    (1234, "00000\\-0000", "00000-1234"),
    (True, "General", "TRUE"),
    (NEW_YEAR, "d mmmm yyyy", "2 January 2027"),
    (NEW_YEAR, "dd/mm/yyyy hh:mm", "02/01/2027 18:05"),
    (NEW_YEAR, "[$-409]mmmm\\ d\\,\\ yyyy;@", "January 2, 2027"),
    (NEW_YEAR, "[$-407]dddd\\,\\ d\\.\\ mmmm\\ yyyy", "Samstag, 2. Januar 2027"),
    (NEW_YEAR, "[$-419]d\\ mmmm\\ yyyy", "2 января 2027"),
    (NEW_YEAR, "[$-40C]mmmm\\ yyyy", "janvier 2027"),
    (datetime.time(18, 5), "h:mm AM/PM", "6:05 PM"),
    (datetime.timedelta(hours=36), "[h]:mm", "36:00"),
    ("two\nlines", "@", "two\nlines"),
]


def xlsx(*rows, formats=(), edit=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for line, code in enumerate(formats, 2):
        book.active.cell(line, 1).number_format = code
    edit(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(table):
    """As LibreOffice writes one: blanks repeat to the sheet's edges."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    spaces += ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    blank = '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
    body = "".join(f"<table:table-row>{row}{blank}" for row in table)
    body += f'<table:table-row table:number-rows-repeated="1048000">{blank}'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("styles.xml", f"<office:document-styles {spaces}/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="People">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def cell(text, attributes="", inside=""):
    return f"<table:table-cell {attributes}>{inside}<text:p>{text}</text:p></table:table-cell>"


def read(data, **options):
    return read_rows("rows", {"name"}, 1000, data=data, **options)


def names(data, **options):
    return [row.cells["name"] for row in read(data, **options)]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("encoding", [None, "windows-1252"])
def test_a_byte_order_mark_decides(codec, encoding):
    assert names(f"\ufeff{PEOPLE}".encode(codec), encoding=encoding) == NAMES


def test_other_text_is_never_guessed_and_the_message_shows_the_key():
    with pytest.raises(InputError, match='encoding = "windows-1252"'):
        read(PEOPLE.encode("cp1252"))
    assert names(PEOPLE.encode("cp1252"), encoding="windows-1252") == NAMES
    with pytest.raises(InputError, match="'klingon' is unknown"):
        read(b"name\nAda", encoding="klingon")


@pytest.mark.parametrize(
    ("file", "encoding"),
    [("xlsx/people.xlsx", None), ("csv-utf16/u16.txt", None), ("csv-windows-1252/ansi.csv", "cp1252")],
)
def test_the_reported_files(file, encoding):
    if not (path := Path(__file__).parents[3] / "shared/faults" / file).exists():
        pytest.skip("../shared/faults is absent")
    assert names(path.read_bytes(), encoding=encoding) == NAMES


@pytest.mark.parametrize("epoch", [datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)])
def test_dates_and_numbers_are_as_the_sheet_shows_them(epoch):
    values, formats, shown = zip(*SHOWN, strict=True)
    data = xlsx(["Name"], *zip(values), formats=formats, edit=lambda book: setattr(book, "epoch", epoch))
    assert names(data) == list(shown)
    assert read(data)[4].numbers == {"name": "0.256"}


def test_a_date_in_the_readers_own_format_is_unambiguous(caplog):
    assert names(xlsx(["name"], [NEW_YEAR], formats=["mm-dd-yy"])) == ["2027-01-02"]
    assert "regional settings" in caplog.text


def test_an_ods_sheet():
    comment = "<office:annotation><text:p>Ask her</text:p></office:annotation>"
    rows = read(
        ods(
            [
                cell("name") + cell("a") + cell("b"),
                cell('Zoë<text:s text:c="2"/><text:span>Müller</text:span></text:p><text:p>MD', inside=comment),
                "",
                "<table:table-cell/>" + cell("12,50 €", 'office:value="12.5" table:number-columns-repeated="2"'),
            ]
        )
    )
    assert [(row.line, *row.cells.values()) for row in rows] == [
        (2, "Zoë  Müller\nMD", "", ""),
        (4, "", *["12,50 €"] * 2),
    ]
    assert rows[1].numbers == {"a": "12.5", "b": "12.5"}


def test_the_sheet_with_the_header_is_found_and_two_need_a_choice():
    def add(book, state="visible"):
        book.create_sheet("Notes", 0).append(["Read me"])
        (old := book.create_sheet("2026")).sheet_state = state
        old.append(["name"])
        old.append(["Old"])

    assert names(xlsx(["name"], ["New"], edit=lambda book: add(book, "hidden"))) == ["New"]
    with pytest.raises(InputError, match=r"several sheets \(Sheet, 2026\)"):
        read(both := xlsx(["name"], ["New"], edit=add))
    assert names(both, sheet="2026") == ["Old"]
    with pytest.raises(InputError, match=r"has no sheet '2025': .*2026"):
        read(both, sheet="2025")


@pytest.mark.parametrize(
    "data",
    [
        xlsx(["name", "city"], ["Ada", "#N/A"]),
        ods([cell("name") + cell("city"), cell("Ada") + cell("#ЗНАЧ!", 'calcext:value-type="error"')]),
        b"name,city\nAda,#DIV/0!",
        b"name;city\nAda;#NV",
    ],
    ids=["xlsx", "ods", "csv", "german"],
)
def test_error_values_are_refused_unless_their_column_is_ignored(data):
    with pytest.raises(InputError, match=r"(row|line) 2 has #\S+ for 'city'"):
        read(data)
    assert names(data, ignored={"city"}) == ["Ada"]


def test_a_format_that_is_not_understood_is_refused():
    with pytest.raises(InputError, match=r"row 2 has a format that cannot be shown \(\[DBNum1\]0\)"):
        read(xlsx(["name"], [12], formats=["[DBNum1]0"]))


def test_a_row_of_units_is_no_variant():
    with pytest.raises(InputError, match="line 2: this seems to be a row of units"):
        read(b"name,amount\n,$\nAda,12.50")
    assert names(b"name,amount\n,3\nAda,12.50") == ["", "Ada"]
    assert names(b"name\nGo\n1\n2") == ["Go", "1", "2"]


def test_hashtags_and_colours_are_no_errors():
    assert names(b"name\n#WOW!\n#ff0000\n#1") == ["#WOW!", "#ff0000", "#1"]


def test_a_formula_with_no_result_is_not_an_empty_cell():
    with pytest.raises(InputError, match="formula in B2 has never been worked out"):
        read(xlsx(["name", "note"], ["Ada", "=1+1"]))


def test_limits_and_other_kinds_of_workbook():
    with zipfile.ZipFile(bomb := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "")
        archive.infolist()[0].file_size = 1 << 30
    repeated = ods([cell("name"), cell("Ada")])
    for data, message in [
        (bomb.getvalue(), "unpacks to over 256 MiB"),
        (
            rewritten(repeated, lambda xml: xml.replace(b'"1048000">', b'"999999999">' + cell("x").encode())),
            "1,000 rows",
        ),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls workbook, or has a password"),
    ]:
        with pytest.raises(InputError, match=message):
            read(data)


def rewritten(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return file.getvalue()


def test_mangled_workbooks_get_a_message():
    chance, refused = random.Random(1), 0

    def mangle(data):
        at = chance.randrange(len(data))
        return data[:at] + chance.choice([b"", b"9999999999", b"<", b"-", b"\xff"]) + data[at + chance.randrange(4) :]

    for data in [xlsx(["name"], [NEW_YEAR], ["Ada"]), ods([cell("name"), cell("Ada")])] * 30:
        for mangled in mangle(data), rewritten(data, lambda part: mangle(part) if chance.random() < 0.3 else part):
            try:
                read(mangled)
            except InputError:
                refused += 1
    assert refused > 30


def test_rows_from_python():
    rows = rows_from_mappings(({"First Name": "Ada", "n": n, "on": True, "x": None} for n in (1, 2.5)), 9)
    assert rows[1].cells == {"first_name": "Ada", "n": "2.5", "on": "true", "x": ""}
    for mappings, message in [
        ([{"a": 1}, {"b": 1}], "differ in their columns: a, b"),
        ([{"a": float("nan")}], "row 1 has nan for 'a'"),
        (iter(lambda: {"a": 1}, None), "more than 9 rows"),
        (["a"], "should be a mapping"),
    ]:
        with pytest.raises(InputError, match=message):
            rows_from_mappings(mappings, 9)
