"""Settings and data that could be far slower than the usual, and growth with the rows."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Comparison, case, reference_file, timed
from benchmarks.workloads import K, contest, gaussians, prepared, scikit_learn
from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.core.evaluate.cross_validation import evaluate
from knn_desktop.core.holdout import Folds, LeaveOneOut
from knn_desktop.core.plane.planes import FeaturePlane
from knn_desktop.core.plane.regions import Regions
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.settings import Distance, Settings
from knn_desktop.util.arrays import Floats, Ints


def on_numbers(rows: int, features: int, queries: int, distance: str = "euclidean") -> Comparison:
    table, labels = gaussians(rows, features)
    asked, _ = gaussians(queries, features, seed=1)
    dataset = Dataset.from_arrays(table, labels)
    classifier = prepared(dataset, k=K, scaling="none", distance=distance, power=3)
    peer = scikit_learn(table, labels, metric=distance, p=3)
    work = f"{distance.title()}: {queries:,} queries, {rows:,} rows x {features}"
    return contest(work, classifier, asked, peer, asked)


@case
def distances() -> Iterator[Comparison]:
    yield on_numbers(100_000, 30, 2_000, "manhattan")
    yield on_numbers(100_000, 30, 2_000, "chebyshev")
    yield on_numbers(100_000, 30, 300, "minkowski")
    yield on_numbers(100_000, 30, 2_000, "cosine")


@case
def widths() -> Iterator[Comparison]:
    yield on_numbers(20_000, 500, 2_000)
    yield on_numbers(100_000, 8, 10_000)
    yield on_numbers(100_000, 3, 50_000)


def with_categories(table: Floats, labels: Ints, first: int, levels: int) -> Dataset:
    """The columns from `first` on hold level indices."""
    numbers = Dataset.from_arrays(table, labels)
    names = tuple(str(level) for level in range(levels))
    categories = [
        Feature(feature.name, FeatureKind.CATEGORY, feature.values, names)
        for feature in numbers.features[first:]
    ]
    return Dataset((*numbers.features[:first], *categories), numbers.target)


def one_hot(codes: Floats, levels: int) -> Floats:
    """Scaled so that two different levels are at distance 1. Blank is a level of its own."""
    cells = np.nan_to_num(codes, nan=levels)[..., None] == np.arange(levels + np.isnan(codes).any())
    return cells.reshape(len(codes), -1) / np.sqrt(2)


def to_levels(values: Floats, levels: int) -> Floats:
    return np.digitize(values, np.linspace(-1.5, 1.5, levels + 1)[1:-1]).astype(float)


@case
def mixed_with_blanks() -> Iterator[Comparison]:
    rows, rng = 100_000, np.random.default_rng(2)
    table, labels = gaussians(rows + 5_000, 20)
    table[:, 12:] = to_levels(table[:, 12:], 5)
    table[:rows][rng.random((rows, 20)) < 0.05] = np.nan
    classifier = prepared(with_categories(table[:rows], labels[:rows], 12, 5), k=K, scaling="none")
    filled = np.where(
        np.isnan(table[:, :12]), np.nanmedian(table[:rows, :12], axis=0), table[:, :12]
    )
    coded = np.hstack([filled, one_hot(table[:, 12:], 5)])
    work = "5,000 queries, 100k rows of 12 numbers and 8 categories, 5% blank"
    peer = scikit_learn(coded[:rows], labels[:rows])
    whole = contest(work, classifier, table[rows:], peer, coded[rows:])
    yield whole

    queries = np.where(rng.random((5_000, 20)) < 0.15, np.nan, table[rows:])
    seconds, _ = timed(lambda: classifier.predict(queries), 3)
    work = "The same, with 15% of the queries' values blank too"
    check = "the peer cannot leave blanks out; its time is from above"
    yield Comparison(work, seconds, whole.peer, whole.peer_seconds, check)


@case
def mass_ties() -> Iterator[Comparison]:
    for features in (4, 16):
        rows = 100_000
        values, labels = gaussians(rows + 5_000, features)
        table = to_levels(values, 3)
        classifier = prepared(with_categories(table[:rows], labels[:rows], 0, 3), k=K)
        coded = one_hot(table, 3)
        peer = scikit_learn(coded[:rows], labels[:rows])
        work = f"5,000 queries, 100k rows of {features} categories"
        yield contest(work, classifier, table[rows:], peer, coded[rows:])


@case
def pebls() -> Iterator[Comparison]:
    from sklearn.model_selection import cross_val_score
    from sklearn.neighbors import KNeighborsClassifier

    cells = np.loadtxt(reference_file("splice.data"), str, delimiter=",")
    letters, codes = np.unique([list(dna.strip()) for dna in cells[:, 2]], return_inverse=True)
    dataset = with_categories(codes, cells[:, 0], 0, len(letters))
    coded = one_hot(codes, len(letters))
    peer_seconds, theirs = timed(
        lambda: cross_val_score(KNeighborsClassifier(1), coded, dataset.labels, cv=10)
    )

    def ten_folds(**settings):
        seconds, found = timed(
            lambda: evaluate(Classifier(dataset, Settings(**settings)), Folds(), baselines=False)
        )
        return seconds, f"error {1 - found.scores.accuracy:.1%}"

    seconds, check = ten_folds(k=1)
    check += f"; the peer's {1 - theirs.mean():.1%}, by its own folds and tie rule"
    work = "Splice junctions by 10 folds: 1-NN by matching"
    yield Comparison(work, seconds, "scikit-learn", peer_seconds, check)
    seconds, check = ten_folds(distance="pebls", exemplar_weights=False)
    yield Comparison("The same by PEBLS, without exemplar weights", seconds, check=check)
    seconds, check = ten_folds(distance="pebls")
    yield Comparison("The same by PEBLS", seconds, check=check)


@case
def leave_one_out() -> Iterator[Comparison]:
    table, labels = gaussians(20_000, 16)
    dataset = Dataset.from_arrays(table, labels)
    one_search, _ = timed(lambda: Classifier(dataset).predict(table))
    for scaling in ("minmax", "zscore"):
        seconds, _ = timed(
            lambda scaling=scaling: evaluate(
                Classifier(dataset, Settings(scaling=scaling)), LeaveOneOut(), baselines=False
            )
        )
        work = f"Leave-one-out, 20,000 rows x 16, {scaling}"
        yield Comparison(work, seconds, "one search of ours", one_search)


@case
def screen_regions() -> Iterator[Comparison]:
    dataset = Dataset.from_arrays(*gaussians(600, 30))
    for distance in Distance:
        classifier = prepared(dataset, distance=distance)
        plane = FeaturePlane(dataset, 0, 1)
        x, y = plane.coordinates
        xs, ys = np.linspace(x.min(), x.max(), 800), np.linspace(y.min(), y.max(), 500)
        regions = Regions(classifier, plane, dataset.record(0), leave_out=0)
        seconds, _ = timed(partial(regions.paint, xs, ys), 3, patience=2)
        yield Comparison(f"Regions 800x500, 600 rows x 30, {distance}", seconds)


@case
def lined_up_regions() -> Iterator[Comparison]:
    table, labels = gaussians(100_000, 2)
    table[:, 0] = np.sign(table[:, 0])
    dataset = Dataset.from_arrays(table, labels)
    classifier, plane = prepared(dataset, k=15), FeaturePlane(dataset, 0, 1)
    xs, ys = np.linspace(-1.2, 1.2, 400), np.linspace(-5, 5, 300)
    seconds, _ = timed(lambda: Regions(classifier, plane, table[0]).paint(xs, ys), 3)
    yield Comparison("Regions 400x300, 100k rows x 2, one with only two values", seconds)


@case
def growth() -> Iterator[Comparison]:
    queries, _ = gaussians(2_000, 30, seed=1)
    for rows in (100_000, 300_000, 1_000_000):
        dataset = Dataset.from_arrays(*gaussians(rows, 30))

        def job(dataset=dataset):
            return prepared(dataset, k=K).predict(queries)

        seconds, _ = timed(job, 3)
        tracemalloc.start()
        job()
        extra = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        check = f"{seconds / rows * 1e6:.2f} µs a row; {extra:,.0f} MB beyond the data"
        yield Comparison(f"Prepare and 2,000 queries, {rows:,} rows x 30", seconds, check=check)
