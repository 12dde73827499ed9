"""Planes, axes, and the shapes that are drawn on them."""

import itertools
from itertools import pairwise

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.plane import geometry
from knn_desktop.core.plane.axes import default_axes, rank_axes
from knn_desktop.core.plane.geometry import neighbourhood_outline, voronoi_applies, voronoi_edges
from knn_desktop.core.plane.linear_map import LinearMap
from knn_desktop.core.plane.planes import FeaturePlane
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.linear import LinearModel
from knn_desktop.core.settings import Settings
from knn_desktop.util.errors import InputError
from tests.core.tables import NAN, blobs, mixed, table

pytestmark = pytest.mark.filterwarnings("error")


def test_blanks_have_a_place_on_each_kind_of_axis():
    dataset = table("abab", x=[1, NAN, 3, 8], colour=["red", "tan", None, "red"], z=[5, 6, 7, 8])
    plane = FeaturePlane(dataset, 0, 1)
    np.testing.assert_array_equal(plane.coordinates, [[1, 3, 3, 8], [0, 1, 2, 0]])
    assert plane.filled.tolist() == [False, True, False, False]
    assert (plane.positions(0), plane.positions(1)) == (0, 3)
    placed = plane.place(dataset.record(0), np.array([0.5, 1, 2]), np.array([-4, 1.4, 9]))
    np.testing.assert_array_equal(placed, [[0.5, 0, 5], [1, 1, 5], [2, NAN, 5]])
    np.testing.assert_array_equal(plane.project(dataset.record(1)), [NAN, 1])


def test_one_feature_can_be_both_axes():
    dataset = table("ab", x=[1, 2])
    plane = FeaturePlane(dataset, *default_axes(dataset))
    assert plane.place(np.array([NAN]), np.array([7.0]), np.array([9.0])).tolist() == [[7]]
    assert plane.coordinates[0] is dataset.features[0].values


def test_the_best_axes_are_found_among_many_features():
    values = np.random.default_rng(0).normal(size=(900, 300))
    dataset = Dataset.from_arrays(values, (values[:, 40] > 0) + 2 * (values[:, 222] > 0))
    ranked = rank_axes(dataset)[:5]
    assert len(ranked) == 5
    assert (ranked[0].x, ranked[0].y) == default_axes(dataset) == (40, 222)
    assert ranked[0].score > 0.9 > ranked[1].score


def test_default_axes_prefer_numbers_with_many_values_and_no_blanks():
    labels, noise = np.arange(60) % 2, np.random.default_rng(0).random((3, 60))
    gappy = np.where(noise[0] < 0.2, NAN, labels + noise[0])
    dataset = table(
        labels, flag=labels, kind=labels.astype(str), gappy=gappy, x=noise[1], y=noise[2]
    )
    assert default_axes(dataset) == (3, 4)
    assert default_axes(table([None, None], x=[NAN, NAN], y=[1, 2])) == (0, 1)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev", "minkowski", "gower"])
def test_the_outline_is_at_the_radius_all_round(distance):
    dataset = blobs(60, 3)
    classifier = Classifier(dataset, Settings(k=60, distance=distance, weights={"column_1": 3}))
    plane, query = FeaturePlane(dataset, 2, 0), dataset.record(5) * [1, NAN, 1]
    outline = neighbourhood_outline(classifier, plane, query, 0.2, leave_out=7)
    assert outline[0].tolist() == outline[-1].tolist()
    for point in plane.place(query, *outline[::17].T):
        answer = classifier.explain(point, leave_out=7)
        assert answer.distances[answer.rows == 5] == pytest.approx(0.2)


def test_shapes_are_offered_only_where_they_are_true():
    dataset = mixed(0)
    numbers, query = FeaturePlane(dataset, 0, 1), np.array([1, 10, *[NAN] * 5])
    assert voronoi_applies(Classifier(dataset), numbers, query)
    assert not voronoi_applies(Classifier(dataset, Settings(distance="manhattan")), numbers, query)
    for settings, plane, asked in [
        (Settings(distance="cosine"), numbers, query),
        (Settings(distance="pebls"), numbers, query),
        (Settings(rote=True), numbers, query),
        (Settings(), numbers, np.ones(7)),
        (Settings(), FeaturePlane(dataset, 0, 2), np.array([1, NAN, 1, *[NAN] * 4])),
    ]:
        assert neighbourhood_outline(Classifier(dataset, settings), plane, asked, 1) is None
        assert not voronoi_applies(Classifier(dataset, settings), plane, asked)


