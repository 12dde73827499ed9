"""Filters and derived columns."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import knn_desktop as knn
from knn_desktop.app.analysis.scores.predicting import classify_table
from knn_desktop.data.expressions.shaping import with_steps
from knn_desktop.data.table.steps import Derive, Filter
from tests.data.helpers import table_of

PEOPLE = table_of(
    "age,Monthly Charges,region,sold,kind",
    "17,10.5,north,2024-01-31,a",
    "40,0,east,2024-02-29,b",
    ",-3,south,2023-12-01,a",
    "70,99,north,,b",
)


def derived(expression):
    return with_steps(PEOPLE, [Derive("new", expression)]).column("new").texts(0, 4)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ('age > 18 and region = "north"', [4]),
        ('region in ("north", "east") and not age >= 65', [1, 2]),
        ("blank(age) or [Monthly Charges] = 0", [2, 3]),
        ("18 <= age < 70", [2]),
        ("age <> 40", [1, 4]),
        ("age between 17 and 40", [1, 2]),
        ('sold >= "2024-02-01"', [2]),
        ("contains(region, 'TH')", [1, 3, 4]),
    ],
)
def test_a_filter_keeps_its_rows_under_their_own_numbers(condition, rows):
    assert (with_steps(PEOPLE, [Filter(condition)]).kept_rows() + 1).tolist() == rows


@pytest.mark.parametrize(
    ("expression", "cells"),
    [
        ("age + 2 * 3 ^ 2", ["35", "58", "", "88"]),
        ("age / [Monthly Charges] * 0", ["0", "", "", "0"]),
        ("round(log([Monthly Charges]), 1)", ["2.4", "", "", "4.6"]),
        ('if(age >= 65, "senior", "adult")', ["adult", "adult", "", "senior"]),
        ("bin(age, 18, 65)", ["under 18", "18 to under 65", "", "65 and over"]),
        ('bin(age, 3, "low", "middle", "high")', ["low", "middle", "", "high"]),
        ("month(sold)", ["1", "2", "12", ""]),
        ('merge(region, "other", "east", "south")', ["north", "other", "other", "north"]),
        ("9 ^ 9 ^ 9 + age", ["", "", "", ""]),
    ],
)
def test_a_derived_column_has_the_right_cells(expression, cells):
    assert derived(expression) == cells


NUMBERS = st.recursive(
    st.sampled_from(["age", "2", "0.5", "7"]),
    lambda inner: st.tuples(inner, st.sampled_from("+-*"), inner, st.booleans()).map(
        lambda p: ("({} {} {})" if p[3] else "{} {} {}").format(*p)
    ),
    max_leaves=8,
)


@given(NUMBERS)
def test_arithmetic_agrees_with_pandas(text):
    import pandas as pd

    expected = pd.DataFrame({"age": [17.0, 40, math.nan, 70]}).eval(f"age + {text}")
    found = with_steps(PEOPLE, [Derive("new", f"age + {text}")]).column("new").values
    assert found == pytest.approx(expected.to_numpy(), nan_ok=True)


@pytest.mark.parametrize(
    ("expression", "words", "place"),
    [
        ("1 + agee", "Did you mean age?", "agee"),
        ("Monthly Charges * 2", "[Monthly Charges]", "Monthly Charges"),
        ("log(region)", "number", "region"),
        ("(age + 1", "ends where", ""),
        ("__import__('os')", "__import__", None),
        ("age.__class__", "no column", None),
        ("(" * 200 + "1" + ")" * 200, "nested too deeply", "("),
        ("1+" * 9000 + "1", "the limit is 10,000", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_pointed_at(expression, words, place):
    with pytest.raises(knn.InputError) as fault:
        derived(expression)
    assert words in str(fault.value)
    assert place is None or expression[fault.value.start : fault.value.stop] == place


@given(st.text('age[]()"+-*/^<>=, 01.andornotlogbin', max_size=14))
def test_any_text_gives_a_column_or_a_message(text):
    try:
        assert len(derived(text)) == 4
    except knn.InputError as error:
        assert str(error)


def test_blanks_from_arithmetic_are_counted(samples):
    iris = knn.load(samples / "iris.csv", derive={"odd": "log([petal width (cm)] - 1)"})
    assert any("57" in note and "blank" in note for note in iris.notes)


def test_a_column_made_from_the_target_is_no_feature_and_nor_is_its_source(samples):
    steps = {"thirst": "235 / mpg", "band": "bin(mpg, 3)", "ratio": "horsepower / weight"}
    for target in {"estimate": "mpg"}, {"target": "band"}:
        used = knn.load(samples / "cars.csv", derive=steps, **target).classify(row=1).features_used
        assert "ratio" in used and not {"mpg", "thirst", "band"} & set(used)


def test_a_second_file_gets_the_training_bins_and_no_filter(write):
    path = write("x,kind\n" + "".join(f"{x + 0.5},{'ab'[x >= 10]}\n" for x in range(30)))
    analysis = knn.load(path, where="x < 20", derive={"band": "bin(x, 3)"}, features=["band"])
    batch = classify_table(analysis._model, table_of("x", "1.5", "2.5", "3.5", "25.5", "12.5"))
    assert [batch.predicted(at) for at in (0, 1, 2, 4)] == ["a", "a", "a", "b"]
    assert len(batch) == 5
