"""`knn classify`."""

from dataclasses import replace

from knn_desktop.cli.options import Input, Json, Row, Testing, Values
from knn_desktop.cli.terminal import progress_bar, say, say_json, warn
from knn_desktop.util.errors import InputError


def classify(
    source: Input, testing: Testing, values: Values = None, row: Row = None, json: Json = False
) -> None:
    """Answer one query, and explain the answer."""
    from knn_desktop.app.analysis.answer import answer
    from knn_desktop.app.analysis.reasons import UNFAMILIAR, context_of, explanation_text
    from knn_desktop.cli.inputs import model_of, open_input, plan_of, with_query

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
