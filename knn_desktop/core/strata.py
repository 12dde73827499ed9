"""Keeping classes, or the sizes of a number, in proportion when rows are dealt out."""

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.targets import NumberTarget
from knn_desktop.util.arrays import Floats, Ints, Keys


def quantile_bins(values: Floats, count: int) -> Ints:
    """Return the bin of each value, among up to `count` bins of about equal size."""
    ordered = np.sort(values)
    middle_ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return np.asarray(middle_ranks * count // (2 * len(values)))


def strata(dataset: Dataset, rows: Ints, bins: int = 10) -> Ints:
    """Return each row's class, or the quantile bin of its number."""
    if isinstance(dataset.target, NumberTarget):
        return quantile_bins(dataset.target.values[rows], bins)
    return dataset.labels[rows]


def places_among_equals(ordered: Ints | Keys) -> Ints:
    """Return how many equal values come before each of the ascending `ordered` ones."""
    return np.arange(len(ordered)) - np.searchsorted(ordered, ordered)


def stratified_places(labels: Ints, seed: int) -> Ints:
    """Return each row's place in a line that has the classes in turn, each of them shuffled."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    compact = labels[shuffled].astype(np.min_scalar_type(labels.max()))  # It sorts much faster.
    places = np.empty(len(labels), dtype=np.intp)
    places[shuffled[np.argsort(compact, kind="stable")]] = np.arange(len(labels))
    return places
