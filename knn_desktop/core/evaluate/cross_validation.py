"""How well a predictor does on rows that it has not learned from."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import given_relation
from knn_desktop.core.evaluate.evaluations import (
    AnyEvaluation,
    Evaluation,
    NumberEvaluation,
    RuleMaker,
)
from knn_desktop.core.evaluate.scores import r_squared
from knn_desktop.core.evaluate.splits import MOST_REFITS, Procedure, Split, Trial
from knn_desktop.core.holdout import Holdout
from knn_desktop.core.learn.calibration.chances import TOO_FEW_FOR_CHANCES
from knn_desktop.core.learn.calibration.held_out import FEWEST_TO_CALIBRATE
from knn_desktop.core.learn.decisions import rule_for
from knn_desktop.core.predict.classification import chance_calibration, rule_of
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.linear import LinearModel, linear_is_affordable
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.predict.results import Answers, Estimates, Predictions, gathered
from knn_desktop.core.settings import in_effect
from knn_desktop.util.arrays import Bools, Ints

Found = TypeVar("Found", Evaluation, NumberEvaluation)
Draft = Callable[[AnyEvaluation], None]

_DRAFT_SECONDS = 1.0  # Quicker work needs no draft, and more of them would only flicker.
_FEWEST_IN_A_DRAFT = 100  # rows


@overload
def evaluate(
    classifier: Classifier,
    holdout: Holdout,
    *,
    scale_on_all_rows: bool = ...,
    groups: ArrayLike | None = ...,
    all_rows: bool = ...,
    baselines: bool = ...,
) -> Evaluation: ...
@overload
def evaluate(
    classifier: Regressor,
    holdout: Holdout,
    *,
    scale_on_all_rows: bool = ...,
    groups: ArrayLike | None = ...,
    all_rows: bool = ...,
    baselines: bool = ...,
) -> NumberEvaluation: ...
def evaluate(
    classifier: Predictor,
    holdout: Holdout,
    *,
    scale_on_all_rows: bool = False,
    groups: ArrayLike | None = None,
    all_rows: bool = False,
    baselines: bool = True,
) -> AnyEvaluation:
    """Answer the held-out rows of a classifier or a regressor. Each part learns afresh.

    Parameters
    ----------
    classifier : Classifier or Regressor
        The model to test.
    holdout : Folds, LeaveOneOut, RandomShare or LastRows
        How rows are held out.
    scale_on_all_rows : bool, default False
        Whether the tested rows set the scales too, as some textbooks have it.
    groups : array of shape (rows,), optional
        Rows with the same value are held out together. By default, the dataset's own
        copies, groups or times are used.
    all_rows : bool, default False
        Whether to test every row of a table of over 20,000, and not a seeded sample.
    baselines : bool, default True
        Whether to fit a linear model too, for comparison.

    Returns
    -------
    Evaluation or NumberEvaluation
        The tested `rows`, their `truth`, the answers and the `scores`.

    Examples
    --------
    >>> rows = Dataset.from_arrays([[0], [1], [2], [7], [8], [9]], list("aaabbb"))
    >>> evaluate(Classifier(rows, Settings(k=1)), LeaveOneOut()).scores.accuracy
    1.0
    """
    test = Procedure(holdout, scale_on_all_rows, all_rows)
    return cross_validate(grouped(classifier, groups), test, baselines=baselines)


def grouped(predictor: Predictor, groups: ArrayLike | None) -> Predictor:
    """Return the predictor with a caller's `groups` (rows,), if there are any."""
    if groups is None:
        return predictor
    return predictor.with_relation(given_relation(len(predictor.dataset), groups))


def split_for(predictor: Predictor, test: Procedure) -> Split:
    """Return the parts in which a predictor's answers are tested."""
    calibrates = predictor.settings.wants_chances
    if isinstance(predictor, Regressor):  # Leaving out each row of a long table gives no ranges.
        calibrates = len(predictor.training_rows) <= MOST_REFITS
    return Split(predictor, test, calibrates=calibrates)


def cross_validate(
    predictor: Predictor,
    test: Procedure,
    *,
    only: Bools | None = None,
    baselines: bool = False,
    draft: Draft | None = None,
) -> AnyEvaluation:
    """Answer the tested rows, which keep `only` (F,) some features as queries.

    If that takes a while, `draft` gets the evaluation of the parts that are done, with no rule.
    """
    split = split_for(predictor, test)
    with_linear = baselines and linear_is_affordable(predictor.dataset)
    if isinstance(predictor, Regressor):
        return _estimate(split, only, with_linear, draft)
    return _classify(split, only, with_linear, draft).with_rule_of(predictor.settings)


