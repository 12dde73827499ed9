"""Files as people really save them: each kind has a small file with its right reading."""

from pathlib import Path

import numpy as np
import pytest

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.predicting import classify_table
from knn_desktop.app.state.document import Document
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.read.reading import read_table, read_text
from knn_desktop.data.second_file.matching import match_columns, read_second
from knn_desktop.data.table.cell_edits import typed_value
from knn_desktop.util.errors import InputError
from tests.data.helpers import column_of_cells, contents, roles, said, table_of, values

INPUTS = Path(__file__).parent / "inputs"


def read(name, **options):
    return read_table(INPUTS / name, ReadOptions(**options))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,576.96", "$(2,763.73)", "$ -"], [1576.96, -2763.73, 0]),
        (["574.67 CR", "723.72 DR", "12.5"], [574.67, -723.72, 12.5]),
        (["$350K", "$31.8M", "$1.2bn"], [350_000, 31_800_000, 1.2e9]),
        (['="22"', '="41.5"', '="20"'], [22, 41.5, 20]),
        (["<0.5", "6.29", "2.55"], [0.5, 6.29, 2.55]),
        (["0:05:27", "1:00:00", "26:00:01"], [327, 3600, 93_601]),
        (["8:30 AM", "1:15 PM", "12:00 AM"], [30_600, 47_700, 0]),
        ([".", "1.5", ".a", "#NULL!", "2.5"], [None, 1.5, None, None, 2.5]),
    ],
    ids=str,
)
def test_spellings_of_a_number(cells, numbers):
    assert values(column_of_cells(*cells)) == numbers


@pytest.mark.parametrize(
    "name",
    [
        "dollar-brackets.csv",
        "credit-debit.csv",
        "k-and-m.csv",
        "equals-quoted.csv",
        "lower-limit.csv",
        "durations.csv",
        "durations.xlsx",
    ],
)
def test_the_first_column_is_a_number_in_every_row(name):
    first = read(name).columns[0]
    assert (first.kind, first.role, first.blanks) == (ColumnKind.NUMBER, Role.FEATURE, 0)


def test_numbers_that_cannot_be_read_do_not_name_the_rows():
    table = table_of("height,class", *(f"{5 + n % 2}ft {n}in,{'ab'[n % 2]}" for n in range(30)))
    assert table.name_column is None
    assert "“height” is not used" in said(table)


def test_a_timestamp_with_a_zone_is_a_date():
    stamps = read("forms-timestamps.csv").columns[0]
    assert (stamps.kind, stamps.blanks) == (ColumnKind.DATE, 0)


def test_a_percentage_is_one_value_in_a_workbook_and_as_text():
    book = read("percent-train.xlsx")
    text = read("percent-new.csv")
    for training, other in (book, "percent-new.csv"), (text, "percent-train.xlsx"):
        match = match_columns(training, read_second(INPUTS / other, training))
        assert match.values[:3, 0].tolist() == training.columns[0].values[:3].tolist()
        assert typed_value(training.columns[0], "17%") == training.columns[0].values[0]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("total-and-footnote.csv", [32, 33]),
        ("total-and-average.csv", [32, 33]),
        ("subtotals.csv", [17, 33, 34]),
        ("unlabelled-sums.csv", [32]),
        ("table-totals.xlsx", [32]),
        ("repeated-subheader.csv", [2, 13, 24]),
        ("footer-note.csv", [33]),
        ("three-header-rows.csv", [2, 3]),
        ("survey-grid.csv", []),
        ("survey-questions.csv", []),
        ("number-names.csv", []),
        ("backslash-quote.csv", []),
        ("stray-byte.csv", []),
    ],
)
def test_rows_that_are_not_data_are_skipped_and_listed(name, lines):
    table = read(name)
    assert (table.rows, len(table.target.levels)) == (30, 2)
    assert all(f" {line} “" in said(table) for line in lines)


