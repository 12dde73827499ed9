"""Which rows to learn from. They are chosen by their values, so row order changes nothing."""

import zlib
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.search.duplicates import add_to_hashes
from knn_desktop.core.targets import NumberTarget
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import checkpoint


def row_hashes(columns: Iterable[Floats], count: int) -> NDArray[np.uint64]:
    """A hash for each of `count` rows, which is equal for rows with equal values."""
    hashes = np.zeros(count, dtype=np.uint64)
    for column in columns:
        add_to_hashes(hashes, np.where(np.isnan(column), np.inf, column))  # one pattern for blanks
    add_to_hashes(hashes, np.zeros(count))  # so that the last column is well mixed too
    return hashes


def shuffled_by_value(dataset: Dataset, rows: Ints) -> Ints:
    """`rows` in an order that looks random, in which copies of a row lie apart."""

    def columns() -> Iterator[Floats]:
        for feature in dataset.features:
            checkpoint()
            values = feature.values[rows]
            if feature.kind is FeatureKind.CATEGORY:  # Its levels may be in the rows' order.
                codes = [zlib.crc32(level.encode(errors="replace")) for level in feature.levels]
                cells = np.where(values < len(codes), values, len(codes)).astype(np.intp)
                values = np.array([*codes, np.nan])[cells]
            yield values
        if dataset.target is not None:
            yield dataset.target.values[rows].astype(np.float64)

    hashes = row_hashes(columns(), len(rows))
    order = np.argsort(hashes)
    hashes = hashes[order]
    copy_numbers = np.arange(len(rows)) - np.searchsorted(hashes, hashes)
    keys = hashes ^ row_hashes([copy_numbers.astype(np.float64)], len(rows))
    return rows[order[np.argsort(keys, kind="stable")]]


def balanced_sample(dataset: Dataset, shuffled: Ints, count: int) -> tuple[Ints, Floats]:
    """About `count` of the `shuffled` rows, and weights with a mean of 1.

    A rare class gets more than its share, since its thresholds rest on its own rows. The weights
    undo that.
    """
    if len(shuffled) <= count or not dataset.classes:
        return shuffled[:count], np.ones(len(shuffled[:count]))
    labels = dataset.labels[shuffled]
    sizes = np.bincount(labels)
    floor = count // (4 * np.count_nonzero(sizes))
    quotas = np.minimum(sizes, np.maximum(np.ceil(count * sizes / len(labels)), floor))
    order = np.argsort(labels, kind="stable")
    places = np.arange(len(labels)) - (sizes.cumsum() - sizes)[labels[order]]
    chosen = order[places < quotas[labels[order]]]
    weights = sizes[labels[chosen]] / quotas[labels[chosen]]
    return shuffled[chosen], weights / weights.mean()


def quantile_bins(values: Floats, count: int) -> Ints:
    """The bin of each value, among up to `count` bins of about equal size."""
    ordered = np.sort(values)
    middle_ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return np.asarray(middle_ranks * count // (2 * len(values)))


def strata(dataset: Dataset, rows: Ints, bins: int = 10) -> Ints:
    """What folds keep in proportion: each row's class, or the quantile bin of its number."""
    if isinstance(dataset.target, NumberTarget):
        return quantile_bins(dataset.target.values[rows], bins)
    return dataset.labels[rows]


def stratified_places(labels: Ints, seed: int) -> Ints:
    """Each row's place in a line that has the classes in turn, each of them shuffled."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    compact = labels[shuffled].astype(np.min_scalar_type(labels.max()))  # sorts much faster
    places = np.empty(len(labels), dtype=np.intp)
    places[shuffled[np.argsort(compact, kind="stable")]] = np.arange(len(labels))
    return places
