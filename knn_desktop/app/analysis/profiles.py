"""What a column holds, class by class, and what sets some rows apart from the rest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from knn_desktop.app.analysis.wording import amount, percent, tally
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.table.column import LABELLED, Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import watched
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import counted, shortened

_BINS = 20
_MOST_BARS = 24
_MOST_LEVELS = 1_000  # that a record lists
_COMPARED_ROWS = 20_000  # of the selection, and of the rest
_STATISTICS: dict[str, Any] = {"min": np.min, "median": np.median, "mean": np.mean, "max": np.max}


@dataclass(frozen=True, eq=False)
class Profile:
    """A profile has bars for ranges of a number or date, or for the commonest levels."""

    column: Column
    counts: Ints  # (classes, or 1; bars)
    edges: Floats | None  # (bars + 1,)
    levels: Ints | None  # (bars,) indices into the column's levels

    def rows_in(self, table: Table, first: int, last: int) -> Ints:
        """Return the rows in use under the bars from `first` to `last`."""
        rows = table.kept_rows()
        bars = _bars(self.column.values[rows], self.edges, self.levels, len(self.column.levels))
        return rows[(bars >= first) & (bars <= last)]

    def bar_name(self, bar: int) -> str:
        column = self.column
        if self.edges is None:
            assert self.levels is not None
            return shortened(column.levels[int(self.levels[bar])])
        low, high = self.edges[bar : bar + 2].tolist()
        if column.step and high - low < 1.5 * column.step:
            return value_text(column, (low + high) / 2)
        return f"{value_text(column, low)} to {value_text(column, high)}"


def profile_of(table: Table, column: Column, rows: Ints | None = None) -> Profile:
    """Profile a column over some `rows`, or over all those in use."""
    rows = table.kept_rows() if rows is None else rows
    values = column.values[rows]
    edges = None
    levels = None
    if column.kind in MEASURED:
        edges = even_edges(values[~np.isnan(values)], column.step)
        count = len(edges) - 1
    else:
        sizes = np.bincount(column.level_indices(rows) + 1, minlength=len(column.levels) + 1)[1:]
        levels = np.argsort(-sizes, kind="stable")[:_MOST_BARS]
        levels = np.sort(levels) if column.kind is ColumnKind.ORDINAL else levels
        count = len(levels)
    bars = _bars(values, edges, levels, len(column.levels))
    target = table.target
    labels = np.zeros(len(rows), np.intp)
    classes = 1
    if target and target.levels:
        labels = target.level_indices(rows)
        classes = len(target.levels) + 1  # The last is for blanks.
    cells = (labels % classes * count + bars)[bars >= 0]
    counts = np.bincount(cells, minlength=classes * count).reshape(classes, count)
    return Profile(column, counts, edges, levels)


def even_edges(values: Floats, step: float) -> Floats:
    """Return even bins. Each holds as many steps, or some would be taller for no reason."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    width = (high - low) / _BINS or step or 1
    if step and width / step < 1e6:
        width = math.ceil(width / step - 1e-9) * step
        low = low - step / 2
        return np.asarray(low + width * np.arange(int((high - low) // width) + 2))
    return np.asarray(low + width * np.arange(_BINS + 1))


def _bars(values: Floats, edges: Floats | None, levels: Ints | None, level_count: int) -> Ints:
    """Return each value's bar, or -1."""
    if edges is not None:
        places = np.clip((values - edges[0]) // (edges[1] - edges[0] or 1), 0, len(edges) - 2)
        return np.asarray(np.fmax(places, -1), np.intp)
    assert levels is not None
    bars = np.full(level_count + 1, -1)
    bars[levels] = np.arange(len(levels))
    return np.asarray(bars[np.fmax(values, -1).astype(np.intp)])


def value_text(column: Column, value: float) -> str:
    """Write a number or date of the column, rounded for reading."""
    if column.kind is ColumnKind.DATE or column.rules.number.is_clock:
        return column.format(round(value)) if math.isfinite(value) else "–"
    return f"{value:,.0f}" if value.is_integer() and abs(value) < 1e15 else amount(value)


def column_record(table: Table, column: Column) -> dict[str, Any]:
    """Return a column's figures among the rows in use. Those of a date are days since 1970."""
    rows = table.kept_rows()
    record: dict[str, Any] = {"name": column.name, "kind": column.kind, "role": column.role}
    record |= _figures(column, rows)
    target = table.target
    if target and column is not target and 0 < len(target.levels) <= 30:
        labels = target.level_indices(rows)
        record["by_class"] = {
            name: _figures(column, rows[labels == at]) for at, name in enumerate(target.levels)
        }
    return record


def _known(column: Column, rows: Ints) -> Floats:
    values = column.values[rows]
    return values[~np.isnan(values)]


def _figures(column: Column, rows: Ints) -> dict[str, Any]:
    known = _known(column, rows)
    figures: dict[str, Any] = {"blanks": len(rows) - len(known)}
    if column.kind in MEASURED:
        return figures | {
            name: float(statistic(known)) if len(known) else None
            for name, statistic in _STATISTICS.items()
        }
    sizes = np.bincount(known.astype(np.intp))
    commonest = np.argsort(-sizes, kind="stable")[:_MOST_LEVELS].tolist()
    levels = {column.levels[at]: int(sizes[at]) for at in commonest if sizes[at]}
    return figures | {"distinct": int(np.count_nonzero(sizes)), "levels": levels}


def figures_text(column: Column, figures: Mapping[str, Any]) -> str:
    if column.holds_pictures:
        return counted(figures["distinct"], "picture")
    if "levels" in figures:
        is_prose = column.kind is ColumnKind.TEXT and column.holds_prose
        if figures["distinct"] > _MOST_LEVELS or is_prose:
            return f"{figures['distinct']:,} different values"
        return tally(figures["levels"], most=4)
    if figures["min"] is None:
        return "no values"
    low, median, mean, high = (value_text(column, figures[name]) for name in _STATISTICS)
    return f"{low} to {high}, median {median}, mean {mean}"


@dataclass(frozen=True)
class Contrast:
    """A contrast says how one feature differs between a selection and the rest."""

    name: str
    text: str
    size: float  # in standard deviations


@dataclass(frozen=True)
class SelectionSummary:
    count: str
    mix: str
    contrasts: tuple[Contrast, ...]  # the largest first


def summarise_selection(table: Table, rows: Ints) -> SelectionSummary:
    inside = np.zeros(table.rows, np.bool_)
    inside[rows] = True
    rest = table.kept_rows()
    target = table.target
    mix = ""
    rest = sample(rest[~inside[rest]], _COMPARED_ROWS)
    if target and target.levels:
        commonest = list(_figures(target, rows)["levels"].items())[:3]
        mix = ", ".join(f"{percent(size / len(rows), 0)} {name}" for name, size in commonest)
    elif target and table.estimates and (mean := _figures(target, rows)["mean"]) is not None:
        mix = f"mean {target.name} {value_text(target, mean)}"
    features = [
        c for c in table.columns if c.role is Role.FEATURE and c.kind in (*MEASURED, *LABELLED)
    ]
    some = sample(np.sort(rows), _COMPARED_ROWS)
    contrasts = (_contrast(column, some, rest) for column in watched(features, 20))
    largest = sorted(filter(None, contrasts), key=lambda contrast: -contrast.size)
    return SelectionSummary(counted(len(rows), "row"), mix, tuple(largest[:8]))


def _contrast(column: Column, rows: Ints, rest: Ints) -> Contrast | None:
    own = _known(column, rows)
    others = _known(column, rest)
    if not (len(own) and len(others)):
        return None
    if column.kind in MEASURED:
        gap = abs(own.mean() - others.mean())
        deviation = math.sqrt((own.var() + others.var()) / 2 + gap**2 / 4)
        means = (value_text(column, float(values.mean())) for values in (own, others))
        return Contrast(column.name, " against ".join(means), float(gap / (deviation or 1)))
    here, there = (
        np.bincount(v.astype(np.intp), minlength=len(column.levels)) / len(v) for v in (own, others)
    )
    pooled = (here + there) / 2
    sizes = (here - there) / np.sqrt(np.maximum(pooled * (1 - pooled), 1e-9))
    level = int(sizes.argmax())
    text = f"{column.levels[level]}: {percent(here[level], 0)} against {percent(there[level], 0)}"
    return Contrast(column.name, text, float(sizes[level]))
