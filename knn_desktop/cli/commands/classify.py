"""`knn classify` and `knn similar`."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from knn_desktop.app.options.declarations import EvaluationOptions
from knn_desktop.cli.options import Input, Json, Name, Overwrite, Row, TestedInput, Values
from knn_desktop.cli.terminal import progress_bar, say, say_json, warn
from knn_desktop.util.errors import InputError
from knn_desktop.util.options import names_in

if TYPE_CHECKING:
    from knn_desktop.app.analysis.case.context import Context
    from knn_desktop.app.state.document import Plan

Case = Annotated[
    list[str] | None, Argument(metavar="[NAME=VALUE]...", help="A query's values, as with --set.")
]
Fill = Annotated[
    bool, Option("--fill", help="Give blanks the values typical of the query's own neighbours.")
]
AsEvaluated = Annotated[
    bool, Option("--as-evaluated", help="Answer the row as evaluate does, and not as rank does.")
]
_ONLY_FOR_SCORES = {"all_rows", "tuned_k", "tuned_all"}  # They bear on the score in a report.


@dataclass(frozen=True)
class Explaining:
    """These options ask for more about one answer."""

    why: Annotated[bool, Option("--why", help="Give each feature's contribution.")] = False
    what_if: Annotated[
        bool, Option("--what-if", help="Find the smallest changes that get another answer.")
    ] = False
    toward: Annotated[
        str | None, Option(metavar="ANSWER", help="The class or number that changes should reach.")
    ] = None
    lock: Annotated[
        list[str] | None, Option(metavar="A,B", help="Features that must not change.")
    ] = None
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Write the case as one page, in HTML or PDF.")
    ] = None


def classify(
    source: TestedInput,
    explaining: Explaining,
    pairs: Case = None,
    values: Values = None,
    row: Row = None,
    paste: Annotated[
        str | None,
        Option(metavar="TEXT", help="A row as a spreadsheet copies it; - reads standard input."),
    ] = None,
    name: Name = None,
    fill: Fill = False,
    as_evaluated: AsEvaluated = False,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Answer one query, and explain the answer."""
    from knn_desktop.app.analysis.case.answering import answer
    from knn_desktop.app.analysis.case.context import context_of, explanation_text
    from knn_desktop.app.analysis.case.filling import assumed_note, filled
    from knn_desktop.app.analysis.case.pasting import pasted_queries
    from knn_desktop.app.analysis.case.typed_fields import aimed
    from knn_desktop.app.analysis.scores.warnings import leak
    from knn_desktop.cli.inputs import (
        model_of,
        open_input,
        protect_inputs,
        require_cut_off,
        with_query,
    )

    values = [*(pairs or ()), *(values or ())]
    document = open_input(source).document
    require_cut_off(source, document)
    writing = protect_inputs(explaining.report, overwrite, source.path, *document.sources)
    if paste is not None and (values or row):
        raise InputError("Give the query either with --paste, or with --set and --row.")
    model = model_of(document)
    if advice := leak(model):
        warn(f"Warning: {advice.for_terminal}")
    query = with_query(document, model, values, row).query
    if paste is not None:
        (query,) = pasted_queries(model, sys.stdin.read() if paste == "-" else paste, most=1)
    if query is None:
        raise InputError("Give a query, with --set NAME=VALUE or --row N.")
    if as_evaluated or source.given_among(EvaluationOptions) - _ONLY_FOR_SCORES:
        query = replace(query, plan=document.plan, is_from_evaluation=as_evaluated)
    locked = names_in(explaining.lock or (), model.positions)
    query = aimed(model, query, explaining.toward, locked).titled(name)
    with progress_bar("Searching"):
        query = filled(model, query) if fill else query
        found = answer(model, query)
        context = context_of(found)
    notes = list(found.notes)
    if context.guess and context.guess not in notes:
        notes.append(context.guess)
    if query.assumed:
        notes.append(assumed_note(model, query))
    with writing:
        content, lines = _explained(context, explaining, document.plan)
    warn(*(f"Note: {note}" for note in notes))
    if json:
        say_json(_record(context, notes) | content)
        return
    say(explanation_text(context.answer))
    if context.rival:
        say(context.rival.summary)
    for line in lines:
        say(line)


