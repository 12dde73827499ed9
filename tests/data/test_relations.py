import random
from datetime import date

import numpy as np
import pytest

from knn_desktop.data.options import Role
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.table.relations import group_columns, time_lines
from tests.data.helpers import table_of

PEOPLE = ["Ann Lee", "Bob Ray", "Cyd Fox", "Dee Orr", "Eli Poe", "Fay Day", "Gus Ash"]
LONG = random.Random(0).sample(range(10**7, 10**8), 20)


def table_with(name, cells):
    cells = list(cells) * 5
    lines = (f"{at / 7:.3f},{cell},{'ab'[at % 2]}" for at, cell in enumerate(cells))
    return table_of(f"x,{name},class", *lines)


def names(candidates):
    return [name for name, _ in candidates]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("patient_id", range(8)),
        ("subject#", range(1, 43)),
        ("Subject", [308, 309, 330, 372]),
        ("Patient", ["p0", "p1", "p2", "p3", "p4"]),
        ("USUBJID", range(100, 110)),
        ("id_customer", range(10)),
        ("user", PEOPLE),
        ("Name", PEOPLE),
        ("user_name", PEOPLE[:4]),
        ("device", ["d1", "d2", "d3", "d4"]),
        ("unit", range(1, 21)),
        ("who", [f"P{n:04}" for n in range(6)]),
        ("who", [f"S{n}" for n in range(20)]),
        ("who", [f"{n:x}abcdef0" for n in LONG]),
        ("who", LONG),
    ],
)
def test_an_id_that_repeats_groups_rows_and_is_no_feature(name, cells):
    table = table_with(name, cells)
    assert table.column(name).role is Role.IGNORED
    assert names(group_columns(table)) == [name]
    assert not group_columns(table.with_role(name, Role.TARGET))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("patient", [0, 1]),
        ("device", ["phone", "tablet", "desktop", "watch", "television"]),
        ("subject", ["maths", "art", "music", "history", "physics", "french", "latin"]),
        ("customer", ["home", "office", "school", "state"]),
        ("months_as_customer", range(40)),
        ("engine", [1000, 1200, 1400, 1600, 1800, 2000, 2500]),
        ("family", [1] * 20 + [2] * 9 + [3, 3, 4, 5, 6, 7]),
        ("A4", [f"A4{n}" for n in range(11)]),
        ("sub_grade", [f"{letter}{n}" for letter in "ABCD" for n in range(5)]),
        ("week", [f"W{n}" for n in range(1, 53)]),
        ("price", range(1_000_000, 3_000_000, 50_000)),
        ("country_name", PEOPLE),
    ],
)
def test_an_ordinary_category_or_amount_stays_a_feature(name, cells):
    table = table_with(name, cells)
    assert table.column(name).role is Role.FEATURE
    assert not group_columns(table)


def test_ids_of_single_rows_or_of_kinds_group_nothing():
    lines = (f"{at},{at % 5},{at / 7},{'ab'[at % 2]}" for at in range(40))
    assert not group_columns(table_of("id,type_id,x,class", *lines))


def test_a_last_column_of_people_may_be_the_class_but_never_becomes_a_feature():
    table = table_of("x,y,speaker", *(f"{at / 7},{at / 3},{PEOPLE[at % 7]}" for at in range(40)))
    assert table.target is None
    table = table.with_target("speaker", is_number=False)
    assert table.with_target("y", is_number=True).column("speaker").role is Role.IGNORED


def test_dates_are_time_lines_unless_they_are_births():
    table = table_of("seen,DateOfBirth,x,class", "1970-01-03,1950-01-01,1,a", ",1960-05-05,2,b")
    for one in table, table.with_role("seen", Role.FEATURE):
        ((name, days),) = time_lines(one)
        assert name == "seen"
        np.testing.assert_array_equal(days, [2, np.nan])


def test_parts_of_a_date_make_a_time_line():
    table = table_of(
        "hour,Day,month,year,birth_year,birth_month,class",
        "6,29,Feb,2024,1950,1,a",
        "0,31,December,1969,1960,2,b",
        "0,1,,2024,1970,3,a",
    )
    ((name, days),) = time_lines(table)
    assert name == "year, month, Day and hour"
    leap_day = (date(2024, 2, 29) - date(1970, 1, 1)).days
    np.testing.assert_array_equal(days, [leap_day + 0.25, -1, np.nan])
    assert names(time_lines(table_of("MoSold,YrSold,class", "2,2008,a", "5,2007,b"))) == [
        "YrSold and MoSold"
    ]
    assert not time_lines(table_of("month,year,class", "14,2008,a", "5,2007,b"))


@pytest.mark.parametrize(
    ("name", "groups", "times"),
    [
        ("parkinsons_updrs.csv", ["subject#"], []),
        ("SeoulBikeData.csv", [], ["Date"]),
        ("Algerian_forest_fires_dataset_UPDATE.csv", [], ["year, month and day"]),
        ("titanic_train.csv", [], []),
        ("penguins.csv", [], []),
    ],
)
def test_public_tables(reference, name, groups, times):
    table = read_table(reference / name)
    assert (names(group_columns(table)), names(time_lines(table))) == (groups, times)
    assert all(table.column(group).role is Role.IGNORED for group in groups)
