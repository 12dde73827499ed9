"""How much each feature matters: the held-out score that is lost without it, and its own."""

import math
from dataclasses import dataclass

import numpy as np

from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.evaluate.quick import query_cost
from knn_desktop.core.evaluate.scores import area_under_roc, r_squared
from knn_desktop.core.evaluate.splits import Procedure, Split, Trial
from knn_desktop.core.holdout import Folds
from knn_desktop.core.learn.information import information
from knn_desktop.core.learn.learned import K_CHOICES
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classification import votes_for
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample

MOST_MEASURED = 100  # features, those that say the most about the target
_NANOSECONDS = 5e9  # for all the searches


@dataclass(frozen=True, eq=False)
class Importance:
    """The score is the area under the ROC curve, or R² for a number. NaN is not measured."""

    score: float  # with every feature
    lost: Floats  # (F,) when the feature is blank in every query
    alone: Floats  # (F,) when it is all that a query has
    weights: Floats  # (F,)
    tested: int
    testable: int  # more than were tested, where those are a sample

    def ranked(self) -> Ints:
        """The features, the most important first."""
        return np.lexsort((-self.alone, -self.lost.round(9)))


def feature_importance(predictor: Predictor) -> Importance:
    """Measure each feature by five folds, on a sample where the table is large."""
    dataset = predictor.dataset
    count = len(dataset.features)
    split = Split(predictor, Procedure(Folds(5)))
    measured = np.arange(count)
    if count > MOST_MEASURED:
        said = information(dataset, sample(predictor.training_rows, 2_000))
        measured = np.sort(np.argsort(-said, kind="stable")[:MOST_MEASURED])
    cost = 1.5 * len(measured) * query_cost(predictor, predictor.fixed_k or K_CHOICES[-1])
    rows = max(200, int(_NANOSECONDS / cost))
    split.thin_out(math.ceil(5 * rows / len(predictor.training_rows)), rows)
    each = np.arange(count) == measured[:, None]
    subsets = [np.ones(count, np.bool_), *~each, *each]
    outputs = np.zeros((len(subsets), len(split.rows), max(1, len(dataset.classes))), np.float32)

    def answer(trial: Trial) -> None:
        for at, only in enumerate(subsets):
            outputs[at, trial.positions] = _outputs(trial.predictor, trial.queries(only))

    split.each_trial(answer)
    scores = np.array([_score(predictor, split.rows, one.astype(np.float64)) for one in outputs])
    lost, alone = np.full((2, count), np.nan)
    lost[measured] = scores[0] - scores[1 : len(measured) + 1]
    alone[measured] = scores[-len(measured) :]
    weights = predictor.model.weights
    return Importance(float(scores[0]), lost, alone, weights, len(split.rows), split.testable)


def _outputs(predictor: Predictor, queries: Queries) -> Floats:
    """The shares, or the estimate's place in the target's range. No answer is the overall one."""
    if isinstance(predictor, Regressor):
        estimates = predictor.answer(queries, ranges=False).estimates
        mean = predictor.targets[predictor.training_rows].mean()
        return _places(predictor, np.nan_to_num(estimates, nan=mean))[:, None]
    votes = votes_for(predictor.model, queries)
    sizes = predictor.training.class_sizes
    return np.where(votes.answered[:, None], votes.shares, sizes / sizes.sum())


def _places(regressor: Regressor, values: Floats) -> Floats:
    """Return places in the target's range from 0 to 1, for which float32 is exact enough."""
    known = regressor.targets[regressor.dataset.trains]
    return np.asarray((values - known.min()) / np.ptp(known))


def _score(predictor: Predictor, rows: Ints, outputs: Floats) -> float:
    truth = predictor.dataset.truth.values[rows]
    if isinstance(predictor, Regressor):
        return r_squared(_places(predictor, truth.astype(np.float64)), outputs[:, 0])
    # By size, or the luck of a few rows in a tiny class would decide the order.
    dataset = predictor.dataset
    return area_under_roc(truth.astype(np.intp), outputs, rare_class(dataset), by_size=True)