@pytest.mark.parametrize("scaling", ["minmax", "none"])
def test_voronoi_edges_are_where_the_nearest_row_changes(scaling):
    values = np.random.default_rng(0).random((40, 2)) * [1, 30] + [1e6, 0]
    values[3, 1] = NAN
    dataset = Dataset.from_arrays(values, np.arange(40) % 2)
    classifier = Classifier(dataset, Settings(k=1, scaling=scaling, weights={"column_1": 2}))
    edges = voronoi_edges(classifier, FeaturePlane(dataset, 0, 1), leave_out=0)
    pair = classifier.with_settings(Settings(k=2, scaling=scaling, weights={"column_1": 2}))
    borders = set()
    for middle in edges.mean(axis=1):
        answer = pair.explain(middle, leave_out=0)
        assert answer.distances[0] == pytest.approx(answer.distances[1])
        borders.add(frozenset(answer.rows[:2].tolist()))
    walk = np.linspace([1e6, 0], [1e6 + 1, 30], 300)
    nearest = [int(classifier.explain(point, leave_out=0).rows[0]) for point in walk]
    assert len(set(nearest)) > 5
    crossed = {frozenset(step) for step in pairwise(nearest) if step[0] != step[1]}
    assert len(crossed - borders) <= 2  # A step may pass right over a corner of a cell.


@pytest.mark.parametrize(
    ("x", "y", "edges"),
    [
        ([0, 1, 2, 2], [0, 1, 2, 2], 2),
        ([0, 1, 2, 3], [5] * 4, 3),
        ([0, 0, 1, 1], [0, 0, 1, 1], 1),
        ([1] * 4, [1] * 4, 0),
    ],
)
def test_voronoi_of_duplicate_and_collinear_points(x, y, edges):
    dataset = table("abab", x=x, y=y)
    found = voronoi_edges(Classifier(dataset), FeaturePlane(dataset, 0, 1))
    assert found.shape == (edges, 2, 2)
    assert (np.linalg.norm(found[:, 0] - found[:, 1], axis=1) > 20).all()


def test_voronoi_refuses_too_many_points(monkeypatch):
    monkeypatch.setattr(geometry, "MOST_VORONOI_POINTS", 50)
    dataset = blobs(51, 2)
    with pytest.raises(InputError, match="up to 50"):
        voronoi_edges(Classifier(dataset), FeaturePlane(dataset, 0, 1))


def test_the_linear_classifier_is_least_squares_on_indicators():
    dataset, only = blobs(200, 4, apart=0.6), np.array([True, False, True, True])
    values = dataset.records(range(200))
    peer = LinearRegression().fit(values[:, only], np.eye(3)[dataset.labels])
    ours = LinearModel(Classifier(dataset), only=only).answer(Queries.from_table(dataset, values))
    np.testing.assert_array_equal(ours, peer.predict(values[:, only]).argmax(axis=1))


def test_linear_leave_one_out_equals_literal_refits():
    dataset = mixed(0, rows=120)
    classifier = Classifier(dataset)
    rows = classifier.training_rows[1:]  # The first has a level of its own, which settles nothing.
    quick = LinearModel(classifier).answer(Queries.from_rows(dataset, rows, left_out=True))
    for row, label in zip(rows, quick, strict=True):
        others = classifier.trained_on(classifier.training.without(row))
        assert LinearModel(others).answer(Queries.from_rows(dataset, np.array([row]))) == label


@pytest.mark.parametrize("axes", [(0, 1), (0, 2), (0, 0)])
def test_the_linear_picture_shows_its_answers(axes):
    dataset = mixed(0, rows=90)
    classifier, query = Classifier(dataset), dataset.record(3)
    plane = FeaturePlane(dataset, *axes)
    linear = LinearModel(classifier)
    xs, ys = (np.linspace(a.min() - 1, a.max() + 1, 23) for a in plane.coordinates)

    def answers(x, y):
        return linear.answer(Queries.from_table(dataset, plane.place(query, x, y)))

    grid = LinearMap(linear).paint(plane, query, xs, ys)
    np.testing.assert_array_equal(grid.labels.ravel(), answers(np.tile(xs, 23), np.repeat(ys, 23)))
    segments = LinearMap(linear).boundary(plane, query, (xs[0], xs[-1]), (ys[0], ys[-1]))
    assert len(segments)
    across = (segments[:, 1] - segments[:, 0])[:, ::-1] * [1e-6, -1e-6]
    middles = segments.mean(axis=1)
    assert (answers(*(middles + across).T) != answers(*(middles - across).T)).all()


def test_luck_in_the_sample_does_not_outscore_a_useful_pair():
    grid = np.array(list(itertools.product(range(3), repeat=7)), float)
    pairs = rank_axes(Dataset.from_arrays(grid, (grid[:, 2] > 0) & (grid[:, 5] > 1)))
    assert (pairs[0].x, pairs[0].y, pairs[0].score) == (2, 5, 1)
    assert pairs[-1].score <= 7 / 9 + 0.005
