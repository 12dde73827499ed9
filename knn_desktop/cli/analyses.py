"""The commands that print a result."""

from collections.abc import Sequence
from dataclasses import replace

from knn_desktop.app.analysis.advice import giveaway
from knn_desktop.app.analysis.answer import answer
from knn_desktop.app.analysis.listings import listing_for
from knn_desktop.app.analysis.measuring import (
    OPTIMISTIC,
    describe_plan,
    measure_model,
    tune_all,
    tune_k,
)
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.reasons import UNFAMILIAR, context_of, explanation_text
from knn_desktop.app.analysis.summary import COLUMN_HEADER, class_counts, column_rows, summary_of
from knn_desktop.app.analysis.wording import describe_settings, percent, tally
from knn_desktop.app.project.records import settings_record
from knn_desktop.app.state.tabs import Tab
from knn_desktop.cli.loading import model_of, open_input, plan_of, with_query
from knn_desktop.cli.options import Input, Testing
from knn_desktop.cli.terminal import progress_bar, say, say_json, say_table, warn
from knn_desktop.core.settings import Settings, square_root_k
from knn_desktop.data.options import ReadOptions
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed

_CANDIDATES_SHOWN = 10


def inspect(source: Input, json: bool) -> None:
    document = open_input(source).document
    table = document.table
    try:
        advice = giveaway(Model.of(document))
        warnings = [advice.text] if advice else []
    except InputError as error:
        warnings = [str(error)]
    warn(*(f"Warning: {warning}" for warning in warnings))
    if json:
        columns = [
            {"name": c.name, "kind": c.kind, "role": c.role, "blanks": c.blanks, "reason": c.reason}
            for c in table.columns
        ]
        say_json(
            {
                "rows": table.rows,
                "has_header": table.has_header,
                "target": table.target.name if table.target else None,
                "classes": class_counts(table),
                "notes": [note.text for note in table.notes] + warnings,
                "columns": columns,
            }
        )
        return
    say(summary_of(table))
    say(_reading_text(table.reading))
    if table.target:
        say(f"Class column {table.target.name}: {tally(class_counts(table), most=30)}")
    say()
    say_table(COLUMN_HEADER, column_rows(table))


def classify(
    source: Input, testing: Testing, values: Sequence[str], row: int | None, json: bool
) -> None:
    document = open_input(source).document
    model = model_of(document)
    query = with_query(document, model, values, row).query
    if query is None:
        raise InputError("Give a query, with --set NAME=VALUE or --row N.")
    if testing != Testing():
        query = replace(query, plan=plan_of(source, testing, document))
    with progress_bar("Searching") as progress:
        found = answer(model, query, progress)
        context = context_of(found, progress)
    notes = found.notes + [UNFAMILIAR] * context.unfamiliar
    warn(*(f"Note: {note}" for note in notes))
    if not json:
        say(explanation_text(found))
        if context.rival:
            say(context.rival.summary)
        return
    if found.prediction is None:
        notes.insert(0, found.verdict)
    elif not found.given.all():
        notes.insert(0, found.basis)
    rival = context.rival
    say_json(
        {
            "prediction": found.prediction,
            "shares": found.shares,
            "tie": found.explanation.tie,
            "k": found.classifier.k,
            "true_class": found.truth,
            "features_used": found.features_used,
            "notes": notes,
            "neighbours": [
                {"class" if name == "label" else name: value for name, value in vars(one).items()}
                for one in found.neighbours
            ],
            "nearest_of_other_class": rival
            and {"row": rival.row + 1, "class": rival.label, "distance": rival.distance},
        }
    )


def evaluate(source: Input, testing: Testing, positive: str | None, json: bool) -> None:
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
        say(f"{_settings_text(model, model.fixed_settings)}; {describe_plan(plan)}")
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


def tune(
    source: Input, testing: Testing, max_k: int | None, everything: bool, balanced: bool, json: bool
) -> None:
    document = open_input(source).document
    model, plan = model_of(document), plan_of(source, testing, document)
    with progress_bar("Tuning") as progress:
        candidates = tune_all(model, plan, balanced, max_k, progress) if everything else []
        if candidates:
            model = Model.of(replace(document, settings=candidates[0].settings), model)
        curve = tune_k(model, plan, balanced, max_k, progress)
    best = candidates[0].settings if candidates else replace(document.settings, k=curve.best_k)
    notes = [*curve.notes, OPTIMISTIC]
    warn(*(f"Note: {note}" for note in notes))
    points = list(zip(curve.ks.tolist(), curve.held_out, curve.training, strict=True))
    if json:
        say_json(
            {
                "best": settings_record(best),
                "aim": "balanced_accuracy" if balanced else "accuracy",
                "curve": [{"k": k, "accuracy": held, "training": own} for k, held, own in points],
                "candidates": [
                    settings_record(c.settings) | {"score": c.score} for c in candidates
                ],
                "notes": notes,
            }
        )
        return
    aim = "balanced accuracy" if balanced else "accuracy"
    rule = square_root_k(len(model.classifier.training_rows))
    say(f"Best: {_settings_text(model, best)} (by {aim}, {describe_plan(plan)})")
    say(f"The square-root rule gives k = {rule}.")
    say()
    if candidates:
        shown = candidates[:_CANDIDATES_SHOWN]
        say_table(
            [aim, "settings"],
            ((percent(c.score), _settings_text(model, c.settings)) for c in shown),
        )
    else:
        rows = ((k, percent(held), percent(own)) for k, held, own in points)
        say_table(["k", "held out", "training"], rows)


def listing(tab: Tab, source: Input, json: bool) -> None:
    model = model_of(open_input(source).document)
    with progress_bar(tab.caption) as progress:
        found = listing_for(tab, model, progress)
    if json:
        say_json({"rows": [dict(zip(found.header, row, strict=True)) for row in found.rows]})
        return
    say(found.summary)
    if found.rows:
        columns, lines = range(len(found.header)), range(len(found.rows))
        say_table(found.header, ([found.text(line, at) for at in columns] for line in lines))


def _settings_text(model: Model, settings: Settings) -> str:
    described = describe_settings(settings, model.idle_settings)
    return "; ".join(f"{title} = {text}" for title, text in described.items())


def _reading_text(reading: ReadOptions) -> str:
    delimiter = {"\t": "tab", " ": "spaces"}.get(reading.delimiter or "", reading.delimiter)
    parts = {
        "sheet": reading.sheet,
        "encoding": reading.encoding,
        "delimiter": delimiter and f"“{delimiter}”",
        "decimal mark": f"“{reading.decimal}”",
        "header": "yes" if reading.header else "no",
        "lines skipped": reading.skip_rows,
        "blank": " ".join(reading.blanks or ()),
    }
    return "Read with " + "; ".join(f"{name}: {value}" for name, value in parts.items() if value)
