"""What a learner returns: a distance, k and a vote rule, fitted to some rows.

F is the features and Q the queries. A model never changes, so threads may share it.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn.cache import TrainingSet
from knn_desktop.core.learn.calibration.adjustment import Adjustment, Shifts
from knn_desktop.core.learn.calibration.blank_patterns import blank_patterns
from knn_desktop.core.learn.calibration.chances import ChanceCalibration
from knn_desktop.core.learn.calibration.held_out import Blanks, sample_size
from knn_desktop.core.learn.calibration.ranges import RangeCalibration
from knn_desktop.core.learn.searcher import Searcher
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.dispatch import Consumer
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.voting import VoteRule, vote_parts
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError

Calibration = ChanceCalibration | RangeCalibration


class Learner(Hashable, Protocol):
    """A learner is a value: equal learners fit equal models, which lets their work be cached."""

    def fit(self, data: TrainingSet) -> "FittedModel":
        """Return the model of these rows."""

    def calibrate(self, data: TrainingSet, blanks: Blanks) -> Calibration:
        """Return that model's calibration for queries that lack some features."""


class SearchResult(NamedTuple):
    """One query's search."""

    metric: FittedMetric
    query: Floats  # (F,)
    used: Bools  # (F,)
    neighbours: Neighbours | None  # None if the query has nothing to compare


@dataclass(frozen=True, eq=False)
class FittedModel:
    learner: Learner
    data: TrainingSet
    searcher: Searcher
    k: int
    votes: VoteRule
    adjusts: bool = False  # whether neighbours are adjusted for how they differ from the query

    @property
    def dataset(self) -> Dataset:
        return self.data.dataset

    @property
    def weights(self) -> Floats:
        """The weight of each feature: (F,)."""
        weights = dict(self.searcher.settings.weights)
        return np.array([weights.get(feature.name, 1.0) for feature in self.dataset.features])

    def index(self) -> NeighbourIndex:
        """Return the index of the rows, which is built at the first call."""
        return self.searcher.index()

    def metric(self) -> FittedMetric:
        return self.index().metric

    def left_out(self, row: int | None) -> int | None:
        """Return `row` if it trains. Leaving out any other row changes nothing."""
        if row is not None and not (isinstance(row, Integral) and 0 <= row < len(self.dataset)):
            last = len(self.dataset) - 1
            raise InputError(f"leave_out is {row}, but the rows go from 0 to {last:,}.")
        return row if row is not None and row in self.data.training else None

    def probe(self, query: ArrayLike, leave_out: int | None = None) -> tuple[FittedMetric, Probe]:
        """Prepare one query (F,), and return it with the metric that measures its distances."""
        index, queries = self.searcher.index_for(query, self.left_out(leave_out))
        return index.metric, index.metric.probe(queries.values(), queries.excluded)

    def find(self, query: ArrayLike, k: int, leave_out: int | None) -> SearchResult:
        """Find the `k` nearest rows to one query (F,)."""
        index, queries = self.searcher.index_for(query, self.left_out(leave_out))
        values = queries.values()
        probe = index.metric.probe(values, queries.excluded)
        tapered = self.votes.is_tapered
        found = index.search_one(probe, queries.excluded, k, with_beyond=tapered)
        return SearchResult(index.metric, values[:, 0], probe.used[:, 0], found)

    def nearest_among(
        self, query: ArrayLike, eligible: Bools, leave_out: int | None
    ) -> tuple[int, float] | None:
        """Return the row and distance of the nearest training row among the `eligible` (rows,)."""
        index, queries = self.searcher.index_for(query, self.left_out(leave_out))
        if self.left_out(leave_out) is not None:
            others = np.zeros_like(eligible)
            others[self.data.training.without(leave_out)] = True
            eligible = eligible & others
        return index.nearest_among(index.metric.probe(queries.values(), queries.excluded), eligible)

    def search(self, queries: Queries, k: int, consume: Consumer) -> None:
        """Hand the `k` nearest rows of every query that has any to `consume`."""
        self.searcher.search(queries, k, consume, self.votes.is_tapered)

    def calibration(self, used: Bools | None = None) -> Calibration:
        """Return the calibration for queries with the `used` (F,) features, or with all."""
        blanks = [] if used is None else np.flatnonzero(self.metric().usable & ~used).tolist()
        return self.learner.calibrate(self.data, tuple(blanks))

    def adjustment(self, used: Bools | None = None) -> Adjustment | None:
        """Return how votes on such queries are adjusted, if they are."""
        return self.calibration(used).adjustment if self.adjusts else None

    def shifts(self, adjustment: Adjustment | None, values: Floats, voters: Neighbours) -> Floats:
        """Return what an `adjustment` adds (Q, D) to the votes on queries with `values` (F, Q)."""
        if adjustment is None:
            return np.zeros((len(voters), 1))
        shifts = Shifts(self.metric(), adjustment, values, voters.rows)
        return shifts.total(vote_parts(voters, self.votes))

    def blank_patterns(self, queries: Queries, unseen: Bools) -> tuple[Bools, Ints]:
        """Return the sets of features (P, F) to calibrate for, and each query's own set (Q,)."""
        rows = len(self.data.rows)
        usable = self.metric().usable
        work = sample_size(self.dataset, rows) * rows * len(usable)
        return blank_patterns(queries, unseen, self.weights * usable, work)
