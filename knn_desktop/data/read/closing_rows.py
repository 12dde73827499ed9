"""This module finds the notes and the named statistics that stand under a table."""

import re
from statistics import median

import numpy as np

from knn_desktop.data.cells.grid import CellGrid, split_row
from knn_desktop.data.names import statistic_named
from knn_desktop.data.read.row_fit import Fit, Row, RowTest, is_measure, sampled_rows
from knn_desktop.data.read.skipped import Skip
from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Ints

MOST_CLOSING_ROWS = 30

_FEWEST_ROWS = 4
_OPENS_A_NOTE = re.compile(
    r"(?:(?:foot)?notes?|(?:data )?sources?|key|legend|n\.?b\.?|remarks?|abbreviations)"
    r" ?\d?(?::|$)|[*†‡©]|.*:$",
    re.IGNORECASE,
).match
_ONLY_A_STATISTIC = r"mean|average|avg|median|variance|(?:standard|st?d?) ?(?:dev|err)[a-z]*"
_ANY_STATISTIC = (
    rf"{_ONLY_A_STATISTIC}|s ?d|std|s ?e|sem|var|cv|iqr|q[13]|range|mode|n|count|sum|totals?"
    r"|min(?:imum)?|max(?:imum)?|skew(?:ness)?|kurtosis|[257][05] ?%"
)
_QUALIFIER = r"(?:(?:overall|grand|sample|column) )?"
_NAMES_STATISTICS = re.compile(rf"{_QUALIFIER}(?:(?:{_ANY_STATISTIC})(?: |$))+").fullmatch
_NAMES_NOTHING_ELSE = re.compile(rf"{_QUALIFIER}(?:{_ONLY_A_STATISTIC})(?: .*)?").fullmatch


def closing_rows(grid: CellGrid, columns: list[Column], lines: Ints) -> dict[int, Skip]:
    """Return the last rows that are not data. `lines` (rows,) shows where lines were left out."""
    found: dict[int, Skip] = {}
    while True:
        end = grid.rows - len(found)
        more = dict.fromkeys(_statistics(grid, columns, end), Skip.TOTAL)
        more = more or dict.fromkeys(_notes(grid, lines, end), Skip.FOOTER)
        if not more:
            return found
        found |= more


def _last_rows(grid: CellGrid, end: int) -> range:
    """Return the rows before `end` that may close the table, from the bottom up."""
    return range(end - 1, max(_FEWEST_ROWS, grid.rows - MOST_CLOSING_ROWS) - 1, -1)


def _statistics(grid: CellGrid, columns: list[Column], end: int) -> range:
    """Return the last rows that are called just `Mean`, `SD` and so on, whatever their numbers."""
    labels = []
    for at in _last_rows(grid, end):
        row = split_row(grid.row(at))
        words = (" ".join(re.findall(r"[\w%]+", cell[:50].lower())) for cell in row[:5] + row[-1:])
        label = next((word for word in words if word and _NAMES_STATISTICS(word)), "")
        if not label or label in labels or _has_an_earlier_label(columns, at):
            break
        labels.append(label)
    rows = range(end - len(labels), end)
    # Max and SD may be a person and a state, so one of the names has to be beyond doubt.
    is_sure = any(map(_NAMES_NOTHING_ELSE, labels)) or {"min", "max"} <= {s[:3] for s in labels}
    if len(labels) == 1 and all(split_row(grid.row(end - 1))):
        # Where no cell is blank, `Average` may be a rare label, unless it stands among names.
        is_sure &= all(column.is_distinct for column in columns if column.levels)
    return rows if is_sure and 2 * len(rows) <= end else range(0)


def _has_an_earlier_label(columns: list[Column], row: int) -> bool:
    """Return whether the row shares a word with rows that are too far up to be statistics too."""
    labelled = (c for c in columns if c.levels and not is_measure(c.text(row)))
    earlier = max(_FEWEST_ROWS, row - 6)
    return any(np.any(column.values[:earlier] == column.values[row]) for column in labelled)


def _notes(grid: CellGrid, lines: Ints, end: int) -> range:
    """Return the last rows, from the first that is plainly a note, if none of them is like data."""
    rows = _last_rows(grid, end)
    if not rows:
        return range(0)
    body = sampled_rows(grid)
    if all(any(map(is_measure, row)) for row in list(body.values())[:3]):
        # Notes often share their words, so they must not vouch for each other.
        body = {at: row for at, row in body.items() if at not in rows or any(map(is_measure, row))}
    start = end
    for at in rows:
        row = split_row(grid.row(at))
        others = [cells for other, cells in body.items() if other < at]
        test = RowTest(others, grid.width)
        fit = test.fit(row)
        if fit.measures and any(statistic_named(cell) for cell in row if cell.count(" ") < 3):
            break
        is_apart = bool(lines[at] > lines[at - 1] + 1 + grid.row(at - 1).count(b"\n"))
        if not fit.labels and fit.misfits > (fit.measures if is_apart else 1 + 2 * fit.measures):
            start = at
            continue
        usual = [test.fit(other) for other in others[:5]] or [fit]
        fitting = median(one.measures + one.labels for one in usual)
        if not fitting or 2 * (fit.measures + fit.labels) > fitting:
            break
        if _is_note(row, fit, is_apart, any(one.measures for one in usual)):
            start = at
    return range(start, end)


def _is_note(row: Row, fit: Fit, is_apart: bool, has_measures: bool) -> bool:
    """Return whether a row of which little fits the columns is a note, rather than mostly blank."""
    cells = [cell for cell in row if cell]
    if not cells:
        return False
    if _OPENS_A_NOTE(cells[0][:200]) and (fit.misfits or not fit.labels):
        return True
    if fit.labels or fit.measures or len(cells) < 2:
        return False
    has_phrase = any(" " in cell for cell in cells)
    return has_phrase and (is_apart or (has_measures and fit.misfits > 0))
