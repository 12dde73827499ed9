"""The figures that docs/method.md lists."""

import numpy as np
import pandas as pd
import pytest

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.evaluate.cross_validation import evaluate
from knn_desktop.core.holdout import Folds, LastRows, LeaveOneOut
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.linear import LinearModel
from knn_desktop.core.settings import Settings
from tests.core.tables import from_frame, sample_frame


def scores(dataset, holdout, scale_on_all_rows=False, **settings):
    classifier = Classifier(dataset, Settings(**settings))
    return evaluate(
        classifier, holdout, scale_on_all_rows=scale_on_all_rows, baselines=False
    ).scores


def dna(path):
    frame = pd.read_csv(path, header=None)
    letters = pd.DataFrame([list(sequence.strip()) for sequence in frame[2]])
    return from_frame(letters.assign(kind=frame[0]), "kind")


def tomato(k):
    frame = sample_frame("foods")
    dataset = from_frame(frame.drop(columns="ingredient"), "food_type")
    answer = Classifier(dataset, Settings(k=k, scaling="none")).explain([6, 4])
    votes = dict(zip(dataset.classes, answer.shares * len(answer.rows), strict=True))
    return answer, dataset.classes[answer.prediction], frame.ingredient[answer.rows].tolist(), votes


def test_the_tomatos_distances():
    answer, _, names, _ = tomato(15)
    distances = dict(zip(names, answer.distances.round(4), strict=True))
    expected = {"orange": 1.4142, "grape": 2.2361, "nuts": 3.6056, "green bean": 4.2426}
    assert {name: distances[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("k", "winner", "fruit", "protein", "voters", "tie"),
    [
        (1, "fruit", 1, 0, 1, False),
        (3, "fruit", 2, 1, 3, False),
        (4, "fruit", 2, 2, 4, True),
        (5, "protein", 2, 3, 6, False),
    ],
)
def test_the_tomatos_class(k, winner, fruit, protein, voters, tie):
    answer, label, names, votes = tomato(k)
    assert (label, len(names), answer.tie) == (winner, voters, tie)
    assert [votes["fruit"], votes["protein"]] == pytest.approx([fruit, protein])
    assert set(names[4:]) <= {"fish", "green bean"}


def test_value_differences_of_tax_returns():
    classifier = Classifier(from_frame(sample_frame("tax"), "cheat"), Settings(categories="mvdm"))

    def difference(feature, first, second):
        table = classifier.value_table(feature)
        return table.differences[table.levels.index(first), table.levels.index(second)]

    assert difference(1, "Single", "Married") == 1
    assert difference(1, "Single", "Divorced") == 0
    assert difference(1, "Married", "Divorced") == 1
    assert difference(0, "Yes", "No") == pytest.approx(6 / 7)


@pytest.mark.parametrize(
    ("row", "query", "cosine"), [("1111110", "0111111", 0.1667), ("1000000", "0000001", 1)]
)
def test_binary_vectors(row, query, cosine):
    dataset = Dataset.from_arrays([list(row)] * 2, ["a", "b"])
    for distance, expected in (("euclidean", 1.4142), ("cosine", cosine)):
        classifier = Classifier(dataset, Settings(distance=distance, scaling="none"))
        assert classifier.explain([int(bit) for bit in query]).distances[0].round(4) == expected


@pytest.mark.parametrize(
    ("scaling", "on_all_rows", "expected"),
    [
        ("minmax", True, {1: (1, 3), 5: (2, 0), 11: (3, 0), 15: (3, 0), 21: (2, 0), 27: (4, 0)}),
        ("minmax", False, {1: (1, 1), 5: (2, 0), 11: (3, 0), 15: (2, 0), 21: (2, 0), 27: (3, 0)}),
        ("zscore", True, {21: (5, 0)}),
    ],
)
def test_breast_cancer_misses_and_false_alarms(reference, scaling, on_all_rows, expected):
    dataset = from_frame(
        pd.read_csv(reference / "wisc_bc_data.csv").drop(columns="id"), "diagnosis"
    )
    for k, errors in expected.items():
        confusion = scores(dataset, LastRows(100), on_all_rows, k=k, scaling=scaling).confusion
        assert (confusion[1, 0], confusion[0, 1]) == errors


def test_handwritten_digits(reference):
    parts = [pd.read_csv(reference / f"optdigits.{part}", header=None) for part in ("tra", "tes")]
    found = scores(from_frame(pd.concat(parts), 64), LastRows(len(parts[1])), k=1, scaling="none")
    assert (found.correct, found.total) == (1761, 1797)


def test_ionosphere(reference):
    dataset = from_frame(pd.read_csv(reference / "ionosphere.csv", header=None), 34)
    assert scores(dataset, LastRows(151), k=1, scaling="none").correct == 139


@pytest.mark.parametrize(("scaling", "correct"), [("zscore", 170), ("minmax", 169), ("none", 137)])
def test_wine(reference, scaling, correct):
    dataset = from_frame(pd.read_csv(reference / "wine.data", header=None), 0)
    assert scores(dataset, LeaveOneOut(), k=1, scaling=scaling).correct == correct


@pytest.mark.parametrize(
    ("distance", "exemplar_weights", "errors"),
    [("pebls", True, 5), ("pebls", False, 6), ("euclidean", False, 22)],
)
def test_promoters(reference, distance, exemplar_weights, errors):
    dataset = dna(reference / "promoters.data")
    found = scores(
        dataset, LeaveOneOut(), k=1, distance=distance, exemplar_weights=exemplar_weights
    )
    assert (found.total - found.correct, found.total) == (errors, 106)


def test_splice_junctions(reference):
    dataset = dna(reference / "splice.data")
    assert 0.04 < 1 - scores(dataset, Folds(), distance="pebls").accuracy < 0.06
    assert 1 - scores(dataset, Folds(), k=1).accuracy > 0.2


@pytest.mark.parametrize(
    ("k", "own_error", "grid_error"),
    [(1, 0, 0.2955), (7, 0.145, 0.2245), (15, 0.155, 0.2506), ("linear", 0.270, 0.2863)],
)
def test_the_mixture(reference, k, own_error, grid_error):
    frame, grid = (pd.read_csv(reference / f"esl_mixture{part}.csv") for part in ("", "_grid"))
    dataset = from_frame(frame, "y")
    points = np.vstack([frame[["x1", "x2"]], grid[["x1", "x2"]]])
    if k == "linear":
        labels = LinearModel(Classifier(dataset)).answer(Queries.from_table(dataset, points))
    else:
        labels = Classifier(dataset, Settings(k=k, scaling="none")).predict(points).labels
    own, on_grid = np.split(labels, [len(frame)])
    assert np.mean(own != dataset.labels) == pytest.approx(own_error)
    error = np.average(np.where(on_grid, 1 - grid.prob, grid.prob), weights=grid.marginal)
    assert error == pytest.approx(grid_error, abs=5e-5)


@pytest.mark.parametrize(("distance", "correct"), [("euclidean", 342), ("gower", 343)])
def test_penguins(reference, distance, correct):
    dataset = from_frame(pd.read_csv(reference / "penguins.csv").drop(columns="year"), "species")
    found = scores(dataset, LeaveOneOut(), distance=distance)
    assert (found.correct, found.total) == (correct, 344)
