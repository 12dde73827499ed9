"""Adjusts a neighbour's value for how it differs from the query, as a valuer would."""

from collections.abc import Iterator

import numpy as np

from knn_desktop.core.learn.held_out import FEWEST_TO_CALIBRATE
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.profiles import TargetProfile
from knn_desktop.util.arrays import Floats, Ints

MOST_ADJUSTED = 100  # features, those with the largest weights
_PENALTIES = 1.0, 0.3, 0.1, 0.03, 0.01


class Gaps:
    """The query less a row, in G features: a number's scaled value, or a level's mean target."""

    def __init__(self, metric: FittedMetric) -> None:
        self._metric = metric
        self._profiles = {
            int(metric.levels.features[index]): (index, part)
            for index, part in enumerate(metric.parts)
            if isinstance(part, TargetProfile)
        }
        self._fills = dict(zip(metric.numbers.tolist(), metric.scales.fill[:, 0], strict=True))
        measurable = np.isin(np.arange(len(metric.weights)), [*self._fills, *self._profiles])
        features = np.flatnonzero(metric.usable & measurable)
        heaviest = np.argsort(-metric.weights[features], kind="stable")[:MOST_ADJUSTED]
        self.features = np.sort(features[heaviest])  # (G,)
        self.is_selection = len(heaviest) < len(features)

    def each(self, values: Floats, rows: Ints) -> Iterator[Floats]:
        """For each feature, the gaps (Q, K) from `rows` (Q, K) to queries' `values` (F, Q).

        A blank in the query gives no gap.
        """
        metric, levels = self._metric, self._metric.levels
        scaled = metric.ranks.queries(values) if metric.ranks else values
        cells, seen = levels.locate(values[levels.features], None)
        for feature in self.features.tolist():
            if feature in self._fills:
                own, theirs = scaled[feature], metric.dataset.features[feature].values.take(rows)
                np.copyto(theirs, self._fills[feature], where=np.isnan(theirs))
            else:
                index, profile = self._profiles[feature]
                means = profile.points[0]
                own = np.where(seen[index], means[cells[index] - levels.starts[index]], np.nan)
                theirs = means.take(levels.cells_of(index, rows))
            yield np.where(np.isnan(own)[:, None], 0, own[:, None] - theirs)


def fit_rates(gaps: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """Ridge regression of `errors` (n,) on mean `gaps` (n, G), or no adjustment if that is better.

    Gives the change in the target per unit of each gap (G,), and the errors that are left when
    each row is adjusted by rates fitted on the others (n,).
    """
    best = np.zeros(gaps.shape[1]), errors
    if len(errors) < FEWEST_TO_CALIBRATE or not gaps.size:
        return best
    variances, axes = np.linalg.eigh(gaps.T @ gaps)
    turned = gaps @ axes
    for penalty in _PENALTIES:
        shrunk = turned / (np.maximum(variances, 0) + penalty * len(errors))
        rates = axes @ (errors @ shrunk)
        left = (errors - gaps @ rates) / (1 - np.einsum("ij,ij->i", shrunk, turned))
        if left @ left < best[1] @ best[1]:
            best = rates, left
    return best