@pytest.mark.parametrize(
    "last", ["Total hip,40,300,a", '"# 12 Elm",40,300,a', "P9,40,300,total", "Max,49,309,b"]
)
def test_a_row_is_data_unless_it_adds_up(last):
    rows = [f"P{n},{40 + n},{309 - n},{'ab'[n % 2]}" for n in range(10)]
    assert table_of("site,age,spend,class", *rows, last).rows == 11


def test_subtotals_of_rounded_cells_with_no_label():
    groups = [np.random.default_rng(seed).uniform(1, 9, (6, 2)) for seed in range(3)]
    lines = []
    for group in groups:
        lines += [f"{x:.1f},{y:.1f},{'ab'[n % 2]}" for n, (x, y) in enumerate(group)]
        lines.append("{:.1f},{:.1f},".format(*group.sum(axis=0)))
    assert table_of("x,y,class", *lines).rows == 18


def test_a_total_can_be_read_as_data_and_any_line_skipped():
    (note,) = read("unlabelled-sums.csv").notes
    assert read_table(INPUTS / "unlabelled-sums.csv", note.fix.options).rows == 31
    assert read("unlabelled-sums.csv", skip_lines=(2, 32)).columns[0].text(0) == "P02"


def test_a_class_that_looks_like_a_header_or_a_total_gets_a_fix():
    rows = [f"{n},{n % 7},{'ab'[n % 2]}" for n in range(20)]
    for stray in "1,2,Class", "5,5,Total":
        text = "\n".join(["x,y,class", *rows, stray, *rows])
        note = next(note for note in read_text(text, "t").notes if "line 22" in note.text)
        assert note.warning
        assert read_text(text, "t", note.fix.options).target.levels == ("a", "b")


@pytest.mark.parametrize("name", ["survey-grid.csv", "survey-questions.csv"])
@pytest.mark.parametrize("header_rows", [None, 2])
def test_names_come_from_the_header_rows_together(name, header_rows):
    first, *boxes, last = read(name, header_rows=header_rows).columns
    assert (first.name, last.name) == ("RespondentID", "Gender")
    assert boxes[1].name.endswith(": Train")
    assert {box.role for box in boxes} == {Role.FEATURE}


def test_a_missing_code_gets_a_fix_for_its_own_column():
    note = next(note for note in read("code-in-one-column.csv").notes if note.warning)
    fixed = contents(read_table(INPUTS / "code-in-one-column.csv", note.fix.options))
    assert 99 not in fixed["age"] and 99 in fixed["weight"]
    assert "999" in said(read("missing-codes.csv")) and "-99" in said(read("missing-codes.csv"))
    with pytest.raises(InputError, match="Did you mean “age”"):
        read("missing-codes.csv", blank_in=(("aeg", "999"),))


def test_short_rows_are_padded_with_a_note():
    table = read("short-rows.csv")
    assert (table.rows, table.column("comment").blanks) == (30, 24)
    assert "Padded 24 lines" in said(table)
    assert contents(read("apostrophes.csv"))["v"] == ["'90s", "'80s", "u"]


def test_guesses():
    assert read("sparse-last-column.csv").target.name == "renewed"
    assert [name for name, role in roles(read("codes.csv")).items() if role == "feature"] == ["age"]


def test_every_row_of_a_second_file_gets_a_line():
    model = Model.of(Document(read("total-and-footnote.csv")))
    lines = [
        "client,age,spend",
        "A,30,200",
        "B,1,2,3,4",
        "C,,",
        ",,",
        "D,55,600",
        "E,41,9",
        "Total,126,809",
    ]
    batch = classify_table(model, read_second("\n".join(lines), model.table))
    assert [batch.predicted(at) is None for at in range(7)] == [0, 1, 1, 1, 0, 0, 1]
    assert "line 3" in batch.note(1) and "no usable value" in batch.note(2)
    assert "totals" in batch.note(6)


def test_a_very_long_cell_is_no_number():
    column = column_of_cells(*map(str, range(30)), "1" * 200_000 + "x")
    assert (column.kind, column.blanks) == (ColumnKind.NUMBER, 1)


def test_a_number_past_the_limit_is_named():
    assert "1e+100" in said(column_of_cells(*map(str, range(30)), "1e308", "-1e308"))
