"""Numbers, dates, blanks and labels."""

import pytest

from knn_desktop.data.options import ColumnKind
from knn_desktop.data.read.reading import read_table, read_text
from tests.data.helpers import column_of_cells, contents, said, table_of, values


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0,435", "1,250"], [0.435, 1.25]),
        (["1,234.5", "1,234", "7"], [1234.5, 1234, 7]),
        (["1.234,5", "1.234", "7"], [1234.5, 1234, 7]),
        (["1,234,567", "12,34,567"], [1234567, 1234567]),
        (["1 234,5", "1\xa0000", "2\u202f000"], [1234.5, 1000, 2000]),
        (["1'234.5", "12"], [1234.5, 12]),
        (["12%", "7.5 %", "0"], [12, 7.5, 0]),
        (["$1,200.50", "-$3", "$-4", "($5)", "6"], [1200.5, -3, -4, -5, 6]),
        (["1,50 €", "2 €"], [1.5, 2]),
        (["36 months", "60 months"], [36, 60]),
        (["−2", "+3", "4-", ".5", "6.", "1E-2", "５．１"], [-2, 3, -4, 0.5, 6, 0.01, 5.1]),
        (["01", "02", "10"], [1, 2, 10]),
        (["0", "1", "0", "1"], [0, 1, 0, 1]),
        (["1", "?", "NA", " ", "2"], [1, None, None, None, 2]),
    ],
    ids=str,
)
def test_numbers_as_people_write_them(cells, numbers):
    column = column_of_cells(*cells)
    assert (column.kind, values(column)) == (ColumnKind.NUMBER, numbers)
    assert column.texts(0, 9) == [cell.strip() for cell in cells]


def test_each_column_has_its_own_decimal_mark():
    table = table_of("a;b;class", "1,5;1.5;x", "2,25;2.25;y")
    assert contents(table)["a"] == contents(table)["b"] == [1.5, 2.25]


@pytest.mark.parametrize(
    ("text", "taken", "other"),
    [
        ('a,b,class\n"1,234",1.5,x\n"2,500",2.5,y', 1234, 1.234),
        ("a;b;class\n1,234;1;x\n2,500;2;y", 1.234, 1234),
        ("a;b;class\n1.234;1,5;x\n2.500;2;y", 1234, 1.234),
        ("a;b;class\n1.234;1;x\n2.500;2;y", 1.234, 1234),
    ],
)
def test_a_column_that_reads_two_ways_offers_the_other(text, taken, other):
    first = read_text(text, "t")
    (note,) = first.notes
    assert note.warning
    second = read_text(text, "t", note.fix.options)
    assert (contents(first)["a"][0], contents(second)["a"][0]) == (taken, other)
    assert contents(first)["b"] == contents(second)["b"]


def test_three_decimals_in_a_plain_csv_need_no_note():
    assert not table_of("a,class", "1.234,x", "2.500,y").notes


def test_one_cell_read_as_thousands_among_decimals_is_a_warning():
    (note,) = column_of_cells("5.1", "4.9", "5,100").notes
    assert note.warning
    assert "5100" in note.text


@pytest.mark.parametrize("count", [6, 3_000])
@pytest.mark.parametrize(
    "bad", ["n/a", "3.1 cm", "#DIV/0!", "inf", "1e999", "None", "-", "3,1", "5%", "1_0", "TRUE"]
)
def test_a_bad_cell_becomes_blank_and_is_listed(bad, count):
    cells = [f"{row}.5" for row in range(count)]
    cells[4] = bad
    column = column_of_cells(*cells)
    assert values(column)[3:6] == [3.5, None, 5.5]
    assert (column.blanks, column.text(4)) == (1, bad)
    assert f"row 5 “{bad}”" in said(column)


