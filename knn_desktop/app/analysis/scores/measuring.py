"""Evaluating a model under a plan, for the window and the command line alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Self, TypeVar

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.ranking import ranked_by, rare_ranking
from knn_desktop.app.analysis.scores.tested import describe_test
from knn_desktop.app.analysis.scores.warnings import (
    Advice,
    data_warnings,
    score_warnings,
    seen_in_training,
)
from knn_desktop.app.analysis.wording import NO_ANSWER, percent, score_text, short_percent
from knn_desktop.app.state.document import Plan, Query
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.evaluate.aims import default_aim, rare_class
from knn_desktop.core.evaluate.cross_validation import cross_validate
from knn_desktop.core.evaluate.evaluations import Evaluation, NumberEvaluation
from knn_desktop.core.evaluate.scores import Roc, roc_curve
from knn_desktop.core.holdout import LeaveOneOut
from knn_desktop.core.settings import Aim
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.util.arrays import Ints
from knn_desktop.util.text import counted

_AFFIRMATIVE = "+", "1", "yes", "true", "positive"


@dataclass(frozen=True)
class Figure:
    """The window shows a figure under its plain words, and the terminal under its term."""

    term: str
    plain: str
    text: str


def by_term(figures: Sequence[Figure]) -> dict[str, str]:
    return {figure.term: figure.text for figure in figures}


@dataclass(frozen=True, eq=False)
class Screening:
    positive: str
    sensitivity: float
    specificity: float
    roc: Roc

    @property
    def plain_figures(self) -> list[Figure]:
        name = f"“{self.positive}”"
        area = score_text(Aim.AUC, self.roc.area)
        return [
            Figure(f"Sensitivity to {name}", f"Share of {name} found", percent(self.sensitivity)),
            Figure("Specificity", "Share of the others cleared", percent(self.specificity)),
            Figure("Area under the ROC curve", f"Spots the {name} in a pair", area),
        ]

    @property
    def figures(self) -> dict[str, str]:
        return by_term(self.plain_figures)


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

    @property
    def plain_figures(self) -> list[Figure]:
        raise NotImplementedError

    @property
    def figures(self) -> dict[str, str]:
        return by_term(self.plain_figures)

    @property
    def test(self) -> str:
        """Say what the model was tested on, and how."""
        return describe_test(self.model, self.plan, self.evaluation)

    def query_for(self, row: int) -> Query:
        """Return a scored row as a query against the training part that scored it."""
        if self.plan.test is None:
            return Query(row=row, plan=self.plan, is_from_evaluation=True)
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
    def plain_figures(self) -> list[Figure]:
        found = self.evaluation
        error = self.model.amount.error
        linear = score_text(Aim.R2, math.nan if found.linear_r2 is None else found.linear_r2)
        within = f"Within the {short_percent(self.model.predictor.settings.coverage)} range"
        return [
            Figure(
                "Always the mean is off by", "Guessing the average misses by", error(found.mean_mae)
            ),
            Figure("R² of a linear fit", "R² of a straight line", linear),
            Figure(
                "Root mean squared error", "Off by, stressing big misses", error(found.scores.rmse)
            ),
            Figure(within, within, percent(found.scores.coverage)),
        ]


@dataclass(frozen=True, eq=False)
class ClassMeasurement(_Measurement[Evaluation]):
    def with_rule_of(self, model: Model) -> Self:
        """Return the measurement under another model's decision rule, with nothing fitted again."""
        return replace(
            self, model=model, evaluation=self.evaluation.with_rule_of(model.predictor.settings)
        )

    def rows_in_cell(self, truth: int, predicted: int) -> Ints:
        """Return the rows in a cell of the confusion matrix, whose last column is “no answer”."""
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
    def plain_figures(self) -> list[Figure]:
        found = self.evaluation
        always = f"Always “{found.classes[found.majority]}” gets"
        balanced = percent(found.scores.balanced_accuracy)
        kappa = f"{found.scores.kappa:.3f}".replace("nan", "–")
        figures = [
            Figure("Always the commonest class", always, percent(found.majority_accuracy)),
            Figure("Linear classifier", "A straight line gets", percent(found.linear_accuracy)),
            Figure("Balanced accuracy", "Right, with classes counted alike", balanced),
            Figure("Kappa", "Gain over luck (1 is best)", kappa),
        ]
        # With two classes, the same area is among the screening figures.
        if len(found.classes) > 2 and (ranking := rare_ranking(self.model, found)):
            name = f"“{ranking.name}”"
            figures += [Figure(f"Ranks {name} (AUC)", f"Spots the {name} in a pair", ranking.text)]
        return figures + (self._chance_figures if found.chances is not None else [])

    @property
    def _chance_figures(self) -> list[Figure]:
        found = self.evaluation
        brier = score_text(Aim.BRIER, found.brier)
        figures = [
            Figure("Brier score", "Error of the chances (0 is best)", brier),
            Figure("Calibration error", "Chances are off by", percent(found.calibration_error)),
            Figure(
                "True class not ruled out", "Truth among the plausible", percent(found.coverage)
            ),
        ]
        if found.rule:
            term = "The folds' mean cut-off" if len(found.parts) > 1 else "Cut-off"
            figures.append(Figure(term, "Cut-off", short_percent(found.rule.cut_off)))
        return figures

    @property
    def per_class(self) -> list[tuple[str, str, str, str, str]]:
        """Return each class with its rows, precision, recall and F1."""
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
        """Return the predicted labels, with “no answer” if needed, and each class's counts."""
        scores = self.evaluation.scores
        header = list(self.evaluation.classes)
        header += [NO_ANSWER] * (scores.answered < scores.total)
        return header, scores.confusion[:, : len(header)].tolist()

    def screening(self, positive: str | None = None) -> Screening | None:
        """Measure how well a class is found. Of more than two classes, one has to be named."""
        found = self.evaluation
        settings = self.model.predictor.settings
        if len(found.classes) != 2 and (settings.positive or positive) not in found.classes:
            return None
        name = positive_class(self.model, positive, found.classes, found.scores.support)
        label = found.classes.index(name)
        negative = found.truth != label
        cleared = (found.predicted != label) & (found.predicted != UNANSWERED)
        specificity = float(cleared[negative].mean()) if negative.any() else math.nan
        return Screening(
            name,
            float(found.scores.recall[label]),
            specificity,
            roc_curve(~negative, ranked_by(self.model, found)[:, label]),
        )


