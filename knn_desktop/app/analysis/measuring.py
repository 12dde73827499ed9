"""Evaluating and tuning a model under a plan, for the window and the command line alike."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import NO_ANSWER, percent
from knn_desktop.app.state.document import Plan, Query
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.evaluate.cross_validation import Estimate, Evaluation, evaluate
from knn_desktop.core.evaluate.scores import Roc, roc_curve
from knn_desktop.core.evaluate.tuning import Candidate, KCurve, k_curve, search_settings
from knn_desktop.core.holdout import Folds, LastRows, RandomShare
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.util.arrays import Ints
from knn_desktop.util.progress import Progress, no_progress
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


@dataclass(frozen=True, eq=False)
class Measurement:
    model: Model
    plan: Plan
    dataset: Dataset  # with the test file's rows at its end, where there is one
    evaluation: Evaluation

    def rows_in_cell(self, truth: int, predicted: int) -> Ints:
        """The rows behind a cell of the confusion matrix, whose last column is “no answer”."""
        found = self.evaluation
        label = UNANSWERED if predicted == len(found.classes) else predicted
        return found.rows[np.flatnonzero((found.truth == truth) & (found.predicted == label))]

    def query_for(self, row: int) -> Query:
        """A scored row as a query against the training part that scored it."""
        if self.plan.test is None:
            return Query(row=row, plan=self.plan)
        return Query(
            self.model.fields(self.dataset.record(row)),
            name=f"Row {row - self.model.table.rows + 1:,} of {self.plan.test.name}",
            truth=self.dataset.classes[self.dataset.labels[row]],
            plan=self.plan,
        )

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
        }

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
        """With two classes: how well `positive` is detected. By default, “yes” or the rarer."""
        found, classes = self.evaluation, self.evaluation.classes
        if len(classes) != 2:
            return None
        support, recall = found.scores.support, found.scores.recall
        if positive not in classes:
            positive = next((name for name in classes if name.lower() in _AFFIRMATIVE), None)
        label = int(support[1] <= support[0]) if positive is None else classes.index(positive)
        roc = roc_curve(found.truth == label, found.shares[:, label])
        return Screening(classes[label], float(recall[label]), float(recall[1 - label]), roc)


def measure_model(model: Model, plan: Plan, progress: Progress = no_progress) -> Measurement:
    classifier, holdout = model.evaluation_inputs(plan)
    found = evaluate(
        classifier, holdout, scale_on_all_rows=plan.scale_on_all_rows, progress=progress
    )
    return Measurement(model, plan, classifier.dataset, found)


def tune_k(
    model: Model,
    plan: Plan,
    balanced: bool = False,
    max_k: int | None = None,
    progress: Progress = no_progress,
) -> KCurve:
    return k_curve(
        *model.evaluation_inputs(plan),
        max_k=max_k,
        balanced=balanced,
        scale_on_all_rows=plan.scale_on_all_rows,
        progress=progress,
    )


def tune_all(
    model: Model,
    plan: Plan,
    balanced: bool = False,
    max_k: int | None = None,
    progress: Progress = no_progress,
) -> list[Candidate]:
    return search_settings(
        *model.evaluation_inputs(plan),
        max_k=max_k,
        balanced=balanced,
        scale_on_all_rows=plan.scale_on_all_rows,
        progress=progress,
    )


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
    return text + (", scaled on all rows" if plan.scale_on_all_rows else "")


def describe_estimate(estimate: Estimate) -> str:
    sampled = f", a sample of {estimate.tested:,} rows" if estimate.tested < estimate.total else ""
    return f"{estimate.folds} folds{sampled}"
