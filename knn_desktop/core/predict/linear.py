"""Least squares on class indicators or on a number: a global model, to compare with."""

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.targets import NumberTarget
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

_MOST_LEVELS = 50  # per category; rarer levels have no term
_MOST_TERMS = 2000
_RIDGE = 1e-5  # Too small to move a fit, but it makes one unique when terms are redundant.


def linear_is_affordable(dataset: Dataset) -> bool:
    terms = sum(min(max(1, len(feature.levels)), _MOST_LEVELS) for feature in dataset.features)
    return terms <= _MOST_TERMS


class LinearModel:
    """It has a term for each number, level and term score, and for a number's blanks."""

    def __init__(self, predictor: Predictor, *, only: Bools | None = None) -> None:
        self._dataset = dataset = predictor.dataset
        training, rows = predictor.training, predictor.training_rows
        wanted = np.ones(len(dataset.features), dtype=np.bool_) if only is None else only
        self.trained = training.class_sizes > 0 if dataset.classes else np.ones(1, np.bool_)

        statistics = training.statistics()
        varies = wanted[training.numbers] & (statistics.high > statistics.low)[:, 0]
        self._numbers = training.numbers[varies]
        self._medians = statistics.median[varies]
        self._ranges = (statistics.high - statistics.low)[varies]
        self._with_blanks = (statistics.count[varies] < len(rows))[:, 0]

        self._levels = levels = training.levels(False)
        cells = [
            levels.starts[index] + levels.commonest(index, _MOST_LEVELS)
            for index in np.flatnonzero((wanted & ~dataset.has_contents)[levels.features]).tolist()
        ]
        self._scores = {
            index: training.term_scores(int(levels.features[index]))
            for index in levels.contents
            if wanted[levels.features[index]]
        }
        self._cells = np.concatenate([np.empty(0, dtype=np.intp), *cells])

        width = 1 + len(self._numbers) + int(self._with_blanks.sum()) + len(self._cells)
        width += sum(scores.outputs for scores in self._scores.values())
        self._block = max(512, CHUNK // max(width, len(dataset.features), len(dataset.classes)))
        self._gram = np.diag(np.r_[0, np.full(width - 1, _RIDGE)])
        moments = np.zeros((width, len(self.trained)))
        for span in spans(len(rows), self._block):
            checkpoint()
            terms = self._terms(dataset.records(rows[span]).T)
            self._gram += terms @ terms.T
            moments += terms @ self._outputs(rows[span]).T
        self._coefficients = np.linalg.solve(self._gram, moments).T  # (C, terms)

    def answer(self, queries: Queries) -> Floats:
        """The labels or numbers (Q,). A row that excludes itself gets those of a fit without it."""
        answers = np.empty(len(queries))
        inverse = None if queries.excluded is None else np.linalg.inv(self._gram)
        for span in spans(len(queries), self._block):
            checkpoint()
            block = queries.take(span)
            terms = self._terms(block.values())
            fitted = self._coefficients @ terms
            if inverse is not None and block.excluded is not None:
                leverage = np.minimum((terms * (inverse @ terms)).sum(axis=0), 1 - 1e-12)
                fitted = (fitted - leverage * self._outputs(block.excluded)) / (1 - leverage)
            winners = np.where(self.trained[:, None], fitted, -np.inf).argmax(axis=0)
            answers[span] = winners if self._dataset.classes else fitted[0]
        return answers

    def fitted(self, values: Floats) -> Floats:
        """From `values` (F, Q) to each class's fitted indicator, or the number: (outputs, Q)."""
        return np.asarray(self._coefficients @ self._terms(values))

    def _terms(self, values: Floats) -> Floats:
        """From `values` (F, Q) to (terms, Q)."""
        numbers = (values[self._numbers] - self._medians) / self._ranges
        blank = np.isnan(numbers)
        levels = self._levels
        cells, seen = levels.locate(values[levels.features], None)
        cells = np.where(seen, cells, levels.starts[1:, None] - 1)  # the cell for blank
        indicators = cells[levels.owner[self._cells]] == self._cells[:, None]
        constant = np.ones(values.shape[1])
        scores = [one.of(cells[at] - levels.starts[at]).T for at, one in self._scores.items()]
        return np.vstack(
            [constant, np.where(blank, 0, numbers), blank[self._with_blanks], indicators, *scores]
        )

    def _outputs(self, rows: Ints) -> Floats:
        if isinstance(target := self._dataset.target, NumberTarget):
            return target.values[None, rows]
        indicators = np.arange(len(self.trained))[:, None] == self._dataset.labels[rows]
        return np.asarray(indicators, np.float64)