Measurement = ClassMeasurement | NumberMeasurement


def positive_class(
    model: Model, chosen: str | None, classes: Sequence[str] = (), sizes: Ints | None = None
) -> str:
    """Return the class to find: the rule's, the chosen one, or by default “yes” or the rarest."""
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
    """Return the chosen aim if it suits the target, and otherwise the default one."""
    return (
        default_aim(model.dataset) if model.estimates or chosen in (None, Aim.R2) else Aim(chosen)
    )


def measure_model(model: Model, plan: Plan, *, with_chances: bool = False) -> Measurement:
    """Test a model. `with_chances` adds chances, unless each row is left out in turn."""
    predictor, procedure = model.test_for(plan)
    if with_chances and model.has_chances and not isinstance(procedure.holdout, LeaveOneOut):
        predictor = predictor.with_settings(replace(predictor.settings, chances=True))
    found = cross_validate(predictor, procedure, baselines=True)
    warnings = data_warnings(model, plan)
    if plan.test is None:
        found = replace(found, notes=(*found.notes, *_correction_notes(model)))
    elif procedure.twins is not None and procedure.twins.max() >= 0:
        warnings += (seen_in_training(plan.test, procedure.twins[model.table.rows :]),)
    if isinstance(found, NumberEvaluation):
        return NumberMeasurement(model, plan, predictor.dataset, found, warnings)
    return ClassMeasurement(model, plan, predictor.dataset, found, warnings)


def _correction_notes(model: Model) -> list[str]:
    """Say why correcting the rows that the model gets wrong has not raised its score."""
    notes = []
    if model.excluded:
        notes.append("Excluded rows do not vote, but they are still tested.")
    if model.by_model:
        notes.append(
            f"The model labelled {counted(len(model.by_model), 'row')} itself. "
            "Those labels neither vote nor are tested."
        )
    if any(model.relabelled.values()):
        notes.append("Rows that took the model's suggestion are scored on their first labels.")
    return notes
