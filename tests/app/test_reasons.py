"""Why an answer is as it is, what would change it, and the picture around the query."""

import itertools
import math

import numpy as np
import pytest

import knn_desktop as knn

PENGUIN = {"island": "Dream", "bill_length_mm": 43.5, "body_mass_g": 3900, "sex": "male"}
CAR = {"weight": 2500, "horsepower": 90, "origin": "Japan", "cylinders": 4}
MODELS = [{}, {"auto": True}, {"distance": "chebyshev", "votes": "inverse"}, {"distance": "cosine"}]


def shapley(names, worth):
    """From every order in which the features can join."""
    worths, found = {}, dict.fromkeys(names, 0.0)
    for order in itertools.permutations(names):
        steps = [frozenset(order[:size]) for size in range(len(names) + 1)]
        for step in steps:
            worths[step] = worths[step] if step in worths else worth(step)
        for name, before, after in zip(order, steps, steps[1:], strict=False):
            found[name] += (worths[after] - worths[before]) / math.factorial(len(names))
    return found


@pytest.mark.parametrize(
    "settings", [*MODELS, {"distance": "gower"}, {"distance": "pebls"}], ids=str
)
def test_contributions_are_shapley_values(samples, settings):
    penguins = knn.load(samples / "penguins.csv", target="species", **settings)
    why = penguins.why(penguins.classify(PENGUIN))

    def share(names):
        some = {name: PENGUIN[name] for name in names}
        return penguins.classify(some).shares[why.label] if some else why.base

    sizes = penguins.profile()[0]["levels"]
    assert why.base == pytest.approx(sizes[why.label] / sum(sizes.values()))
    assert {r.name: r.contribution for r in why.features} == pytest.approx(shapley(PENGUIN, share))


def test_contributions_to_an_estimate_are_shapley_values(samples):
    cars = knn.load(samples / "cars.csv", estimate="mpg")
    why = cars.why(cars.classify(CAR))

    def estimate(names):
        return cars.classify({name: CAR[name] for name in names}).estimate if names else why.base

    assert {r.name: r.contribution for r in why.features} == pytest.approx(shapley(CAR, estimate))


@pytest.mark.parametrize("file", ["wine.csv", "cars.csv"])
def test_sampled_contributions_still_add_up_exactly(samples, file):
    analysis = knn.load(samples / file, auto=True, **({"estimate": "mpg"} if "car" in file else {}))
    why = analysis.why(found := analysis.classify(row=70))
    amounts = [reason.contribution for reason in why.features]
    assert why.base + sum(amounts) == pytest.approx(found.estimate or found.shares[why.label])
    assert sorted(amounts, key=abs, reverse=True) == pytest.approx(amounts)


@pytest.mark.parametrize("settings", [*MODELS, {"positive": "Adelie", "threshold": 0.1}], ids=str)
@pytest.mark.parametrize("row", [5, 200, 300])
def test_each_change_flips_the_answer_as_printed_and_is_needed(samples, settings, row):
    penguins = knn.load(samples / "penguins.csv", target="species", **settings)
    before = penguins.classify(row=row)
    suggestions = penguins.what_if(before, lock=["sex"])
    sizes = [len(one.changes) for one in suggestions]
    assert 1 <= len(sizes) <= 3 and sizes == sorted(sizes)
    for one in suggestions:
        assert "sex" not in one.changes
        assert penguins.classify(one.changes, row=row).prediction == one.prediction
        assert one.prediction != before.prediction
        for name in one.changes:
            fewer = {other: text for other, text in one.changes.items() if other != name}
            assert penguins.classify(fewer, row=row).prediction == before.prediction


def test_changes_reach_a_wanted_class_or_number_or_there_are_none(samples):
    iris = knn.load(samples / "iris.csv")
    found = iris.classify(row=1)
    assert {one.prediction for one in iris.what_if(found, toward="virginica")} == {"virginica"}
    assert iris.what_if(found, lock=found.features_used) == []
    cars = knn.load(samples / "cars.csv", estimate="mpg", auto=True)
    changes = cars.what_if(cars.classify(row=1), toward=24)[0].changes
    assert cars.classify(changes, row=1).estimate >= 24


@pytest.mark.parametrize(
    "settings", [*MODELS, {"distance": "pebls"}, {"distance": "gower"}], ids=str
)
@pytest.mark.parametrize("query", [PENGUIN, {"island": "Dream", "sex": "male"}], ids=len)
def test_spots_lie_at_their_distances_and_the_circle_holds_the_voters(samples, settings, query):
    penguins = knn.load(samples / "penguins.csv", target="species", **settings)
    found = penguins.classify(query)
    around, distances = penguins.around(found), {n.row: n.distance for n in found.neighbours}
    radii = np.array([math.hypot(spot.x, spot.y) for spot in around.spots])
    inside = [s for s, radius in zip(around.spots, radii, strict=True) if radius <= around.radius]
    assert radii == pytest.approx([spot.distance for spot in around.spots])
    assert {row: s.distance for s in inside for row in s.rows} == pytest.approx(distances)
    assert len(inside) < len(radii)


def test_typical_values_come_from_the_querys_own_neighbours(samples):
    cancer, query = knn.load(samples / "breast_cancer.csv"), {"worst radius": 25}
    assert cancer.classify(query, fill=True).prediction == "malignant"


def test_pasted_rows_need_no_header(samples):
    foods = knn.load(samples / "foods.csv", k=3, scaling="none")
    for text in "6\t4\n1\t9\n", "crunchiness\tsweetness\n4\t6\n9\t1\n":
        assert [one.prediction for one in foods.paste(text)] == ["fruit", "vegetable"]


def test_a_case_is_one_page_in_which_text_stays_text(write, tmp_path):
    lines = (f"<i>{n},{n % 7},{n % 5},{n},{'<b>' if n < 20 else 'R&D'}\n" for n in range(40))
    analysis = knn.load(write("name,x,y,<z>,class\n" + "".join(lines)))
    analysis.write_case(analysis.classify(row=3), tmp_path / "case.html")
    page = (tmp_path / "case.html").read_text(encoding="utf-8")
    assert "class: &lt;b&gt;" in page and "% chance" in page and "<svg" in page
    assert "&lt;z&gt;" in page and "<z>" not in page and "<i>2" not in page


@pytest.mark.parametrize(
    ("votes", "ending"),
    [("equal", "A close call: 3 of the nearest 5 are “b”."), ("inverse", "count for more.")],
)
def test_a_split_circle_is_a_close_call_only_if_the_vote_is_close(tmp_path, votes, ending):
    path = tmp_path / "line.csv"
    path.write_text("x,kind\n0.1,a\n0.2,a\n3,b\n4,b\n5,b\n50,a\n60,a\n70,a\n")
    line = knn.load(path, k=3, votes=votes)
    summary = line.around(line.classify({"x": 0})).summary
    assert summary.startswith("2 of the 3 rows in the circle are “a”.") and summary.endswith(ending)
