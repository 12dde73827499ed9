"""Clocks, centuries, codes for no answer, units, and the columns that are never guessed."""

import random
from datetime import datetime, timedelta, timezone
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from knn_desktop.app.api.cases import _field
from knn_desktop.app.project.table_file import load_table, store_table
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.centuries import full_year, last_year_of
from knn_desktop.data.parse.dates import read_date, write_date
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.second_file.matching import match_columns, read_second
from knn_desktop.data.table.cell_edits import typed_value
from knn_desktop.util.errors import InputError
from tests.data.helpers import column_of_cells, said, table_of, values

INPUTS = Path(__file__).parent / "inputs"
AGES = list(range(20, 80))


def matched(training, text):
    return match_columns(training, read_second(text, training))


@pytest.mark.parametrize(
    "zone", ["+10:00", "-05:00", "Z", " +0530", " GMT+1", " PST", "+01:00[Europe/Paris]"]
)
def test_a_time_keeps_its_clock(zone):
    assert values(column_of_cells(f"07:15{zone}", f"21:00{zone}")) == [26_100, 75_600]
    column = column_of_cells(f"2024-03-01T21:00:00{zone}", f"13/03/2024 7:15{zone}")
    assert [*map(column.format, column.values)] == ["2024-03-01 21:00:00", "2024-03-13 07:15:00"]
    assert typed_value(column, f"2024-03-01 21:00{zone}") == column.values[0]


def test_a_span_of_hours_is_no_time():
    assert column_of_cells(*["08:00-09:00", "09:00-10:00"] * 3).kind is ColumnKind.CATEGORY


def test_a_script_s_moment_keeps_its_clock():
    moment = datetime(9999, 12, 31, 23, 59, 59, tzinfo=timezone(timedelta(hours=-5)))
    assert write_date(read_date(_field(moment))) == "9999-12-31 23:59:59"


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("born", range(1940, 2000)),
        ("DOB", range(1915, 1960)),
        ("birthdate", range(1930, 2026, 3)),
        ("hired", range(1955, 2010)),
        ("when", range(1940, 1960)),
        ("when", range(2020, 2036)),
        ("maturity", range(2030, 2066)),
    ],
    ids=str,
)
def test_short_years_stay_together(name, years):
    last_year = last_year_of(name, [year % 100 for year in years], this_year=2026)
    assert [full_year(year % 100, last_year) for year in years] == list(years)


def test_the_century_holds_in_a_project_and_a_second_file(tmp_path):
    with ZipFile(tmp_path / "t.zip", "w") as archive:
        store_table(read_table(INPUTS / "born-two-digits.csv"), archive, "")
    with ZipFile(tmp_path / "t.zip") as archive:
        table = load_table(archive, "").with_role("born", Role.FEATURE)
    born = table.column("born")
    assert "1940 to 1999" in said(table)
    assert typed_value(born, "13/1/40") == born.values[0] == read_date("1940-01-13")
    second = read_second("day,score\n13/1/35,4", table)
    assert match_columns(table, second, {"born": "day"}).values[0, 0] == read_date("1935-01-13")


def test_a_repeated_code_is_blank_and_offered_back():
    table = read_table(INPUTS / "code999.csv")
    age = table.column("age")
    assert (age.blanks, age.text(0)) == (12, "999")
    assert np.isnan(typed_value(age, "999.0"))
    assert np.isnan(matched(table, "age,x,y\n999,1,1").values[0, 0])
    (note,) = table.notes
    kept = read_table(INPUTS / "code999.csv", note.fix.options)
    assert (kept.column("age").blanks, kept.notes) == (0, ())
    assert matched(kept, "age,x,y\n999,1,1\n999,2,2").values[0, 0] == 999


def test_a_single_code_is_named_and_kept():
    table = read_table(INPUTS / "one999.csv")
    assert table.column("age").values[0] == 999
    assert [note.warning for note in table.notes if "999 in row 1," in note.text] == [True]


@pytest.mark.parametrize(
    ("cells", "blanks"),
    [
        ([*AGES, 998, 999, 999, -99, -99], 5),
        ([1, 2, 3, 4, 5] * 6 + [98, 99], 2),
        ([age * 1_000 for age in AGES] + [-9, -9], 2),
        ([*AGES, 99, 99], 0),
        ([-1, 1, 1] * 10, 0),
        ([0, 0, 99] * 10, 0),
        ([199, 249, 299, 999] * 5, 0),
        ([*range(0, 990, 20), 999, 999], 0),
    ],
)
def test_only_a_plain_code_is_blank(cells, blanks):
    assert column_of_cells(*cells).blanks == blanks


def test_a_second_file_s_codes_are_judged_beside_training():
    rows = "x\n" + "\n".join(map(str, [999, 999, *AGES]))
    for factor, blanks in (1, 2), (15, 0):
        training = table_of("x,class", *(f"{age * factor},{age % 2}" for age in AGES[::-1]))
        assert np.isnan(matched(training, rows).values).sum() == blanks


def test_another_unit_stops_the_run():
    training = read_table(INPUTS / "kg.csv")
    with pytest.raises(InputError, match="“weight” is in kg in training but in lb here"):
        match_columns(training, read_second(INPUTS / "lb.csv", training))
    assert matched(training, "weight,h\n70 Kgs,170").values.tolist() == [[70, 170]]


@pytest.mark.parametrize("name", ["clientnum.csv", "subjid.parquet"])
def test_an_id_is_no_feature(name):
    assert [c.name for c in read_table(INPUTS / name).columns if c.role == "feature"] == ["score"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("CUSTNO", random.Random(0).sample(range(1_000, 9_999), 40)),
        ("cc_num", [4_000_000_000_000 + 977 * (n % 5) for n in range(40)]),
        ("paid with", [f"****-****-****-{1_000 + n % 6}" for n in range(40)]),
        ("speaker", ["Ann", "Bob", "Cy", "Dee", "Eve", "Flo", "Gus", "Hal"] * 5),
        ("site", ["North"] * 40),
    ],
)
def test_an_id_or_a_constant_is_neither_feature_nor_target(name, cells):
    table = table_of(f"x,{name}", *(f"{n / 7},{cell}" for n, cell in enumerate(cells)))
    assert table.column(name).role in (Role.IGNORED, Role.NAME)


def test_a_constant_is_never_the_target():
    assert read_table(INPUTS / "constant-last.xpt").target.name == "ARM"
    table = table_of("sex,class", *["f,a", "m,a"] * 5)
    assert table.target is None and "only one class" in said(table)


@pytest.mark.parametrize(("name", "classes"), [("label", 90), ("class_id", 90), ("target", 0)])
def test_whole_codes_under_a_name_for_classes_are_classes(name, classes):
    table = table_of(f"x,{name}", *(f"{n / 7},{n % 90}" for n in range(200)))
    assert (table.target.name, len(table.target.levels)) == (name, classes)
