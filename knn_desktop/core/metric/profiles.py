"""Categories compared by what they say about the target.

A level's profile is its mix of classes, or its mean target, shrunk towards that of all rows.
"""

import numpy as np

from knn_desktop.core.metric.levels import Levels
from knn_desktop.core.settings import Categories
from knn_desktop.core.targets import NumberTarget, Target
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import checkpoint

PRIOR_ROWS = 5
FEWEST_ROWS_A_LEVEL = 25
"""On average. With fewer, profiles mostly record luck, so the feature is compared by matching."""

_MOST_PAIRS = 200_000  # of level and class, in one feature


class Profiles:
    """The mean difference between random rows is twice the chance that their levels differ."""

    def __init__(self, levels: Levels, target: Target, rows: Ints) -> None:
        self._levels = levels
        self.points: dict[int, Floats] = {}  # (D, cells) by position among the levels' features
        for index in range(len(levels.features)):
            checkpoint()
            span = levels.span(index)
            sizes = levels.totals[span]
            if np.count_nonzero(sizes) * FEWEST_ROWS_A_LEVEL > len(rows):
                continue
            cells = levels.stored[index, rows].astype(np.intp) - span.start
            if (totals := _totals(target, rows, cells, len(sizes))) is None:
                continue
            prior = totals.sum(axis=1, keepdims=True) / len(rows)
            points = (totals + PRIOR_ROWS * prior) / (sizes + PRIOR_ROWS)
            shares = sizes / len(rows)
            if (mean := _mean_gap(points, shares)) > 1e-12:
                self.points[index] = points * (2 * (1 - shares @ shares) / mean)

    def differences(self, cells: Ints) -> Floats:
        """How far every cell is from the queries' `cells` (B, Q) of the same feature: (L, Q)."""
        levels = self._levels
        differences = 2 * levels.differences(Categories.MATCH, cells, None, 1)
        for index in self.points:
            span = levels.span(index)
            distinct, each = np.unique(cells[index], return_inverse=True)
            table = self.between(index, np.arange(span.start, span.stop), distinct)
            differences[span] = table[:, each]
        return differences

    def between(self, index: int, first: Ints, second: Ints) -> Floats:
        """The differences (m, n) between some cells (m,) and (n,) of one feature."""
        if index not in self.points:
            return np.asarray(2.0 * (first[:, None] != second))
        start = self._levels.starts[index]
        table = np.zeros((len(first), len(second)))
        for axis in self.points[index]:
            table += np.abs(axis[first - start, None] - axis[second - start])
        return table


def _totals(target: Target, rows: Ints, cells: Ints, count: int) -> Floats | None:
    """Each cell's rows of each class, or its summed target: (D, cells). None if too many."""
    if isinstance(target, NumberTarget):
        values = target.values[rows]
        values = (values - values.min()) / (np.ptp(values) or 1)
        order = np.argsort(values)  # so that the sums do not depend on the rows' order
        return np.bincount(cells[order], values[order], count)[None].astype(np.float64)
    classes = len(target.classes)
    if classes * count > _MOST_PAIRS:
        return None
    pairs = np.bincount(target.labels[rows] * count + cells, minlength=classes * count)
    # Of two classes, the second's share says nothing that the first's does not.
    return pairs.reshape(classes, count)[: 1 if classes == 2 else None].astype(np.float64)


def _mean_gap(points: Floats, shares: Floats) -> float:
    """The mean L1 distance between two of the `points` (D, n), drawn by their `shares` (n,)."""
    order = np.argsort(points, axis=1)
    below = shares[order].cumsum(axis=1)[:, :-1]
    return float(2 * (np.diff(np.take_along_axis(points, order, 1)) * below * (1 - below)).sum())
