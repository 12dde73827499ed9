"""Changes to the data that must not change any answer."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.targets import ClassTarget
from tests.core.tables import every_model, mixed, mixed_queries

seeds, models = st.integers(0, 10**6), st.sampled_from(every_model())


def assert_same_answers(first, second):
    np.testing.assert_array_equal(first.labels, second.labels)
    np.testing.assert_array_equal(first.ties, second.ties)
    np.testing.assert_allclose(first.shares, second.shares, atol=1e-9)


@given(seeds, models)
def test_the_order_of_rows(seed, settings):
    dataset, queries = mixed(seed), mixed_queries(seed)
    order = np.random.default_rng(seed).permutation(len(dataset))
    features = tuple(replace(f, values=f.values[order]) for f in dataset.features)
    shuffled = replace(
        dataset, features=features, target=ClassTarget(dataset.labels[order], dataset.classes)
    )
    assert_same_answers(*(Classifier(d, settings).predict(queries) for d in (dataset, shuffled)))


@given(seeds, models)
def test_the_order_of_columns(seed, settings):
    dataset, queries = mixed(seed), mixed_queries(seed)
    order = np.random.default_rng(seed).permutation(len(dataset.features))
    shuffled = replace(dataset, features=tuple(dataset.features[index] for index in order))
    assert_same_answers(
        Classifier(dataset, settings).predict(queries),
        Classifier(shuffled, settings).predict(queries[:, order]),
    )


@given(seeds, models.filter(lambda s: (s.distance, s.scaling) != ("cosine", "none")))
def test_a_large_offset_on_whole_numbers(seed, settings):
    dataset, queries = mixed(seed), mixed_queries(seed)
    offsets = np.array([0, 1e8, 0, 0, -1e8, 1e8, 0])
    features = tuple(
        replace(feature, values=feature.values + offset)
        for feature, offset in zip(dataset.features, offsets, strict=True)
    )
    assert_same_answers(
        Classifier(dataset, settings).predict(queries),
        Classifier(replace(dataset, features=features), settings).predict(queries + offsets),
    )


@given(seeds, models)
def test_rows_that_do_not_train(seed, settings):
    """Whatever becomes of the held-out rows, the training part gives the same answers."""
    dataset, queries = mixed(seed), mixed_queries(seed)
    held_out = np.arange(len(dataset)) % 4 == 0
    features = tuple(
        replace(f, values=np.where(held_out, 1 if f.levels else -1e6, f.values))
        for f in dataset.features
    )
    spoiled = replace(
        dataset,
        features=features,
        target=ClassTarget(np.where(held_out, 2, dataset.labels), dataset.classes),
    )
    first, second = (
        Classifier(replace(d, in_use=~held_out), settings).predict(queries)
        for d in (dataset, spoiled)
    )
    assert_same_answers(first, second)
    np.testing.assert_array_equal(first.reach, second.reach)
