"""`knn tune`, `knn features` and `knn compare`."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from knn_desktop.cli.options import AimOption, GroupedInput, Json, TestedInput
from knn_desktop.cli.terminal import progress_bar, say, say_json, say_table
from knn_desktop.core.settings import Aim, square_root_k

_CANDIDATES_SHOWN = 10


def tune(
    source: TestedInput,
    max_k: Annotated[int | None, Option(min=1, help="The largest k to try.")] = None,
    everything: Annotated[bool, Option("--all", help="Also try distance, scaling, votes.")] = False,
    aim: AimOption = None,
    json: Json = False,
) -> None:
    """Find the best k."""
    from knn_desktop.app.analysis.model import Model
    from knn_desktop.app.analysis.scores.measuring import (
        OPTIMISTIC,
        describe_plan,
        tune_all,
        tune_k,
        warnings_for_tuning,
    )
    from knn_desktop.app.analysis.wording import AIMS, score_text
    from knn_desktop.app.options.aims import aim_name
    from knn_desktop.app.project.records import settings_record
    from knn_desktop.cli.inputs import model_of, open_input
    from knn_desktop.cli.wording import report_warnings, settings_text
    from knn_desktop.core.evaluate.aims import aim_for

    document = open_input(source).document
    model = model_of(document)
    plan = document.plan
    is_aim_given = aim is not None
    aim = aim_for(model.dataset, aim)
    with progress_bar("Tuning"):
        candidates = tune_all(model, plan, aim, max_k) if everything else []
        if candidates:
            model = Model.of(replace(document, settings=candidates[0].settings), model)
        curve = tune_k(model, plan, aim, max_k)
        best = candidates[0].settings if candidates else replace(document.settings, k=curve.best_k)
        warnings = warnings_for_tuning(Model.of(replace(document, settings=best), model), plan)
    remarks = report_warnings(warnings, [*curve.notes, OPTIMISTIC])
    points = list(zip(curve.ks.tolist(), curve.held_out, curve.training, strict=True))
    if json:
        name = "accuracy" if aim in (Aim.ACCURACY, Aim.BALANCED) else str(aim)
        records = [{"k": k, name: held, "score": held, "training": own} for k, held, own in points]
        if aim is Aim.AUC and not is_aim_given:
            # Without --aim the curve always has accuracies, whichever score picks the best k.
            with progress_bar("Tuning"):
                plain = tune_k(model, plan, Aim.ACCURACY, max_k)
            for record, held, own in zip(records, plain.held_out, plain.training, strict=True):
                record.update(accuracy=held, training=own)
        say_json(
            {
                "best": settings_record(best),
                "aim": aim_name(aim),
                "curve": records,
                "candidates": [
                    settings_record(c.settings) | {"score": c.score} for c in candidates
                ],
                **remarks,
            }
        )
        return
    title = AIMS[aim].lower() if aim in (Aim.ACCURACY, Aim.BALANCED) else AIMS[aim]
    say(f"Best: {settings_text(model, best)} (by {title}, {describe_plan(plan)})")
    say(f"The square-root rule gives k = {square_root_k(len(model.predictor.training_rows))}.")
    say()
    if candidates:
        shown = candidates[:_CANDIDATES_SHOWN]
        say_table(
            [title, "settings"],
            ((score_text(aim, c.score), settings_text(model, c.settings)) for c in shown),
        )
    else:
        rows = ((k, score_text(aim, held), score_text(aim, own)) for k, held, own in points)
        say_table(["k", "held out", "training"], rows)


def features(source: GroupedInput, json: Json = False) -> None:
    """Measure how much each feature matters."""
    from knn_desktop.app.analysis.scores.comparing import importance_listing
    from knn_desktop.app.analysis.scores.warnings import data_warnings
    from knn_desktop.cli.inputs import model_of, open_input
    from knn_desktop.cli.wording import report_warnings, say_listing

    document = open_input(source).document
    model = model_of(document)
    with progress_bar("Measuring"):
        found = importance_listing(model, document.plan)
    remarks = report_warnings(data_warnings(model, document.plan), ())
    if json:
        say_json({"features": found.records(), "summary": found.summary, **remarks})
    else:
        say_listing(found)


def compare(source: TestedInput, aim: AimOption = None, json: Json = False) -> None:
    """Score a project's pinned models beside its own; with none, the textbook and learned ones."""
    from knn_desktop.app.analysis.scores.comparing import comparison_listing, with_plain_rivals
    from knn_desktop.app.analysis.scores.warnings import data_warnings
    from knn_desktop.app.options.aims import aim_name, records_with_aim
    from knn_desktop.cli.inputs import model_of, open_input
    from knn_desktop.cli.wording import report_warnings, say_listing
    from knn_desktop.core.evaluate.aims import aim_for

    document = open_input(source).document
    model = model_of(document)
    aim = aim_for(model.dataset, aim)
    with progress_bar("Comparing"):
        found = comparison_listing(with_plain_rivals(document), model, aim)
    remarks = report_warnings(data_warnings(model, document.plan), ())
    if json:
        say_json({"aim": aim_name(aim), "models": records_with_aim(found, aim), **remarks})
    else:
        say_listing(found)
