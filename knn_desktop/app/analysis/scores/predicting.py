"""Answering every row of a second file, the rows whose target is blank, or all rows held out."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from knn_desktop.app.analysis.case.words import lack_words
from knn_desktop.app.analysis.drift.columns import drift_of
from knn_desktop.app.analysis.model import Model, list_plan
from knn_desktop.app.analysis.outside import lie_outside
from knn_desktop.app.analysis.scores.batch import Batch
from knn_desktop.app.analysis.scores.shortlist import shortlist_text
from knn_desktop.app.analysis.scores.tested import describe_test
from knn_desktop.app.analysis.scores.warnings import seen_in_training
from knn_desktop.app.analysis.wording import percent, short_percent, tally
from knn_desktop.app.state.document import Plan
from knn_desktop.core.evaluate.cross_validation import cross_validate
from knn_desktop.core.explain.advice import unfamiliar
from knn_desktop.core.learn.copies import rows_seen
from knn_desktop.core.learn.decisions import FLAGS_EVERY_ROW
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.predict.results import Estimates, Predictions, gathered
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.data.second_file.matching import match_columns
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted


def classify_table(
    model: Model, table: Table, mapping: Mapping[str, str | None] | None = None
) -> Batch:
    """Answer a second file. Those of its rows that are training rows do not vote on themselves.

    It raises MissingFeatures where `table` lacks a feature that `mapping` says nothing of.
    """
    model.require_target()
    match = match_columns(model.table, table, mapping or {})
    seen = rows_seen(model.dataset, match.values)
    rows = np.arange(table.rows)
    queries = Queries.from_table(model.dataset, match.values)
    parts = [(rows, queries)]
    if seen is not None:
        own = np.flatnonzero(seen >= 0)
        others = np.flatnonzero(seen < 0)
        parts = [
            (own, replace(queries.take(own), excluded=seen[own])),
            (others, queries.take(others)),
        ]
    answers = gathered([(at, _answer(model, some)) for at, some in parts if len(at)])
    far = _guesses(model, match.values, answers)
    warnings = () if seen is None else (seen_in_training(table, seen),)
    drift = drift_of(model, match)
    batch = Batch(
        model, match.table, rows, answers, far, match, seen, drift=drift, warnings=warnings
    )
    notes = (*(note.text for note in table.notes if note.warning or note.fix), *match.notes)
    return replace(batch, notes=_summary(batch) + notes)


def _guesses(model: Model, values: Floats, answers: Predictions | Estimates) -> Bools:
    """Tell which answers are for `values` (Q, F) far from the training rows, or beyond them."""
    far = unfamiliar(model.predictor, values, answers.reach)
    far |= lack_words(model.predictor, values, answers.nearest_rows)
    return far | (lie_outside(model.predictor, values, far=True) & answers.answered)


def classify_blank_rows(model: Model) -> Batch:
    model.require_target()
    if not len(rows := blank_rows(model)):
        which = f"of {model.table.name}" if model.table.kept is None else "that passes the filter"
        raise InputError(
            f"Every row {which} has a {'value' if model.estimates else 'class'} already."
        )
    values = model.dataset.records(rows)
    answers = _answer(model, Queries.from_table(model.dataset, values))
    far = _guesses(model, values, answers)
    batch = Batch(model, model.table, rows, answers, far)
    return replace(batch, notes=_summary(batch))


def blank_rows(model: Model) -> Ints:
    """Return the rows that pass the filters and have no target."""
    target = model.table.target
    rows = model.table.kept_rows()
    return rows[np.isnan(target.values[rows])] if target and target.blanks else rows[:0]


def held_out_rows(model: Model, plan: Plan) -> Batch:
    """Answer every row that passes the filters, by folds that it is not in.

    Excluded rows and rows with no target are among them. All meet the model's own cut-off.
    """
    plan = list_plan(plan)
    predictor, procedure = model.list_test_for(plan)
    if isinstance(predictor, Classifier):
        predictor = predictor.without_rule(chances=True)
    assert isinstance(predictor, Classifier | Regressor)
    found = cross_validate(predictor, procedure)
    parts: list[tuple[Ints, Predictions | Estimates]] = [(found.rows, found.answers)]
    by_model = np.intersect1d(model.table.kept_rows(), np.array([*model.by_model], np.intp))
    if len(blank := np.union1d(blank_rows(model), by_model)):
        parts.append((blank, predictor.answer(Queries.from_rows(model.dataset, blank))))
    answers = gathered(parts)
    rows = np.sort(np.concatenate([found.rows, blank]))
    if isinstance(answers, Predictions) and (rule := model.classifier.rule()):
        labels = rule.labels(answers.probabilities, answers.labels)
        answers = replace(answers, labels=labels, rule=rule)
    note = (
        f"These are the rows of {model.table.name} itself, each answered by a model that never "
        f"saw it ({describe_test(model, plan, found)})."
    )
    far = np.zeros(len(rows), np.bool_)
    return Batch(model, model.table, rows, answers, far, plan=plan, notes=(note,))


def ranked_list(
    batch: Batch, positive: str, top: int | None = None, only_flagged: bool = False
) -> Batch:
    """List the likeliest first. A shortlist's first note says how many hits to expect."""
    ranked = batch.ranked(positive)
    places = np.flatnonzero(ranked.flagged) if only_flagged else np.arange(len(ranked))
    is_shortlist = only_flagged or top is not None
    chosen = replace(ranked, is_shortlist=is_shortlist, top=top).take(places[:top])
    notes = [shortlist_text(chosen, len(ranked))] if is_shortlist else []
    if top is None or ranked.votes.rule:
        notes.append(_flagging(ranked))
    if top and (ties := int(np.sum(ranked.chances[places[top:]] == chosen.chances[-1:]))):
        notes.append(f"A tie at the end leaves out {counted(ties, 'row')}.")
    said = [_cut_off_text(batch)]
    if is_shortlist and batch.answers.answered.all():
        said.append(_tally(batch))
    return replace(chosen, notes=(*notes, *(note for note in batch.notes if note not in said)))


