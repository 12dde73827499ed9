"""Every search method gives the oracle's neighbours, also on data made to trip it up."""

import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.declarations import Stage
from knn_desktop.core.evaluate.cross_validation import evaluate
from knn_desktop.core.holdout import LeaveOneOut
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.metric.training import Training
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.search import duplicates
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.options import SearchMethod, SearchOptions
from knn_desktop.core.search.trees.kdtree import Tree
from knn_desktop.core.settings import Settings
from tests.core.oracle import Oracle
from tests.core.tables import (
    NAN,
    assert_explains_like,
    assert_shares_like,
    blobs,
    for_every_model,
    mixed,
    mixed_queries,
    table,
)

pytestmark = pytest.mark.filterwarnings("error")

SCANS = SearchMethod.SCAN_16, SearchMethod.SCAN_32, SearchMethod.SCAN_64


def forcing(method, merged=False, chunk=512):
    """Options with sizes small enough that a small table takes several tiles and groups."""
    return SearchOptions(method, 1 if merged else math.inf, group_from=4, chunk=chunk)


def every_way(settings):
    """Options for each method that can serve a table of numbers under these settings."""
    methods = {"cosine": SCANS[2:], "pebls": SCANS[1:], "manhattan": (*SCANS, SearchMethod.TREE)}
    return [
        forcing(method, merged, chunk)
        for method in methods.get(settings.distance, (*SCANS[1:], SearchMethod.TREE))
        for merged, chunk in [(False, 512), (True, 16)]
    ]


def methods_that_run(classifier, queries):
    ran = set()
    classifier.model.search(queries, classifier.k, lambda _, found: ran.add(found.method))
    return ran


def forced(dataset, settings, options, queries):
    """A classifier whose search of `queries` is shown to use the method that `options` name."""
    classifier = Classifier(dataset, settings, search_options=options)
    assert methods_that_run(classifier, Queries.from_table(dataset, queries)) == {options.method}
    return classifier


def hard_data(kind, rng, shape):
    normal = rng.normal(size=shape)
    match kind:
        case "huge offsets":
            return rng.integers(0, 30, shape) + np.array([1e8, -1e12, 0])
        case "unscaled million":
            return normal * [1e-3, 1, 0] + rng.integers(0, 3, shape) * [0, 0, 1e6]
        case "wild outliers":
            return np.where(rng.random(shape) < 0.01, 1e22, normal)
        case "near-ties":
            return rng.integers(0, 4, shape) + rng.choice([0, 1e-12, 1e-7], shape)
        case "mass duplicates":
            return rng.integers(0, 2, shape).astype(float)
        case "sorted rows":
            return np.sort(normal, axis=0)
        case "tiny values":
            return normal * 1e-25
        case "far clusters":
            return normal * 1e-4 + rng.integers(0, 2, (shape[0], 1)) * 1e4


HARD = [
    "huge offsets",
    "unscaled million",
    "wild outliers",
    "near-ties",
    "mass duplicates",
    "sorted rows",
    "tiny values",
    "far clusters",
]


def assert_predicts_like(predictions, expected, k):
    for position, answer in enumerate(expected):
        assert predictions.labels[position] == answer.prediction
        assert_shares_like(predictions.shares[position], answer)
        if answer.rows:
            distances = sorted(answer.distances[row] for row in answer.rows)[:k]
            found = [predictions.nearest_distances[position], predictions.reach[position]]
            assert found == pytest.approx([distances[0], distances[-1]], rel=1e-9, abs=0)


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev", "minkowski"])
@pytest.mark.parametrize(("k", "scaling"), [(3, "none"), (8, "zscore"), (170, "minmax")])
def test_hard_data(kind, distance, k, scaling):
    rng = np.random.default_rng(k)
    values = hard_data(kind, rng, (178, 3))
    dataset = Dataset.from_arrays(values[:170], rng.integers(0, 3, 170))
    settings = Settings(k=k, distance=distance, scaling=scaling, power=2.5)
    queries = values[166:]
    oracle = Oracle(dataset, settings)
    expected = [oracle.answer(query) for query in queries]
    for options in every_way(settings):
        classifier = forced(dataset, settings, options, queries)
        assert_predicts_like(classifier.predict(queries), expected, k)
        assert_explains_like(classifier.explain(queries[-1]), expected[-1])


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("scaling", ["none", "minmax", "zscore"])
def test_cosine_on_hard_data(kind, scaling):
    """Angles here are too small for the oracle's own rounding, so all rows are ranked instead."""
    rng = np.random.default_rng(0)
    dataset = Dataset.from_arrays(hard_data(kind, rng, (170, 3)), rng.integers(0, 3, 170))
    few, every = (
        forced(
            dataset, Settings(k, "cosine", scaling=scaling), forcing(SCANS[2]), dataset.records([0])
        )
        for k in (3, 170)
    )
    for row in range(0, 170, 25):
        ranked = every.explain(dataset.record(row), leave_out=row)
        expected = ranked.rows[ranked.distances <= ranked.distances[2] * (1 + 1e-9)]
        assert few.explain(dataset.record(row), leave_out=row).rows.tolist() == expected.tolist()