def _in_parts(
    split: Split,
    answer: Callable[[Trial], Answers],
    evaluation: Callable[[Ints, Answers], Found],
    draft: Draft | None,
) -> Found:
    """Answer each part. `evaluation` takes ascending positions among the tested rows."""
    parts: list[tuple[Ints, Answers]] = []
    drafted = time.monotonic()

    def add(trial: Trial) -> None:
        nonlocal drafted
        parts.append((trial.positions, answer(trial)))
        if draft and time.monotonic() - drafted >= _DRAFT_SECONDS:
            done = _positions_of(parts)
            if _FEWEST_IN_A_DRAFT <= len(done) < len(split.rows):
                draft(evaluation(done, gathered(parts)))
                drafted = time.monotonic()

    split.each_trial(add)
    return evaluation(_positions_of(parts), gathered(parts))


def _positions_of(parts: Sequence[tuple[Ints, Answers]]) -> Ints:
    return np.sort(np.concatenate([positions for positions, _ in parts]))


def _classify(
    split: Split, only: Bools | None, with_linear: bool, draft: Draft | None
) -> Evaluation:
    whole = split.predictor
    wants_chances = whole.settings.wants_chances
    truth = np.asarray(whole.dataset.truth.values[split.rows], np.intp)
    linear = np.zeros(len(truth))
    rule_makers = []

    def answer(trial: Trial) -> Predictions:
        assert isinstance(trial.predictor, Classifier)
        classifier = trial.predictor.without_rule(chances=wants_chances)
        if with_linear:
            linear[trial.positions] = LinearModel(classifier).answer(trial.queries())
        if wants_chances:
            rule_makers.append((trial.positions, rule_maker(classifier, split)))
        return classifier.answer(trial.queries(only))

    def evaluation(done: Ints, answers: Predictions) -> Evaluation:
        return Evaluation(
            rows=split.rows[done],
            testable=split.testable,
            relation=split.relation,
            notes=_class_notes(split, answers.answered),
            classes=whole.dataset.classes,
            truth=truth[done],
            answers=answers,
            predicted=answers.labels,
            majority=int(split.trained().training.class_sizes.argmax()),
            linear_accuracy=float(np.mean(linear[done] == truth[done])) if with_linear else None,
            parts=tuple((done.searchsorted(own), maker) for own, maker in rule_makers),
        )

    return _in_parts(split, answer, evaluation, draft)


def _class_notes(split: Split, is_answered: Bools) -> tuple[str, ...]:
    settings = split.predictor.settings
    total = len(is_answered)
    answered = int(is_answered.sum())
    notes = split.notes(split.predictor.fixed_k)
    if in_effect(settings).rote:
        notes.append(f"The rote learner answered {answered:,} of {total:,} rows.")
    elif missing := total - answered:
        notes.append(f"Rows with no value to compare count as wrong: {missing:,} of {total:,}.")
    if settings.wants_chances and split.fewest_training < FEWEST_TO_CALIBRATE:
        notes.append(TOO_FEW_FOR_CHANCES)
    return tuple(notes)


def rule_maker(classifier: Classifier, split: Split) -> RuleMaker:
    """Return how one part's `classifier` sets a cut-off from its own training rows.

    One of many parts goes by its calibration alone, since folds within folds would take long.
    """
    if split.part_count == 1:
        return partial(rule_of, classifier.model)
    own_chances = chance_calibration(classifier.model).chances_of
    return partial(rule_for, classes=classifier.dataset.classes, held_out=own_chances)


def _estimate(
    split: Split, only: Bools | None, with_linear: bool, draft: Draft | None
) -> NumberEvaluation:
    targets = split.predictor.dataset.numbers
    truth = np.asarray(split.predictor.dataset.truth.values[split.rows], np.float64)
    means, linear = np.zeros((2, len(truth)))

    def answer(trial: Trial) -> Estimates:
        regressor = trial.predictor
        assert isinstance(regressor, Regressor)
        known = targets[regressor.training_rows]
        if trial.left_out is None:
            means[trial.positions] = known.mean()
        else:
            means[trial.positions] = (known.sum() - targets[trial.left_out]) / (len(known) - 1)
        if with_linear:
            linear[trial.positions] = LinearModel(regressor).answer(trial.queries())
        return regressor.answer(trial.queries(only), ranges=not split.one_at_a_time)

    def evaluation(done: Ints, answers: Estimates) -> NumberEvaluation:
        notes = split.notes(split.predictor.fixed_k)
        if missing := int((~answers.answered).sum()):
            notes.append(f"Rows with no answer count as the mean: {missing:,} of {len(done):,}.")
        return NumberEvaluation(
            rows=split.rows[done],
            testable=split.testable,
            relation=split.relation,
            notes=tuple(notes),
            truth=truth[done],
            answers=answers,
            means=means[done],
            linear_r2=r_squared(truth[done], linear[done]) if with_linear else None,
        )

    return _in_parts(split, answer, evaluation, draft)
