import csv
import io
import os
import stat
import subprocess
import sys
from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from knn_desktop.data.table.table import Table
from knn_desktop.data.write.atomic import replacing
from knn_desktop.data.write.delimited import CsvStyle
from knn_desktop.data.write.export import write_table
from knn_desktop.util.errors import Cancelled, InputError
from tests.data.helpers import table_of

RISKY = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " \t=1"]
HARMLESS = ["-1.5", "+3", "-1,5", "+", "-", "a=b", "two\nlines", "one\rline"]


def csv_cells(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def sheet_cells(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()


def write_column(path, values, title="x", **options):
    """Write values as a column beside a table's two."""
    table = table_of("n,class", "1,a", "2,b")
    write_table(path, table, extra={title: values}, rows=np.zeros(len(values), int), **options)


def test_csv_guards_only_what_could_run(tmp_path):
    path = tmp_path / "out.csv"
    write_column(path, [*RISKY, *HARMLESS, -1.5, 2, None, float("nan")], "=h")
    guarded = [f"'{text}" for text in RISKY]
    assert [row[2] for row in csv_cells(path)] == ["'=h", *guarded, *HARMLESS, "-1.5", "2", "", ""]
    write_column(path, RISKY, "=h", guard=False)
    assert [row[2] for row in csv_cells(path)] == ["=h", *RISKY]


def test_text_stays_text_in_a_workbook(tmp_path):
    write_column(path := tmp_path / "out.XLSX", ["=1+1", "007", 2.5, None])
    assert [row[2] for row in sheet_cells(path)[1:]] == ["=1+1", "007", 2.5, ""]


def test_a_table_is_written_as_it_was_spelled():
    table = table_of("x;x;;predicted", "1,50; 01 ;NA;é", '2,0;2;"a;b";f').with_cells("x", {1: "7"})
    write_table(stream := io.StringIO(), table, extra={"predicted": ["a", "b"], "p": [0.5, None]})
    assert stream.getvalue().splitlines() == [
        "x;x;;predicted;predicted_2;p",
        "1,50; 01 ;NA;é;a;0,5",
        '7;2;"a;b";f;b;',
    ]


def test_chosen_rows_in_a_workbook(tmp_path):
    table = table_of("x;code;class", "1,5;01;1", "2,5;7;2", "oops;12345678901234567;1")
    write_table(path := tmp_path / "out.xlsx", table, extra={"p": [9, 8]}, rows=np.array([2, 0]))
    assert sheet_cells(path)[1:] == [["oops", "12345678901234567", "1", 9], [1.5, "01", "1", 8]]


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("out.xlsx", range(1_048_576), "1,048,576 rows"),
        ("out.xlsx", ["x" * 40_000], "32,767 characters"),
        ("out.xls", [], "Choose .xlsx or .csv"),
        ("gone/out.csv", [], "folder does not exist"),
        ("", [], "Cannot write"),
    ],
)
def test_refusals_leave_nothing_behind(tmp_path, name, values, cause):
    with pytest.raises(InputError, match=cause):
        write_column(tmp_path / name, values)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
@pytest.mark.parametrize(
    ("fault", "raised"), [(Cancelled(), Cancelled), (OSError(28, "No space left"), InputError)]
)
def test_a_failed_write_leaves_the_old_file_whole(saved, monkeypatch, name, fault, raised):
    def spelled_rows(table, rows):
        yield ["1", "a"]
        raise fault

    monkeypatch.setattr(Table, "spelled_rows", spelled_rows)
    path = saved("old", name)
    with pytest.raises(raised):
        write_column(path, [1, 2])
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@pytest.mark.skipif(sys.platform == "win32", reason="Links and modes are POSIX features.")
def test_replacing_keeps_permissions_and_links(saved):
    path = saved("old")
    path.chmod(0o640)
    (link := path.with_name("link.csv")).symlink_to(path)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o640)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.text('a1.,;=+-@ \t"\n\r', max_size=4), min_size=2, max_size=4),
    st.sampled_from(",;\t"),
)
def test_quick_lines_are_what_the_csv_module_writes(cells, delimiter):
    csv.writer(stream := io.StringIO(), delimiter=delimiter).writerow(cells)
    assert CsvStyle(False, delimiter, ".").line_of_texts(cells) + "\r\n" == stream.getvalue()
    guarded = CsvStyle(True, delimiter, ".")
    assert guarded.line_of_texts(cells) == guarded.line(cells)


def test_extra_columns_may_be_arrays():
    table = table_of("x,class", "1,a", "2,b", "3,a")
    extra = {"p": np.array([0.5, np.nan, -0.0]), "n": np.arange(3), "s": np.array(["=a", "b,", ""])}
    write_table(stream := io.StringIO(), table, extra=extra)
    assert stream.getvalue() == 'x,class,p,n,s\n1,a,0.5,0,\'=a\n2,b,,1,"b,"\n3,a,0,2,\n'


def test_a_byte_order_mark_is_written_only_when_asked_for(tmp_path):
    table = table_of("é,class", "1,a", "2,b")
    path = tmp_path / "out.csv"
    write_table(path, table)
    plain = path.read_bytes()
    write_table(path, table, bom=True)
    assert (plain[:2], path.read_bytes()) == ("é".encode(), b"\xef\xbb\xbf" + plain)


def test_a_terminal_gets_no_control_characters():
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    table = table_of("x\x1b[2J,class", "1,a\x1b]0;b\x07", '2,"\x9bc\rd"', header=True)
    write_table(terminal := Terminal(), table, extra={"note": ["\x1b[31m", "\x08"]}, bom=True)
    lines = terminal.getvalue().split("\n")
    assert len(lines) == 4 and all(map(str.isprintable, lines))


def test_dates_are_dates_in_a_workbook(tmp_path):
    table = table_of("day,class", "31/01/2024,a", "1/2/2024 12:30,b", "1/2/1850,a", "?,b")
    write_table(path := tmp_path / "out.xlsx", table)
    days = [row[0] for row in sheet_cells(path)[1:]]
    assert days == [date(2024, 1, 31), datetime(2024, 2, 1, 12, 30), "1/2/1850", "?"]


def test_the_next_save_clears_away_what_a_killed_one_left(saved):
    path = saved("old")
    foreign = saved("theirs", ".other.0123abcd.tmp")
    script = (
        "import os, pathlib, sys\n"
        "from knn_desktop.data.write.atomic import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])): os._exit(1)"
    )
    for killed in (path.with_name("never-saved-again.csv"), path):
        subprocess.run([sys.executable, "-c", script, killed], check=False)
    for left in (*path.parent.glob(".never*"), foreign):
        os.utime(left, (0, 0))
    assert len(list(path.parent.iterdir())) == 4
    with replacing(path) as file:
        file.write(b"new")
    assert set(path.parent.iterdir()) == {path, foreign}


def test_a_save_in_progress_is_not_cleared_away(saved):
    path = saved("old")
    with replacing(path) as slow:
        with replacing(path) as quick:
            quick.write(b"first")
        slow.write(b"second")
    assert path.read_text() == "second"