@for_every_model
def test_mixed_tables_by_every_method(settings):
    dataset = mixed(7, rows=90)
    queries = np.repeat(mixed_queries(7, 8), 4, axis=0)
    queries = np.vstack([queries, dataset.records(range(6)) * [NAN, 1, NAN, 1, NAN, NAN, NAN]])
    oracle = Oracle(dataset, settings)
    expected = [oracle.answer(query) for query in queries]
    for options in every_way(settings):
        classifier = Classifier(dataset, settings, search_options=options)
        assert options.method in methods_that_run(classifier, Queries.from_table(dataset, queries))
        assert_predicts_like(classifier.predict(queries), expected, oracle.k)


@pytest.mark.parametrize("scaling", ["minmax", "zscore"])
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "minkowski", "cosine", "pebls"])
def test_leave_one_out_by_every_method(distance, scaling):
    rng = np.random.default_rng(1)
    values = rng.choice([0, 0, 1, 5, 5, NAN], (64, 2))
    values[0, 0], values[1, 1] = 90, -3e9  # Without either of these rows the scales change hugely.
    dataset = Dataset.from_arrays(values, rng.integers(0, 3, 64))
    settings = Settings(4, distance, scaling=scaling, exemplar_weights=False)
    expected = [
        Oracle(dataset, settings, np.delete(np.arange(64), row)).answer(values[row])
        for row in range(64)
    ]
    for options in every_way(settings):
        classifier = Classifier(dataset, settings, search_options=options)
        own_rows = Queries.from_rows(dataset, np.arange(64), left_out=True)
        assert options.method in methods_that_run(classifier, own_rows)
        found = evaluate(classifier, LeaveOneOut(), baselines=False)
        assert found.predicted.tolist() == [answer.prediction for answer in expected]
        for shares, answer in zip(found.shares, expected, strict=True):
            assert_shares_like(shares, answer)


def test_exemplar_weights_of_folded_duplicates():
    rng = np.random.default_rng(0)
    letters = {
        name: rng.choice(["a", "c", "g", None], 120, p=[0.6, 0.3, 0.05, 0.05]) for name in "xyz"
    }
    dataset = table(rng.choice(["+", "-"], 120), **letters)
    settings = Settings(k=120, distance="pebls")
    explanation = Classifier(dataset, settings).explain(np.zeros(3))
    expected = Oracle(dataset, settings).exemplar
    assert explanation.exemplar_weights == pytest.approx([expected[r] for r in explanation.rows])


@pytest.mark.parametrize("distance", ["euclidean", "chebyshev", "cosine"])
def test_a_category_with_many_levels(distance):
    rng = np.random.default_rng(0)
    dataset = table(
        rng.choice(list("ab"), 300), town=rng.integers(0, 280, 300).astype(str), x=rng.random(300)
    )
    settings, queries = Settings(distance=distance), dataset.records(range(10))
    oracle = Oracle(dataset, settings)
    expected = [oracle.answer(query) for query in queries]
    assert_predicts_like(Classifier(dataset, settings).predict(queries), expected, 5)


@pytest.mark.parametrize("method", [SearchMethod.SCAN_32, SearchMethod.TREE])
def test_a_very_high_power_is_nearly_chebyshev(method):
    values = np.random.default_rng(0).normal(size=(120, 3)) * [1e-3, 1e-3, 1e-2]
    dataset, queries = Dataset.from_arrays(values[:100], np.arange(100) % 2), values[100:] * 20
    steep, largest = (
        forced(
            dataset, Settings(3, distance, power=1e6, scaling="none"), forcing(method), queries
        ).predict(queries)
        for distance in ("minkowski", "chebyshev")
    )
    assert steep.reach == pytest.approx(largest.reach, rel=1e-5)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "minkowski", "cosine"])
def test_an_absurd_query_gets_an_answer_and_spoils_no_other(distance):
    dataset, settings = blobs(), Settings(distance=distance)
    queries = dataset.records(range(8)).copy()
    queries[:3, 0] = [1e30, -1e200, 1.7e308]
    for options in every_way(settings):
        classifier = forced(dataset, settings, options, queries)
        predictions = classifier.predict(queries)
        assert predictions.shares.sum(axis=1) == pytest.approx(np.ones(8))
        assert predictions.labels.tolist() == [classifier.explain(q).prediction for q in queries]


