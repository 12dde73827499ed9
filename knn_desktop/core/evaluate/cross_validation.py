"""How well a predictor does on rows that it has not learned from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.evaluate.evaluations import (
    AnyEvaluation,
    Evaluation,
    NumberEvaluation,
    RuleMaker,
)
from knn_desktop.core.evaluate.scores import r_squared
from knn_desktop.core.evaluate.splits import MOST_REFITS, Split, Trial
from knn_desktop.core.holdout import Holdout
from knn_desktop.core.learn.chances import TOO_FEW_FOR_CHANCES, ChanceCalibration
from knn_desktop.core.learn.decisions import rule_for
from knn_desktop.core.learn.leave_one_out import FEWEST_TO_CALIBRATE
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.linear import LinearModel, linear_is_affordable
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.predict.results import gathered
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.errors import InputError


@overload
def evaluate(
    classifier: Classifier,
    holdout: Holdout,
    *,
    scale_on_all_rows: bool = ...,
    groups: ArrayLike | None = ...,
    baselines: bool = ...,
) -> Evaluation: ...
@overload
def evaluate(
    classifier: Regressor,
    holdout: Holdout,
    *,
    scale_on_all_rows: bool = ...,
    groups: ArrayLike | None = ...,
    baselines: bool = ...,
) -> NumberEvaluation: ...
@overload
def evaluate(
    classifier: Predictor,
    holdout: Holdout,
    *,
    scale_on_all_rows: bool = ...,
    groups: ArrayLike | None = ...,
    baselines: bool = ...,
) -> AnyEvaluation: ...
def evaluate(
    classifier: Predictor,
    holdout: Holdout,
    *,
    scale_on_all_rows: bool = False,
    groups: ArrayLike | None = None,
    baselines: bool = True,
) -> AnyEvaluation:
    """Answer the held-out rows of a classifier or a regressor. Each part learns afresh.

    Rows with the same value in `groups` (rows,) are held out together.

    >>> rows = Dataset.from_arrays([[0], [1], [2], [7], [8], [9]], list("aaabbb"))
    >>> evaluate(Classifier(rows, Settings(k=1)), LeaveOneOut()).scores.accuracy
    1.0
    """
    calibrates = classifier.settings.wants_chances
    if isinstance(classifier, Regressor):  # Leaving out each row of a long table gives no ranges.
        calibrates = len(classifier.training_rows) <= MOST_REFITS
    numbers = group_numbers(groups, classifier.dataset)
    split = Split(classifier, holdout, scale_on_all_rows, numbers, calibrates=calibrates)
    return evaluate_split(classifier, split, baselines=baselines)


def group_numbers(groups: ArrayLike | None, dataset: Dataset) -> Ints | None:
    if groups is None:
        return None
    if np.shape(groups) != (len(dataset),):
        raise InputError(f"groups needs one value for each of the {len(dataset):,} rows.")
    return np.unique(np.asarray(groups), return_inverse=True)[1]


def evaluate_split(
    predictor: Predictor, split: Split, *, only: Bools | None = None, baselines: bool = False
) -> AnyEvaluation:
    """The tested rows keep `only` (F,) some features."""
    dataset, linear = predictor.dataset, np.zeros(len(split.rows))
    with_linear = baselines and linear_is_affordable(dataset)

    def trials() -> Iterator[Trial]:
        for trial in split.trials():
            yield replace(trial)
            if with_linear:
                fitted = LinearModel(trial.predictor)
                linear[trial.positions] = fitted.answer(trial.queries())

    if isinstance(predictor, Regressor):
        numbers = _estimate(predictor, split, trials(), only)
        return replace(numbers, linear_r2=r_squared(numbers.truth, linear) if with_linear else None)
    found = _classify(predictor, split, trials(), only).with_rule_of(predictor.settings)
    return replace(
        found, linear_accuracy=float(np.mean(linear == found.truth)) if with_linear else None
    )


def _classify(
    whole: Predictor, split: Split, trials: Iterable[Trial], only: Bools | None
) -> Evaluation:
    dataset, wants_chances = whole.dataset, whole.settings.wants_chances
    found, parts = [], []
    for trial in trials:
        assert isinstance(trial.predictor, Classifier)
        without_rule = replace(trial.predictor.settings.with_rule(None), chances=wants_chances)
        classifier = trial.predictor.with_settings(without_rule)
        found.append((trial.positions, classifier.answer(trial.queries(only))))
        if wants_chances:
            parts.append((trial.positions, _rule_maker(classifier)))
    answers, notes = gathered(found), split.notes(whole.fixed_k)
    answered, total = int(answers.answered.sum()), len(split.rows)
    if whole.settings.rote and not whole.settings.auto:
        notes.append(f"The rote learner answered {answered:,} of {total:,} rows.")
    elif answered < total:
        notes.append(
            f"Rows with no value to compare count as wrong: {total - answered:,} of {total:,}."
        )
    if wants_chances and split.fewest_training < FEWEST_TO_CALIBRATE:
        notes.append(TOO_FEW_FOR_CHANCES)
    majority = int(split.trained().training.class_sizes.argmax())
    truth = dataset.labels[split.rows]
    return Evaluation(
        dataset.classes,
        split.rows,
        truth,
        answers,
        answers.labels,
        majority,
        None,
        tuple(notes),
        tuple(parts),
    )


def _rule_maker(classifier: Classifier) -> RuleMaker:
    """One of many parts keeps just its calibration, since its index takes much memory."""
    if not classifier.is_one_of_many:
        own = classifier.settings
        return lambda other: classifier.with_settings(replace(other, k=own.k)).rule()
    calibration = classifier.calibration(None)
    assert isinstance(calibration, ChanceCalibration)
    return partial(rule_for, classes=classifier.dataset.classes, held_out=calibration.chances_of)


def _estimate(
    whole: Regressor, split: Split, trials: Iterable[Trial], only: Bools | None
) -> NumberEvaluation:
    found, means, truth = [], np.empty(len(split.rows)), whole.targets[split.rows]
    for trial in trials:
        regressor = trial.predictor
        assert isinstance(regressor, Regressor)
        answers = regressor.answer(trial.queries(only), ranges=not trial.one_at_a_time)
        found.append((trial.positions, answers))
        known = whole.targets[regressor.training_rows]
        own = truth[trial.positions] if trial.one_at_a_time else 0
        means[trial.positions] = (known.sum() - own) / (len(known) - trial.one_at_a_time)
    answers, notes = gathered(found), split.notes(whole.fixed_k)
    if missing := int((~answers.answered).sum()):
        notes.append(f"Rows with no answer count as the mean: {missing:,} of {len(truth):,}.")
    return NumberEvaluation(split.rows, truth, answers, means, None, tuple(notes))
