"""Advice appears when the data shows the need, and not otherwise."""

import numpy as np
import pytest

from knn_desktop.core.explain.advice import distance_contrast, dominant_feature, unfamiliar
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.settings import Settings
from tests.core.tables import (
    NAN,
    blobs,
    for_every_model,
    from_frame,
    mixed,
    mixed_queries,
    sample_frame,
    table,
)

pytestmark = pytest.mark.filterwarnings("error")

UNSCALED = Settings(scaling="none")


def verdicts(classifier, queries):
    queries = np.array(queries, dtype=float)
    return unfamiliar(classifier, queries, classifier.predict(queries).reach)


def sample(name):
    frame = sample_frame(name).drop(columns="ingredient", errors="ignore")
    return from_frame(frame, frame.columns[-1])


@pytest.mark.parametrize("name", ["foods", "iris", "wine", "breast_cancer"])
def test_no_false_alarms_on_the_samples(name):
    classifier = Classifier(sample(name))
    assert dominant_feature(classifier) is None
    assert distance_contrast(classifier) is None
    assert not verdicts(
        classifier, [np.median(classifier.dataset.records(classifier.training_rows), axis=0)]
    ).any()


def test_the_tomato_needs_no_advice():
    classifier = Classifier(sample("foods"), UNSCALED)
    assert dominant_feature(classifier) is None
    assert not verdicts(classifier, [[6, 4]]).any()


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev"])
def test_income_swamps_height_until_it_is_scaled(distance):
    rng = np.random.default_rng(0)
    dataset = table("ab" * 50, height=rng.normal(1.7, 0.1, 100), income=rng.normal(4e4, 1e4, 100))
    feature, share = dominant_feature(
        Classifier(dataset, Settings(distance=distance, scaling="none"))
    )
    assert (feature, round(share, 2)) == (1, 1)
    assert dominant_feature(Classifier(dataset, Settings(distance=distance))) is None


def test_unscaled_samples_are_judged_by_their_units():
    found = {
        name: dominant_feature(Classifier(sample(name), UNSCALED))
        for name in ("iris", "wine", "breast_cancer")
    }
    assert (found["iris"], found["wine"][0], found["breast_cancer"][0]) == (None, 12, 23)


def test_in_many_noisy_dimensions_all_rows_are_about_as_far():
    assert distance_contrast(Classifier(blobs(300, 500, apart=0))) > 0.8
    assert distance_contrast(Classifier(blobs(300, 500, apart=2))) is None


def test_a_query_far_from_everything_is_unfamiliar_on_the_features_it_has():
    classifier = Classifier(blobs(500, 4, apart=0))
    queries = [[0, 0, 0, 0], [9, 0, 0, 0], [NAN, 0, 0, 0], [6, NAN, NAN, NAN], [NAN] * 4]
    assert verdicts(classifier, queries).tolist() == [False, True, False, True, False]
    assert verdicts(classifier, np.random.default_rng(5).normal(size=(500, 4))).mean() < 0.02


def test_a_query_between_piles_of_rows_is_familiar():
    x, y = np.random.default_rng(0).integers(1, 6, (2, 1000))
    classifier = Classifier(table("ab" * 500, x=x, y=y))
    assert verdicts(classifier, [[2.5, 3.5], [9, 3]]).tolist() == [False, True]


@for_every_model
def test_a_verdict_is_the_same_alone_as_in_a_batch(settings):
    queries = mixed_queries(0, 8)
    together, alone = (Classifier(mixed(0), settings) for _ in range(2))
    assert verdicts(together, queries).tolist() == [verdicts(alone, [q])[0] for q in queries]
