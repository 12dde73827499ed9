"""The colour of a pixel is the answer that the query gets there."""

from dataclasses import replace

import numpy as np
import pytest

from knn_desktop.core.plane.planes import FeaturePlane
from knn_desktop.core.plane.regions import Regions
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.search.trees import point_tree
from knn_desktop.core.settings import Distance, Settings
from tests.core.tables import NAN, blobs, for_every_model, mixed, table

pytestmark = pytest.mark.filterwarnings("error")


def pixels_over(plane, width, height):
    """Some beyond the data, and some exactly on a row."""
    return [
        np.r_[np.linspace(axis.min() - 1, axis.max() + 1, count - 1), axis[3]]
        for axis, count in zip(plane.coordinates, (width, height), strict=True)
    ]


def assert_pixels_are_answers(classifier, plane, query, xs, ys, leave_out=None, regions=None):
    grid = (regions or Regions(classifier, plane, query, leave_out=leave_out)).paint(xs, ys)
    placed = plane.place(query, np.tile(xs, len(ys)), np.repeat(ys, len(xs)))
    if leave_out is None and len(placed) > 100:
        answers = classifier.predict(placed)
        labels, shares = answers.labels, answers.shares
    else:
        answers = [classifier.explain(point, leave_out=leave_out) for point in placed]
        labels, shares = [a.prediction for a in answers], [a.shares for a in answers]
    assert grid.labels.shape == (len(ys), len(xs))
    np.testing.assert_array_equal(grid.labels.ravel(), labels)
    runner_up, winner = np.sort(shares, axis=1).T[-2:]
    np.testing.assert_allclose(grid.margins.ravel(), winner - runner_up, atol=1e-5)


@for_every_model
def test_every_kind_of_axis_and_query(settings):
    dataset = mixed(1)
    classifier = Classifier(dataset, settings)
    axes = [(0, 1), (1, 4), (0, 5), (2, 0), (3, 6), (1, 1)]
    for plane in (FeaturePlane(dataset, x, y) for x, y in axes):
        for query in (np.full(7, NAN), dataset.record(3)):
            assert_pixels_are_answers(classifier, plane, query, *pixels_over(plane, 12, 9))


@for_every_model
def test_with_a_row_left_out(settings):
    dataset = mixed(4)
    classifier = Classifier(dataset, settings)
    row = int(np.nanargmax(dataset.features[0].values))
    for plane in (
        FeaturePlane(dataset, 0, 1),
        FeaturePlane(dataset, 2, 4),
    ):
        xs, ys = pixels_over(plane, 5, 4)
        assert_pixels_are_answers(classifier, plane, dataset.record(row), xs, ys, row)


@pytest.mark.parametrize("distance", Distance)
@pytest.mark.parametrize("k", [1, 4, 40])
def test_whole_numbers_where_pixels_tie(monkeypatch, distance, k):
    monkeypatch.setattr(point_tree, "NUDGE_FROM", 1)
    rng = np.random.default_rng(k)
    x, y = rng.integers(0, 7, (2, 150))
    dataset = table(rng.choice(list("abc"), 150), x=x + 1e8, y=y)
    classifier = Classifier(dataset, Settings(k=k, distance=distance))
    steps = np.arange(-1, 8, 0.25)
    plane = FeaturePlane(dataset, 0, 1)
    assert_pixels_are_answers(classifier, plane, np.full(2, NAN), steps + 1e8, steps)


@pytest.mark.parametrize("distance", Distance)
@pytest.mark.parametrize(("k", "votes"), [(5, "equal"), (6, "inverse"), (60, "equal")])
def test_a_fine_grid(distance, k, votes):
    dataset = blobs(120, 4)
    classifier = Classifier(dataset, Settings(k=k, distance=distance, votes=votes))
    for plane in (FeaturePlane(dataset, 0, 1), FeaturePlane(dataset, 3, 2)):
        xs, ys = np.linspace(-1, 1, 91), np.linspace(0.6, -0.6, 62)
        assert_pixels_are_answers(classifier, plane, dataset.record(0), xs, ys)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("k", [1, 15])
def test_crowds_of_every_density(distance, k):
    rng = np.random.default_rng(k)
    x, y = rng.normal(size=(2, 3000)) * 10 ** rng.uniform(-2, 0, 3000)
    dataset = table(rng.choice(list("abc"), 3000), x=x, y=y)
    classifier = Classifier(dataset, Settings(k=k, distance=distance, votes="inverse"))
    steps = np.linspace(-1, 1, 70)
    plane = FeaturePlane(dataset, 0, 1)
    assert_pixels_are_answers(classifier, plane, np.full(2, NAN), steps, steps)


@pytest.mark.parametrize("gap", [2.0**-power for power in range(8, 18, 2)])
def test_ties_far_closer_than_the_next_pixel(gap):
    steps = np.arange(4) * 1.1
    x, y = np.r_[steps[2:] - gap, steps[2:] + gap], np.r_[steps[2:], steps[2:]]
    dataset = table("aabb", x=x, y=y)
    classifier = Classifier(dataset, Settings(k=1, scaling="none"))
    plane = FeaturePlane(dataset, 0, 1)
    assert_pixels_are_answers(classifier, plane, np.full(2, NAN), steps, steps)


@pytest.mark.parametrize("change", [{"k": 9}, {"votes": "inverse"}, {"distance": "manhattan"}])
def test_another_classifier_paints_its_own_answers(change):
    dataset = blobs()
    first, plane, query = Classifier(dataset), FeaturePlane(dataset, 0, 1), dataset.record(0)
    regions = Regions(first, plane, query)
    xs, ys = pixels_over(plane, 20, 20)
    regions.paint(xs, ys)
    second = first.with_settings(replace(first.settings, **change))
    assert_pixels_are_answers(second, plane, query, xs, ys, regions=regions.with_predictor(second))


def test_a_pixel_at_the_mean_is_a_zero_vector_under_cosine():
    dataset = table("abb", x=[0.1, 0.2, 0.9], y=[0.7, 0.3, 0.2])
    classifier = Classifier(dataset, Settings(k=1, distance="cosine", scaling="zscore"))
    around = np.array([0.3, 0.4, 0.5])
    assert_pixels_are_answers(
        classifier, FeaturePlane(dataset, 0, 1), np.full(2, NAN), around, around
    )
