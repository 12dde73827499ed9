"""Workbooks: cells as the sheet shows them, and small files that stand for huge tables."""

import random
import re
import zipfile
from datetime import date, datetime
from pathlib import Path

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.read.formats.sheets import xlsx
from knn_desktop.data.read.formats.sheets.number_formats import speller
from knn_desktop.data.read.reading import read_table
from knn_desktop.util.errors import InputError
from tests.data.helpers import contents, said, write_workbook

FILES = Path(__file__).with_name("formats")
ROWS = [["x", "y", "class"], *([row + 0.5, row * row, "ab"[row % 2]] for row in range(20))]


def rewritten(path, change, part="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts[part].decode())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return path


def write_ods(path, *rows):
    with zipfile.ZipFile(path, "w") as archive:
        body = "".join(rows)
        archive.writestr("content.xml", f'<table:table table:name="S">{body}</table:table>')
    return path


def ods_row(*cells, times=1):
    body = "".join(c if c.startswith("<") else ods_cell(c) for c in cells)
    return f'<table:table-row table:number-rows-repeated="{times}">{body}</table:table-row>'


def ods_cell(text, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


@pytest.mark.parametrize(
    ("code", "value", "text"),
    [
        ("General", 0.1 + 0.2, "0.30000000000000004"),
        ("0%", 0.07, "7%"),
        ("0.0%;[Red]-0.0%", -0.17256, "-17.256%"),
        ('0"%"', 17, "17"),
        (r'0.0\m" days"', 2.5, "2.5"),
        ("[$-409]#,##0.00_);[Red](#,##0.00)", 3, "3"),
        ("0.00E+00", 3, "3"),
        ("[h]:mm:ss", 1.5375, "36:54:00"),
        ("[h]:mm", -5, "-120:00:00"),
        ("[h]:mm", 1e12, "24000000000000:00:00"),
        ("hh:mm", 0.35, "08:24"),
        ("h:mm AM/PM", 0.5, "12:00 PM"),
        ("mm:ss", 104 / 86_400, "0:01:44"),
        ("mm:ss.0", 3_704.5 / 86_400, "1:01:44.5"),
        ("mmm-yy", 45_322, "2024-01-31"),
        ("h:mm", 45_322.5, "2024-01-31 12:00:00"),
        ("d/m/yyyy", 59, "1900-02-28"),
        ("d/m/yyyy", 1e9, "1000000000"),
    ],
)
def test_a_number_is_spelled_by_its_format(code, value, text):
    assert speller(code, ".")(value) == text


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("from_1904", [False, True])
def test_cells_agree_with_calamine(tmp_path, monkeypatch, inline, from_1904):
    monkeypatch.setattr(xlsx, "BLOCK_BYTES", 700)
    pick = random.Random(0)
    texts = ["a & <b>", "é€😀", "two\nlines", "snake_case", "_x0041_", 't="e"', "</c>", "007"]
    makers = [
        lambda: pick.choice(texts),
        lambda: pick.uniform(-1, 1) * 10 ** pick.randint(-9, 9),
        lambda: datetime(2024, 1, pick.randint(1, 31), pick.randint(1, 23), 30, 15),
        lambda: pick.random() < 0.5,
    ]
    settings = {"constant_memory": inline, "date_1904": from_1904, "default_date_format": "d/m/yy"}
    with xlsxwriter.Workbook(path := tmp_path / "b.xlsx", settings) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, "abcd")
        for row in range(1, 60):
            sheet.write_row(row, 0, [make() for make in makers])
    table = read_table(path, ReadOptions(header=True))
    expected = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()[1:]
    assert list(table.spelled_rows(range(table.rows))) == [
        [text, repr(number).removesuffix(".0"), str(when), str(flag).upper()]
        for text, number, when, flag in expected
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r'<c (r="\w+") (t="s")', r"<c \2 \1", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: xml.replace("><", ">\n  <").replace('"', "'"),
        lambda xml: xml.replace("</row>", '<c r="H1" s="0"/></row>'),
        lambda xml: xml.replace('"><v>', '"><f t="shared" si="0"/><v>'),
        lambda xml: xml.replace("UTF-8", "UTF-16").encode("utf-16"),
    ],
)
def test_xml_as_other_programs_write_it(tmp_path, change):
    path = write_workbook(tmp_path / "b.xlsx", Data=ROWS)
    expected = contents(read_table(path))
    assert contents(read_table(rewritten(path, change))) == expected


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576", "XFD3", "A5000"])
def test_a_stray_cell_is_left_out_and_named(tmp_path, place):
    with xlsxwriter.Workbook(path := tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(ROWS):
            sheet.write_row(at, 0, row)
        sheet.write(place, "oops")
    table = read_table(path)
    assert (table.rows, len(table.columns)) == (20, 3)
    assert f"far from the table: {place} “oops”" in said(table)


def test_a_long_string_in_every_row_is_refused(tmp_path):
    path = write_workbook(tmp_path / "b.xlsx", Data=[["x" * 32_000]])
    rows = '<row><c t="s"><v>0</v></c></row>' * 20_000
    with pytest.raises(InputError, match="repeats its cells"):
        read_table(rewritten(path, lambda xml: xml.replace("</sheetData>", rows + "</sheetData>")))


@pytest.mark.parametrize(("rows", "columns"), [(10**6, 1_000), (10**12, 1), (1, 10**12)])
def test_repeated_cells_are_counted_before_they_are_made(tmp_path, rows, columns):
    row = ods_row(ods_cell("1", f'table:number-columns-repeated="{columns}"'), times=rows)
    with pytest.raises(InputError, match=r"limit|last row or column"):
        read_table(write_ods(tmp_path / "b.ods", row))


def test_opendocument_types_repeats_and_comments(tmp_path):
    def typed(kind, attribute, value, shown):
        return ods_cell(shown, f'office:value-type="{kind}" office:{attribute}="{value}"')

    comment = "<office:annotation><text:p>check</text:p></office:annotation>"
    cells = [
        typed("percentage", "value", "0.175", "18 %"),
        typed("time", "time-value", "PT36H54M00S", "36:54:00"),
        typed("date", "date-value", "2024-01-31", "31.01.24"),
        f"<table:table-cell>{comment}<text:p>a<text:s/>b</text:p></table:table-cell>",
        '<table:table-cell table:number-columns-repeated="16380"/>',
    ]
    empty = ods_row('<table:table-cell table:number-columns-repeated="16384"/>', times=1_048_000)
    path = write_ods(tmp_path / "b.ods", ods_row(*"ptdc"), ods_row(*cells, times=2), empty)
    table = read_table(path)
    assert (
        list(table.spelled_rows(range(table.rows)))
        == [["17.5%", "36:54:00", "2024-01-31", "a b"]] * 2
    )


def test_merged_cells_fill_their_rows_in_opendocument():
    assert contents(read_table(FILES / "merged.ods"))["class"] == [*"aaabbb"]


def test_formulas_without_results_get_a_warning(tmp_path):
    assert "No result is stored for 3 formulas: B5, B6 and B7" in said(
        read_table(FILES / "formulas-without-values.xlsx")
    )
    rows = [["x", "twice", "class"], [1, "=A2*2", "a"], [2, "=A3*2", "b"]]
    assert "2 formulas: B2 and B3" in said(read_table(write_workbook(tmp_path / "b.xlsx", S=rows)))


@pytest.mark.parametrize("shown_as_percent", [1])
def test_a_column_that_is_partly_shown_as_percentages(tmp_path, shown_as_percent):
    with xlsxwriter.Workbook(path := tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        percent = book.add_format({"num_format": "0%"})
        sheet.write_row("C1", ["rate", "class"])
        for row, rate in enumerate([0.17, 0.5, 0.07, 0.25], 1):
            sheet.write(row, 2, rate, percent if row <= shown_as_percent else None)
            sheet.write(row, 3, "ab"[row % 2])
    assert contents(read_table(path))["rate"] == pytest.approx([0.17, 0.5, 0.07, 0.25])


def test_old_excel_files_have_formats_errors_and_merges():
    table = read_table(FILES / "formats.xls")
    assert list(table.spelled_rows(range(table.rows))) == [
        ["17%", "36:00:00", "2024-01-31", "1.5", "a"],
        ["50%", "6:00:00", "2024-02-01", "#DIV/0!", "a"],
        ["7%", "12:00:00", "2024-02-02", "3", "b"],
    ]


def test_an_orange_header_may_head_a_sheet(tmp_path):
    header = [["out", "legs", "seen"], ["d", "d", "t"], ["class", "", "meta"]]
    rows = [["a", 4, date(2024, 1, 31)], ["b", "~", date(2024, 2, 1)]]
    table = read_table(write_workbook(tmp_path / "b.xlsx", Data=header + rows))
    assert (table.target.name, contents(table)["legs"]) == ("out", ["4", None])
    assert table.column("seen").kind is ColumnKind.DATE


@pytest.mark.parametrize("start", ["<html><body>", "\ufeff\r\n<TABLE border=1>", "<?xml version"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_web_page_with_a_workbook_name(saved, start, encoding):
    with pytest.raises(InputError, match=r"save it again as \.xlsx or CSV"):
        read_table(saved(f"{start}<tr><td>1</td></tr>".encode(encoding), "report.xls"))


@pytest.mark.parametrize(
    "change", [lambda xml: xml[: len(xml) // 2], lambda xml: xml.replace("<v>0<", "<v>99<")]
)
def test_a_damaged_sheet_is_refused(tmp_path, change):
    with pytest.raises(InputError, match="damaged"):
        read_table(rewritten(write_workbook(tmp_path / "b.xlsx", Data=ROWS), change))
