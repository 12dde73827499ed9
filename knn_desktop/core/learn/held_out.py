"""A sample of training rows, each answered by the others. k and all calibration rest on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn.cache import TrainingSet
from knn_desktop.core.learn.samples import balanced_sample, shuffled_rows
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.dispatch import Consumer, renumbered
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.settings import Categories, Votes
from knn_desktop.util.arrays import Floats, Ints

FEWEST_TO_CALIBRATE = 30

Blanks = tuple[int, ...]
"""The positions of the features that some queries lack."""


def sample_size(dataset: Dataset, training_rows: int) -> int:
    """Return how many rows to answer: fewer where each takes long, or has very many classes."""
    affordable = 6e9 / (training_rows * max(30, len(dataset.features)))
    return int(np.clip(min(affordable, 1e6 / max(1, len(dataset.classes))), 600, 2500))


@dataclass(frozen=True, eq=False)
class HeldOutSample:
    metric: FittedMetric
    votes: str
    rows: Ints  # (n,)
    weights: Floats  # (n,) with a mean of 1, which undo the extra share of a rare class
    queries: Queries
    parts: Sequence[tuple[Ints, NeighbourIndex]]  # positions in `rows`, and their index

    @classmethod
    def of(cls, data: TrainingSet, index: NeighbourIndex, votes: str, blanks: Blanks) -> Self:
        """Draw the sample, whose rows lack the `blanks` when they are queries."""
        dataset = data.dataset
        size = sample_size(dataset, len(data.rows))
        # The sample comes from the end, since the weights are refined on the first rows.
        rows, weights = balanced_sample(dataset, shuffled_rows(data)[::-1], size)
        kept = ~np.isin(np.arange(len(dataset.features)), blanks)
        queries = Queries.from_rows(dataset, rows, only=kept, left_out=True)
        # Scales hardly change without a row, but value differences would give its class away.
        queries = replace(queries, unlearned=index.metric.settings.categories is Categories.MVDM)
        return cls(index.metric, votes, rows, weights, queries, [(np.arange(len(rows)), index)])

    def search(self, k: int, consume: Consumer) -> None:
        """Hand each row's `k` nearest other rows to `consume`."""
        tapered = self.votes == Votes.TAPERED
        for positions, index in self.parts:
            queries = self.queries.take(positions)
            index.search(queries, k, renumbered(consume, positions), with_beyond=tapered)
