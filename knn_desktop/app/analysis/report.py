"""The self-contained HTML report. Its pictures are handed in, since drawing them takes Qt."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from knn_desktop.app.analysis import wording
from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.app.analysis.case.report import Case, case_of
from knn_desktop.app.analysis.drift.columns import Drift, drift_of
from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.analysis.model import Model, with_chances_on
from knn_desktop.app.analysis.pages import write_page
from knn_desktop.app.analysis.scores.advice import advise
from knn_desktop.app.analysis.scores.comparing import comparison_listing, importance_listing
from knn_desktop.app.analysis.scores.deciding import Decision
from knn_desktop.app.analysis.scores.groups import group_scores
from knn_desktop.app.analysis.scores.headline import describe_learned
from knn_desktop.app.analysis.scores.measuring import (
    ClassMeasurement,
    Measurement,
    Screening,
    measure_model,
    positive_class,
    window_aim,
)
from knn_desktop.app.analysis.scores.predicting import classify_table, ranked_list
from knn_desktop.app.analysis.scores.searching import curve_winner, score_or_reason, tune_k
from knn_desktop.app.analysis.scores.warnings import Advice
from knn_desktop.app.analysis.summary import class_counts, column_rows, step_rows, summary_of
from knn_desktop.app.analysis.wording import short_percent
from knn_desktop.app.state.document import Document, Plan
from knn_desktop.app.state.view import View
from knn_desktop.core.evaluate.tuning import KCurve
from knn_desktop.data.second_file.matching import match_columns
from knn_desktop.util.errors import InputError


@dataclass(frozen=True, eq=False)
class Findings:
    document: Document
    model: Model
    advice: tuple[Advice, ...]
    cases: list[Case]
    measured: Measurement | None = None
    screening: Screening | None = None
    curve: KCurve | None = None
    listings: Mapping[str, Listing] = field(default_factory=dict)  # by heading
    decision: str = ""  # what the rule flags
    best: str = ""  # the best k, with its true score
    problem: str = ""  # why the model could not be measured
    drift: Drift | None = None
    second_notes: tuple[str, ...] = ()  # on the second file, and on its top rows


def gather(document: Document, model: Model, view: View) -> Findings:
    findings = _on_the_table(document, model, view)
    if (second := document.second) is None:
        return findings
    try:
        if view.top and model.dataset.classes and not view.ranks_own:
            batch = classify_table(with_chances_on(document, model), second.table, second.mapping)
            ranked = ranked_list(batch, positive_class(model, view.positive), view.top)
            return replace(findings, drift=batch.drift, second_notes=ranked.notes)
        drift = drift_of(model, match_columns(model.table, second.table, second.mapping))
    except InputError as error:
        return replace(findings, second_notes=(str(error),))
    return replace(findings, drift=drift, second_notes=(drift.summary or "No shift was found.",))


def _on_the_table(document: Document, model: Model, view: View) -> Findings:
    plan = document.plan
    cases = [case_of(answer(model, query)) for query in document.queries]
    advice = advise(model)
    try:
        measured = measure_model(model, plan)
        aim = window_aim(model, view.aim)
        curve = tune_k(model, plan, aim, None)
        listings = {}
        if view.by:
            listings[f"Scores by {view.by}"] = group_scores(measured, view.by, view.positive)
        if len(model.positions) > 2:
            listings["Which features matter"] = importance_listing(model)
        if document.pinned:
            listings["Pinned models"] = comparison_listing(document, model, aim)
        screening = None
        sentence = ""
        if isinstance(measured, ClassMeasurement):
            screening = measured.screening(view.positive)
            decision = Decision.of(measured, positive_class(model, view.positive))
            if (cut_off := decision.cut_off(model.classifier.rule())) is not None:
                flags = decision.sentence(decision.cut_offs.point_at(cut_off))
                sentence = f"The cut-off is {short_percent(cut_off)}. {flags}"
    except InputError as error:
        return Findings(document, model, advice, cases, problem=str(error))
    advice = measured.warnings + advice
    best = _best_k(model, plan, curve)
    return Findings(
        document, model, advice, cases, measured, screening, curve, listings, sentence, best
    )


def _best_k(model: Model, plan: Plan, curve: KCurve) -> str:
    found, reason = score_or_reason(model, plan, curve_winner(model, plan, curve))
    if found is None:
        return f"Best: k = {curve.best_k}. {reason}"
    return f"Best: k = {curve.best_k}, {found.text}. Tested on {found.measured.test}."


def write_report(path: Path, findings: Findings, pictures: Mapping[str, bytes]) -> None:
    table = findings.document.table
    model = findings.model
    write_page(
        path,
        "report.html",
        **vars(findings),
        table=table,
        summary=summary_of(table),
        classes=class_counts(table),
        columns=column_rows(table),
        steps=step_rows(findings.document),
        settings=wording.describe_settings(model.fixed_settings, model.idle_settings),
        learned=describe_learned(model) if model.predictor.settings.auto else "",
        pictures={name: base64.b64encode(png).decode() for name, png in pictures.items()},
    )