@pytest.mark.parametrize(
    "cells",
    [
        ["2", "3", "4", "5more"],
        ["0", "1", "2"] * 20 + ["3+"],
        ["1", "2", "3"] * 20 + ["other"] * 5,
        ["+", "-", "0"] * 2,
        ["None", "1"] * 3,
        ["9th", "10th", "11th"] * 2,
        ["120/80", "130/85"] * 2,
    ],
    ids=lambda cells: cells[-1],
)
def test_levels_that_look_like_numbers_stay_labels(cells):
    column = column_of_cells(*cells)
    assert (column.kind, values(column)) == (ColumnKind.CATEGORY, cells)


def test_the_whole_file_decides_a_kind_not_its_start(saved, small_blocks):
    cells = ["2", "3", "4"] * 5_000 + ["5more"]
    table = read_table(saved("doors,class\n" + "".join(f"{cell},a\n" for cell in cells)))
    assert values(table.column("doors")) == cells


def test_none_and_signs_are_labels_but_markers_are_blank():
    column = column_of_cells("None", "+", "-", "?", "NA", " ", "None")
    assert values(column) == ["None", "+", "-", None, None, None, "None"]


def test_na_among_codes_is_a_code():
    column = column_of_cells("EU", "NA", "AS", "NA")
    assert values(column) == ["EU", "NA", "AS", "NA"]
    (note,) = column.notes
    assert column_of_cells("EU", "NA", "AS", blanks=note.fix.options.blanks).blanks == 1


def test_the_user_sees_and_sets_what_is_blank():
    lines = ["x,kind", "-999,?", "2,none", "-999.0,a", "NA,a", "3,a"]
    assert "Read as blank: “?” and “NA”." in said(table_of(*lines))
    table = table_of(*lines, blanks=("-999", "none"))
    assert contents(table) == {"x": [None, 2, None, None, 3], "kind": ["?", None, "a", "a", "a"]}
    assert table.reading.blanks == ("-999", "none")


def test_class_labels_keep_their_spelling():
    table = table_of("x,class", "1,01", "2,1", "3,", "4, 01 ", "5,2")
    assert values(table.target) == ["01", "1", None, "01", "2"]


@pytest.mark.parametrize("rare", ["yes", "YES", "Yes.", "Ｙｅｓ"])
def test_a_rare_spelling_joins_the_common_one(rare):
    cells = ["Yes"] * 4 + [rare, "No"]
    column = column_of_cells(*cells)
    assert (column.levels, column.text(4)) == (("No", "Yes"), rare)
    assert column.notes[0].fix.options.join_case is False
    assert len(column_of_cells(*cells, join_case=False).levels) == 3


def test_common_spellings_stay_apart():
    cells = ["AA"] * 30 + ["Aa"] * 15 + ["aa"]
    column = column_of_cells(*cells)
    assert column.levels == ("AA", "Aa", "aa")
    assert column.notes[0].fix.options.join_case is True
    assert column_of_cells(*cells, join_case=True).levels == ("AA",)


def test_labels_that_look_the_same_are_the_same():
    column = column_of_cells("café noir", "cafe\u0301 noir", "café\xa0noir\u200b", "tea")
    assert column.levels == ("café noir", "tea")


@pytest.mark.parametrize(
    "cells",
    [
        ["1970-01-02", "1970-02-13 12:00"],
        ["1970-01-02T00:00:00Z", "1970-02-13T12:00:00+01:00"],
        ["02/01/1970", "13/02/1970 12:00"],
        ["1/2/70 12:00 AM", "2/13/70 12:00:00 PM"],
        ["2.1.1970", "13.2.1970 12:00"],
        ["2-Jan-1970", "February 13, 1970 12:00"],
    ],
    ids=str,
)
def test_dates_are_days_since_1970(cells):
    column = column_of_cells(*cells)
    assert (column.kind, values(column)) == (ColumnKind.DATE, [1, 43.5])
    assert ["century" in note.text for note in column.notes] == [True] * ("/70" in cells[0])


def test_dates_that_read_two_ways_offer_the_other():
    column = column_of_cells("02/01/1970", "03/01/1970")
    assert values(column) == [1, 2]
    assert column.notes[0].fix.options.day_first is False
    assert values(column_of_cells("02/01/1970", "03/01/1970", day_first=False)) == [31, 59]
