"""What every predictor does, whatever its target: learn a metric, and find the nearest rows.

F is the features and Q the queries. Methods are safe to call from several threads.
"""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.declarations import Stage
from knn_desktop.core.learn.blank_patterns import blank_patterns
from knn_desktop.core.learn.feature_weights import learn_weights
from knn_desktop.core.learn.leave_one_out import (
    K_CHOICES,
    WEIGHT_FOLDS,
    OwnRows,
    sample_size,
    weights_may_overfit,
)
from knn_desktop.core.learn.lessons import Calibration, Learned, Lessons
from knn_desktop.core.learn.samples import balanced_sample, shuffled_by_value
from knn_desktop.core.learn.searcher import Searcher
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.metric.scaling import Scales
from knn_desktop.core.metric.training import Training
from knn_desktop.core.predict.explanation import differences_of, nearest_rows
from knn_desktop.core.predict.results import Difference, NearestRows, Outcomes
from knn_desktop.core.predict.suitability import check_suits
from knn_desktop.core.search.dispatch import Consumer
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.search.options import AUTOMATIC_SEARCH, SearchOptions
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.settings import Distance, Scaling, Settings, Votes, default_k, in_effect
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.memo import Memo

DEFAULT_SETTINGS = Settings()


class SearchResult(NamedTuple):
    """One query's search."""

    metric: FittedMetric
    query: Floats  # (F,)
    used: Bools  # (F,)
    neighbours: Neighbours | None  # None if the query has nothing to compare


