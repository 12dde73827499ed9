"""Changing a table's columns and cells."""

import math

import pytest

from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.cell_edits import typed_value
from knn_desktop.data.table.find import find_rows
from knn_desktop.util.errors import InputError
from tests.data.helpers import column_of_cells, contents, roles, said, table_of, values

LINES = [
    "name;size;grade;heat;class",
    "Ant;1,5;01;hot;a",
    "Bée;2,25;2;cold;b",
    "Cat;oops;01;warm;a",
    "Dog;4;10;hot;b",
    "Eel;5;2;;a",
    "Fox;6;2;cold;b",
]


@pytest.fixture
def table():
    return table_of(*LINES)


def test_columns_are_found_by_loose_names(table):
    assert table.column(" SI ZE") is table.columns[1]
    with pytest.raises(InputError, match="Did you mean “size”"):
        table.column("sise")


def test_a_role_change_shares_everything(table):
    changed = table.with_role("heat", Role.IGNORED)
    assert changed.column("heat").values is table.column("heat").values
    assert changed.column("heat").levels is table.column("heat").levels
    assert changed.column("size") is table.column("size")
    assert table.column("heat").role is Role.FEATURE


def test_a_number_is_spelled_out_while_it_is_the_class(table):
    changed = table.with_role("grade", Role.TARGET)
    assert changed.target.levels == ("01", "10", "2")
    assert changed.column("class").role is Role.FEATURE
    back = changed.with_role("class", Role.TARGET)
    assert (contents(back), roles(back)) == (contents(table), roles(table))


def test_text_is_a_category_while_it_is_in_use(table):
    assert table.with_role("name", Role.FEATURE).column("name").kind is ColumnKind.CATEGORY
    back = table.with_role("name", Role.TARGET).with_role("class", Role.TARGET)
    assert (back.name_column.name, back.name_column.kind) == ("name", ColumnKind.TEXT)


def test_continuous_numbers_become_a_number_target(table):
    assert table.with_role("size", Role.TARGET).estimates


@pytest.mark.parametrize("name", ["size", "grade", "heat"])
@pytest.mark.parametrize("kind", ["category", "ordinal", "letters", "text"])
def test_a_kind_changes_there_and_back(table, name, kind):
    changed = table.with_cells(name, {0: "7"}).with_kind(name, ColumnKind(kind))
    back = changed.with_kind(name, table.column(name).kind)
    assert changed.column(name).texts(1, 6) == table.column(name).texts(1, 6)
    assert contents(back) == contents(table.with_cells(name, {0: "7"}))
    assert (roles(back), said(back)) == (roles(table), said(table))


def test_kinds_that_cannot_be(table):
    with pytest.raises(InputError, match="No cell of “heat” is a number"):
        table.with_kind("heat", ColumnKind.NUMBER)
    with pytest.raises(InputError, match="is the class column"):
        table.with_kind("class", ColumnKind.TEXT)


def test_ordinal_order(table):
    def ordinal(name, levels=None):
        return table.with_kind(name, ColumnKind.ORDINAL, levels).column(name)

    assert ordinal("grade").levels == ("01", "2", "10")
    assert ordinal("heat").levels == ("cold", "warm", "hot")
    ordered = ordinal("heat", ["hot", "mild", "warm", "cold"])
    assert (values(ordered), ordered.values[1]) == (values(table.column("heat")), 3)
    with pytest.raises(InputError, match="leaves out “warm”"):
        ordinal("heat", ["cold", "hot"])
    with pytest.raises(InputError, match="repeated"):
        ordinal("heat", ["cold", "warm", "hot", "hot"])


def test_editing_cells(table):
    edited = table.with_cells("size", {0: "1.23"}).with_cells("heat", {2: "balmy"})
    assert (edited.column("size").values[0], edited.column("size").text(0)) == (1.23, "1,23")
    assert values(edited.column("heat")) == ["hot", "cold", "balmy", "hot", None, "cold"]
    assert edited.column("heat").levels == ("balmy", "cold", "hot")
    assert table.column("size").text(0) == "1,5"


def test_correcting_a_bad_cell_clears_its_warning(table):
    assert "oops" in said(table)
    assert "oops" not in said(table.with_cells("size", {2: "3"}))


def test_adding_a_row(table):
    longer = table.with_row({"size": "7,5", "class": "c"})
    assert [column[-1] for column in contents(longer).values()] == [None, 7.5, None, None, "c"]
    assert longer.with_kind("size", ColumnKind.CATEGORY).column("size").text(6) == "7,5"
    with pytest.raises(InputError, match="“size” needs a number, not “big”"):
        table.with_row({"size": "big"})
    with pytest.raises(InputError, match="no row 7"):
        table.with_cells("size", {6: "1"})


def test_a_typed_separator_marks_thousands_only_among_large_whole_numbers():
    assert typed_value(column_of_cells("4867", "151479"), "45,000") == 45000
    for cells in ("4", "15"), ("4867.5", "1514"):
        with pytest.raises(InputError, match="reads two ways"):
            typed_value(column_of_cells(*cells), "45,000")


def test_typed_values():
    price = column_of_cells("$1,200.50", "$3.25")
    typed = ["4.5", "4,5", " $1,200.5 ", "1.234", "0,435"]
    assert [typed_value(price, text) for text in typed] == [4.5, 4.5, 1200.5, 1.234, 0.435]
    assert math.isnan(typed_value(price, " "))
    for text in ("1,234", "€5", "inf", "1_0"):
        with pytest.raises(InputError, match=f"“value”.*“{text}”"):
            typed_value(price, text)
    assert (price.format(0.1 + 0.2), price.format(3.0), price.step) == ("0.3", "3", 0.01)
    assert column_of_cells("0.12345678912", "1").step == 0


def test_typed_dates():
    when = column_of_cells("31/01/2024", "01/02/2024")
    for text in ("2024-02-29", "2024-02-29 13:45:10"):
        assert when.format(typed_value(when, text)) == text


def test_reloading_keeps_the_settings_that_still_fit(table):
    old = table.with_kind("heat", ColumnKind.ORDINAL, ["hot", "warm", "cold"])
    old = old.with_role("grade", Role.TARGET).with_role("size", Role.IGNORED)
    new = table_of(*LINES, "Gnu;7;3;warm;a").with_columns_like(old)
    assert (roles(new), new.column("heat").levels) == (roles(old), ("hot", "warm", "cold"))
    assert new.target.levels == ("01", "10", "2", "3")
    assert "leaves out “icy”" in said(table_of(*LINES, "Gnu;7;3;icy;a").with_columns_like(old))
    assert "“heat” is gone" in said(table_of("size;grade", "1;2").with_columns_like(old))


def test_new_options_are_not_undone_by_an_old_guess():
    lines = ["x,y,class", *["1,5,a", "gap,6,b", "2,7,a"] * 4]
    old = table_of(*lines).with_kind("y", ColumnKind.CATEGORY)
    new = table_of(*lines, blanks=("gap",)).with_columns_like(old)
    assert [column.kind for column in new.columns[:2]] == [ColumnKind.NUMBER, ColumnKind.CATEGORY]


def test_finding_rows(table):
    def found(text, within=table):
        return find_rows(within, text).tolist()

    assert (found("COLD"), found("BÉ"), found("2,2"), found("hot;a")) == ([1, 5], [1], [1], [])
    assert found("cold", table.with_cells("heat", {1: "hot"}).with_row({"name": "Cold"})) == [5, 6]
    assert found("") == list(range(6))
