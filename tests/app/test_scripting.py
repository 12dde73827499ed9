from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import knn_desktop as knn


def test_every_public_name_loads():
    assert [getattr(knn, name).__name__ for name in knn.__all__] == knn.__all__


def test_a_script_classifies_by_column_name(samples):
    foods = knn.load(samples / "foods.csv", k=3, scaling="none")
    answer = foods.classify({"sweetness": 6, "Crunchiness": "4"})
    assert (answer.prediction, [n.name for n in answer.neighbours]) == (
        "fruit",
        ["orange", "grape", "nuts"],
    )
    assert foods.classify(row=4).truth == "vegetable"
    assert foods.classify({"sweetness": None}, row=4).features_used == ["crunchiness"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"sweetnes": 1}, "Did you mean"),
        ({"sweetness": float("inf")}, "finite"),
        ({"food_type": "x"}, "not a feature"),
    ],
)
def test_a_bad_query_names_its_cause(samples, values, cause):
    with pytest.raises(knn.InputError, match=cause):
        knn.load(samples / "foods.csv").classify(values)


def test_an_unseen_category_counts_as_blank(samples):
    answer = knn.load(samples / "tax.csv").classify({"marital_status": "Widowed", "refund": "no"})
    assert answer.features_used == ["refund"]
    assert "marital_status" in " ".join(answer.notes)


def by_name(analysis):
    return {column["name"]: column for column in analysis.profile()}


def nearest(analysis, values=None, **row):
    return [(one.row, one.distance) for one in analysis.classify(values, **row).neighbours]


@pytest.mark.parametrize("typed", [lambda frame: frame, pd.DataFrame.convert_dtypes])
@pytest.mark.parametrize("name", ["penguins", "foods", "tax", "cars"])
def test_a_dataframe_answers_as_its_file_does(samples, name, typed):
    path = samples / f"{name}.csv"
    target = {"estimate": "mpg"} if name == "cars" else {}
    frame = knn.load(typed(pd.read_csv(path)), **target)
    assert nearest(frame, row=2) == nearest(knn.load(path, **target), row=2)


@pytest.fixture
def orders():
    sizes = ["S", "M", "L", "XL", "XXL"]
    columns = {
        "size": pd.Categorical(["S", "M", None, "XXL", "S", "M"], sizes, ordered=True),
        "shop": pd.Categorical([10, 20, 30, 10, 20, 30]),
        "gift": pd.array([True, False, None, True, False, True], "boolean"),
        "day": pd.to_datetime(["2024-01-01", "2024-01-03", None, *["2024-01-11"] * 3]),
        7: np.array([5.1, -99, np.nan, 2.5, 1.5, 3.5], np.float32),
        "items": [[1], [2], [], [3], [4], [5]],
        "kept": [True, True, True, False, False, False],
    }
    return pd.DataFrame(columns, pd.Index(["Ann", "Bo", "Cy", "Di", "Ed", "Flo"], name="buyer"))


def test_a_dataframes_types_are_kept(orders):
    def distances(column, value):
        analysis = knn.load(orders, target="kept", features=[column], k=6)
        return dict(nearest(analysis, {column: value}))

    assert distances("size", "XL")[4] == pytest.approx(1 / 4)
    assert distances("shop", 10)[2] == distances("shop", 10)[3] == 1
    assert [distances("gift", True)[row] for row in (1, 2)] == [0, 1]
    assert distances("day", pd.Timestamp("2024-01-01"))[2] == pytest.approx(2 / 10)
    assert distances(7, 5.1)[1] == 0


def test_a_dataframes_blanks_index_and_lists(orders):
    before = orders.copy()
    analysis = knn.load(orders, target="kept", date="day", blank_in={7: -99}, k=1)
    blanks = {name: column["blanks"] for name, column in by_name(analysis).items()}
    assert blanks == {"buyer": 0, "size": 1, "shop": 0, "gift": 1, "day": 1, "7": 2, "kept": 0}
    answer = analysis.classify(orders.drop(columns=["items", "kept"]).iloc[2])
    assert answer.features_used == ["shop"]
    assert "buyer" not in analysis.classify(row=1).features_used
    assert [(one.name, one.label) for one in answer.neighbours] == [
        ("Cy", "True"),
        ("Flo", "False"),
    ]
    assert "Left out “items”" in " ".join(analysis.notes)
    pd.testing.assert_frame_equal(orders, before)


@pytest.mark.parametrize(
    "index",
    [
        [9, 4, 7, 1],
        [0.5, 0.1, 0.7, 0.2],
        pd.Index([5, 5, 8, 8], name="patient"),
        pd.MultiIndex.from_arrays([list("aabb"), list("cdcd")]),
        pd.date_range("2024-01-01", periods=4),
    ],
)
def test_an_index_is_no_feature(index):
    frame = pd.DataFrame([[1.5, "a"], [2.5, "a"], [8.5, "b"], [9.5, "b"]], index)
    answer = knn.load(frame, target=1, k=1).classify(row=4)
    assert (answer.features_used, answer.neighbours[0].row) == (["0"], 3)


@pytest.mark.parametrize(
    ("cells", "distance"),
    [
        ([date(2024, 1, 1), date(2024, 1, 2), None, date(2024, 1, 5)], 1),
        (pd.to_datetime([0, 1, None, 4], unit="D", utc=True).tz_convert("Asia/Tokyo"), 1),
        (pd.PeriodIndex(["2024-01", "2024-02", None, "2024-05"], freq="M"), 31),
        (pd.to_timedelta([0, 60, None, 240], unit="s"), 60),
        (pd.array([1, 3, None, 9], "Int64"), 2),
        ([Decimal("1.5"), Decimal("2"), None, Decimal("9")], 0.5),
        (np.array([1, 2.5, pd.NA, 9], object), 1.5),
    ],
)
def test_other_types_are_measured_in_their_units(cells, distance):
    frame = pd.DataFrame({"x": cells, "class": list("aabb")})
    analysis = knn.load(frame, features="x", scaling="none", k=3)
    assert by_name(analysis)["x"]["blanks"] == 1
    assert dict(nearest(analysis, row=1))[2] == pytest.approx(distance)


def test_a_dataframe_that_cannot_be_used_is_refused(orders):
    with pytest.raises(knn.InputError, match="empty"):
        knn.load(orders[:0])
    with pytest.raises(knn.InputError, match="delimiter describes a file"):
        knn.load(orders, delimiter=";")
    with pytest.raises(TypeError, match="tagret"):
        knn.load(orders, tagret="kept")