def _explained(
    context: "Context", asked: Explaining, plan: "Plan"
) -> tuple[dict[str, Any], list[str]]:
    """Return what the options add to the JSON, and what they add to the text."""
    from knn_desktop.app.analysis.case.report import write_case
    from knn_desktop.app.analysis.case.what_if import ABOUT_THE_MODEL, none_found, suggestions_for
    from knn_desktop.app.analysis.case.why import why_of

    found = context.answer
    content: dict[str, Any] = {}
    lines: list[str] = []
    with progress_bar("Explaining"):
        if asked.why:
            why = why_of(found)
            content["why"] = why.record()
            lines += [
                "",
                why.sentence,
                f"{why.span}:",
                *(f"  {reason.text(found.model)}" for reason in why.features),
            ]
        if asked.what_if or asked.toward is not None or asked.lock:
            if found.model.estimates and found.query.toward is None:
                raise InputError("Say which value the estimate should reach, with --toward.")
            suggestions = suggestions_for(found)
            key = "estimate" if found.model.estimates else "prediction"
            content["what_if"] = [
                {"changes": one.changes, "prediction": one.prediction, key: one.prediction}
                for one in suggestions
            ]
            lines += ["", *(f"{one.text} gives {one.outcome}." for one in suggestions)]
            lines.append(ABOUT_THE_MODEL if suggestions else none_found(found))
            content["what_if_note"] = lines[-1]
        if asked.report:
            write_case(asked.report, found, plan)
            warn(f"Wrote {asked.report}")
    return content, lines


def _record(context: "Context", notes: list[str]) -> dict[str, Any]:
    from knn_desktop.app.analysis.case.around import around_of
    from knn_desktop.app.analysis.case.filling import assumed_values
    from knn_desktop.cli.wording import neighbour_records

    found = context.answer
    rival = context.rival
    if not found.voters:
        notes = [found.verdict, *notes]
    elif not found.given.all():
        notes = [found.basis, *notes]
    content: dict[str, Any] = {
        "estimate": found.estimate,
        "range": found.range,
        "true_value": found.truth,
    }
    if not found.model.estimates:
        content = {
            "prediction": found.prediction,
            "shares": found.shares,
            "tie": bool(found.vote and found.vote.tie),
            "true_class": found.truth,
            "nearest_of_other_class": rival
            and {"row": rival.row + 1, "class": rival.label, "distance": rival.distance},
        }
        if found.predictor.settings.wants_chances:
            content |= {"chances": found.chances, "plausible": found.plausible}
        if found.vote and found.vote.rule:
            content |= {"flagged": found.flagged, "threshold": found.vote.rule.cut_off}
            notes = [found.rule_text, *notes]
    around = around_of(found)
    return content | {
        "k": found.predictor.k,
        "features_used": found.features_used,
        "assumed": assumed_values(found.model, found.query),
        "notes": notes,
        "neighbours": neighbour_records(found.neighbours, found.model.estimates),
        "around": around and around.record(),
    }


def similar(
    source: Input, pairs: Case = None, values: Values = None, row: Row = None, json: Json = False
) -> None:
    """List the rows most like a row or a query. It needs no target."""
    from knn_desktop.app.analysis.case.answering import answer, labelled_neighbours
    from knn_desktop.app.analysis.case.context import explanation_text
    from knn_desktop.app.analysis.model import without_prediction
    from knn_desktop.cli.inputs import model_of, open_input, with_query
    from knn_desktop.cli.wording import neighbour_records

    values = [*(pairs or ()), *(values or ())]
    document = open_input(source).document
    model = model_of(without_prediction(document), needs_target=False)
    if (query := with_query(document, model, values, row).query) is None:
        raise InputError("Give a query, with --set NAME=VALUE or --row N.")
    found = answer(model, query)
    notes = found.notes if found.voters else [found.verdict, *found.notes]
    warn(*(f"Note: {note}" for note in notes))
    if not json:
        say(explanation_text(found))
        return
    neighbours = neighbour_records(labelled_neighbours(found, document.table), estimates=False)
    if document.table.target is None:
        neighbours = [one | {"class": None} for one in neighbours]
    say_json({"neighbours": neighbours, "features_used": found.features_used, "notes": notes})
