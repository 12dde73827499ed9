"""`knn tune`, `knn features` and `knn compare`."""

import math
from dataclasses import replace
from typing import Annotated

from typer import Option

from knn_desktop.cli.options import AimOption, Input, Json, TestedInput
from knn_desktop.cli.terminal import progress_bar, say, say_json, say_table
from knn_desktop.core.settings import Aim

_CANDIDATES_SHOWN = 10


def tune(
    source: TestedInput,
    max_k: Annotated[int | None, Option(min=1, help="The largest k to try.")] = None,
    everything: Annotated[bool, Option("--all", help="Also try distance, scaling, votes.")] = False,
    aim: AimOption = None,
    json: Json = False,
) -> None:
    """Find the best k, and test it on rows that had no say in the choice."""
    from knn_desktop.app.analysis.scores.searching import (
        curve_winner,
        score_or_reason,
        tune_all,
        tune_k,
    )
    from knn_desktop.app.analysis.scores.warnings import data_warnings
    from knn_desktop.app.analysis.wording import AIMS, score_text
    from knn_desktop.app.options.aims import aim_name
    from knn_desktop.app.project.records import settings_record
    from knn_desktop.app.state.document import Winner
    from knn_desktop.cli.inputs import model_of, open_input
    from knn_desktop.cli.wording import held_out_record, report_warnings, settings_text
    from knn_desktop.core.evaluate.aims import aim_for
    from knn_desktop.core.evaluate.tuning import Chooser

    document = open_input(source).document
    model = model_of(document)
    plan = document.plan
    is_aim_given = aim is not None
    aim = aim_for(model.dataset, aim)
    with progress_bar("Tuning"):
        candidates = tune_all(model, plan, aim, max_k) if everything else []
        if candidates:
            model = model.with_settings(candidates[0].settings)
        curve = tune_k(model, plan, aim, max_k)
    if candidates:
        winner = Winner(candidates[0].settings, Chooser(aim, everything=True, max_k=max_k))
        best = winner.settings
    else:
        winner = curve_winner(model, plan, curve, max_k)
        best = replace(document.settings, k=curve.best_k)
    with progress_bar("Testing the winner"):
        found, reason = score_or_reason(model, plan, winner)
    warnings = found.measured.warnings if found else data_warnings(model, plan)
    remarks = report_warnings(warnings, [*curve.notes, *filter(None, [reason])])
    scored = [(one, found.score_of(one) if found else math.nan) for one in candidates]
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
                "score": found and found.score,
                "curve": records,
                "candidates": [
                    settings_record(one.settings) | {"score": score, "search_score": one.score}
                    for one, score in scored
                ],
                **held_out_record(model.relation_for(plan)),
                **remarks,
            }
        )
        return
    title = AIMS[aim].lower() if aim in (Aim.ACCURACY, Aim.BALANCED) else AIMS[aim]
    say(f"Best: {settings_text(model, best)} (by {title})")
    if found:
        say(f"It scores {score_text(aim, found.score)}, tested on {found.measured.test}.")
    say(f"The square-root rule gives k = {model.root_k}.")
    say()
    if candidates:
        lines = (
            (score_text(aim, score), score_text(aim, one.score), settings_text(model, one.settings))
            for one, score in scored[:_CANDIDATES_SHOWN]
        )
        say_table([title, "in the search", "settings"], lines)
    else:
        rows = ((k, score_text(aim, held), score_text(aim, own)) for k, held, own in points)
        say_table(["k", "in the search", "training"], rows)


def features(source: Input, json: Json = False) -> None:
    """Measure how much each feature matters."""
    from knn_desktop.app.analysis.scores.comparing import importance_listing
    from knn_desktop.app.analysis.scores.warnings import data_warnings
    from knn_desktop.cli.inputs import model_of, open_input
    from knn_desktop.cli.wording import held_out_record, report_warnings, say_listing

    document = open_input(source).document
    model = model_of(document)
    with progress_bar("Measuring"):
        found = importance_listing(model)
    remarks = report_warnings(data_warnings(model, document.plan), ())
    if json:
        held_out = held_out_record(model.predictor.data.relation())
        say_json({"features": found.records(), "summary": found.summary, **held_out, **remarks})
    else:
        say_listing(found)


def compare(source: TestedInput, aim: AimOption = None, json: Json = False) -> None:
    """Score a project's pinned models beside its own; with none, the textbook and learned ones."""
    from knn_desktop.app.analysis.scores.comparing import comparison_listing, with_plain_rivals
    from knn_desktop.app.analysis.scores.warnings import data_warnings
    from knn_desktop.app.options.aims import aim_name, records_with_aim
    from knn_desktop.cli.inputs import model_of, open_input
    from knn_desktop.cli.wording import held_out_record, report_warnings, say_listing
    from knn_desktop.core.evaluate.aims import aim_for

    document = open_input(source).document
    model = model_of(document)
    aim = aim_for(model.dataset, aim)
    with progress_bar("Comparing"):
        found = comparison_listing(with_plain_rivals(document), model, aim)
    remarks = report_warnings(data_warnings(model, document.plan), ())
    if json:
        held_out = held_out_record(model.relation_for(document.plan))
        models = records_with_aim(found, aim)
        say_json({"aim": aim_name(aim), "models": models, **held_out, **remarks})
    else:
        say_listing(found)