class Predictor:
    """On its own it finds similar rows, and needs no target. It learns when first asked."""

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings = DEFAULT_SETTINGS,
        *,
        training_rows: Ints | None = None,
        scale_rows: Ints | None = None,
        search_options: SearchOptions = AUTOMATIC_SEARCH,
    ) -> None:
        """All rows with a target train by default. `scale_rows`, if given, set the scales."""
        if not dataset.features:
            raise InputError("There is no feature to compare rows by. Choose at least one.")
        self.dataset, self.search_options = dataset, search_options
        self._check_target()
        trains = dataset.trains
        if training_rows is not None:
            trains = trains & (np.bincount(training_rows, minlength=len(trains)) > 0)
        self.training_rows = np.flatnonzero(trains)
        self.training = Training(dataset, self.training_rows, scale_rows)
        self.lessons = Lessons()
        self.is_one_of_many = False  # such as a fold, which takes shortcuts that the whole does not
        self._layouts: Memo[PackedRows] = Memo(2)
        self._searchers: Memo[Searcher] = Memo(2)
        self._shuffled: Memo[Ints] = Memo()
        self._adopt(settings)

    def with_settings(self, settings: Settings) -> Self:
        """A predictor on the same rows, which shares all that the change leaves valid."""
        other = copy(self)
        other._adopt(settings)
        if other._metric_key == self._metric_key:
            other._searcher = self._searcher
        return other

    def trained_on(self, rows: Ints, scale_rows: Ints | None = None) -> Self:
        """A predictor that has learned nothing from any row but these."""
        k = self.fixed_k and min(self.fixed_k, len(rows))
        part = type(self)(
            self.dataset,
            replace(self.settings, k=k),
            training_rows=rows,
            scale_rows=scale_rows,
            search_options=self.search_options,
        )
        part.lessons = self.lessons.of_part(part.training_rows, scale_rows)
        return part

    def _check_target(self) -> None:
        if not self.dataset.trains.any():
            raise InputError("No row is left to compare with.")

    def _adopt(self, settings: Settings) -> None:
        effective, rows = in_effect(settings), len(self.training_rows)
        check_suits(settings, self.dataset)
        self.settings, self.votes = settings, effective.votes
        self.reaches: Memo[Floats] = Memo(32)
        self.fixed_k = effective.k or (
            None if settings.auto else default_k(rows, effective.distance)
        )
        self._k = self.fixed_k
        self._metric_key = settings.key(Stage.METRIC)
        self._vote_key = replace(
            settings.key(Stage.VOTE), k=self.fixed_k, coverage=Settings.coverage
        )
        self._searcher: Memo[Searcher] = Memo()
        if (self.fixed_k or 0) > rows:
            raise InputError(f"k is {self.fixed_k:,}, but there are only {rows:,} training rows.")

    @property
    def k(self) -> int:
        """A learned model learns it, if it has not done so yet."""
        return self.learned_k()

    def learned_k(self) -> int:
        self._k = self._k or self.calibration(None).k
        return self._k

    @property
    def known_k(self) -> int | None:
        """k, unless it has still to be learned."""
        if self._k is None and (calibration := self.lessons.calibrations.peek(self._vote_key)):
            self._k = calibration.k
        return self._k

    @property
    def known_weights(self) -> Floats | None:
        """The weight of each feature (F,), unless they have still to be learned."""
        learned = (
            self.lessons.weights.peek(None)
            if self.settings.auto
            else np.ones(len(self.dataset.features))
        )
        return None if learned is None else self._pinned(learned)

    def _pinned(self, weights: Floats) -> Floats:
        own, names = dict(self._metric_key.weights), (one.name for one in self.dataset.features)
        return np.array(
            [own.get(name, by) for name, by in zip(names, weights.tolist(), strict=True)]
        )

    @property
    def learned(self) -> Learned | None:
        """What a learned model has found so far, for a project to store."""
        weights = self.lessons.weights.peek(None)
        calibration = self.lessons.calibrations.peek(self._vote_key)
        if not self.settings.auto or weights is None or calibration is None:
            return None
        return Learned(weights, calibration, self.lessons.held_out_chances.peek(self._catch_key))

    def restore(self, learned: Learned) -> None:
        """Take what was learned from the same rows under the same settings, instead of learning."""
        self.lessons.weights.get(None, lambda: learned.weights)
        self.lessons.calibrations.get(self._vote_key, lambda: learned.calibration)
        if (held_out := learned.held_out) is not None:
            self.lessons.held_out_chances.get(self._catch_key, lambda: held_out)

    @property
    def _catch_key(self) -> Hashable:
        return self._vote_key, self.settings.positive

    def prepare(self) -> None:
        """Learn and index now, so that the first query is as quick as the rest."""
        self.metric()
        self.explain(self.dataset.record(self.training_rows[0]))

    def _learn_weights(self, without_fold: int | None) -> Floats:
        plain = replace(self._metric_key, weights=())
        metric = FittedMetric(self.training, plain)
        rows = self._rows_by_value()
        if without_fold is not None:
            rows = np.delete(rows, np.s_[without_fold::WEIGHT_FOLDS])
        return learn_weights(metric, rows)

    def _searcher_with(self, learned: Floats | None) -> Searcher:
        settings = self._metric_key
        if learned is not None:
            names = (feature.name for feature in self.dataset.features)
            weights = zip(names, self._pinned(learned).tolist(), strict=True)
            settings = replace(settings, weights=tuple(weights))
        return Searcher(self.training, settings, self._layouts, self.search_options)

    def searcher(self) -> Searcher:
        def build() -> Searcher:
            learn = partial(self._learn_weights, None)
            auto = self._metric_key.auto
            return self._searcher_with(self.lessons.weights.get(None, learn) if auto else None)

        return self._searcher.get(None, partial(self._searchers.get, self._metric_key, build))

    def index(self) -> NeighbourIndex:
        return self.searcher().index()

    @property
    def has_weights_to_learn(self) -> bool:
        return self.settings.auto and self.lessons.weights.peek(None) is None

    def metric(self) -> FittedMetric:
        return self.index().metric

    def scales(self) -> Scales:
        """Of the numbers and ordinals, in a straight line: rank scaling counts as z-scores."""
        key = self._metric_key
        scaling = Scaling.ZSCORE if key.scaling is Scaling.RANK else key.scaling
        return FittedMetric(self.training, Settings(scaling=scaling)).scales

    def _rows_by_value(self) -> Ints:
        build = partial(shuffled_by_value, self.dataset, self.training_rows)
        return self._shuffled.get(None, build)

    def calibration(self, used: Bools | None = None) -> Calibration:
        """For queries that are compared on the `used` (F,) features; by default, on all."""
        index = self.index()
        memo, key = self._calibration_place(index.metric, used)

        def build() -> Calibration:
            only, count = (
                used if memo is self.lessons.blank_calibrations else None,
                len(self.training_rows),
            )
            if only is None and self.fixed_k is None:
                ks = [k for k in K_CHOICES if k <= max(1, count - 2)]
            else:
                ks = [self.learned_k()]
            shuffled = self._rows_by_value()
            # From the end, since the weights are refined on the first rows.
            rows, weights = balanced_sample(
                self.dataset, shuffled[::-1], sample_size(self.dataset, count)
            )
            own = OwnRows(index, rows, weights, only, self.votes)
            if self.settings.auto and weights_may_overfit(count, int(index.metric.usable.sum())):
                parts = self._folds_of(rows)
                own = replace(own, parts=parts)
            return self._calibrate(own, ks)

        return memo.get(key, build)

    def _folds_of(self, rows: Ints) -> list[tuple[Ints, NeighbourIndex]]:
        """Each fold's positions in `rows`, and an index whose weights were learned without it."""
        shuffled, found = self._rows_by_value(), []
        for fold in range(WEIGHT_FOLDS):
            learn = partial(self._learn_weights, fold)
            searcher = self._searcher_with(self.lessons.fold_weights.get(fold, learn))
            positions = np.flatnonzero(np.isin(rows, shuffled[fold::WEIGHT_FOLDS]))
            found.append((positions, searcher.index()))
        return found

    def known_calibration(self, used: Bools) -> Calibration | None:
        """The calibration, if it is ready. The caller must have had an answer already."""
        memo, key = self._calibration_place(self.metric(), used)
        return memo.peek(key)

    def _calibration_place(
        self, metric: FittedMetric, used: Bools | None
    ) -> tuple[Memo[Calibration], Hashable]:
        if used is None or not (missing := metric.usable & ~used).any():
            return self.lessons.calibrations, self._vote_key
        return self.lessons.blank_calibrations, (self._vote_key, missing.tobytes())

    def _calibrate(self, own: OwnRows, ks: Sequence[int]) -> Calibration:
        raise InputError("With no target there is nothing to calibrate.")

    def calibrations(self, queries: Queries, unseen: Bools) -> tuple[list[Calibration], Ints]:
        """Some calibrations, and the one for each query (Q,). Rare sets of blanks share them."""
        count, usable = len(self.training_rows), self.metric().usable
        work = sample_size(self.dataset, count) * count * len(usable)
        patterns, chosen = blank_patterns(queries, unseen, self.metric().weights * usable, work)
        steps = np.linspace(0.3, 1, len(patterns) + 1).tolist()
        found = [
            self.calibration(used)
            for used, (start, stop) in zip(patterns, pairwise(steps), strict=True)
        ]
        return found, chosen

    def left_out(self, row: int | None) -> int | None:
        """`row` if it trains. Leaving out any other row changes nothing."""
        if row is not None and not (isinstance(row, Integral) and 0 <= row < len(self.dataset)):
            last = len(self.dataset) - 1
            raise InputError(f"leave_out is {row}, but the rows go from 0 to {last:,}.")
        return row if row is not None and row in self.training else None

    def probe(self, query: ArrayLike, leave_out: int | None = None) -> tuple[FittedMetric, Probe]:
        """One query (F,), and the metric that measures its distances."""
        index, queries = self.searcher().index_for(query, self.left_out(leave_out))
        return index.metric, index.metric.probe(queries.values(), queries.excluded)

    def find(self, query: ArrayLike, k: int, leave_out: int | None) -> SearchResult:
        """The k nearest rows to one query (F,)."""
        index, queries = self.searcher().index_for(query, self.left_out(leave_out))
        values, tapered = queries.values(), self.votes == Votes.TAPERED
        probe = index.metric.probe(values, queries.excluded)
        found = index.search_one(probe, queries.excluded, k, with_beyond=tapered)
        return SearchResult(index.metric, values[:, 0], probe.used[:, 0], found)

    def explain(self, query: ArrayLike, *, leave_out: int | None = None) -> NearestRows:
        """The rows nearest to `query` (F,), as though the row `leave_out` had never trained."""
        found = self.find(query, self.k, leave_out)
        return nearest_rows(
            found.metric, found.query, found.used, found.neighbours, self.k, self.votes
        )

    def search(self, queries: Queries, k: int, consume: Consumer) -> None:
        """Hand the neighbours of every query that has any to `consume`."""
        searcher = self.searcher()
        searcher.search(queries, k, consume, self.votes == Votes.TAPERED)

    def no_outcomes(self, queries: Queries) -> Outcomes:
        """Unanswered, to be filled in by a search."""
        count, binned = len(queries), self._metric_key.distance is Distance.PEBLS
        return Outcomes(
            nearest_rows=np.full(count, -1),
            nearest_distances=np.full(count, np.nan),
            reach=np.full(count, np.nan),
            unseen=self.training.unseen(queries, binned),
        )

    def differences(
        self, query: ArrayLike, row: int, *, leave_out: int | None = None
    ) -> list[Difference]:
        """Each used feature's part in the distance to a training row, largest first."""
        metric, probe = self.probe(query, leave_out)
        return differences_of(metric, probe, np.asarray(query, dtype=np.float64), row)
