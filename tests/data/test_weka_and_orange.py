"""ARFF and Orange files are read as their own programs read them."""

import pytest

from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.dates import write_date
from knn_desktop.util.errors import InputError
from tests.data.helpers import contents, roles, said, table_of

HEAD = "@relation r", "@attribute x numeric", "@attribute y real", "@attribute c {a,b}", "@data"


@pytest.mark.parametrize(
    "line",
    ["1,0,b", "1 0 b", "1,\t0 'b'", "1,0,b,", "{0 1,2 b}", "{ 0 1 2 'b' }", "1,0,b % {2}"],
)
@pytest.mark.parametrize("ending", ["", "\r"])
def test_each_row_may_be_dense_or_sparse(line, ending):
    table = table_of(*(text + ending for text in (*HEAD, "2,3,a", line)))
    assert (contents(table), said(table)) == ({"x": [2, 1], "y": [3, 0], "c": ["a", "b"]}, "")


def test_row_weights_become_a_column():
    table = table_of(*HEAD, "1,2,a {2}", "{0 2,2 b},{0.5}", "3,4,b, { 1e1 }", "{}")
    weights = {"row_weight": [2, 0.5, 10, 1]}
    assert contents(table) == {"x": [1, 2, 3, 0], "y": [2, 0, 4, 0], "c": [*"abba"], **weights}
    assert (table.target.name, table.weight_column.name) == ("c", "row_weight")
    assert not table_of("@attribute x real", "@attribute c {1}", "@data", "2,1").weight_column


def test_only_a_bare_question_mark_is_blank():
    head = "@attribute x real", "@attribute v {'?',y}", "@data"
    table = table_of(*head, "?,'?'", "2,?", "{1 '?'}", "{1 ?}", "?,?")
    assert contents(table) == {"x": [None, 2, 0, 0, None], "v": ["?", None, "?", None, None]}


def test_declared_rows_and_levels_are_taken_at_their_word():
    head = "@attribute c {Total,total,#1,dark red}", "@attribute x real", "@data"
    table = table_of(*head, "#1,1", "total,2", "dark red,0", "other,0", "Total,3")
    assert contents(table)["c"] == ["#1", "total", "dark red", None, "Total"]
    assert "other" in said(table)


@pytest.mark.parametrize(
    ("pattern", "cell", "iso"),
    [
        ("yy-MM-dd", "20-01-02", "2020-01-02"),
        ("MM/dd/yyyy", "1/2/2020", "2020-01-02"),
        ("yyyyMMddHHmm", "202001020304", "2020-01-02 03:04:00"),
        ("yyyy", "1999", "1999-01-01"),
        ("EEE, d MMM yyyy h:mm a Z", "Thu, 2 Jan 2020 1:30 PM +0100", "2020-01-02 12:30:00"),
        ("yyyy-MM-dd'T'HH:mm:ss", "2020-01-02T03:04:05", "2020-01-02 03:04:05"),
    ],
)
def test_the_declared_date_pattern_holds(pattern, cell, iso):
    table = table_of(f'@attribute d date "{pattern}"', "@attribute c {a}", "@data", f"'{cell}',a")
    assert write_date(table.column("d").values[0]) == iso


def test_a_date_in_another_pattern_is_listed():
    head = "@attribute d date MM/dd/yyyy", "@attribute c {a}", "@data"
    table = table_of(*head, "01/02/1970,a", "31/01/1970,a")
    assert contents(table)["d"] == [1, None]
    assert "31/01/1970" in said(table)


@pytest.mark.parametrize(("first", "target"), [("label", "buys"), ("Class", "Class")])
def test_the_last_attribute_is_the_class_unless_one_is_named_so(first, target):
    head = f"@attribute {first} {{u,v}}", "@attribute x real", "@attribute buys {y,n}", "@data"
    assert table_of(*head, "u,1,y", "v,2,n").target.name == target


def test_sparse_rows_that_stand_for_too_many_cells_are_refused():
    head = [f"@attribute a{at} real" for at in range(5_000)]
    with pytest.raises(InputError, match="limit is 100 million"):
        table_of(*head, "@data", *["{0 1}"] * 30_000)


@pytest.mark.parametrize("names", ["c#out|x|i#colour", "Dc#out|N#x|Sm#colour", "c#out|x|w#colour"])
def test_an_orange_prefix_has_a_role_a_type_or_both(names):
    table = table_of(names.replace("|", "\t"), "a\t1\tu", "b\t2\tu", "a\t5\tu")
    assert roles(table) == {"out": "target", "x": "feature", "colour": "ignored"}


def test_orange_blanks_levels_and_short_rows():
    head = "out\tx\tv\tyear", "d\tn\tdark\\ red null\tt", "class\t\t\t"
    table = table_of(*head, "a\t1\tdark red\t1999", ".\t~\tnull\t2000", "\t\t\t", "b\t.")
    assert contents(table) == {
        "out": ["a", None, "b"],
        "x": [1, None, None],
        "v": ["dark red", "null", None],
        "year": [1999, 2000, None],
    }
    assert table.column("x").kind is ColumnKind.NUMBER
