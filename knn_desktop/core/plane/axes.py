"""Which pairs of features make a good picture of the classes, judged on a sample of the rows."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.strata import places_among_equals, strata
from knn_desktop.util.arrays import Floats, Ints, Singles
from knn_desktop.util.progress import checkpoint
from knn_desktop.util.sampling import sample

_QUICK_ROWS, _THOROUGH_ROWS = 400, 1000
_SHORTLIST = 12  # features, of which every pair is tried
_MOST_PAIRS = 20
_NEIGHBOURS = 5
_BINS = 8
_ENOUGH_VALUES = 10


@dataclass(frozen=True)
class AxisPair:
    x: int
    y: int
    score: float  # the estimated accuracy with these two features alone


def rank_axes(dataset: Dataset, *, balanced: bool = False) -> list[AxisPair]:
    """Rank pairs by how well they separate the classes, or a number's low, middle and high thirds.

    If `balanced`, every class has as many rows in the sample, so that a rare one counts.
    """
    rows = _Sample(dataset, _THOROUGH_ROWS, balanced)
    return _rank(rows, np.flatnonzero(~dataset.has_contents))[:_MOST_PAIRS]


def default_axes(dataset: Dataset, balanced: bool = False) -> tuple[int, int]:
    """Return the best pair among the features that are easiest to read in a plot."""
    if np.count_nonzero(~dataset.has_contents) < 2:
        only = int(dataset.has_contents.argmin())
        return only, only
    rows = _Sample(dataset, _QUICK_ROWS, balanced)
    flaws = np.where(dataset.has_contents, np.inf, _flaws(rows))
    best, runner_up = np.argsort(flaws, kind="stable")[:2].tolist()
    if dataset.target is None:
        return best, runner_up
    for pair in _rank(rows, np.flatnonzero(flaws <= flaws[runner_up])):
        if min(flaws[pair.x], flaws[pair.y]) == flaws[best]:
            return pair.x, pair.y
    return best, runner_up


class _Sample:
    def __init__(self, dataset: Dataset, size: int, balanced: bool) -> None:
        # Each class gets its true share, or luck alone could outscore a useful pair.
        rows = np.random.default_rng(0).permutation(sample(dataset.training_rows(), 20 * size))
        has_target = dataset.target is not None
        labels = strata(dataset, rows, 3) if has_target else np.zeros(len(rows), np.intp)
        order = np.argsort(labels, kind="stable")
        if balanced:
            sizes = np.bincount(labels)
            places = places_among_equals(labels[order])
            order = order[places < np.sort(sizes)[-2:].min()]
        order = order[np.linspace(0, len(order) - 1, min(size, len(order))).round().astype(np.intp)]
        self.labels = np.unique(labels[order], return_inverse=True)[1]  # (n,)
        self.values = dataset.gather(np.arange(len(dataset.features)), rows[order])  # (F, n)
        self.sorted = np.sort(self.values, axis=1)  # blanks last
        self.kinds = np.array([feature.kind for feature in dataset.features])


def _flaws(rows: _Sample) -> Ints:
    """Score how badly each feature plots. A number with many values and hardly a blank gets 0."""
    count = len(rows.labels)
    distinct = 1 + np.count_nonzero(rows.sorted[:, 1:] > rows.sorted[:, :-1], axis=1)
    few_values = distinct < min(_ENOUGH_VALUES, count // 3)
    gappy = np.count_nonzero(np.isnan(rows.values), axis=1) > 0.02 * count
    only_levels = (rows.kinds != FeatureKind.NUMBER) | (distinct == 2)
    return np.select([distinct == 1, only_levels], [5, 4], few_values + 2 * gappy)


def _rank(rows: _Sample, features: Ints) -> list[AxisPair]:
    labels = rows.labels
    if len(labels) < 2 or len(features) < 2:
        return []
    checkpoint()
    purest_first = np.argsort(-_purity(rows)[features], kind="stable")
    shortlist = features[purest_first[:_SHORTLIST]].tolist()
    gaps = {
        feature: _squared_gaps(rows.values[feature], rows.kinds[feature] == FeatureKind.CATEGORY)
        for feature in shortlist
    }
    indicators = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    k = min(_NEIGHBOURS, max(1, len(labels) // 5))
    ranked = []
    for x, y in combinations(sorted(shortlist), 2):
        checkpoint()
        distances = gaps[x] + gaps[y]
        voters = distances <= np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
        accuracy = np.mean((voters @ indicators).argmax(axis=1) == labels)
        ranked.append(AxisPair(x, y, float(accuracy)))
    return sorted(ranked, key=lambda pair: -pair.score)


def _purity(rows: _Sample) -> Floats:
    """Return how pure the classes are within bins of equal counts, for each feature."""
    values, labels = rows.values, rows.labels
    features, count = values.shape
    classes = labels.max() + 1
    edges = rows.sorted[:, np.arange(1, _BINS) * count // _BINS]
    bins = np.zeros(values.shape, dtype=np.uint8)
    for edge in edges.T[..., None]:
        bins += values > edge
        bins += values >= edge  # A value that fills several bins gets one to itself.
    slots = (np.arange(features)[:, None] * 2 * _BINS + bins) * classes + labels
    counts = np.bincount(slots.ravel(), minlength=features * 2 * _BINS * classes)
    counts = counts.reshape(features, -1, classes)
    agreeing = (counts * (counts - 1)).sum(axis=2) / np.maximum(counts.sum(axis=2) - 1, 1)
    return np.asarray(agreeing.sum(axis=1))


def _squared_gaps(values: Floats, is_category: bool) -> Singles:
    """Return the squared gaps among `values` (n,), scaled by range; infinite on the diagonal."""
    blank = np.isnan(values)
    if is_category or blank.all():
        levels = np.where(blank, -1, values)
        gaps = (levels != levels[:, None]).astype(np.float32)
    else:
        filled = np.where(blank, np.median(values[~blank]), values)
        scaled = ((filled - filled.min()) / (np.ptp(filled) or 1)).astype(np.float32)
        gaps = np.square(scaled - scaled[:, None])
    np.fill_diagonal(gaps, np.inf)
    return np.asarray(gaps)
