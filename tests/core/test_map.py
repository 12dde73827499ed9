"""The map keeps neighbours together, for every distance and every kind of row."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_desktop import Classifier, Dataset, Settings
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.plane import row_map
from knn_desktop.core.plane.row_map import Mapper, among
from knn_desktop.core.plane.typical import typical_case
from knn_desktop.core.predict.choice import predictor_of
from knn_desktop.core.settings import Distance
from tests.core.tables import blobs, mixed, table

pytestmark = pytest.mark.filterwarnings("error")


def islands(rows=600):
    rng = np.random.default_rng(0)
    labels = np.arange(rows) % 4
    return Dataset.from_arrays(6 * np.eye(8)[labels] + rng.normal(size=(rows, 8)), labels)


def nearest_labels(points, among_points, labels, skip=0):
    return labels[cdist(points, among_points).argsort(axis=1)[:, skip]]


def test_kept_is_the_share_of_true_neighbours_that_stay_near():
    dataset = islands()
    drawn = Mapper.of(Classifier(dataset, Settings(scaling="none"))).draw()
    true, shown = (
        cdist(one, one).argsort(axis=1) for one in (dataset.records(range(600)), drawn.points)
    )
    kept = np.mean([np.isin(a[1:11], b[1:51]).mean() for a, b in zip(true, shown, strict=True)])
    assert drawn.kept == pytest.approx(kept) and kept > 0.7
    assert (
        np.mean(nearest_labels(drawn.points, drawn.points, dataset.labels, 1) == dataset.labels)
        > 0.98
    )


@pytest.mark.parametrize(
    "settings", [*({"distance": one} for one in Distance), {"auto": True}, {"rote": True}], ids=str
)
def test_every_row_of_a_mixed_table_has_the_same_place_each_time(settings):
    first, again = (
        Mapper.of(Classifier(mixed(0, rows=60), Settings(**settings))).draw() for _ in "12"
    )
    assert np.isfinite(first.points).all() and np.array_equal(first.points, again.points)


@pytest.mark.parametrize("values", [[1, 1], [0, 1], [0, 1, 5], [0] * 50 + [1] * 9])
def test_identical_rows_lie_side_by_side_with_no_target(values):
    dataset = replace(table("ab"[:1] * len(values), x=values), target=None)
    points = Mapper.of(predictor_of(dataset, Settings(k=1))).draw().points
    assert len(np.unique(points, axis=0)) == len(values)
    gaps, is_same = cdist(points, points), np.equal.outer(values, values)
    nearest = gaps.argsort(axis=1)[:, 1]
    assert is_same[np.arange(len(values)), nearest][is_same.sum(axis=1) > 1].all()


def test_rows_past_the_sample_and_queries_land_on_their_own_islands(monkeypatch):
    monkeypatch.setattr(row_map, "MOST_ANCHORS", 200)
    dataset = islands()
    mapper = Mapper.of(Classifier(dataset))
    drawn = mapper.draw()
    others = mapper.unplaced(drawn)
    points = mapper.with_rows(drawn, others).points
    found = nearest_labels(points[others], points[drawn.anchors], dataset.labels[drawn.anchors])
    assert len(others) == 400 and np.mean(found == dataset.labels[others]) > 0.98
    queries = Queries.from_table(dataset, [dataset.record(drawn.anchors[0]), [np.nan] * 8])
    on_a_row, blank = mapper.place(drawn, queries)
    assert on_a_row == pytest.approx(points[drawn.anchors[0]]) and np.isnan(blank).all()


def test_a_query_between_two_islands_goes_to_one_of_them():
    points = np.array([[[0, 0], [0, 0.1], [0.1, 0], [20, 0], [20, 0.1]]])
    assert np.abs(among(points, np.ones((1, 5)))).max() < 0.2


def test_a_typical_case_of_a_spot_is_answered_as_that_spot_is():
    classifier = Classifier(dataset := islands())
    drawn = Mapper.of(classifier).draw()
    for row in range(4):
        case = typical_case(dataset, drawn, *drawn.points[row])
        assert classifier.explain(case).prediction == dataset.labels[row]


def test_a_change_of_settings_moves_the_map_gently():
    classifier = Classifier(blobs(400))
    before = Mapper.of(classifier).draw().points
    after = Mapper.of(classifier.with_settings(Settings(distance="manhattan"))).draw(before).points
    assert np.median(np.hypot(*(after - before).T)) < 0.5 * before.std()
