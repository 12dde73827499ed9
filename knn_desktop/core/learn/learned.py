"""The learned model, step by step as docs/learning.md describes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.core.declarations import Stage
from knn_desktop.core.learn.cache import TrainingSet, finding
from knn_desktop.core.learn.calibration.adjustment import Gaps, curves_for
from knn_desktop.core.learn.calibration.chances import calibrate_chances
from knn_desktop.core.learn.calibration.held_out import (
    FEWEST_TO_CALIBRATE,
    USUAL_SIZES,
    Blanks,
    HeldOutSample,
    sample_size,
)
from knn_desktop.core.learn.calibration.ranges import calibrate_ranges
from knn_desktop.core.learn.calibration.survey import VoteChoice
from knn_desktop.core.learn.feature_weights import learn_weights, tidied
from knn_desktop.core.learn.model import Calibration, FittedModel
from knn_desktop.core.learn.refinement import refined
from knn_desktop.core.learn.samples import shuffled_labelled_rows, shuffled_rows
from knn_desktop.core.learn.searcher import Searcher, searcher_for
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.settings import Settings, Votes
from knn_desktop.core.voting import FLAT_TAPER, STEEP_TAPER, VoteRule
from knn_desktop.util.arrays import Floats, Ints

K_CHOICES = 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100

_FLAT_FROM = 75  # the k from which a flatter vote is tried too
_UNWEIGHTED = Settings(auto=True).key(Stage.METRIC)
_WEIGHT_FOLDS = 3
_ROWS_FOR_A_WEIGHT = 10  # With fewer, the weights fit their own rows far better than new ones.
_REFINED_FROM = 1_000  # rows
_ROWS_TO_REFINE_A_WEIGHT = 50
_ROUNDS = 2
_ROUND_SIZES = 1_000, 3_000  # the fewest and the most rows
_CHOOSING_SIZES = 1_200, 6_000


@dataclass(frozen=True)
class MetricLearner:
    """It learns the weights and k, apart from any that the user has fixed."""

    fixed_weights: tuple[tuple[str, float], ...] = ()
    fixed_k: int | None = None

    def fit(self, data: TrainingSet) -> FittedModel:
        searcher = searcher_for(data, self.metric(data, feature_weights(data)))
        k, taper = main_calibration(data, self).choice
        return FittedModel(self, data, searcher, k, _votes(data, taper), adjusts=True)

    def calibrate(self, data: TrainingSet, blanks: Blanks) -> Calibration:
        return _blank_calibration(data, self, blanks) if blanks else main_calibration(data, self)

    def metric(self, data: TrainingSet, learned: Floats) -> Settings:
        """Return the settings of the distance, with the user's weights over the `learned` ones."""
        names = (feature.name for feature in data.dataset.features)
        weights = dict(zip(names, learned.tolist(), strict=True)) | dict(self.fixed_weights)
        return replace(_UNWEIGHTED, weights=weights)


@finding(1)
def first_weights(data: TrainingSet) -> Floats:
    """Learn a weight for each feature, quickly, from a sample of the rows."""
    return learn_weights(FittedMetric(data.training, _UNWEIGHTED), shuffled_rows(data))


@finding(1)
def feature_weights(data: TrainingSet) -> Floats:
    """Refine the first weights on true neighbours, where there are enough rows for that."""
    weights = first_weights(data)
    usable = weights > 0
    enough = max(_REFINED_FROM, _ROWS_TO_REFINE_A_WEIGHT * int(usable.sum()))
    if data.dataset.learns_as_version_2 or usable.sum() == 1 or _independent_rows(data) < enough:
        return weights
    rows = shuffled_rows(data)
    size = min(len(rows), sample_size(data.dataset, len(rows), _ROUND_SIZES))
    for start in range(0, _ROUNDS * size, size):
        index = Searcher(data, MetricLearner().metric(data, weights)).index()
        weights = tidied(refined(index, rows.take(range(start, start + size), mode="wrap")), usable)
    return weights


@finding(8)
def main_calibration(data: TrainingSet, learner: MetricLearner) -> Calibration:
    """Choose k and the adjustments, and calibrate the answers to queries with every feature."""
    possible = [k for k in K_CHOICES if k <= max(1, len(data.rows) - 2)]
    ks = [learner.fixed_k] if learner.fixed_k else possible
    choices = [VoteChoice(k) for k in ks]
    if data.dataset.learns_as_version_2:
        return _calibrate(data, learner, choices, (), USUAL_SIZES)
    choices += [VoteChoice(k, FLAT_TAPER) for k in ks if k >= _FLAT_FROM]
    return _calibrate(data, learner, choices, (), _CHOOSING_SIZES)


@finding(96)
def _blank_calibration(data: TrainingSet, learner: MetricLearner, blanks: Blanks) -> Calibration:
    return _calibrate(data, learner, [main_calibration(data, learner).choice], blanks, USUAL_SIZES)


def _calibrate(
    data: TrainingSet,
    learner: MetricLearner,
    choices: Sequence[VoteChoice],
    blanks: Blanks,
    sizes: tuple[int, int],
) -> Calibration:
    index = searcher_for(data, learner.metric(data, feature_weights(data))).index()
    sample = HeldOutSample.of(data, index, _votes(data), blanks, sizes)
    if _weights_may_overfit(data, index.metric):
        sample = replace(sample, parts=_weight_folds(data, learner, sample.rows))
    calibrate = calibrate_chances if data.dataset.classes else calibrate_ranges
    return calibrate(sample, choices, _gaps(data, sample, blanks))


def _gaps(data: TrainingSet, sample: HeldOutSample, blanks: Blanks) -> Gaps | None:
    """Return what the vote may be adjusted for. Version 2 had only straight lines, for numbers."""
    if data.dataset.learns_as_version_2:
        return None if data.dataset.classes else Gaps(sample.metric, {})
    if not _weights_may_overfit(data, sample.metric):
        return Gaps(sample.metric, curves_for(sample.metric, sample.rows, blanks))
    # Features that were picked on so few rows would flatter their own rates.
    gaps = Gaps(sample.metric, {})
    return None if gaps.is_selection and data.dataset.classes else gaps


def _votes(data: TrainingSet, taper: float = STEEP_TAPER) -> VoteRule:
    return VoteRule(Votes.TAPERED, data.dataset.row_weights, taper)


def _independent_rows(data: TrainingSet) -> int:
    """Count the training rows, with all those of one person or one set of copies as one."""
    relation = data.training.relation()
    groups = relation.groups_of(data.rows) if relation.times is None else None
    return len(data.rows) if groups is None else len(np.unique(groups))


def _weights_may_overfit(data: TrainingSet, metric: FittedMetric) -> bool:
    """Tell whether the rows that the weights were learned from look far surer than new ones."""
    limit = _ROWS_FOR_A_WEIGHT * int(metric.usable.sum())
    return (
        len(data.rows) >= FEWEST_TO_CALIBRATE and _WEIGHT_FOLDS <= _independent_rows(data) < limit
    )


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
    _, firsts, own = np.unique(
        rows if groups is None else groups, return_index=True, return_inverse=True
    )
    folds = np.zeros(len(data.dataset), np.intp)
    folds[rows] = firsts.argsort().argsort()[own] % _WEIGHT_FOLDS
    return folds
