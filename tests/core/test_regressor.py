"""Estimating a number."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from knn_desktop import Dataset, Folds, InputError, LeaveOneOut, Regressor, Settings, evaluate
from knn_desktop.core.targets import NumberTarget
from tests.core.oracle import Oracle
from tests.core.tables import every_model, mixed, mixed_queries

pytestmark = pytest.mark.filterwarnings("error")


def sloped(rows, seed=0, shape=lambda y: y):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, 5))
    noise = rng.normal(size=rows) * (0.1 + 0.4 * (values[:, 1] > 0))
    return Dataset.from_arrays(values, shape(values[:, 0] + values[:, 1] / 2 + noise), numeric=True)


@pytest.mark.parametrize(("votes", "weights"), [("equal", "uniform"), ("inverse", "distance")])
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev"])
def test_it_equals_scikit_learn(distance, votes, weights):
    dataset, queries = sloped(300), sloped(50, seed=1).records(range(50))
    peer = KNeighborsRegressor(7, weights=weights, metric=distance)
    expected = peer.fit(dataset.records(range(300)), dataset.target.values).predict(queries)
    settings = Settings(k=7, distance=distance, votes=votes, scaling="none")
    assert Regressor(dataset, settings).predict(queries).estimates == pytest.approx(expected)


@pytest.mark.parametrize(
    "settings",
    [s for s in every_model() if s.categories in ("match", "dummy") and s.distance != "pebls"][::2],
)
def test_with_ties_and_blanks_it_equals_the_oracle(settings):
    classes = mixed(4)
    values = np.where(classes.labels >= 0, np.arange(36) ** 1.5 - 50, np.nan)
    regressor = Regressor(replace(classes, target=NumberTarget(values)), settings)
    queries, oracle = np.tile(mixed_queries(4), (4, 1)), Oracle(classes, settings)
    together = regressor.predict(queries).estimates
    for query, estimate in zip(queries[:12], together, strict=False):
        weights = oracle.answer(query).weights
        expected = (
            np.average(values[[*weights]], weights=[*weights.values()]) if weights else np.nan
        )
        found = [estimate, regressor.explain(query).estimate]
        assert found == pytest.approx([expected] * 2, nan_ok=True)


def test_identical_rows_with_different_values_all_count():
    values, targets = np.repeat([[0.0], [1]], 500, axis=0), np.arange(1000.0)
    regressor = Regressor(Dataset.from_arrays(values, targets, numeric=True), Settings(k=3))
    assert set(regressor.predict(values).estimates.round(6)) == {249.5, 749.5}


def test_the_learned_estimate_is_the_mean_of_its_adjusted_comparables():
    regressor, query = Regressor(sloped(400), Settings(auto=True)), np.array([1.5, 0, 0, 0, 0])
    found = regressor.explain(query)
    assert found.estimate == pytest.approx(np.average(found.adjusted, weights=found.weights))
    assert found.estimate == pytest.approx(regressor.predict([query]).estimates[0])
    below = regressor.dataset.features[0].values[found.rows] < 1.2
    assert (found.adjusted > found.values)[below].mean() > 0.8
    assert found.low < 1.5 < found.high


@pytest.mark.parametrize("auto", [False, True])
@pytest.mark.parametrize("shape", [lambda y: y - 1e6, np.exp], ids=["negative", "skewed"])
def test_the_range_covers_nine_in_ten(auto, shape):
    found = evaluate(Regressor(sloped(1200, shape=shape), Settings(auto=auto)), Folds(3))
    assert 0.86 < found.scores.coverage < 0.95
    assert found.scores.mae < 0.6 * found.mean_mae and found.linear_r2 > 0.3


def test_leave_one_out_never_sees_the_row():
    dataset = Dataset.from_arrays([[0], [1], [3], [7]], [10, 20, 30, 40], numeric=True)
    found = evaluate(Regressor(dataset, Settings(k=1)), LeaveOneOut())
    assert found.estimates.tolist() == [20, 10, 20, 30]


@pytest.mark.parametrize(
    ("targets", "settings", "words"),
    [
        ([np.nan] * 3, {}, "No row has a number"),
        ([2, 2, 2], {}, "nothing to estimate"),
        ([1, 2, 3], {"distance": "pebls"}, "PEBLS"),
        ([1, 2, 3], {"positive": "1", "threshold": 0.5}, "decision rule"),
    ],
)
def test_what_makes_no_sense_is_refused(targets, settings, words):
    with pytest.raises(InputError, match=words):
        Regressor(Dataset.from_arrays([[0], [1], [2]], targets, numeric=True), Settings(**settings))
