"""`knn tune`."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from knn_desktop.cli.options import Input, Json, Testing
from knn_desktop.cli.terminal import progress_bar, say, say_json, say_table, warn

_CANDIDATES_SHOWN = 10


def tune(
    source: Input,
    testing: Testing,
    max_k: Annotated[int | None, Option(min=1, help="The largest k to try.")] = None,
    everything: Annotated[bool, Option("--all", help="Also try distance, scaling, votes.")] = False,
    balanced: Annotated[bool, Option("--balanced", help="Aim at balanced accuracy.")] = False,
    json: Json = False,
) -> None:
    """Find the best k."""
    from knn_desktop.app.analysis.measuring import OPTIMISTIC, describe_plan, tune_all, tune_k
    from knn_desktop.app.analysis.model import Model
    from knn_desktop.app.analysis.wording import percent
    from knn_desktop.app.project.records import settings_record
    from knn_desktop.cli.inputs import model_of, open_input, plan_of
    from knn_desktop.cli.wording import settings_text
    from knn_desktop.core.settings import square_root_k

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
    say(f"Best: {settings_text(model, best)} (by {aim}, {describe_plan(plan)})")
    say(f"The square-root rule gives k = {rule}.")
    say()
    if candidates:
        shown = candidates[:_CANDIDATES_SHOWN]
        say_table(
            [aim, "settings"],
            ((percent(c.score), settings_text(model, c.settings)) for c in shown),
        )
    else:
        rows = ((k, percent(held), percent(own)) for k, held, own in points)
        say_table(["k", "held out", "training"], rows)
