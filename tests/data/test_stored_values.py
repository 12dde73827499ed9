"""A workbook's stored values count, and not how its formats show them."""

import zipfile
from pathlib import Path
from struct import pack

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.reading import read_table
from tests.data.helpers import contents, values

INPUTS = Path(__file__).with_name("inputs")


def test_times_from_other_programs():
    columns = read_table(INPUTS / "times.xlsx").columns
    assert [column.values[0] for column in columns[:4]] == [135_000, 330, 12.5, 65]
    assert values(read_table(INPUTS / "laps.ods").column("lap"))[:2] == [12.5, 13.5]


@pytest.mark.parametrize("code", ["h:mm", "[h]:mm", "mm:ss", "[mm]:ss", "h:mm AM/PM", "mm:ss.0"])
@pytest.mark.parametrize("seconds", [[300, 30_240], [300, 135_000], [300, 12.5], [300, -60]])
def test_no_format_changes_a_time(tmp_path, code, seconds):
    with xlsxwriter.Workbook(path := tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["time", "class"])
        sheet.write_column(
            1, 0, [s / 86_400 for s in seconds], book.add_format({"num_format": code})
        )
        sheet.write_column(1, 1, "ab")
    assert contents(read_table(path))["time"] == seconds


def test_a_line_break_is_one_line_feed():
    table = read_table(INPUTS / "crlf-inline.xlsx", ReadOptions(header=True))
    assert {row[0] for row in table.spelled_rows(range(table.rows)) if "two" in row[0]} == {
        "two\nlines"
    }


def record(kind, body=b""):
    start = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
    return start + bytes([len(body)]) + body


def wide(text):
    return pack("<I", len(text)) + text.encode("utf-16-le")


def test_a_binary_workbook_has_formats_errors_and_merges(tmp_path):
    def cell(kind, column, value, style=0):
        return record(kind, pack("<II", column, style) + value)

    def row(number):
        return record(0, pack("<I13x", number))

    cells = [
        row(0),
        *(cell(6, at, wide(name)) for at, name in enumerate(["time", "x", "class"])),
        row(1),
        cell(5, 0, pack("<d", 1.5625), style=1),
        cell(2, 1, pack("<i", -150 << 2 | 3)),
        cell(7, 2, pack("<I", 0)),
        row(2),
        cell(2, 0, pack("<d", 0.25)[4:], style=1),
        cell(3, 1, b"\x07"),
    ]
    area = record(148, pack("<4I", 0, 2, 0, 2))
    merge = record(176, pack("<4I", 1, 2, 2, 2))
    general, hours = (record(47, pack("<HH12x", 0, key)) for key in (0, 164))
    formats = record(615, pack("<I", 1)) + record(44, pack("<H", 164) + wide("[h]:mm"))
    parts = {
        "worksheet": "worksheets/s.bin",
        "styles": "styles.bin",
        "sharedStrings": "sharedStrings.bin",
    }
    links = (f'<Relationship Id="{k}" Type="x/{k}" Target="{v}"/>' for k, v in parts.items())
    sheet = record(156, bytes(8) + wide("worksheet") + wide("S"))
    with zipfile.ZipFile(path := tmp_path / "b.xlsb", "w") as archive:
        archive.writestr("xl/workbook.bin", sheet + record(144) + record(132))
        archive.writestr("xl/_rels/workbook.bin.rels", f"<R>{''.join(links)}</R>")
        archive.writestr(
            "xl/worksheets/s.bin", area + record(145) + b"".join(cells) + record(146) + merge
        )
        archive.writestr(
            "xl/styles.bin", formats + hours + record(617, pack("<I", 2)) + general + hours
        )
        archive.writestr(
            "xl/sharedStrings.bin", record(159, pack("<II", 1, 1)) + record(19, b"\0" + wide("é"))
        )
    table = read_table(path)
    assert list(table.spelled_rows(range(2))) == [
        ["37:30:00", "-1.5", "é"],
        ["6:00:00", "#DIV/0!", "é"],
    ]
    time, *others = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()[1]
    assert (time.total_seconds(), others) == (135_000, [-1.5, "é"])
