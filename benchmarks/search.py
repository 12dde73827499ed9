"""The core's speed: one query, many queries, choosing k, and regions."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from benchmarks.harness import Comparison, case, reference_file, timed
from benchmarks.workloads import (
    K,
    faiss_index,
    gaussians,
    prepared,
    same_classes,
    same_reach,
    scikit_learn,
)
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.evaluate.splits import Procedure, Split
from knn_desktop.core.evaluate.tuning import k_curve
from knn_desktop.core.holdout import Folds
from knn_desktop.core.plane.planes import FeaturePlane
from knn_desktop.core.plane.regions import Regions
from knn_desktop.core.predict.classifier import Classifier


@case
def one_query() -> Iterator[Comparison]:
    table, labels = gaussians(1_000_000, 30)
    queries, _ = gaussians(21, 30, seed=1)
    classifier = prepared(Dataset.from_arrays(table, labels), k=K, scaling="none")
    work = "One query, 1M rows x 30"

    def each_query(ask):  # Every contender answers the same queries, and ends on the same one.
        turns = cycle(queries)
        return timed(lambda: ask(next(turns)), len(queries), patience=60)

    seconds, ours = each_query(classifier.explain)
    peer = scikit_learn(table, labels)
    peer_seconds, (_, rows) = each_query(lambda query: peer.kneighbors(query[None]))
    assert ours.rows.tolist() == rows[0].tolist(), "scikit-learn's neighbours differ"
    yield Comparison(work, seconds, "scikit-learn", peer_seconds, "same neighbours")

    index = faiss_index(table)
    peer_seconds, (_, rows) = each_query(lambda query: index.search(np.float32([query]), K))
    assert ours.rows.tolist() == rows[0].tolist(), "faiss's neighbours differ"
    yield Comparison(work, seconds, "faiss", peer_seconds, "same neighbours")

    classifier = prepared(classifier.dataset, k=K)
    two_features = np.where(np.arange(30) < 2, 1, np.nan)
    seconds, _ = each_query(lambda query: classifier.explain(query * two_features))
    yield Comparison("The same, min-max, with 2 of the features", seconds)
    seconds, _ = each_query(lambda query: classifier.explain(query, leave_out=17))
    yield Comparison("The same, min-max, with a row left out", seconds)


@case
def one_manhattan_query() -> Iterator[Comparison]:
    table, labels = gaussians(1_000_000, 30)
    queries, _ = gaussians(21, 30, seed=1)
    dataset = Dataset.from_arrays(table, labels)
    classifier = prepared(dataset, k=K, scaling="none", distance="manhattan")
    peer = scikit_learn(table, labels, metric="manhattan", algorithm="brute")
    turns = cycle(queries)
    seconds, ours = timed(lambda: classifier.explain(next(turns)), len(queries))
    peer_seconds, (_, rows) = timed(lambda: peer.kneighbors(next(turns)[None]), len(queries))
    assert ours.rows.tolist() == rows[0].tolist(), "scikit-learn's neighbours differ"
    work = "One Manhattan query, 1M rows x 30"
    yield Comparison(work, seconds, "scikit-learn", peer_seconds, "same neighbours")


@case
def many_queries() -> Iterator[Comparison]:
    table, labels = gaussians(100_000, 30)
    queries, _ = gaussians(10_000, 30, seed=1)
    classifier = prepared(Dataset.from_arrays(table, labels), k=K, scaling="none")
    work = "10k queries, 100k rows x 30"
    seconds, ours = timed(lambda: classifier.predict(queries))

    peer = scikit_learn(table, labels)
    peer_seconds, theirs = timed(lambda: peer.predict(queries), 3)
    check = same_classes(ours.labels, theirs, ours.ties)
    yield Comparison(work, seconds, "scikit-learn", peer_seconds, check)

    index, singles = faiss_index(table), queries.astype(np.float32)
    peer_seconds, (squares, _) = timed(lambda: index.search(singles, K), 3)
    check = same_reach(ours, np.sqrt(squares), tolerance=1e-4)
    yield Comparison(work, seconds, "faiss", peer_seconds, check)


@case
def best_k() -> Iterator[Comparison]:
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    cells = np.loadtxt(reference_file("letter-recognition.data"), str, delimiter=",")
    table, labels = cells[:, 1:].astype(float), cells[:, 0]
    dataset = Dataset.from_arrays(table, labels)
    seconds, curve = timed(lambda: k_curve(Classifier(dataset), Folds(10), max_k=30))

    trials = Split(Classifier(dataset), Procedure(Folds(10))).trials()
    search = GridSearchCV(
        make_pipeline(MinMaxScaler(), KNeighborsClassifier()),
        {"kneighborsclassifier__n_neighbors": range(1, 31)},
        cv=[(trial.predictor.training_rows, trial.rows) for trial in trials],
        refit=False,
    )
    peer_seconds, _ = timed(lambda: search.fit(table, labels), 1)
    # The features are small whole numbers, so ties are common, and the two settle them differently.
    gap = np.abs(curve.held_out - search.cv_results_["mean_test_score"]).max()
    assert gap < 0.02, f"the curves differ by {gap:.3f}"
    check = f"same folds; curves within {gap:.3f}, as tie rules differ"
    work = "k = 1..30 by 10 folds, letter recognition"
    yield Comparison(work, seconds, "GridSearchCV", peer_seconds, check)


def regions(features: int) -> Comparison:
    """Ours includes building the index; the peer is already fitted."""
    table, labels = gaussians(100_000, features)
    dataset = Dataset.from_arrays(table, labels)
    classifier = prepared(dataset, k=15, scaling="none")
    plane, query = FeaturePlane(dataset, 0, 1), gaussians(1, features, seed=1)[0][0]
    xs = np.linspace(table[:, 0].min(), table[:, 0].max(), 400)
    ys = np.linspace(table[:, 1].min(), table[:, 1].max(), 300)
    seconds, grid = timed(lambda: Regions(classifier, plane, query).paint(xs, ys))

    pixels = plane.place(query, np.tile(xs, len(ys)), np.repeat(ys, len(xs)))
    peer = scikit_learn(table, labels, 15)
    peer_seconds, theirs = timed(lambda: peer.predict(pixels))
    check = same_classes(grid.labels.ravel(), theirs, grid.margins.ravel() == 0)
    work = f"Regions 400x300, 100k rows x {features}"
    return Comparison(work, seconds, "scikit-learn", peer_seconds, check)


@case
def regions_30() -> Iterator[Comparison]:
    yield regions(30)


@case
def regions_2() -> Iterator[Comparison]:
    yield regions(2)
