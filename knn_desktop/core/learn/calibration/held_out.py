"""A sample of training rows, each answered by unrelated others. All calibration rests on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn.cache import TrainingSet
from knn_desktop.core.learn.samples import balanced_sample, shuffled_labelled_rows
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.dispatch import Consumer, renumbered
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.settings import Categories
from knn_desktop.core.voting import VoteRule
from knn_desktop.util.arrays import Floats, Ints

FEWEST_TO_CALIBRATE = 30
USUAL_SIZES = 600, 2_500  # the fewest and the most rows in a sample
_COST_OF_CONTENTS = 150  # A text or picture takes as long to compare as this many numbers.

Blanks = tuple[int, ...]
"""The positions of the features that some queries lack."""


def conformal_rank(count: int, coverage: float) -> int:
    """Return which of `count` errors, from the smallest up, a new one stays within that often."""
    return math.ceil(coverage * (count + 1) - 1e-9)


def sample_size(dataset: Dataset, training_rows: int, sizes: tuple[int, int] = USUAL_SIZES) -> int:
    """Return how many rows to answer: fewer where each takes long, or has very many classes."""
    width = len(dataset.features) + _COST_OF_CONTENTS * int(dataset.has_contents.sum())
    affordable = 6e9 / (training_rows * max(30, width))
    return int(np.clip(min(affordable, 1e6 / max(1, len(dataset.classes))), *sizes))


@dataclass(frozen=True, eq=False)
class HeldOutSample:
    metric: FittedMetric
    votes: VoteRule
    rows: Ints  # (n,)
    weights: Floats  # (n,) with a mean of 1, which undo the extra share of a rare class
    queries: Queries
    parts: Sequence[tuple[Ints, NeighbourIndex]]  # positions in `rows`, and their index

    @classmethod
    def of(
        cls,
        data: TrainingSet,
        index: NeighbourIndex,
        votes: VoteRule,
        blanks: Blanks,
        sizes: tuple[int, int] = USUAL_SIZES,
    ) -> Self:
        """Draw the sample, whose rows lack the `blanks` when they are queries.

        Rows in time order are drawn from the later half, and answered from earlier blocks alone.
        """
        dataset = data.dataset.for_calibration
        # The sample comes from the end, since the weights are refined on the first rows.
        rows = shuffled_labelled_rows(data)[::-1]
        rows = rows[dataset.tested[rows]]
        relation = data.training.relation()
        later = rows[:0]
        if relation.times is not None and relation.groups is not None:
            blocks = np.unique(relation.groups[data.rows])
            later = rows[relation.groups[rows] > blocks[(len(blocks) - 1) // 2]]
        forward = len(later) >= FEWEST_TO_CALIBRATE
        size = sample_size(dataset, len(data.rows), sizes)
        rows, weights = balanced_sample(dataset.as_first_labelled, later if forward else rows, size)
        kept = ~np.isin(np.arange(len(dataset.features)), blanks)
        queries = replace(
            Queries.from_rows(dataset, rows, only=kept, left_out=True), forward=forward
        )
        return cls(index.metric, votes, rows, weights, queries, [(np.arange(len(rows)), index)])

    @property
    def truth(self) -> NDArray[Any]:
        """The rows' true classes or numbers: (n,)."""
        return self.metric.source.dataset.for_calibration.truth.values[self.rows]

    def search(self, k: int, consume: Consumer) -> None:
        """Hand each row's `k` nearest rows, outside its own group, to `consume`."""
        # Scales hardly change without a row, but value differences would give its class away.
        forgets = self.metric.dataset.trains[self.rows] & (
            self.metric.settings.categories is Categories.MVDM
        )
        for positions, index in self.parts:
            for unlearned in False, True:
                some = positions[forgets[positions] == unlearned]
                queries = replace(self.queries.take(some), unlearned=unlearned)
                index.search(
                    queries, k, renumbered(consume, some), with_beyond=self.votes.is_tapered
                )
