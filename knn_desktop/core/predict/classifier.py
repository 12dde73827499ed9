"""The classifier: what scripts, the window and the command line ask for answers.

F is the features, C the classes and Q the queries. Methods are safe to call from several threads.
"""

from copy import copy
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.levels import ValueTable
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.metric.scaling import Scales
from knn_desktop.core.metric.training import Training
from knn_desktop.core.predict.explanation import differences_of, explanation_of
from knn_desktop.core.predict.results import Difference, Explanation, Predictions
from knn_desktop.core.search.dispatch import Consumer, renumbered
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.search.options import AUTOMATIC_SEARCH, SearchOptions
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.pebls import exemplar_weights
from knn_desktop.core.settings import Categories, Distance, Settings, Votes, default_k, in_effect
from knn_desktop.core.voting import UNANSWERED, Voters, vote
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import Progress, no_progress, portion

_DEFAULTS = Settings()


class Classifier:
    """Making one is cheap: it learns from its training rows when it is first asked something."""

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings = _DEFAULTS,
        *,
        training_rows: Ints | None = None,
        scale_rows: Ints | None = None,
        search_options: SearchOptions = AUTOMATIC_SEARCH,
    ) -> None:
        """All labelled rows train by default. `scale_rows`, if given, set the scales instead."""
        if not dataset.features:
            raise InputError("There is no feature to compare rows by. Choose at least one.")
        trains = dataset.trains.copy()
        if np.count_nonzero(np.bincount(dataset.labels[trains])) < 2:
            raise InputError("Classifying needs at least two classes, and the rows have fewer.")
        if training_rows is not None:
            trains &= np.bincount(training_rows, minlength=len(trains)) > 0
        self.dataset, self.search_options = dataset, search_options
        self.training_rows = np.flatnonzero(trains)
        self.training = Training(dataset, self.training_rows, scale_rows)
        self._layouts: Memo[PackedRows] = Memo(2)
        self._adopt(settings)
        self._forget_models()

    def with_settings(self, settings: Settings) -> Self:
        """A classifier on the same rows, which shares all that the change leaves valid."""
        other = copy(self)
        other._adopt(settings)
        if other._model_settings != self._model_settings:
            other._forget_models()
        return other

    def prepare(self, progress: Progress = no_progress) -> None:
        """Learn and index now, so that the first query is as quick as the rest."""
        self.metric(portion(progress, 0, 0.5))
        self.explain(self.dataset.record(self.training_rows[0]), progress=portion(progress, 0.5, 1))

    def typical(self) -> Floats:
        """The training median or commonest level of each feature: (F,)."""
        typical = np.full(len(self.dataset.features), np.nan)
        typical[self.training.numbers] = self.training.statistics().median[:, 0]
        ordinals = self.dataset.features_of(FeatureKind.ORDINAL)
        typical[ordinals] = np.floor(typical[ordinals])
        levels = self.training.levels(binned=False)
        for index, feature in enumerate(levels.features):
            totals = levels.totals[levels.span(index)][:-1]
            if totals.any():
                typical[feature] = totals.argmax()
        return typical

    def explain(
        self, query: ArrayLike, *, leave_out: int | None = None, progress: Progress = no_progress
    ) -> Explanation:
        """The answer for `query` (F,), as though the row `leave_out`, if any, had never trained."""
        index, queries = self._alone(query, leave_out, portion(progress, 0, 0.6))
        values, row = queries.values(), self.left_out(leave_out)
        probe = index.metric.probe(values, queries.excluded)
        found = index.search_one(probe, queries.excluded, self.k, portion(progress, 0.6, 1))
        left_out = None if row is None else np.array([row])
        voters = None if found is None else Voters.of(found, self.training, left_out)
        return explanation_of(
            index.metric, values[:, 0], probe.used[:, 0], voters, self.k, self.votes
        )

    def differences(
        self, query: ArrayLike, row: int, *, leave_out: int | None = None
    ) -> list[Difference]:
        """Each used feature's part in the distance to a training row, largest first."""
        metric, probe = self.probe(query, leave_out)
        return differences_of(metric, probe, np.asarray(query, dtype=np.float64), row)

    def nearest_of_other_class(
        self,
        query: ArrayLike,
        label: int,
        *,
        leave_out: int | None = None,
        progress: Progress = no_progress,
    ) -> tuple[int, float] | None:
        """The row and distance of the nearest training row whose class is not `label`."""
        index, queries = self._alone(query, leave_out, progress)
        eligible = self.dataset.labels != label
        if leave_out is not None:
            eligible[leave_out] = False
        probe = index.metric.probe(queries.values(), queries.excluded)
        return index.nearest_among(probe, eligible, progress)

    def predict(self, queries: ArrayLike, progress: Progress = no_progress) -> Predictions:
        """Answers for `queries` (Q, F), each just as `explain` gives it."""
        return self.answer(Queries.from_table(self.dataset, queries), progress)

    def value_table(self, feature: int) -> ValueTable | None:
        """None where the model does not compare this feature by value differences."""
        if self._model_settings.categories is not Categories.MVDM:
            return None
        levels = self.training.levels(self._binned)
        return levels.value_table(feature)

    # The rest is for the core's other modules.

    def metric(self, progress: Progress = no_progress) -> FittedMetric:
        return self.index(progress).metric

    def index(self, progress: Progress = no_progress) -> NeighbourIndex:
        return self._index.get(None, partial(self._fit, self.training, progress), progress)

    def scales(self, progress: Progress = no_progress) -> Scales:
        """Of the numbers and ordinals, without waiting for exemplar weights."""
        return FittedMetric(self.training, self._model_settings, progress).scales

    def probe(
        self, query: ArrayLike, leave_out: int | None = None, progress: Progress = no_progress
    ) -> tuple[FittedMetric, Probe]:
        """One query (F,), and the model that measures its distances."""
        index, queries = self._alone(query, leave_out, progress)
        return index.metric, index.metric.probe(queries.values(), queries.excluded)

    def search(self, queries: Queries, k: int, consume: Consumer, progress: Progress) -> None:
        """Hand the neighbours of every query that has any to `consume`."""
        refitted = np.empty(0, dtype=np.intp)
        if queries.excluded is not None:
            refitted = np.flatnonzero(self._needs_refit(queries.excluded, portion(progress, 0, 0)))
        if len(refitted) < len(queries):
            share = portion(progress, 0, 1 - len(refitted) / len(queries))
            rest = np.delete(np.arange(len(queries)), refitted)
            index, some = self.index(portion(share, 0, 0.1)), queries.take(rest)
            index.search(some, k, renumbered(consume, rest), portion(share, 0.1, 1))
        if queries.excluded is None:
            return
        done = len(queries) - len(refitted)
        for row in np.unique(queries.excluded[refitted]).tolist():
            own = np.flatnonzero(queries.excluded == row)
            share = portion(progress, done / len(queries), (done + len(own)) / len(queries))
            done += len(own)
            index = self._refit(row, portion(share, 0, 0.5))
            some = replace(queries.take(own), excluded=None)
            index.search(some, k, renumbered(consume, own), portion(share, 0.5, 1))

    def answer(self, queries: Queries, progress: Progress = no_progress) -> Predictions:
        count = len(queries)
        answers = Predictions(
            labels=np.full(count, UNANSWERED),
            shares=np.zeros((count, len(self.dataset.classes))),
            nearest_rows=np.full(count, -1),
            nearest_distances=np.full(count, np.nan),
            reach=np.full(count, np.nan),
            ties=np.zeros(count, dtype=np.bool_),
            unseen=self.training.unseen(queries, self._binned, portion(progress, 0, 0)),
        )

        def record(positions: Ints, neighbours: Neighbours) -> None:
            verdicts = vote(self.voters(queries, positions, neighbours), self.votes)
            answered = verdicts.labels != UNANSWERED
            distances = neighbours.distances
            nearest = np.where(
                distances == distances[:, :1], neighbours.rows, np.iinfo(np.intp).max
            )
            answers.labels[positions] = verdicts.labels
            answers.shares[positions] = verdicts.shares.T
            answers.ties[positions] = verdicts.ties
            answers.nearest_rows[positions[answered]] = nearest.min(axis=1)[answered]
            answers.nearest_distances[positions[answered]] = distances[answered, 0]
            answers.reach[positions[answered]] = neighbours.reach[answered]

        self.search(queries, self.k, record, progress)
        return answers

    def voters(self, queries: Queries, positions: Ints, neighbours: Neighbours) -> Voters:
        left_out = None if queries.excluded is None else queries.excluded[positions]
        return Voters.of(neighbours, self.training, left_out)

    def left_out(self, row: int | None) -> int | None:
        """`row` if it trains. Leaving out any other row changes nothing."""
        return row if row is not None and row in self.training else None

    def _adopt(self, settings: Settings) -> None:
        effective, rows = in_effect(settings), len(self.training_rows)
        self.settings = settings
        self.reaches: Memo[Floats] = Memo(32)
        self.k = effective.k or default_k(rows, effective.distance)
        self.votes = effective.votes
        self._binned = effective.distance is Distance.PEBLS
        self._model_settings = replace(effective, k=None, votes=Votes.EQUAL)
        if self.k > rows:
            raise InputError(f"k is {self.k:,}, but there are only {rows:,} training rows.")

    def _forget_models(self) -> None:
        self._index: Memo[NeighbourIndex] = Memo()
        self._refits: Memo[NeighbourIndex] = Memo(2)

    def _fit(self, training: Training, progress: Progress) -> NeighbourIndex:
        settings, labels = self._model_settings, self.dataset.labels
        layouts = self._layouts if training is self.training else Memo()
        if not settings.exemplar_weights:
            return NeighbourIndex(
                FittedMetric(training, settings, progress), labels, layouts, self.search_options
            )
        plain = FittedMetric(training, settings, portion(progress, 0, 0.1))
        weights = exemplar_weights(
            NeighbourIndex(plain, labels, layouts, self.search_options), portion(progress, 0.1, 1)
        )
        return NeighbourIndex(
            FittedMetric(training, settings, no_progress, weights),
            labels,
            layouts,
            self.search_options,
        )

    def _needs_refit(self, left_out: Ints, progress: Progress) -> Bools:
        """A probe can forget any row, except from PEBLS's bins and exemplar weights."""
        needs = np.full(len(left_out), self._binned)
        if self._binned and not self._model_settings.exemplar_weights:
            self.metric(progress)
            for span in spans(len(left_out), CHUNK // len(self.dataset.features)):
                progress(1.0)
                needs[span] = ~self.training.keeps_its_bins(left_out[span])
        return needs

    def _refit(self, row: int, progress: Progress) -> NeighbourIndex:
        return self._refits.get(
            row,
            lambda: self._fit(Training(self.dataset, self.training.without(row)), progress),
            progress,
        )

    def _alone(
        self, query: ArrayLike, leave_out: int | None, progress: Progress
    ) -> tuple[NeighbourIndex, Queries]:
        row, table = self.left_out(leave_out), np.asarray(query)[None]
        if row is not None and self._needs_refit(np.array([row]), progress)[0]:
            return self._refit(row, progress), Queries.from_table(self.dataset, table)
        return self.index(progress), Queries.from_table(self.dataset, table, row)
