"""`knn evaluate`."""

from typing import Annotated

from typer import Option

from knn_desktop.cli.options import Input, Json, Testing
from knn_desktop.cli.terminal import progress_bar, say, say_json, say_table, warn
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed


def evaluate(
    source: Input,
    testing: Testing,
    positive: Annotated[str | None, Option(help="With two classes, the one screened for.")] = None,
    json: Json = False,
) -> None:
    """Measure the model on rows that it did not learn from."""
    from knn_desktop.app.analysis.measuring import describe_plan, measure_model
    from knn_desktop.app.analysis.wording import percent
    from knn_desktop.cli.inputs import model_of, open_input, plan_of
    from knn_desktop.cli.wording import settings_text

    opened = open_input(source)
    model, plan = model_of(opened.document), plan_of(source, testing, opened.document)
    if positive not in (None, *(classes := model.dataset.classes)):
        raise InputError(f"“{positive}” is not a class. The classes are {listed(classes)}.")
    with progress_bar("Evaluating") as progress:
        measured = measure_model(model, plan, progress)
    found, scores = measured.evaluation, measured.evaluation.scores
    screening = measured.screening(positive or opened.view.positive)
    warn(*(f"Note: {note}" for note in found.notes))
    header, counts = measured.confusion
    if not json:
        say(f"{settings_text(model, model.fixed_settings)}; {describe_plan(plan)}")
        say(f"Accuracy {percent(scores.accuracy)}: {measured.headline}")
        for title, text in (measured.figures | (screening.figures if screening else {})).items():
            say(f"{title}: {text}")
        say()
        rows = zip(found.classes, counts, strict=True)
        say_table(["true \\ predicted", *header], ([label, *row] for label, row in rows))
        say()
        say_table(["class", "rows", "precision", "recall", "F1"], measured.per_class)
        return
    content = {
        name: getattr(scores, name)
        for name in ("total", "correct", "answered", "accuracy", "interval", "balanced_accuracy")
    }
    content["confusion"] = {
        label: dict(zip(header, row, strict=True))
        for label, row in zip(found.classes, counts, strict=True)
    }
    content["classes"] = {
        label: {name: getattr(scores, name)[i] for name in ("support", "precision", "recall", "f1")}
        for i, label in enumerate(found.classes)
    }
    content |= {
        "kappa": scores.kappa,
        "majority_accuracy": found.majority_accuracy,
        "linear_accuracy": found.linear_accuracy,
        "k": model.classifier.k,
        "notes": found.notes,
    }
    if screening:
        content |= {
            "positive": screening.positive,
            "sensitivity": screening.sensitivity,
            "specificity": screening.specificity,
            "auc": screening.roc.area,
        }
    say_json(content)
