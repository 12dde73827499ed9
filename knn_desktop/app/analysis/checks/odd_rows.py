"""The odd rows of a table, each with the features that set it apart."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.app.analysis.codec import QueryCodec
from knn_desktop.app.state.document import Document
from knn_desktop.core.checks.oddness import Apartness, Oddness
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.to_dataset import dataset_of
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted, shortened

_MOST_REASONS = 3
_LEAST_PART = 1 / 3  # of the share of the first reason


@dataclass(frozen=True)
class OddRow:
    row: int  # from 1
    name: str
    score: float
    features: list[str]  # those that set it apart, the weightiest first
    reasons: list[str]  # a phrase for each of them


@dataclass(frozen=True, eq=False)
class OddRows:
    table: Table
    rows: list[OddRow]
    summary: str
    notes: list[str]


def check_top(top: int) -> None:
    if isinstance(top, bool) or not isinstance(top, int | np.integer) or top < 1:
        raise InputError(f"top must be a whole number of at least 1, not {top!r}.")


def find_odd_rows(document: Document, top: int) -> OddRows:
    """Return the `top` oddest of the rows in use, whether or not they have a target."""
    check_top(top)
    table = document.table
    dataset = dataset_of(table, document.excluded)
    rows = dataset.shown_rows()
    if len(rows) < 2:
        raise InputError("It takes at least two rows in use to find an odd one.")
    codec = QueryCodec(table, dataset)
    given = dict(document.settings.weights)
    weights = tuple((name, by) for name, by in given.items() if name in codec.positions)
    oddness = Oddness(dataset.features, rows, weights)
    scores = oddness.scores(rows)
    order = np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(~np.isnan(scores)))]
    oddest = zip(rows[order].tolist(), scores[order], oddness.explain(rows[order]), strict=True)
    summary = (
        f"The {len(order):,} oddest of {counted(len(rows), 'row')}, by the mean distance to their "
        f"{oddness.k} nearest."
    )
    notes = []
    if oddness.is_sampled:
        notes.append(f"Each is measured against a sample of {len(oddness.compared):,} rows.")
    return OddRows(table, [_odd_row(codec, *one) for one in oddest], summary, notes)


def _odd_row(codec: QueryCodec, row: int, score: float, apart: Apartness) -> OddRow:
    shares = apart.shares
    order = np.argsort(-shares, kind="stable")[:_MOST_REASONS].tolist()
    places = [at for at in order if shares[at] > _LEAST_PART * shares.max()]
    names = codec.table.id_column
    return OddRow(
        row + 1,
        names.text(row) if names else "",
        float(score),
        [codec.dataset.features[at].name for at in places],
        [_reason(codec, at, row, apart) for at in places],
    )


def _reason(codec: QueryCodec, at: int, row: int, apart: Apartness) -> str:
    feature = codec.dataset.features[at]
    value = feature.values[row]
    if codec.column(at).holds_pictures:
        return f"{shortened(codec.text(at, value), 60)} looks like no other"
    own = shortened(codec.text(at, value), 60 if feature.contents else 30)
    if feature.contents:
        return f"{feature.name} reads like no other: {own}"
    usual = feature.typical(apart.neighbours[feature.values[apart.neighbours] != value])
    others = "blank" if np.isnan(usual) else shortened(codec.text(at, usual), 30)
    return f"{feature.name} is {own} (nearby: {others})"