@pytest.mark.parametrize("features", [3, 40])
def test_a_large_manhattan_search_is_rounded_unless_outliers_make_that_coarse(features):
    rng = np.random.default_rng(0)
    values, queries = rng.normal(size=(5000, features)), rng.normal(0, 2, (20, features))
    for outlier, method in [(1, SearchMethod.SCAN_16), (1e4, SearchMethod.SCAN_32)]:
        values[0, 0] = outlier
        dataset = Dataset.from_arrays(values, np.arange(5000) % 2)
        classifier = Classifier(dataset, Settings(7, "manhattan", scaling="none"))
        assert methods_that_run(classifier, Queries.from_table(dataset, queries)) == {method}
        distances = np.abs(values - queries[:, None]).sum(axis=2)
        assert classifier.predict(queries).reach == pytest.approx(np.sort(distances)[:, 6])


@pytest.mark.parametrize("features", [2, 12])
@pytest.mark.parametrize("votes", ["equal", "inverse"])
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"])
def test_scikit_learn_agrees_where_nothing_ties(features, votes, distance):
    everything = blobs(6600, features, classes=2, apart=0.3)
    values, labels = everything.records(range(6600)), everything.labels
    dataset = Dataset.from_arrays(values[:6000], labels[:6000])
    queries = values[6000 : 6100 if (distance, features) == ("minkowski", 12) else None]
    ours = Classifier(dataset, Settings(7, distance, scaling="none", votes=votes)).predict(queries)
    weights = "uniform" if votes == "equal" else "distance"
    peer = KNeighborsClassifier(7, weights=weights, metric=distance, p=3)
    theirs = peer.fit(values[:6000], labels[:6000]).predict_proba(queries)
    clear = ours.nearest_distances > 1e-9
    np.testing.assert_allclose(ours.shares[clear], theirs[clear], atol=1e-5)


def everything_found(index, queries, k):
    found = {}
    ran = set()

    def record(positions, neighbours):
        ran.add(neighbours.method)
        for at, position in enumerate(positions):
            real = neighbours.counts[at] > 0
            found[position] = [*neighbours.rows[at, real], *neighbours.distances[at, real]]

    index.search(queries, k, record)
    return found, ran


@pytest.mark.parametrize("left_out", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        Settings(auto=True).key(Stage.METRIC),
        Settings(distance="euclidean"),
        Settings(distance="chebyshev"),
        Settings(distance="gower"),
    ],
)
def test_the_tree_finds_what_the_scan_finds_among_categories(settings, left_out):
    rng = np.random.default_rng(0)
    dataset = table(
        rng.choice(list("abc"), 300),
        x=rng.integers(0, 6, 300).astype(float),
        town=rng.choice(["p", "q", "r", None], 300),
        member=rng.choice(["yes", "no"], 300),
        rare=np.array(["once", *rng.integers(0, 14, 298).astype(str), "never"]),
    )
    weighted = replace(settings, weights={"x": 3, "town": 0.5, "member": 2, "rare": 0.3})
    metric = FittedMetric(Training(dataset, np.arange(299)), weighted)
    queries = Queries.from_rows(dataset, np.arange(300 - left_out), left_out=left_out)
    scan, tree = (
        NeighbourIndex(metric, options=forcing(method))
        for method in (SearchMethod.SCAN_64, SearchMethod.TREE)
    )
    found, ran = everything_found(tree, queries, 9)
    assert found == everything_found(scan, queries, 9)[0]
    assert ran == {SearchMethod.TREE, SearchMethod.SCAN_32}  # One query's level is unseen.


@pytest.mark.parametrize(("minor", "by_tree"), [(0.01, True), (1, False)])
def test_the_weights_decide_whether_a_tree_pays(minor, by_tree):
    values = np.random.default_rng(0).normal(size=(10_000, 16))
    dataset = Dataset.from_arrays(values, np.arange(10_000) % 2)
    weights = {feature.name: minor for feature in dataset.features[2:]}
    settings = Settings(distance="manhattan", weights=weights)
    index = NeighbourIndex(FittedMetric(Training(dataset, np.arange(10_000)), settings))
    (search,) = index.plan(Queries.from_rows(dataset, np.arange(2000)), 5)
    assert isinstance(search.method, Tree) == by_tree


def test_rows_that_only_hash_alike_are_not_merged(monkeypatch):
    columns = [np.arange(60) % 3, np.arange(60) % 2]
    assert duplicates.fold(lambda: columns, 60).sizes.tolist() == [10] * 6
    monkeypatch.setattr(duplicates, "MIXER", np.uint64(0))
    assert duplicates.fold(lambda: columns, 60) is None
