"""Every Python name, argument and default of release 1.0.0, with the results that it gave."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from math import nan
from pathlib import Path

import pytest

import knn_desktop as knn

X = [[0, 1], [1, 30], [2, 12], [5, 50], [6, nan], [7, 41], [3, 33], [9, 8], [8, 2], [4, 20]]
Y = ["b", "b", "b", "a", "a", "a", "b", "C", "C", "a"]
QUERIES = [[1, 10], [4.4, nan], [7, 20], [5, 50], [nan, nan]]
DEFAULTS = {
    "k": None,
    "distance": "euclidean",
    "power": 3,
    "scaling": "minmax",
    "categories": "match",
    "votes": "equal",
    "exemplar_weights": True,
    "rote": False,
    "weights": {},
}
SETTINGS = [
    {},
    {"k": 2, "distance": "manhattan", "scaling": "none"},
    {"k": 3, "distance": "minkowski", "power": 4, "scaling": "zscore"},
    {"k": 3, "distance": "chebyshev", "votes": "inverse"},
    {"k": 3, "distance": "cosine", "votes": "inverse-square"},
    {"k": 3, "distance": "gower", "weights": {"height": 3}},
    {"k": 3, "distance": "pebls"},
    {"k": 3, "distance": "pebls", "exemplar_weights": False},
    {"k": 3, "categories": "dummy"},
    {"k": 3, "categories": "mvdm"},
    {"rote": True},
]
HOLDOUTS = {
    "default folds": knn.Folds(),
    "folds": knn.Folds(count=3, seed=5),
    "leave one out": knn.LeaveOneOut(),
    "default share": knn.RandomShare(),
    "share": knn.RandomShare(share=0.5, seed=5),
    "last rows": knn.LastRows(count=9),
}


def attributes(source, names):
    return {name: getattr(source, name) for name in names.split()}


def answered(answer):
    names = "row name label distance weight exemplar_weight filled"
    return attributes(answer, "prediction verdict shares truth features_used notes") | {
        "neighbours": [attributes(neighbour, names) for neighbour in answer.neighbours]
    }


def explained(answer):
    return attributes(answer, "prediction shares tie notes rows distances weights")


def predicted(answers):
    return attributes(answers, "labels shares ties nearest_rows nearest_distances")


def evaluated(result):
    names = "rows truth predicted shares notes majority_accuracy linear_accuracy"
    scores = "total correct accuracy interval balanced_accuracy kappa precision recall f1 confusion"
    return attributes(result, names) | {"scores": attributes(result.scores, scores)}


def traced(curve):
    return attributes(curve, "ks held_out training low high best_k")


@pytest.fixture
def dataset():
    return knn.Dataset.from_arrays(X=X, y=Y, names=["height", "age"])


@pytest.fixture
def trees():
    return knn.load("trees.csv", k=3).classifier


def test_no_public_name_loads_qt():
    names = (
        "Analysis, Classifier, Dataset, Folds, InputError, LastRows, LeaveOneOut, RandomShare,"
        " Settings, evaluate, k_curve, load"
    )
    script = f"import sys; from knn_desktop import {names}; assert 'PySide6' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_defaults_and_the_order_of_arguments(dataset):
    assert knn.Settings() == knn.Settings(**DEFAULTS) == knn.Settings(*DEFAULTS.values())
    assert knn.Classifier(dataset).settings == knn.Settings()
    assert knn.Folds() == knn.Folds(10, 0)
    assert knn.RandomShare() == knn.RandomShare(0.3, 0)
    assert knn.LastRows(4) == knn.LastRows(count=4)
    assert list(knn.Dataset.from_arrays(X, Y).classes) == ["C", "a", "b"]
    assert list(knn.Dataset.from_arrays([[0], [1], [2]], [2, 10, 1]).classes) == ["1", "10", "2"]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_settings_on_a_table(pinned, settings):
    answer = knn.load("trees.csv", **settings).classify({"height": 25, "bark": "red", "age": None})
    pinned(f"table {settings}", answered(answer))


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_settings_on_arrays(pinned, dataset, settings):
    classifier = knn.Classifier(dataset=dataset, settings=knn.Settings(**settings))
    result = {
        "k": classifier.k,
        "one": explained(classifier.explain(query=QUERIES[0])),
        "left out": explained(classifier.explain(X[3], leave_out=3)),
        "many": predicted(classifier.predict(queries=QUERIES)),
    }
    pinned(f"arrays {settings}", result)


@pytest.mark.parametrize(
    "choices",
    [
        {"path": "foods.csv"},
        {"path": "penguins.csv", "target": "island", "k": 3},
        {"path": "trees.csv", "features": ["height", "soil"]},
        {"path": "trees.csv", "ignore": ["height"]},
        {"path": "foods.knn"},
        {"path": "foods.knn", "k": 1},
        {"path": "trees.knn"},
        {"path": "tested.knn"},
        {"path": "dna.knn"},
    ],
    ids=str,
)
def test_load(pinned, choices):
    analysis = knn.load(**choices)
    assert isinstance(analysis, knn.Analysis)
    assert isinstance(analysis.classifier, knn.Classifier)
    pinned(f"load {choices}", answered(analysis.classify(row=2)) | {"notes": analysis.notes})


def test_a_row_with_changed_values(pinned):
    answer = knn.load(Path("foods.csv")).classify(values={"sweetness": 9}, row=4)
    pinned("changed row", answered(answer))


def test_with_settings_gives_another_classifier(dataset):
    first, settings = knn.Classifier(dataset, knn.Settings(k=3)), knn.Settings(1, "manhattan")
    first.prepare()
    second = first.with_settings(settings=settings)
    assert (first.k, second.k, second.settings) == (3, 1, settings)
    assert first.dataset is dataset
    expected = knn.Classifier(dataset, settings).explain([1, 10]).distances.tolist()
    assert second.explain([1, 10]).distances.tolist() == expected


def test_threads_may_share_a_classifier(dataset):
    shared = knn.Classifier(dataset)
    with ThreadPoolExecutor(4) as pool:
        labels = [answer.prediction for answer in pool.map(shared.explain, QUERIES[:4])]
    assert labels == knn.Classifier(dataset).predict(QUERIES[:4]).labels.tolist()


@pytest.mark.parametrize("name", HOLDOUTS)
def test_holdouts(pinned, trees, name):
    pinned(f"evaluation, {name}", evaluated(knn.evaluate(trees, HOLDOUTS[name])))
    pinned(f"curve, {name}", traced(knn.k_curve(trees, HOLDOUTS[name], max_k=4)))


def test_evaluation_options(pinned, trees):
    common = {"classifier": trees, "holdout": knn.LastRows(20), "scale_on_all_rows": True}
    pinned("evaluation, scaled on all rows", evaluated(knn.evaluate(**common)))
    pinned("curve, scaled on all rows", traced(knn.k_curve(**common)))
    pinned("curve, by default", traced(knn.k_curve(trees)))
    pinned("curve, balanced", traced(knn.k_curve(trees, aim="balanced")))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: knn.load("absent.csv"), "absent.csv"),
        (lambda: knn.load("foods.csv", target="colour"), "colour"),
        (lambda: knn.load("foods.csv", distance="taxi"), "taxi"),
        (lambda: knn.load("foods.csv").classify({"salt": 1}), "salt"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    assert issubclass(knn.InputError, ValueError)
    with pytest.raises(knn.InputError, match=cause):
        call()
