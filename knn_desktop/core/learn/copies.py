"""Rows that repeat other rows, which make a held-out score look better than it is."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature
from knn_desktop.core.search.duplicates import row_hashes
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import checkpoint

_FEWEST = 0.05  # of the rows
_VARIED = 0.2  # distinct texts or pictures for each row
_MOST_DROPPED = 40  # features, each of which is left out in a search for near copies


def copy_groups(dataset: Dataset) -> Ints:
    """Return the same number for rows with the same features: (rows,)."""
    hashes = row_hashes((feature.identities for feature in dataset.features), len(dataset))
    return np.unique(hashes, return_inverse=True)[1]


def unexplained_copies(dataset: Dataset) -> int:
    """Count the rows that copy an earlier one, if the columns' variety cannot explain them."""
    rows = dataset.labelled_rows()
    target = dataset.as_first_labelled.target
    assert target is not None
    targets = target.values[rows].astype(np.float64)

    def repeats(columns: Iterable[Floats]) -> int:
        checkpoint()
        # Unlike np.unique, a sort lets the window's thread run meanwhile.
        hashes = np.sort(row_hashes(chain(columns, [targets]), len(rows)))
        return int(np.count_nonzero(hashes[1:] == hashes[:-1]))

    def without(dropped: Feature | None) -> Iterator[Floats]:
        return (one.identities[rows] for one in dataset.features if one is not dropped)

    if (count := repeats(without(None))) < max(5, _FEWEST * len(rows)):
        return 0
    if any(one.contents and len(one.levels) > _VARIED * len(dataset) for one in dataset.features):
        return count  # Luck does not write the same text twice, or take the same picture.
    # Shuffling each column within the rows of one target shows how many copies, and how many
    # distinct rows, luck makes.
    generator = np.random.default_rng(0)
    order = np.argsort(targets, kind="stable")

    def shuffled(values: Floats) -> Floats:
        values[order] = values[np.lexsort((generator.random(len(rows)), targets))]
        return values

    if not dataset.classes:  # A number has too few rows to each value for that.
        by_luck = repeats(map(generator.permutation, without(None)))
    else:
        by_luck = repeats(map(shuffled, without(None)))
    if count < 3 * by_luck and len(rows) - by_luck < 3 * (len(rows) - count):
        return 0
    # Related columns make copies too, but then more rows differ in just one column.
    near = sum(repeats(without(feature)) - count for feature in dataset.features[:_MOST_DROPPED])
    return count if count > near or len(dataset.features) < 3 else 0


def rows_seen(dataset: Dataset, values: Floats) -> Ints | None:
    """Return the training row that each of `values` (Q, F) repeats, or -1.

    It is None unless far more of them do so than training rows repeat each other.
    """
    rows = dataset.training_rows()
    own = row_hashes((feature.values[rows] for feature in dataset.features), len(rows))
    theirs = row_hashes(values.T, len(values))
    if len(values) == len(dataset) and np.array_equal(own, theirs[rows]):
        return np.where(dataset.trains, np.arange(len(dataset)), -1)
    distinct, firsts, counts = np.unique(own, return_index=True, return_counts=True)
    places = np.searchsorted(distinct, theirs).clip(max=len(distinct) - 1)
    seen = distinct[places] == theirs
    usual = (counts[counts > 1].sum() + 1) / (len(rows) + 1)
    luck = 3 * math.sqrt(usual * (1 - usual) / len(values))
    if seen.mean() <= usual + _FEWEST + luck:
        return None
    return np.where(seen, rows[firsts[places]], -1)
