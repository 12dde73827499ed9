"""Categories compared by what they say about the target.

A level's profile is its mix of classes, or its mean target, shrunk towards that of all rows.
"""

from dataclasses import dataclass

import numpy as np

from knn_desktop.core.metric.levels import Levels
from knn_desktop.core.metric.parts import FeaturePart, Matching
from knn_desktop.core.relations import Relation
from knn_desktop.core.targets import NumberTarget, Target
from knn_desktop.util.arrays import Floats, Ints

PRIOR_ROWS = 5
FEWEST_ROWS_A_LEVEL = 25
"""On average. With fewer, profiles mostly record luck, so the feature is compared by matching."""

_MOST_PAIRS = 200_000  # of level and class, in one feature


@dataclass(frozen=True, eq=False)
class TargetProfile:
    """The mean difference between random rows is twice the chance that their levels differ."""

    points: Floats  # (D, L) where each cell stands

    def differences(self, cells: Ints, left_out: Ints | None) -> Floats:
        distinct, each = np.unique(cells, return_inverse=True)
        table = np.zeros((self.points.shape[1], len(distinct)))
        for axis in self.points:
            table += np.abs(axis[:, None] - axis[distinct])
        return table[:, each]

    def coordinates(self, cells: Ints, power: float) -> Floats | None:
        return self.points[:, cells] if power == 1 or len(self.points) == 1 else None


def fit_profile(
    levels: Levels, index: int, target: Target, rows: Ints, relation: Relation
) -> FeaturePart:
    """Return one feature's profile, or plain matching where a profile would say too little."""
    sizes = levels.totals[levels.span(index)]
    matching = Matching(len(sizes), apart=2)
    cells = levels.cells_of(index, rows)
    witnesses = len(rows)
    if relation.groups is not None and relation.times is None:  # A group speaks once for a level.
        witnesses = len(np.unique(relation.groups[rows] * len(sizes) + cells))
    if np.count_nonzero(sizes) * FEWEST_ROWS_A_LEVEL > witnesses:
        return matching
    totals = _totals(target, rows, cells, len(sizes))
    if totals is None:
        return matching
    prior = totals.sum(axis=1, keepdims=True) / len(rows)
    points = (totals + PRIOR_ROWS * prior) / (sizes + PRIOR_ROWS)
    shares = sizes / len(rows)
    mean = _mean_gap(points, shares)
    return TargetProfile(points * (2 * (1 - shares @ shares) / mean)) if mean > 1e-12 else matching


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
