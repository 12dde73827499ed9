"""Evaluating and tuning a model under a plan, for the window and the command line alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Self, TypeVar

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.warnings import (
    Advice,
    data_warnings,
    relabelling,
    score_warnings,
    seen_in_training,
)
from knn_desktop.app.analysis.wording import AIMS, NO_ANSWER, percent, score_text, short_percent
from knn_desktop.app.state.document import Plan, Query
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.evaluate.aims import default_aim, rare_class
from knn_desktop.core.evaluate.cross_validation import cross_validate
from knn_desktop.core.evaluate.evaluations import Evaluation, NumberEvaluation
from knn_desktop.core.evaluate.scores import Roc, roc_curve
from knn_desktop.core.evaluate.tuning import (
    Candidate,
    KCurve,
    score_each_k,
    search_settings,
)
from knn_desktop.core.holdout import Folds, LastRows, LeaveOneOut, RandomShare
from knn_desktop.core.learn.copies import rows_seen
from knn_desktop.core.settings import Aim
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted

_AFFIRMATIVE = "+", "1", "yes", "true", "positive"
OPTIMISTIC = (
    "The winner's score is optimistic, since it was picked for scoring well on these very rows. "
    "Check it on rows that played no part in the choice."
)


@dataclass(frozen=True, eq=False)
class Screening:
    positive: str
    sensitivity: float
    specificity: float
    roc: Roc

    @property
    def figures(self) -> dict[str, str]:
        return {
            f"Sensitivity to “{self.positive}”": percent(self.sensitivity),
            "Specificity": percent(self.specificity),
            "Area under the ROC curve": f"{self.roc.area:.3f}".replace("nan", "–"),
        }


Found = TypeVar("Found", Evaluation, NumberEvaluation)


@dataclass(frozen=True, eq=False)
class _Measurement(Generic[Found]):
    model: Model
    plan: Plan
    dataset: Dataset  # with the test file's rows at its end, where there is one
    evaluation: Found
    general_warnings: tuple[Advice, ...]  # those that do not depend on a decision rule

    @cached_property
    def warnings(self) -> tuple[Advice, ...]:
        return self.general_warnings + score_warnings(self.model, self.evaluation)

    def query_for(self, row: int) -> Query:
        """A scored row as a query against the training part that scored it."""
        if self.plan.test is None:
            return Query(row=row, plan=self.plan)
        assert self.dataset.target is not None
        value = self.dataset.target.values[row].item()
        return Query(
            self.model.fields(self.dataset.record(row)),
            name=f"Row {row - self.model.table.rows + 1:,} of {self.plan.test.name}",
            truth=self.dataset.classes[value] if self.dataset.classes else value,
            plan=self.plan,
        )


@dataclass(frozen=True, eq=False)
class NumberMeasurement(_Measurement[NumberEvaluation]):
    @property
    def title(self) -> str:
        return f"Off by {self.model.amount.error(self.evaluation.scores.mae)} on average"

    @property
    def headline(self) -> str:
        scores = self.evaluation.scores
        return f"R² {score_text(Aim.R2, scores.r2)} on {counted(scores.total, 'row')}"

    @property
    def figures(self) -> dict[str, str]:
        found, amount = self.evaluation, self.model.amount
        linear = math.nan if found.linear_r2 is None else found.linear_r2
        return {
            "Always the mean is off by": amount.error(found.mean_mae),
            "R² of a linear fit": score_text(Aim.R2, linear),
            "Root mean squared error": amount.error(found.scores.rmse),
            f"Within the {short_percent(self.model.predictor.settings.coverage)} range": percent(
                found.scores.coverage
            ),
        }


@dataclass(frozen=True, eq=False)
class ClassMeasurement(_Measurement[Evaluation]):
    def with_rule_of(self, model: Model) -> Self:
        """For a model that differs only in its decision rule. Nothing is fitted again."""
        return replace(
            self, model=model, evaluation=self.evaluation.with_rule_of(model.predictor.settings)
        )

    def rows_in_cell(self, truth: int, predicted: int) -> Ints:
        """The rows behind a cell of the confusion matrix, whose last column is “no answer”."""
        found = self.evaluation
        label = UNANSWERED if predicted == len(found.classes) else predicted
        return found.rows[np.flatnonzero((found.truth == truth) & (found.predicted == label))]

    @property
    def title(self) -> str:
        return f"{percent(self.evaluation.scores.accuracy)} accuracy"

    @property
    def headline(self) -> str:
        scores = self.evaluation.scores
        low, high = scores.interval
        return (
            f"{scores.correct:,} of {counted(scores.total, 'row')} right "
            f"(95% interval {percent(low)} to {percent(high)})"
        )

    @property
    def figures(self) -> dict[str, str]:
        found = self.evaluation
        return {
            "Always the commonest class": percent(found.majority_accuracy),
            "Linear classifier": percent(found.linear_accuracy),
            "Balanced accuracy": percent(found.scores.balanced_accuracy),
            "Kappa": f"{found.scores.kappa:.3f}".replace("nan", "–"),
        } | (self._chance_figures if found.chances is not None else {})

    @property
    def _chance_figures(self) -> dict[str, str]:
        found = self.evaluation
        figures = {
            "Brier score": score_text(Aim.BRIER, found.brier),
            "Calibration error": percent(found.calibration_error),
            "True class not ruled out": percent(found.coverage),
        }
        title = "The folds' mean cut-off" if len(found.parts) > 1 else "Cut-off"
        return figures | ({title: short_percent(found.rule.cut_off)} if found.rule else {})

    @property
    def per_class(self) -> list[tuple[str, str, str, str, str]]:
        """Class, rows, precision, recall and F1."""
        scores = self.evaluation.scores
        rates = zip(scores.precision, scores.recall, scores.f1, strict=True)
        return [
            (label, f"{int(rows):,}", percent(precision), percent(recall), percent(f1))
            for label, rows, (precision, recall, f1) in zip(
                self.evaluation.classes, scores.support, rates, strict=True
            )
        ]

    @property
    def confusion(self) -> tuple[list[str], list[list[int]]]:
        """The predicted labels, and a row of counts per true class. “No answer” shows if needed."""
        scores, header = self.evaluation.scores, list(self.evaluation.classes)
        header += [NO_ANSWER] * (scores.answered < scores.total)
        return header, scores.confusion[:, : len(header)].tolist()

    def screening(self, positive: str | None = None) -> Screening | None:
        """How well `positive` is detected. With more than two classes, one has to be named."""
        found, settings = self.evaluation, self.model.predictor.settings
        if len(found.classes) != 2 and (settings.positive or positive) not in found.classes:
            return None
        name = positive_class(self.model, positive, found.classes, found.scores.support)
        label = found.classes.index(name)
        negative, probabilities = (
            found.truth != label,
            found.answers.probabilities if settings.wants_chances else found.shares,
        )
        cleared = (found.predicted != label) & (found.predicted != UNANSWERED)
        specificity = float(cleared[negative].mean()) if negative.any() else math.nan
        return Screening(
            name,
            float(found.scores.recall[label]),
            specificity,
            roc_curve(~negative, probabilities[:, label]),
        )


Measurement = ClassMeasurement | NumberMeasurement


def positive_class(
    model: Model, chosen: str | None, classes: Sequence[str] = (), sizes: Ints | None = None
) -> str:
    """The class to find: the rule's, the chosen one, or by default “yes” or the rarest."""
    classes = classes or model.classifier.dataset.classes
    sizes = model.predictor.training.class_sizes if sizes is None else sizes
    named = (
        model.predictor.settings.positive,
        chosen,
        *(c for c in classes if c.lower() in _AFFIRMATIVE),
    )
    rare = rare_class(model.dataset)
    rarest = len(sizes) - 1 - int(sizes[::-1].argmin())
    fallback = classes[rarest] if rare is None or len(classes) == 2 else model.dataset.classes[rare]
    return next((name for name in named if name is not None and name in classes), fallback)


