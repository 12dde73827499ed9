"""What a column holds, class by class, and what sets some rows apart from the rest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from knn_desktop.app.analysis.wording import amount, percent, tally
from knn_desktop.data.cells.scan import watched
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import counted

_BINS, _MOST_BARS = 20, 24
_MOST_LEVELS = 1_000  # that a record lists
_COMPARED_ROWS = 20_000  # of the selection, and of the rest


@dataclass(frozen=True, eq=False)
class Profile:
    """Bars for ranges of a number or date, or for the commonest levels."""

    column: Column
    counts: Ints  # (classes, or 1; bars)
    edges: Floats | None  # (bars + 1,)
    levels: Ints | None  # (bars,) indices into the column's levels

    def rows_in(self, table: Table, first: int, last: int) -> Ints:
        """The rows in use under the bars from `first` to `last`."""
        rows = table.kept_rows()
        bars = _bars(self.column.values[rows], self.edges, self.levels, len(self.column.levels))
        return rows[(bars >= first) & (bars <= last)]

    def bar_name(self, bar: int) -> str:
        column = self.column
        if self.edges is None:
            assert self.levels is not None
            return column.levels[int(self.levels[bar])]
        low, high = self.edges[bar : bar + 2].tolist()
        if column.step and high - low < 1.5 * column.step:
            return value_text(column, (low + high) / 2)
        return f"{value_text(column, low)} to {value_text(column, high)}"


def profile_of(table: Table, column: Column, rows: Ints | None = None) -> Profile:
    """Of some `rows`, or of all those in use."""
    rows = table.kept_rows() if rows is None else rows
    values, edges, levels = column.values[rows], None, None
    if column.kind in MEASURED:
        edges = _edges(values[~np.isnan(values)], column.step)
        count = len(edges) - 1
    else:
        sizes = np.bincount(column.level_indices(rows) + 1, minlength=len(column.levels) + 1)[1:]
        levels = np.argsort(-sizes, kind="stable")[:_MOST_BARS]
        levels = np.sort(levels) if column.kind is ColumnKind.ORDINAL else levels
        count = len(levels)
    bars, target = _bars(values, edges, levels, len(column.levels)), table.target
    labels = (
        target.level_indices(rows) if target and target.levels else np.zeros(len(rows), np.intp)
    )
    classes = len(target.levels) + 1 if target and target.levels else 1  # with a last one for blank
    cells = (labels % classes * count + bars)[bars >= 0]
    return Profile(
        column, np.bincount(cells, minlength=classes * count).reshape(classes, count), edges, levels
    )


def _edges(values: Floats, step: float) -> Floats:
    """Even bins. Each holds the same number of steps, or some would be taller for no reason."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    width = (high - low) / _BINS or step or 1
    if step and width / step < 1e6:
        width, low = math.ceil(width / step - 1e-9) * step, low - step / 2
        return np.asarray(low + width * np.arange(int((high - low) // width) + 2))
    return np.asarray(low + width * np.arange(_BINS + 1))


def _bars(values: Floats, edges: Floats | None, levels: Ints | None, level_count: int) -> Ints:
    """Each value's bar, or -1."""
    if edges is not None:
        places = np.clip((values - edges[0]) // (edges[1] - edges[0] or 1), 0, len(edges) - 2)
        return np.asarray(np.fmax(places, -1), np.intp)
    assert levels is not None
    bars = np.full(level_count + 1, -1)
    bars[levels] = np.arange(len(levels))
    return np.asarray(bars[np.fmax(values, -1).astype(np.intp)])


def value_text(column: Column, value: float) -> str:
    """A number or date of the column, rounded for reading."""
    if column.kind is ColumnKind.DATE or column.rules.number.is_clock:
        return column.format(round(value)) if math.isfinite(value) else "–"
    return f"{value:,.0f}" if value.is_integer() and abs(value) < 1e15 else amount(value)


def column_record(table: Table, column: Column) -> dict[str, Any]:
    """A column's figures among the rows in use. Those of a date are days since 1970."""
    rows = table.kept_rows()
    record = {
        "name": column.name,
        "kind": column.kind,
        "role": column.role,
        **_figures(column, rows),
    }
    if (
        (target := table.target)
        and target.levels
        and column is not target
        and len(target.levels) <= 30
    ):
        labels = target.level_indices(rows)
        by_class = {
            name: _figures(column, rows[labels == at]) for at, name in enumerate(target.levels)
        }
        record["by_class"] = by_class
    return record


def _figures(column: Column, rows: Ints) -> dict[str, Any]:
    values = column.values[rows]
    known = values[~np.isnan(values)]
    figures: dict[str, Any] = {"blanks": len(values) - len(known)}
    if column.kind in MEASURED:
        measures: dict[str, Any] = {
            "min": np.min,
            "median": np.median,
            "mean": np.mean,
            "max": np.max,
        }
        return figures | {
            name: float(of(known)) if len(known) else None for name, of in measures.items()
        }
    sizes = np.bincount(known.astype(np.intp))
    commonest = np.argsort(-sizes, kind="stable")[:_MOST_LEVELS].tolist()
    levels = {column.levels[at]: int(sizes[at]) for at in commonest if sizes[at]}
    return figures | {"distinct": int(np.count_nonzero(sizes)), "levels": levels}


def figures_text(column: Column, figures: Mapping[str, Any]) -> str:
    if "levels" in figures:
        many = figures["distinct"] > _MOST_LEVELS
        return (
            f"{figures['distinct']:,} different values"
            if many
            else tally(figures["levels"], most=4)
        )
    if figures["min"] is None:
        return "no values"
    low, median, mean, high = (
        value_text(column, figures[name]) for name in ("min", "median", "mean", "max")
    )
    return f"{low} to {high}, median {median}, mean {mean}"


@dataclass(frozen=True)
class Contrast:
    """How one feature differs between a selection and the rest."""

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
    rest, target, mix = table.kept_rows(), table.target, ""
    rest = sample(rest[~inside[rest]], _COMPARED_ROWS)
    if target and target.levels:
        levels = _figures(target, rows)["levels"]
        mix = ", ".join(
            f"{percent(size / len(rows), 0)} {name}" for name, size in list(levels.items())[:3]
        )
    elif target and (mean := _figures(target, rows)["mean"]) is not None:
        mix = f"mean {target.name} {value_text(target, mean)}"
    features = [
        c for c in table.columns if c.role is Role.FEATURE and c.kind is not ColumnKind.LETTERS
    ]
    some = sample(np.sort(rows), _COMPARED_ROWS)
    contrasts = (_contrast(column, some, rest) for column in watched(features, 20))
    largest = sorted(filter(None, contrasts), key=lambda contrast: -contrast.size)
    return SelectionSummary(counted(len(rows), "row"), mix, tuple(largest[:8]))


def _contrast(column: Column, rows: Ints, rest: Ints) -> Contrast | None:
    own, others = (
        values[~np.isnan(values)] for values in (column.values[rows], column.values[rest])
    )
    if not (len(own) and len(others)):
        return None
    if column.kind in MEASURED:
        size = abs(own.mean() - others.mean()) / (
            math.sqrt((own.var() + others.var()) / 2 + (own.mean() - others.mean()) ** 2 / 4) or 1
        )
        means = (value_text(column, float(values.mean())) for values in (own, others))
        return Contrast(column.name, " against ".join(means), float(size))
    here, there = (
        np.bincount(v.astype(np.intp), minlength=len(column.levels)) / len(v) for v in (own, others)
    )
    middle = (here + there) / 2
    sizes = (here - there) / np.sqrt(np.maximum(middle * (1 - middle), 1e-9))
    level = int(sizes.argmax())
    text = f"{percent(here[level], 0)} {column.levels[level]} against {percent(there[level], 0)}"
    return Contrast(column.name, text, float(sizes[level]))
