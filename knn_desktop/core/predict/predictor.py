"""The front of a model: a dataset and settings, which are fitted when an answer is first wanted.

F is the features. Methods are safe to call from several threads.
"""

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.declarations import Stage
from knn_desktop.core.learn.cache import TrainingSet, if_ready
from knn_desktop.core.learn.learned import MetricLearner
from knn_desktop.core.learn.model import FittedModel, Learner
from knn_desktop.core.learn.textbook import TextbookLearner
from knn_desktop.core.metric.training import Training
from knn_desktop.core.predict.explanation import differences_of, nearest_rows
from knn_desktop.core.predict.results import Difference, NearestRows
from knn_desktop.core.predict.suitability import check_suits
from knn_desktop.core.relations import Clues, Relation
from knn_desktop.core.search.options import AUTOMATIC_SEARCH, SearchOptions
from knn_desktop.core.settings import Settings, default_k, in_effect
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError

DEFAULT_SETTINGS = Settings()


class Predictor:
    """On its own it finds similar rows, and needs no target."""

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings = DEFAULT_SETTINGS,
        *,
        search_options: SearchOptions = AUTOMATIC_SEARCH,
    ) -> None:
        if not dataset.features:
            raise InputError("There is no feature to compare rows by. Choose at least one.")
        self.dataset = dataset
        self._check_target()
        self._adopt(TrainingSet(dataset, dataset.labelled_rows(), search_options), settings)

    def _check_target(self) -> None:
        if not self.dataset.trains.any():
            raise InputError("No row is left to compare with.")

    def _adopt(self, data: TrainingSet, settings: Settings) -> None:
        check_suits(settings, self.dataset)
        used = in_effect(settings)
        rows = len(data.rows)
        self.data = data
        self.settings = settings
        self.votes = used.votes
        self.learner: Learner
        if settings.auto:
            self.fixed_k = used.k
            self.learner = MetricLearner(tuple(dict(used.weights).items()), used.k)
        else:
            self.fixed_k = used.k or default_k(rows, used.distance)
            self.learner = TextbookLearner(settings.key(Stage.METRIC), self.fixed_k, used.votes)
        self._model: FittedModel | None = None
        if (self.fixed_k or 0) > rows:
            raise InputError(f"k is {self.fixed_k:,}, but there are only {rows:,} training rows.")

    def with_settings(self, settings: Settings) -> Self:
        """Return a predictor on the same rows, which shares all that the change leaves valid.

        Parameters
        ----------
        settings : Settings
            The new predictor's settings.
        """
        other = copy(self)
        other._adopt(self.data, settings)
        if other.learner == self.learner:
            other._model = self._model
        return other

    def without_rote(self) -> Self:
        """Return a predictor with this distance, whose search goes on past the exact matches."""
        if not self.settings.rote:
            return self
        return self.with_settings(replace(in_effect(self.settings), rote=False))

    def with_relation(self, relation: Relation | Clues) -> Self:
        """Return a predictor whose rows belong together in another way."""
        return type(self)(replace(self.dataset, relation=relation), self.settings)

    def trained_on(self, rows: Ints, scale_rows: Ints | None = None) -> Self:
        """Return a predictor that has learned nothing from any row but these (ascending)."""
        data = self.data.part(rows, scale_rows)
        k = self.fixed_k and min(self.fixed_k, len(data.rows))
        part = copy(self)
        part._adopt(data, replace(self.settings, k=k))
        return part

    @property
    def model(self) -> FittedModel:
        """The fitted model. A learned one learns now, if it has not done so yet."""
        if self._model is None:
            self._model = self.learner.fit(self.data)
        return self._model

    @property
    def ready_model(self) -> FittedModel | None:
        """The fitted model, or None if it has still to be learned."""
        return if_ready(lambda: self.model)

    @property
    def k(self) -> int:
        """How many rows vote."""
        return self.fixed_k or self.model.k

    @property
    def known_k(self) -> int | None:
        """The same, or None if it has still to be learned."""
        return if_ready(lambda: self.k)

    @property
    def training(self) -> Training:
        return self.data.training

    @property
    def training_rows(self) -> Ints:
        return self.data.rows

    def prepare(self) -> None:
        """Learn and index now, so that the first query is as quick as the rest."""
        self.explain(self.dataset.record(self.training_rows[0]))

    def explain(self, query: ArrayLike, *, leave_out: int | None = None) -> NearestRows:
        """Return the rows nearest to `query` (F,), as though `leave_out` had never trained."""
        return nearest_rows(self.model.find(query, self.k, leave_out), self.k, self.model.votes)

    def differences(
        self, query: ArrayLike, row: int, *, leave_out: int | None = None
    ) -> list[Difference]:
        """Return each used feature's part in the distance to a training row, largest first."""
        metric, probe = self.model.probe(query, leave_out)
        return differences_of(metric, probe, np.asarray(query, dtype=np.float64), row)