def window_aim(model: Model, chosen: Aim | None = None) -> Aim:
    """The chosen aim if it suits the target. Where classes are very unequal, it is the ranking."""
    return (
        default_aim(model.dataset) if model.estimates or chosen in (None, Aim.R2) else Aim(chosen)
    )


def measure_model(model: Model, plan: Plan, *, with_chances: bool = False) -> Measurement:
    """`with_chances` adds them even if the settings do not, unless each row is left out in turn."""
    predictor, procedure = model.test_for(plan)
    if with_chances and model.has_chances and not isinstance(procedure.holdout, LeaveOneOut):
        predictor = predictor.with_settings(replace(predictor.settings, chances=True))
    found = cross_validate(predictor, procedure, baselines=True)
    warnings = [*data_warnings(model, plan)]
    if plan.test is None:
        warnings += filter(
            None, [relabelling(model, lambda other: cross_validate(other, procedure))]
        )
    elif (
        seen := rows_seen(
            model.dataset,
            predictor.dataset.records(np.arange(model.table.rows, len(predictor.dataset))),
        )
    ) is not None:
        warnings.append(seen_in_training(plan.test, seen, held_out=False))
    if isinstance(found, NumberEvaluation):
        return NumberMeasurement(model, plan, predictor.dataset, found, tuple(warnings))
    return ClassMeasurement(model, plan, predictor.dataset, found, tuple(warnings))


def tune_k(model: Model, plan: Plan, aim: Aim | None, max_k: int | None = None) -> KCurve:
    return score_each_k(*model.test_for(plan), aim, max_k)


def tune_all(
    model: Model, plan: Plan, aim: Aim | None, max_k: int | None = None
) -> list[Candidate]:
    return search_settings(*model.test_for(plan), aim, max_k)


def describe_plan(plan: Plan) -> str:
    match plan.holdout:
        case _ if plan.test:
            text = f"the test file {plan.test.name}"
        case Folds(count=folds):
            text = f"{folds} stratified folds"
        case RandomShare(share=share):
            text = f"a random {share * 100:g}% held out"
        case LastRows(count=rows):
            text = f"the last {counted(rows, 'row')} held out"
        case _:
            text = "leave-one-out"
    if plan.group or plan.group_copies:
        text += f", with {f'each {plan.group}' if plan.group else 'copies'} kept together"
    return text + (", scaled on all rows" if plan.scale_on_all_rows else "")


def best_k_text(curve: KCurve) -> str:
    best = score_text(curve.aim, curve.held_out[curve.best_k - 1])
    return (
        f"Best: k = {curve.best_k}, at {best}"
        if curve.aim is Aim.ACCURACY
        else f"Best: k = {curve.best_k}, with {AIMS[curve.aim]} {best}"
    )


def warnings_for_tuning(best: Model, plan: Plan) -> tuple[Advice, ...]:
    """Those of the winning model. One that is too slow to test in this way has only the table's."""
    try:
        return measure_model(best, plan).warnings
    except InputError:
        return data_warnings(best, plan)
