"""How much each feature alone says about the target."""

from collections.abc import Mapping

import numpy as np

from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.strata import quantile_bins
from knn_desktop.core.targets import NumberTarget
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import checkpoint

MOST_ROWS = 20_000
_FEATURE_BINS, _TARGET_BINS = 8, 5


def information(dataset: Dataset, rows: Ints, scores: Mapping[int, Floats] | None = None) -> Floats:
    """Return each feature's mutual information with the target in nats, less luck's: (F,).

    Texts and pictures are judged by their term `scores` (rows, D), where those are given.
    """
    if isinstance(dataset.target, NumberTarget):
        target = quantile_bins(dataset.target.values[rows], _TARGET_BINS)
    else:
        target = dataset.labels[rows]
    found = np.zeros(len(dataset.features))
    for index, feature in enumerate(dataset.features):
        checkpoint()
        values = feature.values[rows]
        if (blank := np.isnan(values)).all():
            continue
        if scores and index in scores:
            own = scores[index]
            is_single = own.shape[1] == 1
            cells = quantile_bins(own[:, 0], _FEATURE_BINS) if is_single else own.argmax(axis=1)
        elif feature.kind is FeatureKind.CATEGORY:
            cells = np.where(blank, 0, values + 1).astype(np.intp)
        else:
            if blank.any():
                values[blank] = np.median(values[~blank])
            cells = quantile_bins(values, _FEATURE_BINS)
        found[index] = _mutual_information(cells, target)
    return found


def _mutual_information(first: Ints, second: Ints) -> float:
    (own, rows), (other, columns) = _entropy(first), _entropy(second)
    joint, _ = _entropy(first * (second.max() + 1) + second)
    return max(0.0, own + other - joint - (rows - 1) * (columns - 1) / (2 * len(first)))


def _entropy(cells: Ints) -> tuple[float, int]:
    """Return the entropy in nats, and the number of cells in use."""
    shares = np.sort(np.unique(cells, return_counts=True)[1]) / len(cells)
    return float(-shares @ np.log(shares)), len(shares)
