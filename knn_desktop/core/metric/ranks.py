"""Rank scaling: a number stands at the mean of its z-score and its standardised mid-rank.

Ranks spread out the crowded values of a skewed column, and the z-score keeps an outlier far away.
"""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.parallel import CHUNK, even_spans, in_parallel

MOST_KNOTS = 2048
"""The distinct values whose ranks are kept. The ranks of any others are interpolated."""


@dataclass(frozen=True, eq=False)
class RankCurve:
    """One feature's rising curve from the file's units to the scaled ones."""

    knots: Floats
    ranks: Floats
    mean: float
    deviation: float
    limit: float  # An ordinal's values from here up are unknown levels.

    @classmethod
    def learn(cls, feature: Feature, rows: Ints) -> Self | None:
        """None for a feature that does not vary."""
        values = feature.values[rows]
        knots, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        limit = len(feature.levels) if feature.kind is FeatureKind.ORDINAL else np.inf
        if len(knots) < 2:
            return None
        low, extent = knots[0], knots[-1] - knots[0]
        if len(knots) == 2:
            return cls(knots, np.array([-1.0, 1.0]), low + extent / 2, extent / 2, limit)
        shares, below = counts / counts.sum(), counts.cumsum()
        ranks = below - counts / 2 - below[-1] / 2
        ranks /= np.sqrt(shares @ ranks**2)
        within = (knots - low) / extent  # so that the squares neither overflow nor vanish
        mean = shares @ within
        deviation = np.sqrt(shares @ (within - mean) ** 2)
        if len(knots) > MOST_KNOTS:
            kept = np.unique(np.searchsorted(below, np.linspace(0, below[-1], MOST_KNOTS)))
            knots, ranks = knots[kept], ranks[kept]
        return cls(knots, ranks, low + mean * extent, deviation * extent, limit)

    @np.errstate(over="ignore")
    def scaled(self, values: Floats) -> Floats:
        """Values of any shape. Blanks stay blank."""
        z_scores = np.clip((values - self.mean) / self.deviation, -1e100, 1e100)
        scaled = (z_scores + np.interp(values, self.knots, self.ranks)) / 2
        return scaled if self.limit == np.inf else np.where(values < self.limit, scaled, np.nan)


class Ranks:
    """The curves of the numbers and ordinals, and the dataset with those features scaled."""

    def __init__(self, dataset: Dataset, numbers: Ints, rows: Ints) -> None:
        features = list(dataset.features)
        blocks = list(even_spans(len(numbers), CHUNK // len(dataset)))
        curves = in_parallel(
            lambda span: [RankCurve.learn(features[index], rows) for index in numbers[span]],
            blocks,
        )
        self._curves = dict(zip(numbers.tolist(), chain.from_iterable(curves), strict=True))

        def scale(span: slice) -> None:
            for index in numbers[span].tolist():
                values = self.scaled(index, features[index].values)
                features[index] = Feature(features[index].name, FeatureKind.NUMBER, values)

        in_parallel(scale, blocks)
        self.dataset = replace(dataset, features=tuple(features))

    def scaled(self, feature: int, values: Floats) -> Floats:
        """One feature's values, of any shape. They are all blank if the feature does not vary."""
        curve = self._curves[feature]
        return np.full(values.shape, np.nan) if curve is None else curve.scaled(values)

    def queries(self, values: Floats) -> Floats:
        """`values` (F, Q) with their numbers and ordinals scaled."""
        scaled = values.copy()
        for feature in np.flatnonzero(~np.isnan(values).all(axis=1)).tolist():
            if feature in self._curves:
                scaled[feature] = self.scaled(feature, values[feature])
        return scaled