def _flagging(batch: Batch) -> str:
    """Say what the rule, or else the plain answer, flags among all of a ranked batch."""
    flagged = batch.flagged
    name = batch.positive
    if batch.votes.rule and batch.plan and flagged.all():
        return FLAGS_EVERY_ROW
    text = f"Flags {int(flagged.sum()):,} of {counted(len(batch), 'row')}"
    if rule := batch.votes.rule:
        text += f" at a cut-off of {short_percent(rule.cut_off)}"
    dataset = batch.model.dataset
    if batch.match:
        truth = np.array([batch.truth(index) == name for index in range(len(batch))])
    else:
        truth = dataset.truth.values[batch.rows] == dataset.classes.index(name or "")
    if truth.any():
        text += f", and catches {percent(float(flagged[truth].mean()), 0)} of {name}"
    return f"{text}."


def _answer(model: Model, queries: Queries) -> Predictions | Estimates:
    assert isinstance(model.predictor, Classifier | Regressor)
    return model.predictor.answer(queries)


def _tally(batch: Batch) -> str:
    """Say how many rows are answered, and with which classes."""
    found = batch.answers
    detail = ""
    if isinstance(found, Predictions):
        classes = batch.model.dataset.classes
        counts = np.bincount(found.labels[found.answered], minlength=len(classes))
        tallied = {classes[at]: int(counts[at]) for at in np.argsort(-counts) if counts[at]}
        detail = f": {tally(tallied)}" if tallied else ""
    whose = f" in {batch.table.name}" if batch.match else ""
    return f"{found.answered.sum():,} of {counted(len(batch), 'row')}{whose} answered{detail}."


def _cut_off_text(batch: Batch) -> str:
    if (rule := batch.votes.rule) is None:
        return ""
    name = batch.model.dataset.classes[rule.positive]
    return f"The cut-off for “{name}” is {short_percent(rule.cut_off)}."


def _summary(batch: Batch) -> tuple[str, ...]:
    found = batch.answers
    model = batch.model
    match = batch.match
    score = []
    if isinstance(found, Predictions):
        classes = model.dataset.classes
        pairs = zip((match.truth if match else None) or (), found.labels.tolist(), strict=False)
        if known := [
            label != UNANSWERED and classes[label] == true for true, label in pairs if true
        ]:
            score = [
                f"{sum(known):,} of {len(known):,} right ({percent(sum(known) / len(known))})."
            ]
        if found.rule:
            score.append(_cut_off_text(batch))
    elif match and match.numbers is not None:
        errors = np.abs(found.estimates - match.numbers)
        if len(errors := errors[~np.isnan(errors)]):
            error = model.amount.error(errors.mean())
            score = [f"Off by {error} on average in {counted(len(errors), 'row')}."]
    notes = [_tally(batch)]
    if batch.drift and batch.drift.summary:
        notes.insert(0 if batch.drift.columns else 1, batch.drift.summary)
    if batch.unfamiliar.any():
        notes.append(f"{counted(int(batch.unfamiliar.sum()), 'row')} unfamiliar.")
    return (*notes, *score)
