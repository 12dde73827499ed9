"""What release 2.0.0 added for the textbook model, with the results that it gave."""

import pytest

import knn_desktop as knn
from tests.api.release_2.recording import KEPT, pick, without_wording

TABLES = {
    "classes": {"path": "members.csv"},
    "number": {"path": "flats.csv", "estimate": "rent"},
}


@pytest.mark.parametrize("table", TABLES)
def test_compare(table):
    rivals = knn.Settings(k=1), knn.Settings(k=5, distance="manhattan")
    KEPT.check(f"compare {table}", without_wording(knn.load(**TABLES[table]).compare(*rivals)))


@pytest.mark.parametrize("table", TABLES)
def test_importance(table):
    KEPT.check(f"importance {table}", knn.load(**TABLES[table]).importance())


@pytest.mark.parametrize(
    "query", [{"row": 3}, {"values": {"tenure": 12, "plan": "yearly"}}], ids=str
)
def test_similar(query):
    neighbours = knn.load("members.csv").similar(**query)
    KEPT.check(f"similar {query}", [pick(one, "row distance") for one in neighbours])


@pytest.mark.parametrize(
    ("table", "column"), [("classes", "plan"), ("classes", "tenure"), ("number", "district")]
)
def test_scores_by(table, column):
    analysis = knn.load(**TABLES[table])
    KEPT.check(f"scores by {column}", analysis.scores_by(column))
    KEPT.check(f"scores by {column}, 3 folds", analysis.scores_by(column, knn.Folds(3, seed=5)))


@pytest.mark.parametrize(
    ("case", "choices"),
    [
        ("sound", {"path": "members.csv"}),
        ("noise", {"path": "members.csv", "features": ["distance"]}),
        ("wide", {"path": "members.csv", "k": 119}),
    ],
)
def test_warnings(case, choices):
    warnings = knn.load(**choices).warnings(knn.Folds(5))
    KEPT.check(f"warnings, {case}", sorted(warnings))
    assert all(isinstance(text, str) and text for text in warnings.values())


def test_a_number_that_is_a_sum_of_features_is_a_leak(write):
    parts = [(400 + row * 37 % 101, 50 + row * row % 67) for row in range(60)]
    lines = (f"{rent},{bills},{rent + bills}\n" for rent, bills in parts)
    path = write("rent,bills,total\n" + "".join(lines))
    assert list(knn.load(path, estimate="total").warnings()) == ["leak"]


@pytest.mark.parametrize(
    "command",
    [
        "features members.csv",
        "similar members.csv --row 3",
        "evaluate members.csv --folds 3 --by plan",
        "evaluate flats.csv --estimate rent --folds 3 --by district",
    ],
)
def test_commands(ask, command):
    KEPT.check(command, ask(command))


@pytest.mark.parametrize(("radius", "texture"), [(14.3127, 19.6841), (11.0462, 27.9315)])
def test_a_click_on_the_breast_cancer_table(ask, reference, radius, texture):
    """A click sets the two plotted features, and leaves the other 28 blank."""
    path = reference / "wisc_bc_data.csv"
    case = f"click at {radius}, {texture}"
    answer = knn.load(path).classify({"radius_mean": radius, "texture_mean": texture})
    neighbours = [pick(one, "row distance") for one in answer.neighbours]
    KEPT.check(case, pick(answer, "prediction shares") | {"neighbours": neighbours})
    printed = ask(f'classify "{path}" --set radius_mean={radius} --set texture_mean={texture}')
    neighbours = [pick(one, "row distance") for one in printed["neighbours"]]
    KEPT.check(case, pick(printed, "prediction shares") | {"neighbours": neighbours})
