"""`knn evaluate`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from knn_desktop.cli.options import Json, TestedInput
from knn_desktop.cli.terminal import progress_bar, say, say_json, say_table

if TYPE_CHECKING:
    from knn_desktop.app.analysis.scores.measuring import ClassMeasurement, NumberMeasurement


def evaluate(
    source: TestedInput,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Split the scores by this column.")
    ] = None,
    json: Json = False,
) -> None:
    """Measure the model on rows that it did not learn from."""
    from knn_desktop.app.analysis.scores.groups import group_scores
    from knn_desktop.app.analysis.scores.measuring import (
        ClassMeasurement,
        measure_model,
    )
    from knn_desktop.cli.inputs import model_of, open_input
    from knn_desktop.cli.wording import held_out_record, report_warnings, say_listing, settings_text

    opened = open_input(source)
    model = model_of(opened.document)
    plan = opened.document.plan
    if by is not None and plan.test is None:
        model.table.column(by)  # A misspelt name is refused before the long work.
    with progress_bar("Evaluating"):
        measured = measure_model(model, plan)
    groups = None if by is None else group_scores(measured, by, opened.view.positive)
    content: dict[str, Any] = {"k": model.predictor.k} | report_warnings(
        measured.warnings, measured.evaluation.notes
    )
    if json:
        content |= held_out_record(measured.evaluation.relation)
        content["tested_on"] = measured.test
        scores = (
            _class_scores(measured, opened.view.positive)
            if isinstance(measured, ClassMeasurement)
            else _number_scores(measured)
        )
        say_json(scores | content | ({"groups": groups.records()} if groups else {}))
        return
    say(f"{settings_text(model, model.fixed_settings)}; tested on {measured.test}")
    if isinstance(measured, ClassMeasurement):
        _say_classes(measured, opened.view.positive)
    else:
        say(f"{measured.title}: {measured.headline}")
        _say_figures(measured.figures)
    if groups:
        say()
        say_listing(groups)


def _say_figures(figures: Mapping[str, str]) -> None:
    for title, text in figures.items():
        say(f"{title}: {text}")


def _say_classes(measured: "ClassMeasurement", positive: str | None) -> None:
    found = measured.evaluation
    screening = measured.screening(positive)
    header, counts = measured.confusion
    say(f"Accuracy {found.scores.accuracy:.1%}: {measured.headline}")
    _say_figures(measured.figures | (screening.figures if screening else {}))
    say()
    rows = zip(found.classes, counts, strict=True)
    say_table(["true \\ predicted", *header], ([label, *row] for label, row in rows))
    say()
    say_table(["class", "rows", "precision", "recall", "F1"], measured.per_class)


def _class_scores(measured: "ClassMeasurement", positive: str | None) -> dict[str, Any]:
    found = measured.evaluation
    scores = found.scores
    header, counts = measured.confusion
    overall = "total", "correct", "answered", "accuracy", "interval", "balanced_accuracy", "kappa"
    content = {name: getattr(scores, name) for name in overall}
    content["confusion"] = {
        label: dict(zip(header, row, strict=True))
        for label, row in zip(found.classes, counts, strict=True)
    }
    content["classes"] = {
        label: {name: getattr(scores, name)[i] for name in ("support", "precision", "recall", "f1")}
        for i, label in enumerate(found.classes)
    }
    content |= {
        "majority_accuracy": found.majority_accuracy,
        "linear_accuracy": found.linear_accuracy,
    }
    if screening := measured.screening(positive):
        content |= {
            "positive": screening.positive,
            "sensitivity": screening.sensitivity,
            "specificity": screening.specificity,
            "auc": screening.roc.area,
        }
    if found.answers.plausible is not None:
        content |= {
            name: getattr(found, name) for name in ("brier", "calibration_error", "coverage")
        }
        content["plausible_classes"] = found.answers.plausible.sum(axis=1).mean()
    if found.rule:
        content |= {
            "threshold": found.threshold,
            "flagged": (found.predicted == found.rule.positive).sum(),
        }
    return content


def _number_scores(measured: "NumberMeasurement") -> dict[str, Any]:
    found = measured.evaluation
    return vars(found.scores) | {"mean_mae": found.mean_mae, "linear_r2": found.linear_r2}
