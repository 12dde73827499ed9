"""The learned model, step by step as docs/learning.md describes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.core.declarations import Stage
from knn_desktop.core.learn.adjustment import Gaps
from knn_desktop.core.learn.cache import TrainingSet, finding
from knn_desktop.core.learn.chances import calibrate_chances
from knn_desktop.core.learn.feature_weights import learn_weights
from knn_desktop.core.learn.held_out import FEWEST_TO_CALIBRATE, Blanks, HeldOutSample
from knn_desktop.core.learn.model import Calibration, FittedModel
from knn_desktop.core.learn.ranges import calibrate_ranges
from knn_desktop.core.learn.samples import shuffled_labelled_rows, shuffled_rows
from knn_desktop.core.learn.searcher import Searcher, searcher_for
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.settings import Settings, Votes
from knn_desktop.core.voting import VoteRule
from knn_desktop.util.arrays import Floats, Ints

K_CHOICES = 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100

_UNWEIGHTED = Settings(auto=True).key(Stage.METRIC)
_WEIGHT_FOLDS = 3
_ROWS_FOR_A_WEIGHT = 10


@dataclass(frozen=True)
class MetricLearner:
    """It learns the weights and k, apart from any that the user has fixed."""

    fixed_weights: tuple[tuple[str, float], ...] = ()
    fixed_k: int | None = None

    def fit(self, data: TrainingSet) -> FittedModel:
        weights = feature_weights(data)
        searcher = searcher_for(data, self.metric(data, weights))
        k = self.fixed_k or main_calibration(data, self).k
        return FittedModel(self, data, searcher, k, _votes(data), adjusts=True)

    def calibrate(self, data: TrainingSet, blanks: Blanks) -> Calibration:
        return _blank_calibration(data, self, blanks) if blanks else main_calibration(data, self)

    def metric(self, data: TrainingSet, learned: Floats) -> Settings:
        """Return the settings of the distance, with the user's weights over the `learned` ones."""
        names = (feature.name for feature in data.dataset.features)
        weights = dict(zip(names, learned.tolist(), strict=True)) | dict(self.fixed_weights)
        return replace(_UNWEIGHTED, weights=weights)


@finding(1)
def feature_weights(data: TrainingSet) -> Floats:
    """Learn a weight for each feature from all the rows."""
    return learn_weights(FittedMetric(data.training, _UNWEIGHTED), shuffled_rows(data))


@finding(8)
def main_calibration(data: TrainingSet, learner: MetricLearner) -> Calibration:
    """Choose k, and calibrate the answers to queries that have every feature."""
    choices = [k for k in K_CHOICES if k <= max(1, len(data.rows) - 2)]
    return _calibrate(data, learner, [learner.fixed_k] if learner.fixed_k else choices, ())


@finding(96)
def _blank_calibration(data: TrainingSet, learner: MetricLearner, blanks: Blanks) -> Calibration:
    return _calibrate(data, learner, [learner.fit(data).k], blanks)


def _calibrate(
    data: TrainingSet, learner: MetricLearner, ks: Sequence[int], blanks: Blanks
) -> Calibration:
    index = searcher_for(data, learner.metric(data, feature_weights(data))).index()
    sample = HeldOutSample.of(data, index, _votes(data), blanks)
    if _weights_may_overfit(data, index.metric):
        sample = replace(sample, parts=_weight_folds(data, learner, sample.rows))
    if data.dataset.classes:
        return calibrate_chances(sample, ks)
    return calibrate_ranges(sample, ks, Gaps(index.metric))


def _votes(data: TrainingSet) -> VoteRule:
    return VoteRule(Votes.TAPERED, data.dataset.row_weights)


def _weights_may_overfit(data: TrainingSet, metric: FittedMetric) -> bool:
    """Tell whether the rows that the weights were learned from look far surer than new ones."""
    relation = data.training.relation()
    groups = relation.groups_of(data.rows) if relation.times is None else None
    count = len(data.rows) if groups is None else len(np.unique(groups))
    is_enough = len(data.rows) >= FEWEST_TO_CALIBRATE and count >= _WEIGHT_FOLDS
    return is_enough and count < _ROWS_FOR_A_WEIGHT * int(metric.usable.sum())


def _weight_folds(
    data: TrainingSet, learner: MetricLearner, rows: Ints
) -> list[tuple[Ints, NeighbourIndex]]:
    """Return each fold's positions in `rows`, and an index whose weights never saw that fold."""
    parts = []
    for fold in range(_WEIGHT_FOLDS):
        searcher = Searcher(data, learner.metric(data, _weights_without(data, fold)))
        parts.append((np.flatnonzero(_fold_of_each_row(data)[rows] == fold), searcher.index()))
    return parts


@finding(_WEIGHT_FOLDS)
def _weights_without(data: TrainingSet, fold: int) -> Floats:
    rows = shuffled_rows(data)
    others = rows[_fold_of_each_row(data)[rows] != fold]
    return learn_weights(FittedMetric(data.training, _UNWEIGHTED), others)


def _fold_of_each_row(data: TrainingSet) -> Ints:
    """Deal the groups into folds in the order in which the shuffled rows meet them."""
    rows = shuffled_labelled_rows(data)
    groups = data.training.relation().groups_of(rows)
    _, firsts, own = np.unique(rows if groups is None else groups, True, True)
    folds = np.zeros(len(data.dataset), np.intp)
    folds[rows] = firsts.argsort().argsort()[own] % _WEIGHT_FOLDS
    return folds
