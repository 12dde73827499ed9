"""Scores for each level or range of a column, to show for whom a model works badly."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.analysis.scores.measuring import Measurement, NumberMeasurement
from knn_desktop.app.analysis.wording import interval_text, percent
from knn_desktop.core.evaluate.evaluations import AnyEvaluation, NumberEvaluation
from knn_desktop.core.evaluate.uncertainty import Z_95, mean_margin, share_interval
from knn_desktop.core.relations import HeldOutBy
from knn_desktop.core.strata import quantile_bins
from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.second_file.matching import match_columns
from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.text import listed, shortened

_MOST_LEVELS = 30


def group_scores(measured: Measurement, name: str, positive: str | None = None) -> Listing:
    """Score each group of a column, and say how a positive class is caught if there is one."""
    model = measured.model
    found = measured.evaluation
    test = measured.plan.test
    table = match_columns(model.table, test).table if test else model.table
    column = table.column(name)
    tested = found.rows - (model.table.rows if test else 0)
    relation = found.relation
    names_members = relation.kind is HeldOutBy.GROUP and relation.column == column.name
    labels, own = _groups_of(column, tested, are_ids=names_members)
    members = [(label, own == at) for at, label in enumerate(labels) if (own == at).any()]
    summary = f"The held-out scores by {column.name}, with 95% intervals."
    if untested := _untested_levels(column, tested):
        summary += f" The test has no rows of {listed(map(quoted, untested), most=3)}."
    formats: dict[str, Callable[[Any], str]] = {"total": "{:,}".format}
    if isinstance(measured, NumberMeasurement):
        rows = [(label, *_errors(measured.evaluation, among)) for label, among in members]
        formats |= {
            "mae": model.amount.error,
            "interval": partial(interval_text, model.amount.error),
            "bias": model.amount.signed,
            "coverage": percent,
        }
        names = "group", "total", "mae", "interval", "bias", "coverage"
        return Listing(summary, names, rows, formats)
    screening = measured.screening(positive)
    found = measured.evaluation
    header: tuple[str, ...] = "group", "total", "correct", "accuracy", "interval"
    right = found.predicted == found.truth
    rows = [
        (label, int(among.sum()), int(right[among].sum()), *_rate(found, right, among))
        for label, among in members
    ]
    if screening:
        label = found.classes.index(screening.positive)
        is_positive = found.truth == label
        flagged = found.predicted == label
        header += "positives", "caught", "caught_interval", "flagged", "precision"
        rows = [
            (
                *row,
                int(is_positive[among].sum()),
                *_rate(found, flagged, among & is_positive),
                int(flagged[among].sum()),
                _share(is_positive[among & flagged]),
            )
            for row, (_, among) in zip(rows, members, strict=True)
        ]
        summary += f" The positive class is “{screening.positive}”."
    formats |= dict.fromkeys(["accuracy", "caught", "precision"], percent)
    whole_percents = partial(interval_text, partial(percent, decimals=0))
    formats |= dict.fromkeys(["interval", "caught_interval"], whole_percents)
    formats |= dict.fromkeys(["correct", "positives", "flagged"], "{:,}".format)
    return Listing(summary, header, rows, formats)


def _untested_levels(column: Column, tested: Ints) -> list[str]:
    """Return the levels that the scores say nothing about, as a test on later days may leave."""
    if not 0 < len(column.levels) <= _MOST_LEVELS:
        return []
    absent = np.setdiff1d(column.known_values(), column.values[tested])
    return [column.format(value) for value in absent.tolist()]


def _share(hits: Bools) -> float:
    return float(hits.mean()) if len(hits) else math.nan


def _rate(found: AnyEvaluation, hits: Bools, among: Bools) -> tuple[float, tuple[float, float]]:
    """Return the share of `hits` among some rows, and an interval that keeps related rows whole."""
    related = found.relation.groups_of(found.rows[among])
    return _share(hits[among]), share_interval(hits[among], related)


def _errors(found: NumberEvaluation, among: Bools) -> tuple[Any, ...]:
    errors = (found.estimates - found.truth)[among]
    truth = found.truth[among]
    mae = float(np.abs(errors).mean())
    low = found.answers.low[among]
    margin = math.nan
    if found.groups is not None:
        margin = mean_margin(np.abs(errors), found.groups[among])
    elif len(errors) > 1:
        margin = Z_95 * float(np.abs(errors).std()) / math.sqrt(len(errors) - 1)
    within = ((low <= truth) & (truth <= found.answers.high[among]))[~np.isnan(low)]
    interval = max(mae - margin, 0), mae + margin
    return len(errors), mae, interval, float(errors.mean()), _share(within)


def _groups_of(column: Column, rows: Ints, *, are_ids: bool) -> tuple[list[str], Ints]:
    """Return the groups' names, and each row's group. Many amounts are cut into five ranges."""
    values = column.values[rows]
    known = ~np.isnan(values)
    distinct, places, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if not (column.levels or are_ids) and len(distinct) > 12:
        places = np.unique(quantile_bins(values[known], 5), return_inverse=True)[1]
        parts = (values[known][places == at] for at in range(places.max() + 1))
        labels = [" to ".join(dict.fromkeys(map(column.format, (p.min(), p.max())))) for p in parts]
    else:
        kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
        labels = [*map(column.format, distinct[kept].tolist()), "(others)"]
        if column.kind is ColumnKind.TEXT:
            labels = [shortened(label) for label in labels]
        places = np.where(np.isin(places, kept), kept.searchsorted(places), len(kept))
    own = np.full(len(rows), len(labels))
    own[known] = places
    return [*labels, "(blank)"], own
