"""Which rows to learn from. They are chosen by their values, so row order changes nothing."""

import zlib
from collections.abc import Iterator

import numpy as np

from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.learn.cache import TrainingSet, structure
from knn_desktop.core.relations import HeldOutBy
from knn_desktop.core.search.duplicates import row_hashes
from knn_desktop.core.strata import places_among_equals
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import checkpoint


def shuffled_rows(data: TrainingSet) -> Ints:
    """Return the training rows in an order that looks random."""
    rows = shuffled_labelled_rows(data)
    return np.asarray(rows[data.dataset.trains[rows]])


@structure(1)
def shuffled_labelled_rows(data: TrainingSet) -> Ints:
    """Return the labelled rows in an order that looks random, in which equal rows lie apart.

    Where equal rows are copies, and not luck, only one of each is there to learn from.
    """
    dataset = data.dataset
    rows = data.rows if dataset.learns_as_version_2 else data.labelled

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
    copy_numbers = places_among_equals(hashes)
    keys = hashes ^ row_hashes([copy_numbers.astype(np.float64)], len(rows))
    shuffled = np.argsort(keys, kind="stable")
    if data.training.relation().kind is HeldOutBy.COPIES:
        shuffled = shuffled[copy_numbers[shuffled] == 0]
    return rows[order[shuffled]]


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
    places = places_among_equals(labels[order])
    chosen = order[places < quotas[labels[order]]]
    weights = sizes[labels[chosen]] / quotas[labels[chosen]]
    return shuffled[chosen], weights / weights.mean()
