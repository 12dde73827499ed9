"""Bad input, the limits, and cancelling."""

import random
import zipfile

import pytest
import xlsxwriter

from knn_desktop.data import limits
from knn_desktop.data.options import ReadOptions, Role
from knn_desktop.data.read.reading import read_table
from knn_desktop.util.errors import Cancelled, InputError
from knn_desktop.util.progress import reporting_to
from tests.data.helpers import said, table_of, write_workbook
from tests.platforms import IS_WINDOWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \n,,\n", "is empty"),
        (b"x,y,class\n", "header but no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "a picture"),
        (b"\x1f\x8b\x08" + bytes(50), "damaged or cut short"),
        (b'{"x": [1, 2]}', "JSON, but not a table"),
        (bytes(range(32)) * 9, "binary data"),
        (random.Random(0).randbytes(5_000), "binary data"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "not a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_not_tables(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content))


def test_paths_that_are_not_files(tmp_path):
    too_long = "Cannot|does not exist" if IS_WINDOWS else "Cannot"  # Windows may say either.
    for name, cause in (("gone.csv", "does not exist"), ("", "a folder"), ("x" * 999, too_long)):
        with pytest.raises(InputError, match=cause):
            read_table(tmp_path / name)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"encoding": "klingon"}, "no encoding called “klingon”"),
        ({"encoding": "hex"}, "no encoding called"),
        ({"delimiter": "::"}, "not a delimiter"),
        ({"decimal": ";"}, "decimal mark"),
        ({"skip_rows": -1}, "Cannot skip"),
        ({"skip_rows": 9}, "below the skipped rows"),
    ],
)
def test_bad_options(saved, option, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved("x,kind\n1,a\n"), ReadOptions(**option))


def test_the_size_limit_counts_a_workbook_unpacked(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 20_000)
    workbook = write_workbook(tmp_path / "b.xlsx", Data=[[1, 2]] * 500)
    assert workbook.stat().st_size < 20_000
    for path in (saved("1,2\n" * 6_000), workbook):
        with pytest.raises(InputError, match="limit is 1 GB"):
            read_table(path)


def test_the_row_limit(saved):
    with pytest.raises(InputError, match="limit of 5,000,000"):
        read_table(saved(b"1,a\n" * (limits.MAX_ROWS + 1)))


@pytest.mark.parametrize("width", [5_001, 20_000])
def test_the_feature_limit(width):
    with pytest.raises(InputError, match="limit is 5,000"):
        table_of(*(f"{row}.5," * width + "a" for row in range(2)))


def test_the_class_limit():
    table = table_of("x,class", *(f"{row}.5,c{row % 1_001}" for row in range(3_000)))
    assert table.target is None
    assert "limit is 1,000 classes" in said(table)
    with pytest.raises(InputError, match="limit is 1,000 classes"):
        table.with_role("class", Role.TARGET)
    at_the_limit = table_of("x,class", *(f"{row}.5,c{row % 1_000}" for row in range(3_000)))
    assert len(at_the_limit.target.levels) == 1_000


def test_a_stray_cell_far_from_the_table(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="stray cell"):
        read_table(path)


def test_a_document_is_not_a_workbook(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "letter.docx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    with pytest.raises(InputError, match="another kind of document"):
        read_table(path)


@pytest.mark.parametrize("stop", [0, 0.2, 0.5, 0.9])
def test_a_load_can_be_cancelled_at_any_stage(saved, small_blocks, stop):
    def progress(share):
        if share >= stop:
            raise Cancelled

    with pytest.raises(Cancelled), reporting_to(progress):
        read_table(saved("x,y,kind\n" + "1.5,2,a\n" * 1_000))


@pytest.mark.parametrize("form", ["csv", "arff", "xlsx"])
def test_the_progress_of_a_load_only_rises(saved, small_blocks, tmp_path, form):
    rows = "".join(f"{row}.5,{row % 7},{'ab'[row % 2]}\n" for row in range(1_000))
    if form == "xlsx":
        cells = [line.split(",") for line in rows.split()]
        path = write_workbook(tmp_path / "book.xlsx", first=cells, second=cells)
    elif form == "arff":
        path = saved("@attribute x real\n@attribute y real\n@attribute kind {a,b}\n@data\n" + rows)
    else:
        path = saved("x,y,kind\n" + rows)
    shares = []
    with reporting_to(shares.append):
        read_table(path)
    assert shares == sorted(shares)
    assert shares[0] == 0
    assert 0.9 <= shares[-1] <= 1
    assert any(0 < share < 0.5 for share in shares)
