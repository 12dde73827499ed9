import csv
import io
import stat
import sys

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from knn_desktop.data.write.atomic import replacing
from knn_desktop.data.write.export import write_rows, write_table
from knn_desktop.util.errors import Cancelled, InputError
from tests.data.helpers import table_of

RISKY = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " \t=1"]
HARMLESS = ["-1.5", "+3", "-1,5", "+", "-", "a=b", "two\nlines", "one\rline"]


def csv_cells(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def sheet_cells(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()


def test_csv_guards_only_what_could_run(tmp_path):
    path = tmp_path / "out.csv"
    write_rows(path, ["=h"], [RISKY, HARMLESS, [-1.5, 2, None, float("nan")]])
    guarded = [f"'{text}" for text in RISKY]
    assert csv_cells(path) == [["'=h"], guarded, HARMLESS, ["-1.5", "2", "", ""]]
    write_rows(path, ["=h"], [RISKY], guard=False)
    assert csv_cells(path) == [["=h"], RISKY]


def test_text_stays_text_in_a_workbook(tmp_path):
    write_rows(path := tmp_path / "out.XLSX", "abcd", [["=1+1", "007", 2.5, None]])
    assert sheet_cells(path)[1] == ["=1+1", "007", 2.5, ""]


def test_a_table_is_written_as_it_was_spelled():
    table = table_of("x;x;;predicted", "1,50; 01 ;NA;é", '2,0;2;"a;b";f').with_cell(1, "x", "7")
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
    ("name", "arguments", "cause"),
    [
        ("out.xlsx", {"rows": [], "total": 1_048_576}, "1,048,576 rows"),
        ("out.xlsx", {"rows": [["x" * 40_000]]}, "32,767 characters"),
        ("out.xls", {"rows": []}, "Choose .xlsx or .csv"),
        ("gone/out.csv", {"rows": []}, "folder does not exist"),
        ("", {"rows": []}, "Cannot write"),
    ],
)
def test_refusals_leave_nothing_behind(tmp_path, name, arguments, cause):
    with pytest.raises(InputError, match=cause):
        write_rows(tmp_path / name, ["x"], **arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
@pytest.mark.parametrize(
    ("fault", "raised"), [(Cancelled(), Cancelled), (OSError(28, "No space left"), InputError)]
)
def test_a_failed_write_leaves_the_old_file_whole(saved, name, fault, raised):
    def rows():
        yield [1]
        raise fault

    path = saved("old", name)
    with pytest.raises(raised):
        write_rows(path, ["x"], rows())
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
