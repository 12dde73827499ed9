"""Which pairs of features make a good picture of the classes, judged on a sample of the rows."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Dataset, Feature, FeatureKind, Floats, Ints
from knn_desktop.core.progress import Progress, no_progress
from knn_desktop.core.sampling import sample

_SAMPLE_ROWS = 400
_SHORTLIST = 12  # features, of which every pair is tried
_NEIGHBOURS = 5
_BINS = 8
_ENOUGH_VALUES = 10


@dataclass(frozen=True)
class AxisPair:
    x: int
    y: int
    score: float  # the estimated accuracy with these two features alone


def rank_axes(
    dataset: Dataset, *, limit: int = 20, progress: Progress = no_progress
) -> list[AxisPair]:
    """The pairs that separate the classes best, best first."""
    rows = sample(dataset.labelled_rows(), _SAMPLE_ROWS)
    return _rank(dataset, np.arange(len(dataset.features)), rows, progress)[:limit]


def default_axes(dataset: Dataset) -> tuple[int, int]:
    """The best pair among the features that are easiest to read in a plot."""
    if len(dataset.features) < 2:
        return 0, 0
    rows = sample(dataset.labelled_rows(), _SAMPLE_ROWS)
    flaws = np.array([_flaws(feature, rows) for feature in dataset.features])
    best, runner_up = np.argsort(flaws, kind="stable")[:2].tolist()
    pairs = _rank(dataset, np.flatnonzero(flaws <= flaws[runner_up]), rows, no_progress)
    for pair in pairs:
        if min(flaws[pair.x], flaws[pair.y]) == flaws[best]:
            return pair.x, pair.y
    return best, runner_up


def _flaws(feature: Feature, rows: Ints) -> int:
    """0 for a number with many values and hardly a blank, and more the worse it plots."""
    values = feature.values[rows]
    known = values[~np.isnan(values)]
    distinct = len(np.unique(known))
    if distinct < 2:
        return 5
    if feature.kind is not FeatureKind.NUMBER or distinct == 2:
        return 4
    few_values = distinct < min(_ENOUGH_VALUES, len(rows) // 3)
    return 2 * few_values + (len(known) < 0.98 * len(rows))


def _rank(dataset: Dataset, features: Ints, rows: Ints, progress: Progress) -> list[AxisPair]:
    if len(rows) < 2 or len(features) < 2:
        return []
    labels = np.unique(dataset.labels[rows], return_inverse=True)[1]
    values = dataset.gather(features, rows)
    is_category = np.isin(features, dataset.features_of(FeatureKind.CATEGORY))
    progress(0.1)
    shortlist = np.argsort(-_separation(values, labels), kind="stable")[:_SHORTLIST].tolist()
    gaps = {index: _squared_gaps(values[index], is_category[index]) for index in shortlist}
    indicators = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    k = min(_NEIGHBOURS, max(1, len(rows) // 5))
    pairs = list(combinations(sorted(shortlist), 2))
    ranked = []
    for done, (x, y) in enumerate(pairs):
        progress(0.2 + 0.8 * done / len(pairs))
        distances = gaps[x] + gaps[y]
        voters = distances <= np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
        accuracy = np.mean((voters @ indicators).argmax(axis=1) == labels)
        ranked.append(AxisPair(int(features[x]), int(features[y]), float(accuracy)))
    return sorted(ranked, key=lambda pair: -pair.score)


def _separation(values: Floats, labels: Ints) -> Floats:
    """How pure the classes are within bins of equal counts, for each row of `values` (F, n)."""
    features, count = values.shape
    classes = labels.max() + 1
    edges = np.sort(values, axis=1)[:, np.arange(1, _BINS) * count // _BINS]
    bins = np.zeros(values.shape, dtype=np.uint8)
    for edge in edges.T[..., None]:
        bins += values > edge
        bins += values >= edge  # A value that fills several bins gets one to itself.
    slots = (np.arange(features)[:, None] * 2 * _BINS + bins) * classes + labels
    counts = np.bincount(slots.ravel(), minlength=features * 2 * _BINS * classes)
    counts = counts.reshape(features, -1, classes)
    agreeing = (counts * (counts - 1)).sum(axis=2) / np.maximum(counts.sum(axis=2) - 1, 1)
    return np.asarray(agreeing.sum(axis=1))


def _squared_gaps(values: Floats, is_category: bool) -> NDArray[np.float32]:
    """Between every two of `values` (n,), scaled by range; infinite from a row to itself."""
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
