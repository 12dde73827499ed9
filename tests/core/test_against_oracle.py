"""Every model agrees with the literal method, on mixed tables with blanks."""

import numpy as np
import pytest

from knn_desktop.core.evaluate.cross_validation import evaluate
from knn_desktop.core.holdout import LeaveOneOut
from knn_desktop.core.predict.classifier import Classifier
from tests.core.oracle import Oracle
from tests.core.tables import (
    assert_explains_like,
    assert_shares_like,
    for_every_model,
    for_every_model_that_forgets,
    mixed,
    mixed_queries,
)

pytestmark = pytest.mark.filterwarnings("error")


@for_every_model
@pytest.mark.parametrize("seed", [0, 1])
def test_explain_and_predict(settings, seed):
    dataset, queries = mixed(seed), mixed_queries(seed)
    classifier, oracle = Classifier(dataset, settings), Oracle(dataset, settings)
    predictions = classifier.predict(queries)
    for position, query in enumerate(queries):
        expected, explanation = oracle.answer(query), classifier.explain(query)
        assert_explains_like(explanation, expected)
        assert predictions.labels[position] == expected.prediction
        assert predictions.ties[position] == expected.tie
        assert_shares_like(predictions.shares[position], expected)
        assert predictions.nearest_rows[position] == next(iter(explanation.rows), -1)


@for_every_model_that_forgets
def test_a_row_left_out_is_as_if_it_never_trained(settings):
    dataset = mixed(3)
    classifier = Classifier(dataset, settings)
    rows = classifier.training_rows
    extremes = [np.nanargmax(dataset.features[0].values), np.nanargmin(dataset.features[4].values)]
    for row in [0, 1, 2, *extremes]:
        oracle = Oracle(dataset, settings, rows[rows != row])
        for query in [dataset.record(row), *mixed_queries(3)[6:9]]:
            assert_explains_like(classifier.explain(query, leave_out=row), oracle.answer(query))


@for_every_model
@pytest.mark.parametrize("scale_on_all_rows", [False, True])
def test_leave_one_out_equals_literal_refits(settings, scale_on_all_rows):
    dataset = mixed(5, rows=26 + scale_on_all_rows)
    classifier = Classifier(dataset, settings)
    rows = classifier.training_rows
    found = evaluate(classifier, LeaveOneOut(), scale_on_all_rows=scale_on_all_rows)
    for row, label, shares in zip(found.rows, found.predicted, found.shares, strict=True):
        oracle = Oracle(dataset, settings, rows[rows != row], rows if scale_on_all_rows else None)
        expected = oracle.answer(dataset.record(row))
        assert label == expected.prediction
        assert_shares_like(shares, expected)


@for_every_model_that_forgets
def test_nearest_of_other_class(settings):
    dataset = mixed(2)
    classifier = Classifier(dataset, settings)
    rows = classifier.training_rows
    query = dataset.record(3)
    distances = Oracle(dataset, settings, rows[rows != 3]).answer(query).distances
    for label in range(3):
        row, distance = classifier.nearest_of_other_class(query, label, leave_out=3)
        nearest = min(d for r, d in distances.items() if dataset.labels[r] != label)
        assert dataset.labels[row] != label
        assert [distance, distances[row]] == pytest.approx([nearest, nearest])
