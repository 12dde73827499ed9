"""Seeded data, and the contest that most of the core's cases hold on it."""

from typing import Any

import numpy as np

from benchmarks.harness import Comparison, timed
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.results import Predictions
from knn_desktop.core.settings import Settings
from knn_desktop.util.arrays import Floats, Ints

K = 10


def gaussians(rows: int, features: int, seed: int = 0) -> tuple[Floats, Ints]:
    """Four overlapping Gaussian classes, with the same centres for every seed."""
    centres = np.random.default_rng(12345).normal(0, 2.5 / np.sqrt(features), (4, features))
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 4, rows)
    table = rng.standard_normal((rows, features))
    for label, centre in enumerate(centres):
        np.add(table, centre, out=table, where=(labels == label)[:, None])
    return table, labels


def prepared(dataset: Dataset, **settings: Any) -> Classifier:
    classifier = Classifier(dataset, Settings(**settings))
    classifier.prepare()
    return classifier


def scikit_learn(table: Floats, labels: Ints, k: int = K, **options: Any) -> Any:
    """Its classifier, fitted, with its own choice of method and every core to use."""
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(k, n_jobs=-1, **options).fit(table, labels)


def faiss_index(table: Floats) -> Any:
    import faiss

    index = faiss.IndexFlatL2(table.shape[1])
    index.add(table.astype(np.float32))
    return index


def same_classes(ours: Ints, theirs: Ints, tied: Any) -> str:
    """The peers settle ties by row order or class order, so only the rest must agree."""
    different = np.count_nonzero((ours != theirs) & ~tied)
    assert not different, f"{different} classes differ"
    return f"same class for all {np.count_nonzero(~tied):,} untied"


def same_reach(ours: Predictions, distances: Floats, tolerance: float = 1e-6) -> str:
    """`distances` (Q, k) are a peer's, nearest first."""
    assert np.allclose(ours.nearest_distances, distances[:, 0], tolerance, 1e-6), "nearest differ"
    assert np.allclose(ours.reach, distances[:, -1], tolerance, 1e-6), "k-th distances differ"
    return "same nearest and k-th distances"


def contest(
    work: str, classifier: Classifier, queries: Floats, peer: Any, peer_queries: Floats
) -> Comparison:
    """Our whole prediction against scikit-learn's bare search."""
    seconds, ours = timed(lambda: classifier.predict(queries), 3)
    peer_seconds, (distances, _) = timed(lambda: peer.kneighbors(peer_queries), 3, patience=3)
    return Comparison(work, seconds, "scikit-learn", peer_seconds, same_reach(ours, distances))
