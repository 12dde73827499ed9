"""The quantised search gives the oracle's neighbours, whatever the rounding loses."""

import numpy as np
import pytest

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.search.options import SearchMethod, SearchOptions
from knn_desktop.core.settings import Settings
from tests.core.oracle import Oracle
from tests.core.tables import NAN, assert_explains_like, blobs, mixed, mixed_queries
from tests.core.test_search import HARD, hard_data

pytestmark = pytest.mark.filterwarnings("error")


def quantising(**sizes):
    return SearchOptions(SearchMethod.QUANTISED, **sizes)


@pytest.fixture(params=[180, 900, 4], ids=["usual", "overflowing", "coarse"])
def any_rounding(request):
    return quantising(quantised_radius=request.param)


def method_for(classifier, query):
    _, probe = classifier.model.probe(query)
    return classifier.model.index().search_one(probe, None, classifier.k).method


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize(("k", "scaling"), [(3, "none"), (8, "zscore"), (170, "minmax")])
def test_hard_data(any_rounding, kind, k, scaling):
    rng = np.random.default_rng(k)
    values = hard_data(kind, rng, (178, 3))
    dataset = Dataset.from_arrays(values[:170], rng.integers(0, 3, 170))
    settings = Settings(k=k, scaling=scaling)
    classifier, oracle = (
        Classifier(dataset, settings, search_options=any_rounding),
        Oracle(dataset, settings),
    )
    for query in [*values[166:], values[175] * [1, NAN, 1], values[176] * 40]:
        assert_explains_like(classifier.explain(query), oracle.answer(query))


@pytest.mark.parametrize(
    "settings",
    [
        Settings(k=4),
        Settings(k=2, scaling="zscore", categories="mvdm", votes="inverse"),
        Settings(k=3, scaling="none", weights={"real": 30, "colour": 50, "wide": 0}),
        Settings(rote=True),
    ],
)
def test_mixed_tables_with_rows_left_out(any_rounding, settings):
    dataset = mixed(4, rows=90)
    classifier = Classifier(dataset, settings, search_options=any_rounding)
    rows = classifier.training_rows
    extremes = [np.nanargmax(dataset.features[0].values), np.nanargmax(dataset.features[4].values)]
    for row in [None, 0, *extremes]:
        oracle = Oracle(dataset, settings, rows[rows != row])
        for query in [dataset.record(row or 1), *mixed_queries(4)]:
            assert_explains_like(classifier.explain(query, leave_out=row), oracle.answer(query))


def test_nearest_of_other_class(any_rounding):
    dataset = blobs(300, 6, apart=3)
    classifier, query = Classifier(dataset, search_options=any_rounding), dataset.record(0) + 0.1
    distances = Oracle(dataset, Settings()).answer(query).distances
    for label in range(3):
        distance, row = min((d, r) for r, d in distances.items() if dataset.labels[r] != label)
        assert classifier.nearest_of_other_class(query, label) == (row, pytest.approx(distance))


@pytest.mark.parametrize("rows", [191, 192, 193, 1000, 1201])
def test_every_row_is_found_in_whatever_block_and_slot(rows):
    rng = np.random.default_rng(rows)
    values, labels = rng.normal(size=(rows, 4)), rng.integers(0, 2, rows)
    classifier = Classifier(
        Dataset.from_arrays(values, labels),
        Settings(k=2, scaling="none"),
        search_options=quantising(chunk=160),
    )
    for row in [*range(0, rows, 23), rows - 1]:
        order = np.linalg.norm(values - values[row], axis=1).argsort()
        assert classifier.explain(values[row]).rows.tolist() == order[:2].tolist()
        assert method_for(classifier, values[row]) is SearchMethod.QUANTISED
        other, _ = classifier.nearest_of_other_class(values[row], labels[row])
        assert other == order[labels[order] != labels[row]][0]


def test_a_far_row_does_not_hide_the_row_in_the_next_slot():
    rng = np.random.default_rng(0)
    values = rng.choice([-1, 1], (600, 1)) * rng.uniform(0.8, 1, (600, 1))
    values[::6] = rng.normal(0, 0.01, (100, 1))  # These hold the median, and so the centre.
    dataset = Dataset.from_arrays(values, np.arange(600) % 2)
    classifier = Classifier(
        dataset, Settings(k=3, scaling="none"), search_options=quantising(quantised_radius=250)
    )
    for query in rng.uniform(0.8, 1, (150, 1)):
        nearest = np.abs(values - query)[:, 0].argsort()[:3]
        assert classifier.explain(query).rows.tolist() == nearest.tolist()
        assert method_for(classifier, query) is SearchMethod.QUANTISED


@pytest.mark.parametrize("far", [1e30, -1e200, 1.7e308])
def test_an_absurd_query_gets_the_answer_of_a_scan(far):
    classifier, query = Classifier(blobs(), search_options=quantising()), [far, 0, 1, 2]
    assert classifier.explain(query).prediction == classifier.predict([query]).labels[0]


def test_a_large_table_needs_no_scan_unless_too_many_rows_tie():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=(30_001, 20)), rng.integers(0, 2, 30_001)])
    classifier = Classifier(Dataset.from_arrays(values, np.arange(30_001) % 3), Settings(k=9))
    tied = classifier.explain([NAN] * 20 + [1])
    assert tied.rows.tolist() == np.flatnonzero(values[:, 20]).tolist()

    for query in values[-5:] + rng.normal(0, 0.3, (5, 21)):
        distances = np.linalg.norm((values - query) / np.ptp(values, axis=0), axis=1)
        assert classifier.explain(query).rows.tolist() == distances.argsort()[:9].tolist()
        assert method_for(classifier, query) is SearchMethod.QUANTISED
